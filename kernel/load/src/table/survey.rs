//! Where in a sheet the numbers are, and what is skipped around them.

use super::columns::Columns;
use super::header::Header;
use super::sheet::{Row, Separator, Sheet, is_sentence, quote};
use super::{doubts, numeral};
use crate::{Target, bad_file};
use clbook_language::Type;
use clbook_report::{Diagnostic, Result, words};
use std::ops::Range;

/// So many of the last rows above the numbers may name the columns.
pub const MOST_HEADINGS: usize = 100;

pub struct Table<'a> {
    pub sheet: Sheet<'a>,
    first: Row<'a>,
    pub rows: usize,
    pub columns: Columns,
    pub remarks: Vec<String>,
}

impl<'a> Table<'a> {
    pub fn survey(sheet: Sheet<'a>, target: &Target) -> Result<Self> {
        let first = first_row(sheet, target)?;
        let mut table =
            Table { sheet, first, rows: 0, columns: Columns::InTurn(0..0), remarks: Vec::new() };
        let heading = table.headings().last();
        let has_index = heading.is_some_and(|heading| has_index(heading, table.body()));
        let above =
            sheet.rows().take_while(|row| row.number < first.number).filter(|row| !row.is_blank());
        let above: Vec<Row> =
            above.clone().skip(above.count().saturating_sub(MOST_HEADINGS)).collect();
        let header = Header::find(&above, first, first.indent() + usize::from(has_index), target);
        let matched = header.as_ref().and_then(Header::matched);
        let (start, width) = (table.measure(matched.is_some(), target)?, first.width());
        let all = start + usize::from(has_index)..width;
        table.check_gaps(all.len(), target)?;
        if header.is_none()
            && !has_index
            && !is_named(sheet, first)
            && !target.is_stated(table.rows, all.len())
        {
            table.body().try_for_each(|row| doubts::check_commas(row, heading, target))?;
        }
        table.note_rows();
        table.note_columns(start, has_index, heading.filter(|_| matched.is_none()));
        table.columns = Columns::InTurn(all.clone());
        match (header, matched) {
            (_, Some(pairs)) if holds_several(&pairs, &all, target) => {}
            (Some(header), Some(pairs)) => {
                let is_left =
                    |column: &usize| pairs.binary_search_by_key(column, |pair| pair.0).is_err();
                let left = (all.start..header.names.len()).filter(is_left);
                table.skipped("column", left.map(|column| header.names[column]));
                table.remarks.push("matched its columns by name".to_owned());
                table.columns = Columns::ByName(pairs);
            }
            (header, _) => {
                let has_members = header.is_some() || matches!(target.element, Type::Struct(_));
                header.map_or(Ok(()), |header| header.check_order(&all, target))?;
                if !above.is_empty() && all.len() > 1 && has_members {
                    table.remarks.push(format!(
                        "took its columns in the order that `{}` has",
                        target.element
                    ));
                }
            }
        }
        Ok(table)
    }

    /// `columns` are counted from 0, in the buffer's order.
    pub fn chosen(
        sheet: Sheet<'a>,
        first: Row<'a>,
        columns: &[usize],
        target: &Target,
    ) -> Result<Self> {
        let mut pairs = Vec::from_iter(columns.iter().copied().zip(0..));
        pairs.sort_unstable();
        let mut table =
            Table { sheet, first, rows: 0, columns: Columns::ByName(pairs), remarks: Vec::new() };
        table.measure(true, target)?;
        table.check_gaps(first.cells().count(), target)?;
        table.note_rows();
        Ok(table)
    }

    pub fn body(&self) -> impl Iterator<Item = Row<'a>> + Clone + use<'a> {
        from(self.sheet, self.first)
    }

    fn headings(&self) -> impl Iterator<Item = Row<'a>> + use<'a> {
        before(self.sheet, self.first)
    }

    /// Counts the rows, and gives the first column that holds anything.
    fn measure(&mut self, by_name: bool, target: &Target) -> Result<usize> {
        let (mut start, width, cells) =
            (usize::MAX, self.first.width(), self.first.cells().count());
        for row in self.body() {
            // A column that is not loaded may have empty cells.
            if row.width() != width && !(by_name && row.cells().count() == cells) {
                return Err(ragged(self.first, row, self.rows == 1, target));
            }
            (start, self.rows) = (start.min(row.indent()), self.rows + 1);
        }
        Ok(start)
    }

    /// In a single column, an empty row is how a missing value looks.
    fn check_gaps(&self, columns: usize, target: &Target) -> Result<()> {
        if columns > 1 || target.is_stated(self.rows, 1) {
            return Ok(());
        }
        let top = self.headings().last().unwrap_or(self.first).number;
        let end = self.body().last().unwrap_or(self.first).number;
        let is_gap = |row: &Row| row.number > top && (row.number < end || row.text.contains('"'));
        let Some(gap) = self.sheet.rows().find(|row| row.is_blank() && is_gap(row)) else {
            return Ok(());
        };
        Err(target
            .doubt(&format!("row {}", gap.number), "the row is empty, and could be a missing value")
            .help("if it is one, fill it in, as with `nan`; if not, delete the row or state the buffer's length"))
    }

    fn note_rows(&mut self) {
        let rows = self.sheet.rows();
        self.skipped("comment", rows.clone().filter(|row| row.is_comment()).map(|row| row.text));
        self.skipped("header row", self.headings().map(|row| row.text));
        let empty = rows.filter(|row| row.is_blank()).count();
        self.remarks
            .extend((empty > 0).then(|| format!("skipped {}", words::count(empty, "empty row"))));
    }

    fn note_columns(&mut self, start: usize, has_index: bool, heading: Option<Row>) {
        let width = self.first.width();
        // Between blanks, the words of a title are no columns.
        let names = heading
            .filter(|row| row.separator != Separator::Blanks)
            .into_iter()
            .flat_map(Row::cells);
        let mut empty =
            names.enumerate().filter(|(n, name)| !(start..width).contains(n) && !name.is_empty());
        if let Some((_, name)) = empty.next() {
            let more = Some(empty.count())
                .filter(|more| *more > 0)
                .map(|more| format!(" and {more} more"));
            self.remarks.push(format!(
                "skipped the empty column {}{}",
                quote(name),
                more.unwrap_or_default()
            ));
        } else if let count @ 1.. = start + self.first.cells().count() - width {
            self.remarks.push(format!("skipped {}", words::count(count, "empty column")));
        }
        self.remarks.extend(has_index.then(|| "skipped its column of row numbers".to_owned()));
    }

    /// Says how many things were skipped, and quotes the first few.
    fn skipped<'t>(&mut self, noun: &str, mut texts: impl Iterator<Item = &'t str>) {
        let shown: Vec<String> = texts.by_ref().take(3).map(quote).collect();
        let more = texts.count();
        if !shown.is_empty() {
            let (count, rest) =
                (words::count(shown.len() + more, noun), if more > 0 { ", …" } else { "" });
            self.remarks.push(format!("skipped {count} ({}{rest})", shown.join(", ")));
        }
    }
}

fn before<'a>(sheet: Sheet<'a>, first: Row<'a>) -> impl Iterator<Item = Row<'a>> {
    sheet.content().take_while(move |row| row.number < first.number)
}

fn from<'a>(sheet: Sheet<'a>, first: Row<'a>) -> impl Iterator<Item = Row<'a>> + Clone {
    sheet.content().skip_while(move |row| row.number < first.number)
}

/// The first row of numbers.
pub fn first_row<'a>(sheet: Sheet<'a>, target: &Target) -> Result<Row<'a>> {
    let mut rows = sheet.content().skip_while(|row| is_heading(*row));
    let first = rows.next().ok_or_else(|| target.no_numbers())?;
    // Names may be numbers too, as in `,0,1,2`. Then the empty corner gives them away.
    let are_names = !is_named(sheet, first)
        && (first.cell(0).is_empty() && counts_rows(rows.clone())
            || doubts::are_names(first, rows.clone(), target)?);
    Ok(rows.next().filter(|_| are_names).unwrap_or(first))
}

/// A title, or the columns' names.
pub fn is_heading(row: Row) -> bool {
    let is_name = |cell: &str| !cell.is_empty() && !numeral::is_failed_value(cell);
    row.cells().any(is_name) && !row.cells().any(numeral::is_number)
}

/// Whether a row above the first has a name for each of its columns.
fn is_named(sheet: Sheet, first: Row) -> bool {
    let width = first.width();
    sheet.rows().take_while(|row| row.number < first.number).any(|row| {
        let names = Row { text: row.comment().unwrap_or(row.text), ..row };
        let fits = match row.separator {
            Separator::Mark(_) => names.width() >= width && !is_sentence(row.text),
            // The words of a comment are too easily as many as the columns.
            _ => names.width() == width && !row.is_comment(),
        };
        fits && is_heading(names)
    })
}

/// Whether the first column has no name and numbers the rows, as pandas and R write it.
pub fn has_index<'a>(heading: Row, body: impl Iterator<Item = Row<'a>> + Clone) -> bool {
    let Some(first) = body.clone().next().filter(|first| first.width() > 1) else { return false };
    if heading.cell(0).is_empty() {
        // After sorting or filtering, the numbers are in no order.
        let names_the_rest =
            heading.cells().filter(|name| !name.is_empty()).count() + 1 == first.width();
        return counts_rows(body.clone())
            || names_the_rest && body.clone().all(|row| row.cell(0).parse::<usize>().is_ok());
    }
    let is_from_r =
        heading.text.starts_with('"') && first.text.starts_with('"') && !first.text.ends_with('"');
    let is_indented = heading.separator == Separator::Blanks
        && heading.text.starts_with(' ')
        && first.cell(0) == "0";
    (is_from_r || is_indented) && heading.width() + 1 == first.width() && counts_rows(body)
}

/// Whether the first cells count up from 0 or 1, with something beside them.
fn counts_rows<'a>(rows: impl Iterator<Item = Row<'a>>) -> bool {
    let mut rows = rows.peekable();
    let Some(Ok(start @ 0..=1)) = rows.peek().map(|row| row.cell(0).parse::<usize>()) else {
        return false;
    };
    rows.zip(start..).all(|(row, n)| row.width() > 1 && row.cell(0).parse() == Ok(n))
}

/// Whether a row such as `x,y,vx,vy` is whole vectors, the first of which has the lanes' names.
fn holds_several(pairs: &[(usize, usize)], all: &Range<usize>, target: &Target) -> bool {
    matches!(target.element, Type::Vector(..))
        && all.len() > pairs.len()
        && all.len().is_multiple_of(pairs.len())
        && pairs.iter().all(|(column, lane)| *column == all.start + lane)
}

fn ragged(first: Row, row: Row, is_second: bool, target: &Target) -> Diagnostic {
    let message = format!(
        "{} has {} in row {}, but {} in row {}",
        target.file,
        words::count(row.width(), "column"),
        row.number,
        first.width(),
        first.number
    );
    let error = bad_file(message).help(
        "give every row as many numbers, with `nan` for a missing one, and put `#` before any notes",
    );
    match is_second && !first.cells().all(numeral::is_number) {
        true => error.because(format!(
            "row {} holds a number, so it is not taken for a title",
            first.number
        )),
        false => error,
    }
}
