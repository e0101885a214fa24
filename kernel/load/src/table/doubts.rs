//! Tables that can be read in two ways, where a guess would give wrong numbers unseen.

use super::numeral;
use super::sheet::{Row, Separator, is_sentence, quote};
use crate::{Target, YEARS};
use clbook_report::{Diagnostic, Result, words};

pub fn decimals_or_thousands(cell: &str, place: &str, target: &Target) -> Diagnostic {
    let what = format!("{} could have decimals or thousands", quote(cell));
    target.fault(place, &what).help(respell(cell))
}

/// The cure for a cell such as `1,234`.
pub fn respell(cell: &str) -> String {
    let [whole, decimal] = ["", "."].map(|mark| quote(&cell.replace(['.', ','], mark)));
    let decimal = if cell.contains('.') { quote(&format!("{cell}0")) } else { decimal };
    format!("write it as {whole} or as {decimal}, and the other numbers likewise")
}

/// Whether the first row names the columns with numbers, such as years. The buffer's shape decides
/// where the row looks like that. `rest` are the rows below.
pub fn are_names<'a>(
    first: Row,
    rest: impl Iterator<Item = Row<'a>> + Clone,
    target: &Target,
) -> Result<bool> {
    let Some(second) = rest.clone().next().filter(|_| could_be_names(first, rest.clone())) else {
        return Ok(false);
    };
    let width = wholes(first).count();
    let (rows, what) =
        (rest.count(), format!("{} could be the columns' names, or values", quote(first.text)));
    if target.is_stated(rows + 1, width) || target.is_stated(rows, width) {
        return Ok(!target.is_stated(rows + 1, width));
    }
    let cell = first.cells().find(|cell| numeral::is_number(cell)).unwrap_or_default();
    let mark =
        if second.cells().any(|cell| numeral::telling_mark(cell) == Some(',')) { ',' } else { '.' };
    Err(target.doubt(&format!("row {}", first.number), &what).help(format!(
        "if they are names, put `#` before the row; if they are values, write `{cell}` as `{cell}{mark}0`"
    )))
}

pub fn could_be_names<'a>(first: Row, rest: impl Iterator<Item = Row<'a>> + Clone) -> bool {
    let Some(second) = rest.clone().next() else { return false };
    let (names, width) = (wholes(first), wholes(first).count());
    if width == 0 || names.clone().any(|name| name.is_none()) || first.text.starts_with('+') {
        return false;
    }
    let rises = names.clone().is_sorted_by(|a, b| a < b);
    let are_years = |row| wholes(row).all(|n| n.is_some_and(|n| YEARS.contains(&n)));
    let above_decimals = || rest.clone().flat_map(wholes).all(|number| number.is_none());
    if are_years(first) && !are_years(second) {
        width > 1 && (rises || names.is_sorted_by(|a, b| a > b)) || above_decimals()
    } else {
        // pandas names columns 0, 1, 2 unless it is told otherwise.
        let counts = names.zip(0..).all(|(name, n)| name == Some(n));
        width > 1 && rises && above_decimals() && (counts || rest.clone().count() > 1)
    }
}

/// For each cell that holds a number, its value if it is spelt as a whole one.
fn wholes(row: Row<'_>) -> impl Iterator<Item = Option<i128>> + Clone {
    row.cells().filter(|cell| numeral::is_number(cell)).map(|cell| cell.parse().ok())
}

/// Refuses a row that seems to have commas within its numbers as well as between them, as
/// `1,000,7` does. Under fewer names than columns, so does `1,5,7`.
pub fn check_commas(row: Row, heading: Option<Row>, target: &Target) -> Result<()> {
    let is_short = heading.is_some_and(|heading| {
        (2..row.width()).contains(&heading.cells().count()) && !is_sentence(heading.text)
    });
    if row.separator != Separator::Mark(',') || !is_short && !row.text.contains(",0") {
        return Ok(());
    }
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_split = |(before, after): &(&str, &str)| {
        let (before, group) =
            (before.trim_start_matches([' ', '-']), after.split('.').next().unwrap_or_default());
        let is_thousands = before.len() < 3 && !before.starts_with('0') && group.len() == 3;
        is_digits(before)
            && is_digits(group)
            && (is_thousands && (is_short || group.starts_with('0')) || is_short && group == *after)
    };
    let pieces = || row.text.split('"').step_by(2).flat_map(|text| text.split(','));
    let Some((before, after)) = pieces().zip(pieces().skip(1)).find(is_split) else {
        return Ok(());
    };
    let what = format!("{} could be two numbers, or one", quote(&format!("{before},{after}")));
    let mut error = target.doubt(&format!("row {}", row.number), &what);
    if let Some(heading) = heading.filter(|_| is_short) {
        let names = words::count(heading.width(), "name");
        error = error.because(format!(
            "row {} has {names} for {} columns",
            heading.number,
            row.width()
        ));
    }
    Err(error.help(
        "if it is one, write the numbers without commas in them; \
         if it is two, name every column in a row above them, or state the buffer's shape",
    ))
}
