//! A buffer's values as a table.

use crate::grid::{Entry, Grid, abridged};
use crate::{picture, sheet};
use clbook_language::{Buffer, Type, View};
use clbook_report::{Bundle, words};
use maud::html;
use std::ops::Range;

const PER_ROW: usize = 16;
const MOST_ROWS: usize = 32;
const MOST_COLUMNS: usize = 32;
const MOST_LAYERS: usize = 5;
/// More stretches of changed elements than this are counted, not named.
const MOST_STRETCHES: usize = 3;

/// `before` is the buffer as the last launch found it, if that launch made it what it is.
pub fn show(view: &View, before: Option<&Buffer>) -> Bundle {
    let bytes = &view.buffer.bytes;
    let differs = |at: Range<usize>| before.is_some_and(|old| old.bytes[at.clone()] != bytes[at]);
    let entry = |ty: &Type, start: usize| {
        let entry = Entry::from(ty.format(&bytes[start..]));
        if differs(start..start + ty.size()) { entry.marked() } else { entry }
    };
    let grid = |view: &View| {
        if view.is_2d() || matches!(view.ty, Type::Scalar(_)) {
            by_place(view, |index| entry(&view.ty, view.bytes_of(index).start))
        } else {
            let part = |index, part| {
                let (offset, ty) = view.ty.part(part);
                Some(entry(&ty, view.bytes_of(index).start + offset))
            };
            let parts = 0..view.ty.part_count();
            framed(view.columns.clone(), parts, |part| view.ty.part_name(part), |row| row, part)
        }
    };
    let (layers, other_layers) = sheet::layers(view, MOST_LAYERS);
    let mut grids = Vec::from_iter(layers.iter().map(grid));
    let grid = &mut grids[0];
    let omission =
        (grid.rows.len() > MOST_ROWS + 1 || grid.rows[0].len() > MOST_COLUMNS + 1).then(|| {
            format!("{} in all; the middle is left out", words::count(view.count(), "element"))
        });
    let change = before.and_then(|_| change(view, |index| differs(view.bytes_of(index))));
    let footer = Vec::from_iter(other_layers.into_iter().chain(omission).chain(change)).join("; ");
    if !sheet::is_solid(view) {
        (grid.caption, grid.footer) = (view.caption(), footer);
        return grid.bundle();
    }
    let labels = Vec::from_iter(layers.iter().map(sheet::label));
    let texts =
        labels.iter().zip(&grids).map(|(label, grid)| format!("{label}\n{}\n", grid.plain()));
    let plain = format!("{}\n{}{footer}", view.caption(), String::from_iter(texts));
    let markup = html! {
        (picture::title(&view.caption()))
        div style="display:flex;flex-wrap:wrap" {
            @for (label, grid) in labels.iter().zip(&grids) {
                div style="margin-right:16px" { (picture::remark(label)) (grid.markup()) }
            }
        }
        @if !footer.is_empty() { (picture::remark(&footer)) }
    };
    crate::bundle(plain.trim_end().to_owned(), markup)
}

/// The marks, in words.
fn change(view: &View, is_changed: impl Fn(usize) -> bool) -> Option<String> {
    let (mut stretches, mut count) = (Vec::<(usize, usize)>::new(), 0);
    for index in view.indices().filter(|index| is_changed(*index)) {
        count += 1;
        if let Some((_, last)) = stretches.last_mut().filter(|(_, last)| last + 1 == index) {
            *last = index;
        } else if stretches.len() <= MOST_STRETCHES {
            stretches.push((index, index));
        }
    }
    let name = |index| view.buffer.element_name(index);
    let named = |&(first, last): &(usize, usize)| match first == last {
        true => name(first),
        false => format!("{} to {}", name(first), name(last)),
    };
    let what = match stretches.len() {
        0 => return None,
        _ if count == view.count() && count > 1 => "all of these".to_owned(),
        1..=MOST_STRETCHES => Vec::from_iter(stretches.iter().map(named)).join(", "),
        _ => format!("{} of these", words::number(count)),
    };
    Some(format!("the last launch changed {what}"))
}

/// An entry for each element, in the buffer's own rows or else in rows of [`PER_ROW`].
pub(crate) fn by_place(view: &View, entry: impl Fn(usize) -> Entry) -> Grid {
    let (all, number) = (view.columns.clone(), |column: usize| column.to_string());
    if view.is_2d() {
        let [rows, columns] = sheet::sides(view);
        let at = |row, column| Some(entry(sheet::index(view, row, column)));
        return framed(rows, columns, number, |row| row, at);
    }
    if all.len() <= PER_ROW {
        let mut grid = framed(0..1, all, number, |row| row, |_, index| Some(entry(index)));
        (grid.rows[0][0], grid.rows[1][0]) = (Entry::heading("index"), Entry::heading("value"));
        return grid;
    }
    let first = |row: usize| all.start + row * PER_ROW;
    let at = |row, column| Some(first(row) + column).filter(|index| *index < all.end).map(&entry);
    framed(0..all.len().div_ceil(PER_ROW), 0..PER_ROW, number, first, at)
}

fn framed(
    rows: Range<usize>,
    columns: Range<usize>,
    heading: impl Fn(usize) -> String,
    label: impl Fn(usize) -> usize,
    at: impl Fn(usize, usize) -> Option<Entry>,
) -> Grid {
    let (gap, columns) = (|| Entry::from("…"), abridged(columns, MOST_COLUMNS));
    let top = columns
        .iter()
        .map(|column| column.map_or_else(gap, |column| Entry::heading(heading(column))));
    let row = |row: Option<usize>| {
        let entries = columns
            .iter()
            .map(|column| row.zip(*column).map_or(Some(gap()), |(row, column)| at(row, column)));
        std::iter::once(row.map_or_else(gap, |row| Entry::heading(label(row))))
            .chain(entries.flatten())
            .collect()
    };
    let top = std::iter::once(Entry::default()).chain(top).collect();
    let rows = std::iter::once(top).chain(abridged(rows, MOST_ROWS).into_iter().map(row)).collect();
    Grid { rows, numeric: true, ..Grid::default() }
}
