//! Where a struct's members lie, and the padding between them.

use crate::grid::{Entry, Grid, abridged};
use crate::tint;
use clbook_language::Struct;
use clbook_report::{Bundle, words};
use maud::{Markup, html};

const BYTES_PER_ROW: usize = 16;
const MOST_ROWS: usize = 16;
const PIXELS_PER_BYTE: usize = 30;

/// A member, or with no name a gap.
struct Stretch<'a> {
    member: Option<(&'a str, &'a str)>,
    offset: usize,
    size: usize,
}

fn stretches(layout: &Struct) -> Vec<Stretch<'_>> {
    let (mut all, mut end) = (Vec::new(), 0);
    let gap = |from: usize, to: usize| {
        (to > from).then(|| Stretch { member: None, offset: from, size: to - from })
    };
    for field in &layout.fields {
        all.extend(gap(end, field.offset));
        all.push(Stretch {
            member: Some((&field.name, &field.spelling)),
            offset: field.offset,
            size: field.ty.size(),
        });
        end = end.max(field.offset + field.ty.size());
    }
    all.extend(gap(end, layout.size));
    all
}

pub fn show(layout: &Struct) -> Bundle {
    let stretches = stretches(layout);
    let row = |stretch: &Stretch| {
        let (name, ty) = stretch.member.unwrap_or(("(padding)", ""));
        vec![stretch.offset.to_string(), stretch.size.to_string(), name.to_owned(), ty.to_owned()]
    };
    let caption = format!(
        "{}: size {}, alignment {}",
        layout.name,
        words::count(layout.size, "byte"),
        layout.align
    );
    let mut grid =
        Grid::list(&caption, &["offset", "size", "member", "type"], stretches.iter().map(row));
    for (row, _) in
        grid.rows[1..].iter_mut().zip(&stretches).filter(|(_, stretch)| stretch.member.is_none())
    {
        row[2] = Entry::from("(padding)").tinted(tint::AMBER);
    }
    let padding: usize = stretches
        .iter()
        .filter(|stretch| stretch.member.is_none())
        .map(|stretch| stretch.size)
        .sum();
    if padding > 0 {
        grid.footer = format!(
            "{} of padding, which the host's struct must have too",
            words::count(padding, "byte")
        );
    }
    crate::bundle(grid.plain(), html! { (grid.markup()) (bytes(&stretches, layout.size)) })
}

/// The struct in rows of bytes. A union's members share theirs, so each has rows to itself.
fn bytes(stretches: &[Stretch], size: usize) -> Markup {
    let overlap = stretches.windows(2).any(|pair| pair[1].offset < pair[0].offset + pair[0].size);
    let layers = stretches.chunks(if overlap { 1 } else { stretches.len().max(1) }).take(MOST_ROWS);
    let width = |bytes: usize| format!("width:{}px;flex:none;", bytes * PIXELS_PER_BYTE);
    let label = format!("{}opacity:0.7;text-align:center", width(1));
    let piece = |stretch: &Stretch, row: usize| {
        let from = stretch.offset.max(row * BYTES_PER_ROW);
        let to = (stretch.offset + stretch.size).min((row + 1) * BYTES_PER_ROW);
        let length = to.checked_sub(from).filter(|length| *length > 0)?;
        let (text, line, tint) = match stretch.member {
            Some((name, _)) => (name.to_owned(), "solid", tint::BLUE),
            None => (vec!["·"; length].join("   "), "dashed", tint::AMBER),
        };
        let style = format!(
            "border:1px {line} #888888;background-color:{tint};padding:3px 0;text-align:center;white-space:pre;overflow:hidden"
        );
        Some(html! { div style=(width(length)) { div style=(style) title=(text) { (text) } } })
    };
    html! {
        div style="font-family:monospace;font-size:12px;margin:4px 0" {
            div style="display:flex" {
                div style=(width(2)) {}
                @for byte in 0..size.min(BYTES_PER_ROW) { div style=(label) { "+" (byte) } }
            }
            @for layer in layers {
                @let (first, last) = (&layer[0], &layer[layer.len() - 1]);
                @let rows = first.offset / BYTES_PER_ROW..(last.offset + last.size).div_ceil(BYTES_PER_ROW);
                @for row in abridged(rows, MOST_ROWS) {
                    div style="display:flex;margin-top:2px" {
                        @if let Some(row) = row {
                            div style={ (width(2)) "opacity:0.7;padding:4px 0" } { (row * BYTES_PER_ROW) }
                            div style=(width(first.offset.saturating_sub(row * BYTES_PER_ROW))) {}
                            @for piece in layer.iter().filter_map(|stretch| piece(stretch, row)) { (piece) }
                        } @else { "…" }
                    }
                }
            }
            @if overlap && stretches.len() > MOST_ROWS { "…" }
        }
    }
}
