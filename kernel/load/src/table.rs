//! CSV files and their kin. One pass finds the numbers among the cells, and a second stores them.

mod numeral;
mod sheet;

use crate::{Loaded, Target, bad_file, file};
use clbook_report::{Diagnostic, Result, words};
use sheet::{Row, Sheet};
use std::io::Read;
use std::ops::Range;

const MOST_BYTES: u64 = 256 << 20;

pub fn read(from: impl Read, size: u64, target: &Target) -> Result<Loaded> {
    let sheet = Sheet::new(&text(from, size, target)?, target)?;
    let table = Table::survey(&sheet, target)?;
    let (rows, columns) = (table.rows, table.columns.len());
    let holds = format!("{} of {}", words::count(rows, "row"), words::count(columns, "number"));
    let mut loaded = target.for_numbers(&[rows, columns], &holds)?;
    let (mark, order) = (table.decimal_mark()?, table.order()?);
    for (index, row) in table.body().take(rows).enumerate() {
        for (n, &column) in (index * columns..).zip(&order) {
            let number = numeral::parse(row.cell(column), mark)
                .ok_or_else(|| table.not_a_number(&row, column, mark))?;
            target.store(&mut loaded.bytes, n, number, || table.place(&row, column))?;
        }
    }
    let is_one_column = mark == ',' && sheet.separator == '\n';
    if table.skipped > 0 {
        loaded.remarks.push(format!("skipped {}", words::count(table.skipped, "header row")));
    }
    if let Some(name) = table.empty_column() {
        loaded.remarks.push(format!("skipped the empty column `{}`", words::clip(name, 40)));
    }
    loaded.remarks.extend(is_one_column.then(|| "read its commas as decimal marks".to_owned()));
    loaded.remarks.extend(table.has_index.then(|| "skipped its column of row numbers".to_owned()));
    loaded.remarks.extend((!order.is_sorted()).then(|| "matched its columns by name".to_owned()));
    Ok(loaded)
}

fn text(from: impl Read, size: u64, target: &Target) -> Result<String> {
    if size > MOST_BYTES {
        let [size, most] = [size, MOST_BYTES].map(words::bytes);
        let message = format!("{} holds {size} of text; the limit is {most}", target.file);
        return Err(Diagnostic::error("limit-exceeded", message)
            .help("save the numbers as an .npy file, which may be as large as a buffer"));
    }
    let mut bytes = Vec::new();
    from.take(MOST_BYTES).read_to_end(&mut bytes).map_err(|e| file::unreadable(target, e))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if text.contains('\0') {
        return Err(file::impostor(
            &bytes,
            "text in UTF-8, or in UTF-16 with a byte-order mark",
            target,
        )
        .help("save it as \"CSV UTF-8\""));
    }
    Ok(text.into_owned())
}

/// Where in a sheet the numbers are.
struct Table<'a> {
    sheet: &'a Sheet,
    target: &'a Target<'a>,
    /// How many rows of titles and names come first, and the last of them.
    skipped: usize,
    header: Option<Row>,
    rows: usize,
    columns: Range<usize>,
    /// Whether the column before those numbers the rows, as pandas and R write it.
    has_index: bool,
}

impl<'a> Table<'a> {
    fn survey(sheet: &'a Sheet, target: &'a Target<'a>) -> Result<Self> {
        let mut table = Table {
            sheet,
            target,
            skipped: 0,
            header: None,
            rows: 0,
            columns: 0..0,
            has_index: false,
        };
        let (skipped, header) = table
            .body()
            .take_while(is_header)
            .fold((0, None), |(count, _), row| (count + 1, Some(row)));
        (table.skipped, table.header) = (skipped, header);
        // Names may be numbers too, as in `,0,1,2`. Then the empty corner gives them away.
        let first = table.body().next().ok_or_else(|| target.no_numbers())?;
        if table.header.is_none() && first.cell(0).is_empty() && counts_rows(table.body().skip(1)) {
            (table.skipped, table.header) = (1, Some(first));
        }
        let is_unnamed = table.header.as_ref().is_some_and(|header| header.cell(0).is_empty());
        table.has_index = is_unnamed && counts_rows(table.body());
        let (mut start, mut widths, mut rows) = (usize::MAX, None, 0);
        for (index, row) in table.body().enumerate().filter(|(_, row)| row.width() > 0) {
            start = start.min(row.cells().take_while(|cell| cell.is_empty()).count());
            let (first, width) = *widths.get_or_insert_with(|| (sheet.number(&row), row.width()));
            if row.width() != width {
                return Err(table.ragged(&row, first, width));
            }
            rows = index + 1;
        }
        let (_, width) = widths.ok_or_else(|| target.no_numbers())?;
        (table.rows, table.columns) = (rows, start + usize::from(table.has_index)..width);
        Ok(table)
    }

    fn body(&self) -> impl Iterator<Item = Row> + use<'a> {
        self.sheet.rows().filter(|row| !row.is_blank()).skip(self.skipped)
    }

    /// The first name in the header that has no numbers below it.
    fn empty_column(&self) -> Option<&str> {
        self.header.as_ref()?.cells().skip(self.columns.end).find(|name| !name.is_empty())
    }

    /// One mark serves the whole table, so `1,234` is read like its neighbours.
    fn decimal_mark(&self) -> Result<char> {
        let usual = if self.sheet.separator == ';' { ',' } else { '.' };
        let mut doubt = None;
        for row in self.body() {
            for column in self.columns.clone() {
                let cell = row.cell(column);
                if !cell.contains(['.', ',']) {
                    continue;
                } else if let Some(mark) = numeral::telling_mark(cell) {
                    return Ok(mark);
                } else if doubt.is_none()
                    && cell.contains(numeral::other(usual))
                    && numeral::is_number(cell)
                {
                    let message = format!("`{cell}` could have decimals or thousands");
                    doubt = Some(self.fault(&row, column, &message).help(
                        "save the file with commas between the columns, a decimal point, and no thousands separator",
                    ));
                }
            }
        }
        doubt.map_or(Ok(usual), Err)
    }

    /// The columns in the order of the element's lanes or members, if the header names those.
    fn order(&self) -> Result<Vec<usize>> {
        let (leaves, in_turn) = (&self.target.leaves, self.columns.clone().collect());
        let Some(header) = self.header.as_ref().filter(|_| leaves.len() == self.columns.len())
        else {
            return Ok(in_turn);
        };
        let paths =
            Vec::from_iter((0..leaves.len()).map(|leaf| self.target.element.leaf_name(leaf)));
        let members: Vec<&str> = paths.iter().map(|path| path.trim_start_matches('.')).collect();
        let named = |member: &&str| {
            let find =
                |same: &dyn Fn(&str) -> bool| self.columns.clone().find(|n| same(header.cell(*n)));
            find(&|name| name == *member)
                .or_else(|| find(&|name| name.eq_ignore_ascii_case(member)))
        };
        let found: Vec<Option<usize>> = members.iter().map(named).collect();
        if let Some(order) = found.iter().copied().collect() {
            return Ok(order);
        }
        // A lane's name is only a letter, which a column may well share by chance.
        let is_struct = matches!(self.target.element, clbook_language::Type::Struct(_));
        let astray =
            std::iter::zip(&found, &in_turn).enumerate().find_map(|(member, (found, turn))| {
                found.filter(|column| is_struct && column != turn).map(|column| (member, column))
            });
        let Some((member, column)) = astray else { return Ok(in_turn) };
        let would = members[column - self.columns.start];
        let message = format!("the column `{}` would be loaded into `{would}`", members[member]);
        Err(self.fault(header, column, &message).help(format!(
            "put the columns in the order {}, or give each of them its member's name",
            words::clip(&words::names(&members), 200)
        )))
    }

    fn place(&self, row: &Row, column: usize) -> String {
        format!("row {}, column {}", self.sheet.number(row), column + 1)
    }

    fn fault(&self, row: &Row, column: usize, what: &str) -> Diagnostic {
        bad_file(format!("{}, {}: {what}", self.target.file, self.place(row, column)))
    }

    fn ragged(&self, row: &Row, first: usize, width: usize) -> Diagnostic {
        let message = format!(
            "{} has {} in row {}, but {width} in row {first}",
            self.target.file,
            words::count(row.width(), "column"),
            self.sheet.number(row)
        );
        bad_file(message).help(
            "give every row as many numbers, with `nan` for a missing one, and remove any notes around the table",
        )
    }

    fn not_a_number(&self, row: &Row, column: usize, mark: char) -> Diagnostic {
        let cell = row.cell(column);
        let quoted = words::clip(cell, 40).replace(char::is_control, " ");
        let (what, help) = if cell.is_empty() {
            ("the cell is empty".to_owned(), "fill it in; a buffer of floats can hold `nan`")
        } else if numeral::is_number(cell) {
            (
                format!(
                    "`{quoted}` does not have the decimal mark `{mark}` of the numbers before it"
                ),
                "use one decimal mark throughout",
            )
        } else {
            (
                format!("`{quoted}` is not a number"),
                "below the header, keep only numbers: no labels, units or totals, and `nan` for a missing value",
            )
        };
        self.fault(row, column, &what).help(help)
    }
}

/// A title, or the columns' names.
fn is_header(row: &Row) -> bool {
    let is_name = |cell: &str| !cell.is_empty() && !numeral::is_failed_value(cell);
    row.cells().any(is_name) && !row.cells().any(numeral::is_number)
}

/// Whether the first cells count up from 0 or 1, with something beside them.
fn counts_rows(rows: impl Iterator<Item = Row>) -> bool {
    let mut rows = rows.peekable();
    let Some(Ok(start @ 0..=1)) = rows.peek().map(|row| row.cell(0).parse::<usize>()) else {
        return false;
    };
    rows.zip(start..).all(|(row, n)| row.width() > 1 && row.cell(0).parse() == Ok(n))
}
