//! Which of a row's cells are loaded.

use super::sheet::Row;
use std::ops::Range;

pub enum Columns {
    InTurn(Range<usize>),
    /// From left to right, each with its member, or its place among those that were chosen.
    ByName(Vec<(usize, usize)>),
}

impl Columns {
    pub fn len(&self) -> usize {
        match self {
            Columns::InTurn(range) => range.len(),
            Columns::ByName(pairs) => pairs.len(),
        }
    }

    /// The cells that are loaded, each after its column and its place among the row's numbers.
    pub fn of<'a>(&self, row: Row<'a>) -> impl Iterator<Item = (usize, usize, &'a str)> {
        let (mut cells, mut next, mut cell) = (row.cells(), 0, "");
        (0..self.len()).map(move |n| {
            let (column, turn) = match self {
                Columns::InTurn(range) => (range.start + n, n),
                Columns::ByName(pairs) => pairs[n],
            };
            // A column may be chosen twice.
            if let Some(skipped) = column.checked_sub(next) {
                (cell, next) = (cells.nth(skipped).unwrap_or_default(), column + 1);
            }
            (column, turn, cell)
        })
    }
}
