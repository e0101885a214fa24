//! What stands before the cursor.

use clbook_language::lexer::{self, Kind, Token};

/// Put after the text, it joins or begins a name wherever a name can stand.
const PROBE: &str = "_";

pub struct Cursor<'a> {
    /// The whole cell.
    pub text: &'a str,
    pub at: usize,
    /// The tokens before `word`.
    pub before: Vec<Token<'a>>,
    /// The name, number or string being typed, up to the cursor. `None` in a comment.
    pub word: Option<Token<'a>>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        let probed = format!("{}{PROBE}", &text[..at]);
        let last = lexer::tokens(&probed).last().filter(|token| token.end() == probed.len());
        let word = last.map(|Token { kind, start, starts_line, .. }| Token {
            kind,
            start,
            starts_line,
            text: &text[start..at],
        });
        let before = lexer::tokens(&text[..word.map_or(at, |word| word.start)]).collect();
        Cursor { text, at, before, word }
    }

    /// The name being typed, which may be empty so far.
    pub fn name(&self) -> Option<Token<'a>> {
        self.word.filter(|word| word.kind == Kind::Name)
    }

    /// Where the contents begin of the string being typed.
    pub fn string_start(&self) -> Option<usize> {
        self.word.filter(|word| word.kind == Kind::String).map(|word| word.start + 1)
    }

    /// Where the text being typed begins, if only blanks separate words.
    pub fn after_blank(&self) -> usize {
        self.text[..self.at].trim_end_matches(|c: char| !c.is_whitespace()).len()
    }

    pub fn follows(&self, texts: &[&str]) -> bool {
        let last = &self.before[self.before.len().saturating_sub(texts.len())..];
        last.iter().map(|token| token.text).eq(texts.iter().copied())
    }

    /// The ends of the names of the calls that are still open, innermost first.
    pub fn open_calls(&self) -> Vec<usize> {
        let mut open = Vec::new();
        for (index, token) in self.before.iter().enumerate() {
            match token.text {
                "(" => {
                    open.push(self.before[..index].last().filter(|name| name.kind == Kind::Name))
                }
                ")" => drop(open.pop()),
                _ => {}
            }
        }
        open.into_iter().rev().flatten().map(Token::end).collect()
    }
}

/// The text with `\n` for every line ending and no byte order mark. Every byte keeps its place.
pub fn plain(code: &str) -> String {
    let rest = code.trim_start_matches('\u{feff}');
    " ".repeat(code.len() - rest.len()) + &rest.replace("\r\n", " \n").replace('\r', "\n")
}

pub fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The end of the run of characters that begins at `from`.
pub fn run_end(text: &str, from: usize, belongs: impl Fn(char) -> bool) -> usize {
    text.len() - text[from..].trim_start_matches(belongs).len()
}
