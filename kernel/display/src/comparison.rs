//! Actual values beside expected ones.

use crate::grid::{Entry, Grid};
use crate::tint;
use clbook_language::Buffer;
use clbook_report::{Bundle, words};

/// Up to this many elements, the right ones are shown too.
pub const MOST_ROWS: usize = 16;

/// `wrong` holds the first [`MOST_ROWS`] of the `count` wrong elements.
pub fn show(actual: &Buffer, expected: &Buffer, wrong: &[usize], count: usize) -> Bundle {
    let all: Vec<usize> = (0..actual.count().min(MOST_ROWS)).collect();
    let shown = if actual.count() <= MOST_ROWS { &all } else { wrong };
    let row = |&index: &usize| {
        let value = Entry::from(actual.format(index));
        let (value, verdict) = match wrong.binary_search(&index) {
            Ok(_) => (value.tinted(tint::RED), "✗ wrong"),
            Err(_) => (value, "✓"),
        };
        vec![
            Entry::heading(actual.element_name(index)),
            value,
            expected.format(index).into(),
            verdict.into(),
        ]
    };
    let heading = ["", "actual", "expected", ""].map(Entry::heading).to_vec();
    let footer = match count - wrong.len() {
        0 => String::new(),
        more => format!("and {} more wrong", words::number(more)),
    };
    let rows = std::iter::once(heading).chain(shown.iter().map(row)).collect();
    Grid { caption: actual.declaration(), rows, footer, numeric: true }.bundle()
}
