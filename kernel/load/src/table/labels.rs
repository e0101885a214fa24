//! Columns of dates or names, and the `load` that leaves them out.

use super::sheet::{Row, Sheet, quote};
use super::{choice, doubts, header, numeral, survey};
use crate::Target;
use clbook_language::Column;
use clbook_report::{Diagnostic, words};

/// So many rows tell what a column holds.
const SAMPLE: usize = 1000;
/// A longer `load` would not be read, let alone typed.
const MOST_SUGGESTED: usize = 32;

/// The error for a table that has such columns beside its numbers.
pub fn refusal(sheet: Sheet, target: &Target) -> Option<Diagnostic> {
    let mut body = sheet.content().skip_while(|row| survey::is_heading(*row)).peekable();
    let top = *body.peek()?;
    let names = match choice::heading(sheet, top) {
        Some((_, names)) => Some(names),
        None if doubts::could_be_names(top, body.clone().skip(1)) => header::names(body.next()?),
        None => None,
    };
    let names = names.unwrap_or_default();
    let (rows, width) = (body.clone().count(), top.cells().count().min(header::MOST_NAMES));
    let (mut numbers, mut texts) = (vec![0; width], vec![0; width]);
    for (column, cell) in body.clone().take(SAMPLE).flat_map(|row| (0..width).zip(row.cells())) {
        let tally = if numeral::is_number(cell) { &mut numbers } else { &mut texts };
        tally[column] += usize::from(!cell.is_empty());
    }
    let label = (0..width).find(|at| texts[*at] > numbers[*at])?;
    let is_index = |at: usize| at == 0 && names.first() == Some(&"");
    let numeric =
        Vec::from_iter((0..width).filter(|at| numbers[*at] > texts[*at] && !is_index(*at)));
    let full =
        Vec::from_iter(numeric.iter().copied().filter(|at| numbers[*at] == rows.min(SAMPLE)));
    let mut chosen = if full.len() < target.leaves.len() { numeric.clone() } else { full };
    chosen.truncate(wanted(chosen.len(), rows, target));

    let row =
        body.find(|row| !row.cell(label).is_empty() && !numeral::is_number(row.cell(label)))?;
    let mut error =
        target.fault(&row.place(label), &format!("{} is not a number", quote(row.cell(label))));
    if numeric.len() > chosen.len() {
        let name = |at: &usize| names.get(*at).map_or((at + 1).to_string(), |name| quote(name));
        let all = words::clip(&Vec::from_iter(numeric.iter().map(name)).join(", "), 400);
        error = error.because(format!("the columns of numbers are {all}"));
    }
    let load = spelt(sheet, &names, &chosen, target);
    let slice = if target.slices.is_empty() { "" } else { ", before the slice" };
    (!chosen.is_empty())
        .then(|| error.help(format!("choose the columns to load, as in `{load}`{slice}")))
}

/// How many of so many columns suit the buffer.
fn wanted(columns: usize, rows: usize, target: &Target) -> usize {
    let each = target.leaves.len();
    let stated = target.stated_numbers().filter(|count| count.is_multiple_of(rows));
    match (stated, &target.shape.0[..]) {
        (Some(count), _) => count / rows,
        (_, [_]) => each,
        (_, [_, .., Some(width)]) => width.saturating_mul(each),
        _ => (columns.min(MOST_SUGGESTED) / each).max(1) * each,
    }
}

/// By name, where the names are easy to type and lead back to these columns.
fn spelt(sheet: Sheet, names: &[&str], chosen: &[usize], target: &Target) -> String {
    let is_easy = |name: &&str| {
        (1..=100).contains(&name.len())
            && !name.contains(|c: char| c.is_control() || "`\"\\\u{fffd}".contains(c))
    };
    let names: Option<Vec<&str>> =
        chosen.iter().map(|at| names.get(*at).copied().filter(is_easy)).collect();
    let names = names.filter(|names| {
        let columns = Vec::from_iter(names.iter().map(|name| Column::Named((*name).to_owned())));
        choice::by_name(sheet, &columns, target).is_ok_and(|(_, found)| found == chosen)
    });
    let string = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    let columns = match names {
        Some(names) => Vec::from_iter(names.into_iter().map(string)),
        None => Vec::from_iter(chosen.iter().map(|at| (at + 1).to_string())),
    };
    format!("load({}, {})", string(target.path), columns.join(", "))
}

/// A remark on the last row that was loaded, if it seems to sum up the others.
pub fn total(last: Row) -> Option<String> {
    let label = last.cell(last.indent()).trim_end_matches(':').to_lowercase();
    let is_total = ["total", "totals", "grand total", "sum", "mean", "average"].contains(&&*label);
    is_total
        .then(|| format!("took the row {} too, which `[:-1]` would leave out", quote(last.text)))
}
