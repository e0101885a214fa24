//! A table's text as rows of cells.

use clbook_report::words;

/// All that can stand between cells.
pub const MARKS: [char; 5] = [';', '|', '\t', ',', ' '];
const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Clone, Copy, PartialEq)]
pub enum Separator {
    Mark(char),
    Blanks,
    /// With the decimal mark, if that decided against more columns.
    OneColumn(Option<char>),
}

impl Separator {
    pub fn of(mark: char) -> Separator {
        if mark == ' ' { Separator::Blanks } else { Separator::Mark(mark) }
    }

    fn is(self, c: char) -> bool {
        match self {
            Separator::Mark(mark) => c == mark,
            Separator::Blanks => BLANKS.contains(&c),
            Separator::OneColumn(_) => false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    pub text: &'a str,
    pub separator: Separator,
}

impl<'a> Sheet<'a> {
    pub fn rows(self) -> impl Iterator<Item = Row<'a>> + Clone {
        let (mut rest, mut next) = (self.text, 1);
        std::iter::from_fn(move || {
            let (text, after) = rest.split_at(row_end(rest));
            // Python's csv module ends its rows with the first of these on Windows.
            let ending = ["\r\r\n", "\r\n", "\n", "\r"].iter().find_map(|e| after.strip_prefix(e));
            let row =
                (!rest.is_empty()).then_some(Row { text, number: next, separator: self.separator });
            (rest, next) = (ending.unwrap_or(after), next + 1 + text.matches('\n').count());
            row
        })
    }

    /// The rows that are neither empty nor comments.
    pub fn content(self) -> impl Iterator<Item = Row<'a>> + Clone {
        self.rows().filter(|row| !row.is_blank() && !row.is_comment())
    }
}

/// A cell in quotation marks may run over several lines, as a spreadsheet's headings do.
fn row_end(text: &str) -> usize {
    let line_end = |from: usize| {
        from + text[from..].bytes().take_while(|byte| !b"\r\n".contains(byte)).count()
    };
    let is_edge = |c: Option<char>| c.is_none_or(|c| MARKS.contains(&c) || "\r\n".contains(c));
    let (mut from, mut end) = (0, line_end(0));
    while !text.starts_with('#')
        && text[from..end].matches('"').count() % 2 == 1
        && let Some(open) = text[..end].rfind('"')
        && is_edge(text[..open].chars().next_back())
        && let Some(length) = quoted_length(&text[open..])
        && is_edge(text[open + length..].chars().next())
    {
        (from, end) = (open + length, line_end(open + length));
    }
    end
}

/// Of the quotation that `text` begins with, in which `""` stands for one mark.
fn quoted_length(text: &str) -> Option<usize> {
    let mut rest = text;
    while let Some(inside) = rest.strip_prefix('"') {
        rest = inside.split_once('"')?.1;
    }
    (rest.len() < text.len()).then(|| text.len() - rest.len())
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub text: &'a str,
    /// Counted from 1, as an editor counts lines.
    pub number: usize,
    pub separator: Separator,
}

impl<'a> Row<'a> {
    pub fn cells(self) -> impl Iterator<Item = &'a str> + Clone {
        let mut rest = Some(self.text);
        std::iter::from_fn(move || {
            let text = match self.separator {
                Separator::Blanks => {
                    Some(rest?.trim_start_matches(BLANKS)).filter(|t| !t.is_empty())?
                }
                _ => rest?.trim_start_matches(' '),
            };
            let quoted = quoted_length(text).unwrap_or(0);
            let end = text[quoted..].find(|c| self.separator.is(c)).map(|at| quoted + at);
            rest = end.map(|end| &text[end + 1..]);
            Some(trim(&text[..end.unwrap_or(text.len())]))
        })
    }

    /// Empty past the row's end.
    pub fn cell(self, column: usize) -> &'a str {
        self.cells().nth(column).unwrap_or_default()
    }

    /// Up to the last cell that holds something.
    pub fn width(self) -> usize {
        self.cells().zip(1..).filter(|(cell, _)| !cell.is_empty()).last().map_or(0, |(_, n)| n)
    }

    /// How many empty cells come first.
    pub fn indent(self) -> usize {
        self.cells().take_while(|cell| cell.is_empty()).count()
    }

    pub fn is_blank(self) -> bool {
        self.cells().all(str::is_empty)
    }

    pub fn is_comment(self) -> bool {
        self.comment().is_some()
    }

    /// What follows the `#`.
    pub fn comment(self) -> Option<&'a str> {
        let text = self.text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        text.strip_prefix('#').filter(|_| !begins_with_error(text))
    }

    pub fn place(self, column: usize) -> String {
        format!("row {}, column {}", self.number, column + 1)
    }
}

/// Whether text begins with what a spreadsheet writes for a value that it lacks: `#N/A`, `#DIV/0!`
/// or `#NAME?` in any language, or `####` before more numbers.
pub fn begins_with_error(text: &str) -> bool {
    let Some(text) = text.strip_prefix('#') else { return false };
    let (word, rest) = text.split_at(text.find(MARKS).unwrap_or(text.len()));
    let next = rest.trim_start_matches(MARKS);
    let is_in_table = !rest.starts_with(' ') || !next.starts_with(char::is_alphabetic);
    let is_shouted = word.starts_with(char::is_uppercase) && !word.contains(char::is_lowercase);
    let is_too_wide = word.len() > 1
        && word.bytes().all(|byte| byte == b'#')
        && !rest.starts_with(' ')
        && next.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    let is_missing = ["N/A", "NV", "N/D", "N/B", "Н/Д"].contains(&word);
    is_too_wide || is_in_table && (is_missing || is_shouted && word.ends_with(['!', '?']))
}

/// Whether a comma is punctuation, as in `Prices, in euros`, and does not part names.
pub fn is_sentence(text: &str) -> bool {
    let has_words = |piece: &str| {
        piece.split_whitespace().filter(|word| word.starts_with(char::is_alphabetic)).count() > 1
    };
    text.contains(", ") && !text.contains('"') && text.split(',').any(has_words)
}

pub fn trim(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || c == '"' || c == '\u{feff}')
}

/// A cell or a row, for a message.
pub fn quote(text: &str) -> String {
    format!("`{}`", words::clip(text.trim(), 40).replace(char::is_control, " "))
}
