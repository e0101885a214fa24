//! The columns that a `load` chooses, by name or by number.

use super::sheet::{Row, Separator, Sheet, is_sentence, quote};
use super::survey::{self, MOST_HEADINGS, Table};
use super::{doubts, header, numeral};
use crate::{Target, bad_file};
use clbook_language::Column;
use clbook_report::{Diagnostic, Result, words};

pub fn table<'a>(sheet: Sheet<'a>, target: &Target) -> Result<Table<'a>> {
    let is_by_name = target.columns.iter().any(|it| matches!(it, Column::Named(_)));
    let (first, columns) = match is_by_name {
        true => by_name(sheet, target.columns, target)?,
        false => by_number(sheet, target)?,
    };
    let table = Table::chosen(sheet, first, &columns, target)?;
    let heading = sheet.content().take_while(|row| row.number < first.number).last();
    if !is_by_name && heading.is_none_or(|row| row.width() < first.width()) {
        let is_stated = target.is_stated(table.rows, columns.len()) && heading.is_none();
        let mut rows = table.body().filter(|_| !is_stated);
        rows.try_for_each(|row| doubts::check_commas(row, heading, target))?;
    }
    Ok(table)
}

/// The first row of numbers, and the columns counted from 0.
pub fn by_name<'a>(
    sheet: Sheet<'a>,
    wanted: &[Column],
    target: &Target,
) -> Result<(Row<'a>, Vec<usize>)> {
    let mut misfit = None;
    for (row, names) in candidates(sheet) {
        let found = wanted.iter().map(|column| match column {
            Column::Named(name) => Some(positions(&names, name)).filter(|at| !at.is_empty()),
            Column::Numbered(_) => Some(Vec::new()),
        });
        let Some(found) = found.collect::<Option<Vec<_>>>() else { continue };
        let first = first_below(sheet, row, &found.concat()).ok_or_else(|| target.no_numbers())?;
        let Some(unnamed) = unnamed(sheet, row, names.len(), first) else {
            let has = words::count(names.len(), "name");
            let what = format!(
                "it has {has}, but row {} has {}",
                first.number,
                words::count(first.width(), "column")
            );
            misfit.get_or_insert(target.fault(&format!("row {}", row.number), &what).help(
                "give each column one name, and put quotation marks round any cell that holds the separator",
            ));
            continue;
        };
        let columns = wanted.iter().zip(found).map(|(column, at)| match (column, &at[..]) {
            (Column::Numbered(number), _) => numbered(*number, first, target),
            (_, [at]) => Ok(at + unnamed),
            (Column::Named(name), _) => {
                let numbers =
                    Vec::from_iter(at.iter().take(8).map(|at| (at + unnamed + 1).to_string()));
                let what = format!("several columns are named {}", quote(name));
                Err(target
                    .fault(&format!("row {}", row.number), &what)
                    .help(format!("choose one by its number: {}", numbers.join(" or "))))
            }
        });
        return Ok((first, columns.collect::<Result<_>>()?));
    }
    Err(misfit.unwrap_or_else(|| unknown(sheet, wanted, target)))
}

fn by_number<'a>(sheet: Sheet<'a>, target: &Target) -> Result<(Row<'a>, Vec<usize>)> {
    let first = survey::first_row(sheet, target)?;
    let columns = target.columns.iter().filter_map(|column| match column {
        Column::Numbered(number) => Some(numbered(*number, first, target)),
        Column::Named(_) => None,
    });
    let columns: Vec<usize> = columns.collect::<Result<_>>()?;
    // Below the names, a row such as `Oslo,,` lacks its values, and is no further header.
    let above = || sheet.content().take_while(|row| row.number < first.number);
    let names = above().find(|row| row.width() >= first.width() && survey::is_heading(*row));
    let below = names.and_then(|row| first_below(sheet, row, &columns));
    Ok((below.filter(|row| survey::is_heading(*row)).unwrap_or(first), columns))
}

fn numbered(number: usize, first: Row, target: &Target) -> Result<usize> {
    let count = first.cells().count();
    number.checked_sub(1).filter(|column| *column < count).ok_or_else(|| {
        bad_file(format!("{} has no column {number}", target.file)).help(format!(
            "its columns are numbered from 1 to {count}; a name goes in quotation marks"
        ))
    })
}

/// The rows near the top, each split in the ways that could give the columns' names.
fn candidates(sheet: Sheet<'_>) -> impl Iterator<Item = (Row<'_>, Vec<&str>)> {
    let rows = move || sheet.rows().filter(|row| !row.is_blank());
    let plain = sheet.content().take(MOST_HEADINGS).map(|row| (row, row));
    let comments = rows()
        .take_while(|row| row.is_comment() || survey::is_heading(*row))
        .filter(|row| row.is_comment());
    let last = comments.clone().count().saturating_sub(MOST_HEADINGS);
    let all = plain.chain(comments.skip(last).flat_map(header::readings));
    all.filter_map(|(row, reading)| Some((row, header::names(reading)?)))
}

/// The row and the names that head a table whose numbers begin with `first`.
pub fn heading<'a>(sheet: Sheet<'a>, first: Row) -> Option<(Row<'a>, Vec<&'a str>)> {
    let mut above =
        candidates(sheet).filter(|(row, _)| row.number < first.number && !is_sentence(row.text));
    above.find_map(|(row, mut names)| {
        names.splice(..0, std::iter::repeat_n("", unnamed(sheet, row, names.len(), first)?));
        Some((row, names))
    })
}

/// Of the columns with just that name, or else with it but for case, punctuation and their units.
fn positions(names: &[&str], name: &str) -> Vec<usize> {
    let (name, loose) = (name.trim(), header::loose(name));
    let has_unit = name.contains(['(', '[']);
    let tests: [&dyn Fn(&str) -> bool; 3] = [
        &|it| it == name,
        &|it| it.to_lowercase().split_whitespace().eq(name.to_lowercase().split_whitespace()),
        &|it| !has_unit && loose.contains(char::is_alphabetic) && header::loose(it) == loose,
    ];
    let found = tests.map(|test| Vec::from_iter((0..names.len()).filter(|at| test(names[*at]))));
    found.into_iter().find(|at| !at.is_empty()).unwrap_or_default()
}

/// Passes over further rows of words, such as units.
fn first_below<'a>(sheet: Sheet<'a>, names: Row, columns: &[usize]) -> Option<Row<'a>> {
    let is_word = |cell: &str| !cell.is_empty() && !numeral::is_failed_value(cell);
    let is_units = |row: &Row| {
        let lacks_label = row.cell(0).is_empty();
        survey::is_heading(*row) && (lacks_label || columns.iter().any(|at| is_word(row.cell(*at))))
    };
    let mut below = sheet.content().filter(|row| row.number > names.number);
    below.clone().find(|row| !is_units(row)).or_else(|| below.next())
}

/// How many columns come before the first that has a name, as R leaves out that of its row names.
/// `None` if names and columns disagree.
fn unnamed(sheet: Sheet, heading: Row, names: usize, first: Row) -> Option<usize> {
    let body = sheet.content().skip_while(|row| row.number < first.number);
    let is_from_r = heading.text.starts_with('"')
        && first.text.starts_with('"')
        && first.separator == Separator::Blanks;
    match names {
        _ if (first.width()..=first.cells().count()).contains(&names) => Some(0),
        _ if names + 1 == first.width() && (is_from_r || survey::has_index(heading, body)) => {
            Some(1)
        }
        _ => None,
    }
}

fn unknown(sheet: Sheet, wanted: &[Column], target: &Target) -> Diagnostic {
    let first = sheet.content().find(|row| !survey::is_heading(*row));
    // Names that are numbers pass for the first row.
    let names = first.and_then(|first| {
        let own = || {
            header::names(first).filter(|_| {
                doubts::could_be_names(
                    first,
                    sheet.content().filter(|row| row.number > first.number),
                )
            })
        };
        heading(sheet, first).map(|(_, names)| names).or_else(own)
    });
    let names = names.unwrap_or_default();
    let missing = wanted.iter().find_map(|column| match column {
        Column::Named(name) if positions(&names, name).is_empty() => Some(name.as_str()),
        _ => None,
    });
    let name = missing.unwrap_or_default();
    let known = || names.iter().copied().filter(|name| !name.is_empty());
    let help = match words::nearest(name, known()) {
        Some(near) => format!("did you mean {}?", quote(near)),
        None if names.is_empty() => {
            "no row names its columns, so choose them by number, from 1".to_owned()
        }
        None => {
            format!("it has {}", words::clip(&Vec::from_iter(known().map(quote)).join(", "), 400))
        }
    };
    bad_file(format!("{} has no column named {}", target.file, quote(name))).help(help)
}
