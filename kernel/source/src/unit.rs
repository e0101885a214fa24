//! A program with its headers spliced in, and the way back from its text to the cells.
//!
//! Drivers differ in how they treat `#line` and include paths. One flat text needs neither.

mod splicer;

use crate::Place;
use crate::preprocess::{Defines, Definitions, State};
use clbook_language::lexer;
use clbook_report::{Result, Source, Span, words};
use splicer::Splicer;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The C of one cell or file. `code` has the same length and lines as the source's text.
#[derive(Clone, Debug)]
pub struct Piece {
    pub source: Arc<Source>,
    pub code: String,
}

/// What an `#include` asks for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Include {
    pub name: String,
    /// The header that holds the line, if its folder is to be searched.
    pub from: Option<String>,
}

#[derive(Debug)]
pub struct Unit {
    flat: Arc<Source>,
    runs: Vec<Run>,
    skipped: Vec<(usize, bool)>,
    pub defines: Defines,
    pub definitions: Definitions,
    /// What each `#include` gave.
    pub headers: BTreeMap<Include, Option<Arc<Piece>>>,
    /// The names in its conditions that only the driver could have defined.
    pub asked: BTreeSet<String>,
}

/// From `start` on, the unit's text is that of `source` from `offset` on.
#[derive(Debug)]
struct Run {
    start: usize,
    source: Arc<Source>,
    offset: usize,
}

impl Unit {
    /// An `#include` that `find` does not know is left for the driver.
    pub fn new(
        main: &Piece,
        find: &dyn Fn(&Include) -> Option<Piece>,
        defines: &Defines,
    ) -> Result<Unit> {
        let mut splicer = Splicer::new(find, State::new(defines));
        for given in &defines.given {
            let (name, body) = given.split_once('=').unwrap_or((given, "1"));
            splicer.definitions.add(
                name.split('(').next().unwrap_or(name),
                0,
                Some(&format!("{name} {body}")),
            );
        }
        splicer.add(main)?;
        let Splicer { text, runs, skipped, definitions, headers, mut state, .. } = splicer;
        // A program may also use these as numbers, outside any condition.
        let versions = ["__OPENCL_VERSION__", "__OPENCL_C_VERSION__"];
        state.asked.extend(versions.into_iter().filter(|it| text.contains(it)).map(str::to_owned));
        let (flat, defines) = (Source::new("", &text), defines.clone());
        Ok(Unit { flat, runs, skipped, defines, definitions, headers, asked: state.asked })
    }

    /// Whether a byte of the main piece is under an `#if` that fails.
    pub fn skips(&self, offset: usize) -> bool {
        let before = &self.skipped[..self.skipped.partition_point(|(from, _)| *from <= offset)];
        before.last().is_some_and(|(_, is_skipped)| *is_skipped)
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
