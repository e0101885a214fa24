//! A program with its headers spliced in, and the way back from its text to the cells.
//!
//! Drivers differ in how they treat `#line` and include paths. One flat text needs neither.

use clbook_language::lexer::{self, Kind, Token};
use clbook_language::limits;
use clbook_report::{Diagnostic, Result, Source, Span, words};
use std::collections::HashMap;
use std::sync::Arc;

/// Bytes of a unit's text.
pub type Place = std::ops::Range<usize>;

const MOST_BYTES: usize = 2 * limits::CELL_BYTES;

/// The C of one cell or file. `code` has the same length and lines as the source's text.
#[derive(Clone, Debug)]
pub struct Piece {
    pub source: Arc<Source>,
    pub code: String,
}

#[derive(Debug)]
pub struct Unit {
    flat: Arc<Source>,
    runs: Vec<Run>,
}

/// From `start` on, the unit's text is that of `source` from `offset` on.
#[derive(Debug)]
struct Run {
    start: usize,
    source: Arc<Source>,
    offset: usize,
}

struct Splicer<'a> {
    header: &'a dyn Fn(&str) -> Option<Piece>,
    text: String,
    runs: Vec<Run>,
    open: Vec<String>,
    /// How many `#if`s are open.
    conditions: usize,
    /// The headers with `#pragma once`, and whether each is sure to have been read.
    only_once: HashMap<String, bool>,
}

impl Unit {
    /// An `#include` that `header` does not know is left for the driver.
    pub fn new(main: &Piece, header: &dyn Fn(&str) -> Option<Piece>) -> Result<Unit> {
        let (text, runs, open, only_once) = Default::default();
        let mut splicer = Splicer { header, text, runs, open, conditions: 0, only_once };
        splicer.add(main)?;
        Ok(Unit { flat: Source::new("", &splicer.text), runs: splicer.runs })
    }

    pub fn text(&self) -> &str {
        &self.flat.text
    }

    /// The learner's own spelling of a place, on one line and not too long to quote.
    pub fn quote(&self, place: &Place) -> String {
        let text = self.text().get(place.clone()).unwrap_or_default();
        words::clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), 70)
    }

    pub fn span(&self, place: &Place) -> Span {
        let run = &self.runs[self.runs.partition_point(|run| run.start <= place.start) - 1];
        let start = run.offset + place.start - run.start;
        Span::new(&run.source, start..start + place.len())
    }

    /// The line of the unit's text, as a driver counts them, that holds a place.
    pub fn line_of(&self, place: &Place) -> usize {
        self.flat.line_of(place.start)
    }

    /// The token at a driver's line and column, or with column 0 the line's text.
    pub fn place_at(&self, line: usize, column: usize) -> Place {
        if column == 0 {
            return Span::of_line(&self.flat, line).range;
        }
        let range = self.flat.line_range(line);
        let start =
            self.text().floor_char_boundary(range.start.saturating_add(column - 1).min(range.end));
        let token =
            lexer::tokens(&self.text()[start..range.end]).next().filter(|token| token.start == 0);
        start..start + token.map_or(0, |token| token.text.len())
    }
}

impl Splicer<'_> {
    fn add(&mut self, piece: &Piece) -> Result<()> {
        let tokens: Vec<Token> = lexer::tokens(&piece.code).collect();
        limits::check_nesting(&tokens, |token| Span::new(&piece.source, token.range()))?;
        let (mut copied, is_sure, mut is_guarded) = (0, self.conditions == 0, false);
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            let range = line[0].start..line[line.len() - 1].end();
            let texts: Vec<&str> = line.iter().take(3).map(|token| token.text).collect();
            match texts[..] {
                ["#", "if" | "ifdef" | "ifndef", ..] => self.conditions += 1,
                ["#", "endif", ..] => self.conditions = self.conditions.saturating_sub(1),
                ["#", "pragma", "once"] => {
                    self.copy(piece, std::mem::replace(&mut copied, range.end)..range.start)?;
                    is_guarded = is_guarded || self.guard(is_sure);
                }
                ["#", "include", opener] if opener == "<" || line[2].kind == Kind::String => {
                    let name = piece.code[line[2].start..range.end].trim_matches(['"', '<', '>']);
                    // Inside itself, a guarded header would be empty.
                    let is_empty = self.open.iter().any(|open| open == name)
                        || self.only_once.get(name) == Some(&true);
                    let header = if is_empty { None } else { (self.header)(name) };
                    if is_empty || header.is_some() {
                        self.copy(piece, std::mem::replace(&mut copied, range.end)..range.start)?;
                    }
                    if let Some(header) = header {
                        self.include(name, &header)
                            .map_err(|error| error.or_at(Span::new(&piece.source, range)))?;
                    }
                }
                _ => {}
            }
        }
        self.copy(piece, copied..piece.code.len())?;
        self.text.push_str(if is_guarded { "\n#endif\n" } else { "\n" });
        Ok(())
    }

    /// Stands for `#pragma once`. Under an `#if`, only the compiler knows which copy of a header
    /// counts, so this opens a guard, and says that it did.
    fn guard(&mut self, is_sure: bool) -> bool {
        let Some(name) = self.open.last() else { return false };
        let is_first = self.only_once.insert(name.clone(), is_sure).is_none();
        let needs_guard = !(is_sure && is_first);
        if needs_guard {
            let hex: String = name.bytes().map(|byte| format!("{byte:02x}")).collect();
            self.text.push_str(&format!("#ifndef CLBOOK_ONCE_{hex}\n#define CLBOOK_ONCE_{hex}"));
        }
        needs_guard
    }

    fn include(&mut self, name: &str, header: &Piece) -> Result<()> {
        if self.open.len() >= limits::NESTING {
            return Err(limits::too_deep());
        }
        self.open.push(name.to_owned());
        self.add(header)?;
        self.open.pop();
        Ok(())
    }

    fn copy(&mut self, piece: &Piece, range: Place) -> Result<()> {
        if self.text.len() + range.len() > MOST_BYTES {
            let limit = words::bytes(MOST_BYTES as u64);
            return Err(Diagnostic::error(
                "limit-exceeded",
                format!("with its headers, this program is over {limit}"),
            )
            .help("put `#pragma once` at the top of each header"));
        }
        self.runs.push(Run {
            start: self.text.len(),
            source: piece.source.clone(),
            offset: range.start,
        });
        self.text.push_str(&piece.code[range]);
        Ok(())
    }
}
