//! What can stand in an expression, and in VALUES.

use super::catalogue::OPENCL;
use super::cursor::Cursor;
use super::line::{ends_value, open_brackets, text};
use super::{Entry, Known, names};
use clbook_language::Contents;
use clbook_language::expression::operations::FUNCTIONS;
use clbook_language::expression::{CONSTANTS, INDICES, REDUCTIONS, is_reduction};
use clbook_language::lexer::Token;
use clbook_language::options::Word;
use clbook_profile::{TOTALS, Total};

/// These are not as in OpenCL C, whose explanations serve for the others.
const OWN: [Word; 3] = [
    Word("abs(x)", "The absolute value of an integer or a float."),
    Word("clamp(x, least, most)", "x, or the nearer bound if x lies outside them."),
    Word("sizeof(TYPE)", "How many bytes a scalar or vector type takes."),
];

const PROFILE: Word =
    Word("profile", "The totals of the last `%profile`, as in `profile.global_read_sectors`.");

/// After the first `words` of an expression.
pub fn expression(known: Known, cursor: &Cursor, words: &[Token]) -> Vec<Entry> {
    with_indices(known, cursor, words, &[])
}

/// After the first `words` of the values for a buffer with so many sides.
pub fn values(known: Known, cursor: &Cursor, words: &[Token], rank: usize) -> Vec<Entry> {
    let is_formula = !["{", "random", "load"].contains(&text(words, 0));
    let indices = &INDICES[..if is_formula { INDICES.len().min(rank + 1) } else { 0 }];
    let mut entries = with_indices(known, cursor, words, indices);
    entries.extend(Entry::all(if words.is_empty() { &Contents::FORMS } else { &[] }, "function"));
    entries
}

fn with_indices(known: Known, cursor: &Cursor, words: &[Token], indices: &[Word]) -> Vec<Entry> {
    let back = |count: usize| words.len().checked_sub(count).map_or("", |at| text(words, at));
    let called = open_brackets(words).last().and_then(|at| words.get(at.checked_sub(1)?));
    match (back(2), back(1)) {
        ("profile", ".") if back(3) != "." => {
            [totals(known), names::members(known, words).unwrap_or_default()].concat()
        }
        (_, ".") => names::members(known, words).unwrap_or_default(),
        _ if ends_value(words) || called.is_some_and(|it| it.text == "load") => Vec::new(),
        ("sizeof", "(") => names::types(known, cursor),
        (name, "(") if is_reduction(name) && FUNCTIONS.iter().all(|it| it.name() != name) => {
            names::buffers(known, cursor)
        }
        _ => {
            let own = [names::numbers(known, cursor), names::buffers(known, cursor)].concat();
            [Entry::all(indices, "constant"), own, once_begun(cursor, built_in)].concat()
        }
    }
}

fn totals(known: Known) -> Vec<Entry> {
    let entry = |Total { name, about, .. }: &Total| {
        let spelled = format!("profile.{name}");
        match known.totals.and_then(|it| it.get(name)) {
            Some(value) => {
                Entry { name: (*name).to_owned(), ..names::number(&spelled, value, about) }
            }
            None => Entry::new(name, "constant", spelled, *about),
        }
    };
    TOTALS.iter().map(entry).collect()
}

/// They would swamp the learner's own names, so they wait for their first letter.
pub fn once_begun(cursor: &Cursor, entries: impl FnOnce() -> Vec<Entry>) -> Vec<Entry> {
    cursor.name().filter(|it| !it.text.is_empty()).map(|_| entries()).unwrap_or_default()
}

pub fn built_in() -> Vec<Entry> {
    let opencl = OPENCL.at("code");
    // The later sentences are about C's types.
    let about = |name: &str| {
        let all = opencl.iter().find(|it| it.name == name).map_or("", |it| &it.about);
        all.lines()
            .next()
            .and_then(|line| line.split_inclusive(". ").next())
            .unwrap_or_default()
            .trim_end()
    };
    let functions =
        FUNCTIONS.iter().map(|it| Entry::new(it.name(), "function", it.form, about(it.name())));
    let constants = CONSTANTS.iter().map(|(name, value)| names::number(name, *value, about(name)));
    let own = [Entry::all(&REDUCTIONS, "function"), Entry::all(&OWN, "function")].concat();
    own.into_iter()
        .chain(functions)
        .chain(constants)
        .chain(Entry::all(&[PROFILE], "instance"))
        .collect()
}
