//! What parts a table's columns, and whether a comma or a space is rather part of a number.

use super::sheet::{MARKS, Row, Separator, Sheet, is_sentence, quote, trim};
use super::{doubts, numeral};
use crate::Target;
use clbook_language::Column as Chosen;
use clbook_report::Result;

/// So many lines, and so many bytes of each, decide the separator.
const SAMPLE: usize = 1000;

pub fn sheet<'a>(text: &'a str, target: &Target) -> Result<Sheet<'a>> {
    let lines =
        Sheet { text: text.trim_end_matches('\x1a'), separator: Separator::OneColumn(None) };
    let sample = lines.content().map(|row| &row.text[..row.text.floor_char_boundary(SAMPLE)]);
    let mut numeric: Vec<&str> =
        sample.clone().filter(|line| is_numeric(line)).take(SAMPLE).collect();
    let last = sample.clone().take(SAMPLE).last();
    // Titles hold numbers too, but do not come last.
    let labelled = labelled_mark(sample.take(SAMPLE))
        .filter(|(_, count)| *count > numeric.len() && !last.is_some_and(is_numeric));
    if numeric.is_empty() {
        numeric.extend(last);
    }
    let Some(mark) = labelled.map(|(mark, _)| mark).or_else(|| mark(&numeric)) else {
        return Ok(lines);
    };
    let column = Column::survey(lines, mark, target);
    let separator = match column.map(|column| column.decimal_mark(target)).transpose()?.flatten() {
        Some(decimal) => Separator::OneColumn(Some(decimal)),
        None => Separator::of(mark),
    };
    Ok(Sheet { separator, ..lines })
}

fn is_numeric(line: &str) -> bool {
    let mut pieces = line.split(MARKS).map(trim).filter(|piece| !piece.is_empty());
    pieces.next().is_some_and(numeral::is_number) && pieces.take(8).all(numeral::is_number)
}

/// For lines that hold dates or names too: the mark that sets a number apart in the most, and in
/// how many.
fn labelled_mark<'a>(lines: impl Iterator<Item = &'a str>) -> Option<(char, usize)> {
    let lines = Vec::from_iter(lines.filter(|line| !is_numeric(line)));
    let counts = MARKS.map(|mark| {
        let rows = lines.iter().map(|text| Row { text, number: 0, separator: Separator::of(mark) });
        (mark, rows.filter(|row| row.width() > 1 && row.cells().any(numeral::is_number)).count())
    });
    // Blanks and commas are found within names and numbers too, so a near tie goes by the marks' order.
    let most = counts.iter().map(|(_, count)| *count).max()?;
    counts.into_iter().find(|(_, count)| 2 * count > most)
}

fn mark(lines: &[&str]) -> Option<char> {
    let unquoted = |line: &&str| line.trim().split('"').step_by(2).collect::<Vec<_>>().join("_");
    let lines: Vec<String> = lines.iter().map(unquoted).collect();
    let has_decimal_commas = |line: &String| {
        line.split(',').any(|cell| cell.trim().contains(' ') && !numeral::is_number(cell.trim()))
            && line.split_whitespace().all(|cell| !cell.ends_with(',') && numeral::is_number(cell))
    };
    MARKS.into_iter().find(|mark| match mark {
        // Beside a comma, a tab only lines the columns up.
        '\t' => lines.iter().any(|l| l.contains('\t') && !l.contains(",\t") && !l.contains("\t,")),
        // As in `1,5 2,5`.
        ',' if lines.iter().any(has_decimal_commas) => false,
        _ => lines.iter().any(|line| line.contains(*mark)),
    })
}

/// A table each of whose lines, such as `1,5` or `1 000`, could be one number.
struct Column<'a> {
    /// The first line with the separator in it.
    example: Row<'a>,
    mark: char,
    count: usize,
    /// Whether the separator could be a decimal mark throughout, and whether it could group digits.
    may_be_decimal: bool,
    may_group: bool,
    /// Whether a row of words comes first, and whether that or a comment names several columns.
    has_heading: bool,
    has_names: bool,
    is_ragged: bool,
    has_leading_zero: bool,
    /// Whether all lines are like `100,200`.
    is_even: bool,
}

impl<'a> Column<'a> {
    fn survey(lines: Sheet<'a>, mark: char, target: &Target) -> Option<Self> {
        let [leaf] = target.leaves[..] else { return None };
        let is_value = |line: &str| is_numeric(line) || numeral::is_failed_value(line.trim());
        let first = lines.content().find(|row| is_value(row.text))?;
        let body = lines.content().skip_while(|row| row.number < first.number);
        let heading = lines.content().take_while(|row| row.number < first.number).last();
        let comment = lines
            .rows()
            .take_while(|row| row.number < first.number)
            .filter_map(Row::comment)
            .last();
        let parts = first.text.trim().split(mark).count();
        let are_names = |text: &str| {
            let names = || text.trim().split(mark).map(trim);
            names().count() == parts.max(2)
                && !is_sentence(text)
                && !names().any(numeral::is_number)
        };
        let is_terse = |text: &str| text.split(mark).all(|name| !name.trim().contains(' '));
        let mut column = Column {
            example: body.clone().find(|row| row.text.trim().contains(mark))?,
            mark,
            count: 0,
            may_be_decimal: mark == ',' && leaf.scalar.is_float(),
            may_group: [',', ' '].contains(&mark),
            has_heading: heading.is_some(),
            has_names: heading.is_some_and(|row| {
                !row.text.starts_with('"') && are_names(row.text)
                    || row.text.contains("\",\"")
                    || row.text.ends_with(',')
            }) || comment.is_some_and(|text| are_names(text) && is_terse(text)),
            is_ragged: false,
            has_leading_zero: false,
            is_even: true,
        };
        for line in body.map(|row| row.text.trim()) {
            let (whole, rest) = line.split_once(mark).unwrap_or((line, ""));
            column.may_be_decimal &= !whole.contains('.') && numeral::parse(line, ',').is_some();
            column.may_group &= numeral::parse(line, '.').is_some();
            if !column.may_be_decimal && !column.may_group {
                return None;
            }
            column.count += 1;
            column.is_ragged |= line.split(mark).count() != parts;
            column.has_leading_zero |= line.split(mark).skip(1).any(numeral::has_leading_zero);
            column.is_even &= whole.trim_start_matches('-').len() == 3 && !rest.is_empty();
        }
        Some(column)
    }

    /// Whether the `load` chooses among columns, and so tells that there are several.
    fn is_picked_from(&self, target: &Target) -> bool {
        target.slices.len() > 1
            || match target.columns {
                [] | [Chosen::Named(_)] => false,
                [Chosen::Numbered(1)] => !self.has_heading,
                _ => true,
            }
    }

    /// `None` if the lines are several columns after all.
    fn decimal_mark(&self, target: &Target) -> Result<Option<char>> {
        let is_stated = match target.stated_sides() {
            _ if self.is_picked_from(target) => Some(false),
            [None, Some(columns)] => Some(*columns == 1),
            _ => target.stated_numbers().map(|count| count == self.count),
        };
        let is_upright = matches!(target.stated_sides(), [_, Some(1)]) && target.columns.is_empty();
        // Words above `1 000` may well be one name.
        let has_names = self.has_names && (self.mark == ',' || !self.has_leading_zero);
        if has_names && !is_upright || is_stated == Some(false) {
            return Ok(None);
        }
        let (count, example) = (self.count, self.example.text.trim());
        let (place, parts) =
            (format!("row {}", self.example.number), example.split(self.mark).count());
        let looks_like_columns = (count == 1 || self.is_even)
            && !(self.has_heading || self.is_ragged || self.has_leading_zero);
        let columns =
            format!("for {parts} columns, state the buffer's shape as `[{count}][{parts}]`");
        let doubt =
            |what: &str| target.doubt(&place, &format!("{} could be {what}", quote(example)));
        match (self.may_be_decimal, self.may_group, is_stated.is_some()) {
            (false, _, _) if looks_like_columns => Ok(None),
            (false, _, true) => Ok(Some('.')),
            (false, _, false) => Err(doubt(&format!("{parts} numbers, or one with thousands"))
                .help(format!("{columns}; for one, as `[{count}]`"))),
            (true, true, true) => Err(doubts::decimals_or_thousands(example, &place, target)),
            (true, true, false) if !looks_like_columns => {
                Err(doubt("two numbers, or one with decimals or thousands")
                    .help(format!("{}; {columns}", doubts::respell(example))))
            }
            (true, _, true) => Ok(Some(',')),
            _ if self.has_leading_zero || self.is_ragged && self.has_heading => Ok(Some(',')),
            _ if target.shape.0.len() != 1 && !self.has_heading => Ok(None),
            _ => Err(doubt("two numbers, or one with a decimal comma")
                .help(format!("{columns}; for decimal commas, as `[{count}]`"))),
        }
    }
}
