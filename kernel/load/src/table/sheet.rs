//! A table's text as rows of cells.

use super::numeral;
use crate::{Shape, Target, bad_file};
use clbook_report::{Result, words};
use csv::{ReaderBuilder, StringRecord};

/// So many lines decide the separator.
const SAMPLE: usize = 1000;

pub struct Sheet {
    text: String,
    /// A newline if each line is one cell.
    pub separator: char,
}

pub struct Row {
    cells: StringRecord,
    offset: usize,
}

impl Row {
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(trim)
    }

    /// Empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", trim)
    }

    /// Up to the last cell that holds something.
    pub fn width(&self) -> usize {
        (0..self.cells.len()).rfind(|column| !self.cell(*column).is_empty()).map_or(0, |n| n + 1)
    }

    /// `""` alone on a line is how a missing value in a single column is written.
    pub fn is_blank(&self) -> bool {
        self.width() == 0 && self.cells.iter().ne([""])
    }
}

/// The csv crate keeps quotation marks that follow a space.
fn trim(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || c == '"' || c == '\u{feff}')
}

impl Sheet {
    /// Every line keeps its number.
    pub fn new(text: &str, target: &Target) -> Result<Sheet> {
        let text = text.trim_end_matches('\x1a').replace("\r\n", "\n").replace('\r', "\n");
        let lines = || text.lines().map(|line| if is_comment(line) { "" } else { line });
        let sample = || lines().filter(|line| !line.trim().is_empty()).take(SAMPLE);
        let mut numeric: Vec<&str> = sample().filter(|line| is_numeric(line)).collect();
        if numeric.is_empty() {
            numeric.extend(sample().last());
        }
        let mut separator = separator(&numeric);
        if separator == ',' && is_one_column(lines(), target)? {
            separator = '\n';
        }
        let mut tidy = String::with_capacity(text.len());
        for line in lines() {
            match separator {
                ' ' => tidy += &line.split_whitespace().collect::<Vec<_>>().join(" "),
                _ => tidy += line,
            }
            tidy.push('\n');
        }
        Ok(Sheet { text: tidy, separator })
    }

    pub fn rows(&self) -> impl Iterator<Item = Row> {
        // The text has no NUL, which therefore splits nothing.
        let delimiter = if self.separator == '\n' { 0 } else { self.separator as u8 };
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(delimiter);
        let records = builder.from_reader(self.text.as_bytes()).into_records();
        records.map(|record| {
            let cells = record.expect("text in memory, with rows of any length, can be read");
            Row { offset: cells.position().map_or(0, |at| at.byte() as usize), cells }
        })
    }

    /// Counted from 1, as an editor or a spreadsheet shows it.
    pub fn number(&self, row: &Row) -> usize {
        // A record's position is before any blank lines that lead up to it.
        let (before, after) = self.text.as_bytes().split_at(row.offset);
        let blanks = after.iter().take_while(|byte| **byte == b'\n');
        before.iter().filter(|byte| **byte == b'\n').chain(blanks).count() + 1
    }
}

/// As `numpy.savetxt` writes them. `#N/A` is a spreadsheet's missing value.
fn is_comment(line: &str) -> bool {
    line.trim_start()
        .strip_prefix('#')
        .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_uppercase() || ",;".contains(c)))
}

fn is_numeric(line: &str) -> bool {
    let mut pieces =
        line.split([',', ';', '|', '\t', ' ', '"']).map(trim).filter(|p| !p.is_empty());
    pieces.next().is_some_and(numeral::is_number) && pieces.take(8).all(numeral::is_number)
}

fn separator(lines: &[&str]) -> char {
    let unquoted = |line: &&str| line.trim().split('"').step_by(2).collect::<Vec<_>>().join("_");
    let lines: Vec<String> = lines.iter().map(unquoted).collect();
    let separates = |mark: &char| match mark {
        // Beside a comma, a tab only lines the columns up.
        '\t' => lines.iter().any(|l| l.contains('\t') && !l.contains(",\t") && !l.contains("\t,")),
        _ => lines.iter().any(|line| line.contains(*mark)),
    };
    [';', '|', '\t', ',', ' '].into_iter().find(separates).unwrap_or('\n')
}

/// Whether lines such as `1,5` are one column with decimal commas, and not two of integers.
fn is_one_column<'a>(lines: impl Iterator<Item = &'a str>, target: &Target) -> Result<bool> {
    let (mut count, mut example, mut names) = (0, None, None);
    let (mut is_ragged, mut has_leading_zero) = (false, false);
    for line in lines.map(str::trim).filter(|line| !line.is_empty()) {
        if count == 0 && !is_numeric(line) {
            names = Some(line);
            continue;
        }
        let (whole, fraction) = line.split_once(',').unwrap_or((line, ""));
        if whole.contains('.') || numeral::parse(line, ',').is_none() {
            return Ok(false);
        }
        count += 1;
        example = example.or(Some(line).filter(|_| !fraction.is_empty()));
        is_ragged |= !line.contains(',');
        has_leading_zero |= fraction.len() > 1 && fraction.starts_with('0');
    }
    let takes_fractions = target.leaves.len() == 1 && target.leaves[0].scalar.is_float();
    let Some(example) = example.filter(|_| takes_fractions) else { return Ok(false) };
    match (target.shape, names) {
        (Shape::Line(Some(length)), None) => Ok(length == count),
        (Shape::Grid(_, Some(columns)), _) => Ok(columns == 1),
        (_, Some(names)) if names.contains(',') => Ok(false),
        (Shape::Line(Some(length)), _) => Ok(length == count),
        _ if has_leading_zero || (is_ragged && names.is_some()) => Ok(true),
        (Shape::Grid(..), None) => Ok(false),
        _ => {
            let example = words::clip(example, 40);
            let message = format!(
                "in {}, `{example}` could be two numbers, or one with a decimal comma",
                target.file
            );
            Err(bad_file(message).help(format!(
                "state the buffer's shape: `[{count}][2]` for two columns, or `[{count}]` for decimal commas"
            )))
        }
    }
}
