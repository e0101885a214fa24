//! CSV files, spelt so that they can be read in one way only.

use clbook_language::{Number, Type, View};
use clbook_load::YEARS;
use clbook_report::words;
use std::io::{self, Write};

/// A row of the buffer is a row of the table. So is an element of a line.
pub fn write(view: &View, out: &mut impl Write) -> io::Result<Vec<String>> {
    let (leaves, sides) = (view.leaves(), view.sides());
    let columns = leaves.len() * sides[1..].last().unwrap_or(&1);
    if sides.len() == 1 && matches!(view.ty, Type::Struct(_)) {
        let name = |leaf| view.ty.leaf_name(leaf).trim_start_matches('.').to_owned();
        // As a comment, it is skipped by `numpy.loadtxt` too.
        writeln!(out, "# {}", Vec::from_iter((0..leaves.len()).map(name)).join(","))?;
    }
    let numbers = || {
        view.indices()
            .flat_map(|index| leaves.iter().map(move |leaf| view.buffer.read(index, leaf)))
    };
    // `1,250` could be one number, and `2023, 2024` the columns' names.
    let separator = if leaves.iter().all(|leaf| leaf.scalar.is_float()) { "," } else { ", " };
    let is_year = |number| matches!(number, Number::Int(n) if YEARS.contains(&n));
    if columns > 1 && numbers().take(columns).all(is_year) {
        out.write_all(b"+")?;
    }
    for (number, count) in numbers().zip(1usize..) {
        let after = if count.is_multiple_of(columns) { "\n" } else { separator };
        match number {
            Number::Int(n) => write!(out, "{n}{after}"),
            Number::Float(x) if x.is_nan() => write!(out, "nan{after}"),
            // A `float` gets the digits of its exact value, for readers that take it as a double.
            Number::Float(x) => write!(out, "{x:?}{after}"),
        }?;
    }
    let rows = words::count(view.count() * leaves.len() / columns, "row");
    let mut remarks = vec![format!("{rows} of {}", words::count(columns, "number"))];
    remarks.extend((sides.len() == 3).then(|| "put each layer below the last".to_owned()));
    Ok(remarks)
}
