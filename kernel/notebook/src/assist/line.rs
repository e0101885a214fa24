//! The directives of a cell that is half typed.

use super::cursor::Cursor;
use crate::directives::Directive;
use clbook_language::Type;
use clbook_language::lexer::{Kind, Token};

pub struct Line<'a> {
    pub directive: &'static Directive,
    /// The tokens after the name.
    pub words: &'a [Token<'a>],
    /// How many brackets are open after them.
    pub depth: isize,
}

impl<'a> Line<'a> {
    /// Each ends with its line, or with the later one that closes its brackets.
    pub fn all(tokens: &'a [Token<'a>]) -> impl Iterator<Item = Line<'a>> {
        let directive = |at: usize| {
            let [sign, name] = tokens.get(at..at + 2)? else { return None };
            let is_sign = sign.starts_line && sign.text == "%" && sign.end() == name.start;
            is_sign.then(|| Directive::named(name.text))?
        };
        (0..tokens.len()).filter_map(move |at| {
            let (named, mut end, mut depth) = (directive(at)?, at + 2, 0);
            while let Some(token) = tokens.get(end)
                && !(token.starts_line && (depth <= 0 || directive(end).is_some()))
            {
                (end, depth) = (end + 1, depth + token.nesting());
            }
            Some(Line { directive: named, words: &tokens[at + 2..end], depth })
        })
    }

    /// The one that the cursor is in, as far as the cursor.
    pub fn at(cursor: &'a Cursor) -> Option<Self> {
        let line = Line::all(&cursor.before).last()?;
        let is_last = line.words.as_ptr_range().end == cursor.before.as_ptr_range().end;
        let is_left = line.depth <= 0 && cursor.word.is_some_and(|word| word.starts_line);
        (is_last && !is_left).then_some(line)
    }
}

/// Empty where there is no word.
pub fn text<'a>(words: &[Token<'a>], at: usize) -> &'a str {
    words.get(at).map_or("", |token| token.text)
}

/// The places of the words that no brackets enclose, and of the opening brackets among them.
pub fn outermost(words: &[Token]) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    (0..words.len()).filter(move |at| {
        let is_outside = depth <= 0;
        depth += words[*at].nesting();
        is_outside
    })
}

/// The places of the brackets that are still open, from the outermost.
pub fn open_brackets(words: &[Token]) -> Vec<usize> {
    let mut open = Vec::new();
    for (at, token) in words.iter().enumerate() {
        match token.nesting() {
            1 => open.push(at),
            -1 => drop(open.pop()),
            _ => {}
        }
    }
    open
}

/// Whether an operator could come next, and no number.
pub fn ends_value(words: &[Token]) -> bool {
    match words {
        [.., open, ty, close] if (open.text, close.text) == ("(", ")") => {
            let is_called = words.len() > 3 && words[words.len() - 4].kind == Kind::Name;
            is_called || Type::named(ty.text).is_none()
        }
        [.., last] => last.kind != Kind::Punctuation || last.nesting() < 0,
        [] => false,
    }
}

/// The words on one line, with their blanks.
pub fn quote(words: &[Token]) -> String {
    let mut text = String::new();
    for (at, token) in words.iter().enumerate() {
        text.push_str(if at > 0 && words[at - 1].end() < token.start { " " } else { "" });
        text.push_str(token.text);
    }
    clbook_report::words::clip(&text, 200).to_string()
}
