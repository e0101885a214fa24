//! CSV files and their kin. A survey finds the numbers among the cells, and a last pass stores them.
//!
//! Rows and cells are slices of the one text, so no file takes more memory than that and its buffer.

mod choice;
mod columns;
mod doubts;
mod header;
mod labels;
mod numeral;
mod separator;
mod sheet;
mod survey;

use crate::{Loaded, MOST_TABLE_BYTES, Target, file};
use clbook_report::{Code, Diagnostic, Result, words};
use columns::Columns;
use encoding_rs_io::DecodeReaderBytesBuilder;
use sheet::{Row, Separator, quote};
use std::io::{BufRead, ErrorKind, Read};
use survey::Table;

pub fn read(from: impl BufRead, size: u64, target: &Target) -> Result<Loaded> {
    let text = text(from, size, target)?;
    let sheet = separator::sheet(&text, target)?;
    if !target.columns.is_empty() {
        return numbers(&choice::table(sheet, target)?, target);
    }
    // Columns of dates or names are the cause of whatever else goes wrong, unless they are left out.
    let blame = |error: Diagnostic| match error.code == Code::BadFile && target.slices.len() < 2 {
        true => labels::refusal(sheet, target).unwrap_or(error),
        false => error,
    };
    let table = Table::survey(sheet, target).map_err(blame)?;
    match table.columns {
        Columns::InTurn(_) => numbers(&table, target).map_err(blame),
        Columns::ByName(_) => numbers(&table, target),
    }
}

fn numbers(table: &Table, target: &Target) -> Result<Loaded> {
    let (rows, columns) = (table.rows, table.columns.len());
    let mut holds = format!("{} of {}", words::count(rows, "row"), words::count(columns, "number"));
    let is_line = rows == 1 && target.slices.len() == 1;
    let window = target.window(&[rows, columns][usize::from(is_line)..], &mut holds)?;
    let mut loaded = target.for_numbers(&window.sides, &holds)?;
    let (mark, remark) = decimal_mark(table, target)?;
    let mut last = None;
    for (index, row) in table.body().enumerate() {
        for (column, turn, cell) in table.columns.of(row) {
            let Some(slot) = window.slot(index * columns + turn) else { continue };
            let number = numeral::parse(cell, mark)
                .ok_or_else(|| not_a_number(row, column, mark, index == 0, target))?;
            target.store(&mut loaded.bytes, slot, number, || row.place(column))?;
            last = Some(row);
        }
    }
    loaded.remarks.extend(table.remarks.iter().cloned().chain(remark));
    loaded.remarks.extend(last.and_then(labels::total));
    Ok(loaded)
}

fn text(mut from: impl BufRead, size: u64, target: &Target) -> Result<String> {
    if size > MOST_TABLE_BYTES {
        let [size, most] = [size, MOST_TABLE_BYTES].map(words::bytes);
        let message = format!("{} holds {size} of text; the limit is {most}", target.file);
        return Err(Diagnostic::error(Code::LimitExceeded, message)
            .help("save the numbers as an .npy file, which may be as large as a buffer"));
    }
    let start = from.fill_buf().map_err(|error| file::unreadable(target, error))?.to_vec();
    let no_memory = |bytes| Diagnostic::no_memory(&format!("the text of {}", target.file), bytes);
    let mut text = String::new();
    // A few bytes that are not UTF-8 grow, and should not make the whole text move.
    text.try_reserve_exact(size as usize + 4096).map_err(|_| no_memory(size as usize))?;
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(from.take(MOST_TABLE_BYTES))
        .read_to_string(&mut text)
        .map_err(|error| match error.kind() {
            ErrorKind::OutOfMemory => no_memory(2 * text.capacity()),
            _ => file::unreadable(target, error),
        })?;
    if text.contains('\0') {
        let wanted = "text in UTF-8, or in UTF-16 with a byte-order mark";
        return Err(file::impostor(&start, wanted, target).help("save it as \"CSV UTF-8\""));
    }
    Ok(text)
}

/// One mark serves the whole table, so `1,234` is read like its neighbours. With it comes a remark,
/// if the file could have been meant otherwise.
fn decimal_mark(table: &Table, target: &Target) -> Result<(char, Option<String>)> {
    let reading = |cell: &str, mark| {
        let number = numeral::parse(cell, mark)?.as_f64();
        Some(format!("read {} as {number}", quote(cell)))
    };
    let cells = table.body().flat_map(|row| table.columns.of(row).map(move |cell| (row, cell)));
    let mut marked = cells.filter(|(_, (.., cell))| cell.contains(['.', ',']));
    if let Separator::OneColumn(Some(mark)) = table.sheet.separator {
        let split = table.body().map(|row| row.cell(0)).find(|cell| cell.contains([',', ' ']));
        return Ok((mark, split.and_then(|cell| reading(cell, mark))));
    }
    let usual = if table.sheet.separator == Separator::Mark(';') { ',' } else { '.' };
    let (mut doubt, mut remark) = (None, None);
    let told = marked.find_map(|(row, (column, _, cell))| {
        let told = numeral::telling_mark(cell);
        if told.is_none() && doubt.is_none() && numeral::is_number(cell) {
            if cell.contains(numeral::other(usual)) {
                doubt = Some(doubts::decimals_or_thousands(cell, &row.place(column), target));
            } else if usual == ',' && remark.is_none() {
                remark = reading(cell, usual);
            }
        }
        told
    });
    match told {
        Some(mark) => Ok((mark, None)),
        None => doubt.map_or(Ok((usual, remark)), Err),
    }
}

fn not_a_number(row: Row, column: usize, mark: char, first: bool, target: &Target) -> Diagnostic {
    let cell = row.cell(column);
    let (what, help) = if cell.is_empty() {
        ("the cell is empty".to_owned(), "fill it in; a buffer of floats can hold `nan`")
    } else if numeral::is_number(cell) {
        (
            format!(
                "{} does not have the decimal mark `{mark}` of the numbers before it",
                quote(cell)
            ),
            "use one decimal mark throughout",
        )
    } else if !target.columns.is_empty() {
        (
            format!("{} is not a number", quote(cell)),
            "choose columns that hold only numbers, with `nan` for a missing value",
        )
    } else {
        (
            format!("{} is not a number", quote(cell)),
            "below the header, keep only numbers: no labels, units or totals, and `nan` for a missing value",
        )
    };
    let title = if first { "; if this row is a title or names, put `#` before it" } else { "" };
    target.fault(&row.place(column), &what).help(format!("{help}{title}"))
}

#[cfg(test)]
mod tests;
