//! Completion and help at the cursor. Neither runs any part of a cell, or touches a device.
//!
//! Both ask what can stand where the cursor is. Completion gives the answers that go on from what
//! is typed, and help the one that equals it.

mod catalogue;
mod cursor;
mod declared;
mod directive;
mod files;
mod line;
mod names;
mod numbers;
mod program;
mod rust;

use crate::buffers::Buffers;
use crate::directives::{self, help};
use crate::programs::Programs;
use crate::rust_cells::mistaken;
use crate::{Bench, Notebook};
use catalogue::{OPENCL, SYCL};
use clbook_language::options::Word;
use clbook_language::{Number, lexer, limits};
use clbook_profile::Totals;
use clbook_report::{Bundle, Completion, Completions, Source};
use clbook_rust::Patience;
use cursor::Cursor;
use line::Line;
use std::collections::{BTreeMap, HashSet};

const MOST_MATCHES: usize = 1000;
/// Help looks outwards through this many calls for one that it knows.
const MOST_CALLS: usize = 4;

/// What the notebook holds.
#[derive(Clone, Copy)]
struct Known<'a> {
    programs: &'a Programs,
    buffers: &'a Buffers,
    numbers: &'a BTreeMap<String, Number>,
    /// Of the last profile, unless they are estimates.
    totals: Option<&'a Totals>,
}

impl<'a> Known<'a> {
    fn of(bench: &'a Bench) -> Self {
        let totals = bench.history.totals.as_ref().filter(|it| !it.0.is_estimate()).map(|it| &it.1);
        Known {
            programs: &bench.programs,
            buffers: &bench.buffers,
            numbers: &bench.numbers,
            totals,
        }
    }
}

#[derive(Clone)]
struct Entry {
    /// What completion inserts.
    name: String,
    kind: &'static str,
    signature: String,
    about: String,
}

/// What can stand from `start` to the cursor. Of entries with one name, the first counts.
struct Offer {
    start: usize,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    OpenCl,
    Sycl,
    Directives,
    Rust,
}

pub fn complete(notebook: &mut Notebook, code: &str, at: usize) -> Option<Completions> {
    limits::check_cell_size(code).ok()?;
    let known = Known::of(&notebook.bench);
    let text = cursor::plain(code);
    completions(known, &text, at).or_else(|| {
        let is_rust = Dialect::of(&text) == Dialect::Rust;
        let mut patience = Patience::new(&notebook.interrupt);
        is_rust.then(|| rust::complete(&mut notebook.rust, &text, at, &mut patience))?
    })
}

pub fn inspect(notebook: &mut Notebook, code: &str, at: usize) -> Option<Bundle> {
    limits::check_cell_size(code).ok()?;
    let known = Known::of(&notebook.bench);
    let text = cursor::plain(code);
    explanation(known, &text, at).or_else(|| {
        let cursor = Cursor::new(&text, at);
        cursor.word.filter(|_| Dialect::of(&text) == Dialect::Rust)?;
        let here = cursor.name().map(|_| cursor::run_end(&text, at, cursor::is_in_name));
        let mut ends = here.into_iter().chain(cursor.open_calls().into_iter().take(1));
        let mut patience = Patience::new(&notebook.interrupt);
        ends.find_map(|end| rust::describe(&mut notebook.rust, &text, end, &mut patience))
    })
}

fn completions(known: Known, text: &str, at: usize) -> Option<Completions> {
    let Offer { start, entries } = offer(known, &Cursor::new(text, at))?;
    let mut seen = HashSet::new();
    let fits =
        |entry: &Entry| entry.name.starts_with(&text[start..at]) && seen.insert(entry.name.clone());
    let matches = entries.into_iter().filter(fits).take(MOST_MATCHES).map(|entry| Completion {
        text: entry.name,
        kind: entry.kind.to_owned(),
        signature: entry.signature,
    });
    Some(Completions { replace: start..at, matches: matches.collect() })
}

/// Of the word at the cursor, or else of the call around it, or else of the directive.
fn explanation(known: Known, text: &str, at: usize) -> Option<Bundle> {
    let cursor = Cursor::new(text, at);
    let from = cursor::run_end(text, at, |c| c == '%');
    let name_end = cursor::run_end(text, from, cursor::is_in_name);
    // Options and help topics hold more than a name can.
    let word_end = cursor::run_end(text, from, |c| !c.is_whitespace());
    let calls = cursor.open_calls().into_iter().take(MOST_CALLS);
    let explain = |end: usize| {
        let Offer { start, entries } = offer(known, &Cursor::new(text, end))?;
        let word = without_rounding(&text[start..end]);
        entries.into_iter().filter(|entry| entry.word() == word).find_map(Entry::help)
    };
    [name_end, word_end].into_iter().chain(calls).find_map(explain).or_else(|| {
        let line = Line::at(&cursor).filter(|_| Dialect::of(text).has_directives())?;
        Some(clbook_display::markdown(&help::page(line.directive.name)?))
    })
}

/// `convert_int_rte` is explained with `convert_int`.
fn without_rounding(word: &str) -> &str {
    let plain = ["_rte", "_rtz", "_rtp", "_rtn"].iter().find_map(|mode| word.strip_suffix(mode));
    plain.filter(|_| word.starts_with("convert_") || word.starts_with("vstore")).unwrap_or(word)
}

fn offer(known: Known, cursor: &Cursor) -> Option<Offer> {
    let (dialect, typed) = (Dialect::of(cursor.text), cursor.text[..cursor.at].trim_start());
    let kinds = ["%%opencl", "%%sycl"].map(|name| Entry::new(name, Entry::PAGE, "", "")).to_vec();
    if cursor.text.trim().is_empty() || typed.starts_with("%%") && !typed.contains('\n') {
        let entries = match dialect {
            _ if !typed.contains(char::is_whitespace) => kinds,
            Dialect::Sycl => SYCL.at("option"),
            _ => OPENCL.at("option"),
        };
        return Some(Offer { start: cursor.after_blank(), entries });
    }
    if dialect.has_directives() {
        if let Some(mut offer) = directive::names(cursor) {
            offer.entries.extend(kinds.into_iter().filter(|_| typed == "%"));
            return Some(offer);
        }
        if let Some(line) = Line::at(cursor) {
            return directive::offer(&line, known, cursor);
        }
    }
    match dialect {
        Dialect::OpenCl => program::opencl(known, cursor),
        Dialect::Sycl => directive::marks(cursor).or_else(|| program::sycl(known, cursor)),
        Dialect::Directives => None,
        Dialect::Rust => rust::names_in_string(known, cursor),
    }
}

impl Dialect {
    /// Unlike `cell::parse`, this takes a cell that is not finished.
    fn of(text: &str) -> Dialect {
        match text.split_whitespace().next().unwrap_or_default() {
            "%%sycl" => Dialect::Sycl,
            first if first.starts_with("%%") => Dialect::OpenCl,
            _ if lexer::tokens(text).next().is_some_and(|token| token.text == "%") => {
                Dialect::Directives
            }
            // A kernel that still lacks its first line should not start Rust.
            _ if mistaken::check(&Source::new("", text), &directives::names()).is_err() => {
                Dialect::OpenCl
            }
            _ => Dialect::Rust,
        }
    }

    fn has_directives(self) -> bool {
        matches!(self, Dialect::OpenCl | Dialect::Directives)
    }
}

impl Entry {
    /// The kind of those that `%help` has a page for.
    const PAGE: &str = "magic";

    fn new(
        name: &str,
        kind: &'static str,
        signature: impl Into<String>,
        about: impl Into<String>,
    ) -> Self {
        Entry { name: name.to_owned(), kind, signature: signature.into(), about: about.into() }
    }

    /// `fill(VALUE)` completes as `fill`.
    fn all(words: &[Word], kind: &'static str) -> Vec<Entry> {
        let entry = |Word(form, about): &Word| {
            Entry::new(form.split('(').next().unwrap_or_default(), kind, *form, *about)
        };
        words.iter().map(entry).collect()
    }

    /// `global` for `global=`.
    fn word(&self) -> &str {
        self.name.trim_end_matches('=')
    }

    /// Only clbook's own pages are Markdown, so that a learner's text is never taken for markup.
    fn help(self) -> Option<Bundle> {
        if self.kind == Entry::PAGE {
            return Some(clbook_display::markdown(&help::page(self.name.trim_start_matches('%'))?));
        }
        let text = format!("{}\n\n{}", self.signature, self.about);
        (!self.signature.is_empty()).then(|| Bundle::text(text.trim_end()))
    }
}

#[cfg(test)]
mod tests;
