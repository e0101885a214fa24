//! The preprocessing tokens of C, which directives share.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A digit and all the letters, digits and dots after it, so `4x4` is one token.
    Number,
    String,
    Character,
    Punctuation,
    /// A character that C has no use for.
    Stray,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn nesting(&self) -> isize {
        nesting(self.text)
    }
}

/// 1 for an opening bracket and -1 for a closing one.
pub fn nesting(token: &str) -> isize {
    match token {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

const OPERATORS: [&str; 25] = [
    "<<=", ">>=", "...", "..", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
    "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##", "::",
];

/// Never fails: a string that is not closed ends with its line, and a comment with the text.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let (mut at, mut starts_line) = (0, true);
    std::iter::from_fn(move || {
        loop {
            let rest = &text[at..];
            let first = rest.chars().next()?;
            if let Some(length) = blank_length(rest, first) {
                starts_line |= first == '\n';
                at += length;
                continue;
            }
            let (kind, length) = measure(rest, first);
            let token = Token { kind, text: &rest[..length], start: at, starts_line };
            (at, starts_line) = (at + length, false);
            return Some(token);
        }
    })
}

fn blank_length(rest: &str, first: char) -> Option<usize> {
    if first.is_whitespace() {
        Some(first.len_utf8())
    } else if let Some(after) = rest.strip_prefix('\\') {
        let beyond = after.trim_start_matches([' ', '\t']).strip_prefix('\n')?;
        Some(rest.len() - beyond.len())
    } else if rest.starts_with("//") {
        let mut ends = rest.match_indices('\n').map(|(end, _)| end);
        Some(ends.find(|&end| !rest[..end].ends_with('\\')).unwrap_or(rest.len()))
    } else {
        let comment = rest.strip_prefix("/*")?;
        Some(comment.find("*/").map_or(rest.len(), |end| end + 4))
    }
}

fn measure(rest: &str, first: char) -> (Kind, usize) {
    let until = |stop: &mut dyn FnMut(char) -> bool| rest.find(stop).unwrap_or(rest.len());
    let fraction = first == '.' && rest[1..].starts_with(|c: char| c.is_ascii_digit());
    if first.is_ascii_digit() || fraction {
        let mut previous = first;
        let length = until(&mut |c| {
            let signed = matches!(c, '+' | '-') && matches!(previous, 'e' | 'E' | 'p' | 'P');
            previous = c;
            !(signed || c.is_ascii_alphanumeric() || c == '.' || c == '_')
        });
        // `0..8` is a range.
        (Kind::Number, rest[..length].find("..").unwrap_or(length))
    } else if first.is_alphabetic() || first == '_' {
        (Kind::Name, until(&mut |c| !(c.is_alphanumeric() || c == '_')))
    } else if first == '"' || first == '\'' {
        (if first == '"' { Kind::String } else { Kind::Character }, quoted_length(rest, first))
    } else if first.is_ascii_punctuation() {
        (
            Kind::Punctuation,
            OPERATORS.iter().find(|op| rest.starts_with(**op)).map_or(1, |op| op.len()),
        )
    } else {
        (Kind::Stray, first.len_utf8())
    }
}

fn quoted_length(rest: &str, quote: char) -> usize {
    let mut characters = rest.char_indices().skip(1);
    while let Some((at, c)) = characters.next() {
        match c {
            '\\' => drop(characters.next()),
            '\n' => return at,
            _ if c == quote => return at + 1,
            _ => {}
        }
    }
    rest.len()
}
