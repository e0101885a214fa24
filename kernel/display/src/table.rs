//! A buffer's values as a table.

use crate::grid::{Entry, Grid, abridged};
use clbook_language::{Buffer, Type};
use clbook_report::{Bundle, words};

const PER_ROW: usize = 16;
const MOST_ROWS: usize = 32;
const MOST_COLUMNS: usize = 32;

pub fn show(buffer: &Buffer) -> Bundle {
    let value = |index| Entry::from(buffer.format(index));
    let mut grid = match (&buffer.element, buffer.columns) {
        (_, Some(columns)) => matrix(
            buffer.count() / columns,
            columns,
            |row| row,
            |row, column| Some(value(row * columns + column)),
        ),
        (Type::Scalar(_), None) => {
            let (count, columns) = (buffer.count(), buffer.count().min(PER_ROW));
            let at = |row: usize, column: usize| {
                Some(row * columns + column).filter(|index| *index < count).map(value)
            };
            let mut grid = matrix(count.div_ceil(columns), columns, |row| row * columns, at);
            if count <= PER_ROW {
                (grid.rows[0][0], grid.rows[1][0]) =
                    (Entry::heading("index"), Entry::heading("value"));
            }
            grid
        }
        (element, None) => records(buffer, element),
    };
    grid.caption = buffer.declaration();
    if grid.rows.len() > MOST_ROWS + 1 || grid.rows[0].len() > MOST_COLUMNS + 1 {
        grid.footer =
            format!("{} in all; the middle is left out", words::count(buffer.count(), "element"));
    }
    grid.bundle()
}

fn matrix(
    rows: usize,
    columns: usize,
    label: impl Fn(usize) -> usize,
    at: impl Fn(usize, usize) -> Option<Entry>,
) -> Grid {
    framed(rows, &abridged(0..columns, MOST_COLUMNS), |column| column.to_string(), label, at)
}

/// A row for each element, and a column for each member or lane.
fn records(buffer: &Buffer, element: &Type) -> Grid {
    let at = |index: usize, part: usize| {
        let (offset, ty) = element.part(part);
        Some(ty.format(&buffer.element_bytes(index)[offset..]).into())
    };
    framed(
        buffer.count(),
        &abridged(0..element.part_count(), MOST_COLUMNS),
        |part| element.part_name(part),
        |row| row,
        at,
    )
}

fn framed(
    rows: usize,
    columns: &[Option<usize>],
    heading: impl Fn(usize) -> String,
    label: impl Fn(usize) -> usize,
    at: impl Fn(usize, usize) -> Option<Entry>,
) -> Grid {
    let gap = || Entry::from("…");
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
    let rows =
        std::iter::once(top).chain(abridged(0..rows, MOST_ROWS).into_iter().map(row)).collect();
    Grid { rows, numeric: true, ..Grid::default() }
}
