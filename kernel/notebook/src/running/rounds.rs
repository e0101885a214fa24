//! What a loop's rounds have to tell, gathered so that it is told once.

use super::Running;
use clbook_language::{Number, Scalar};
use clbook_report::{Code, Diagnostic, Severity, Span};
use std::any::Any;
use std::collections::{BTreeMap, HashSet};

/// More lines than this are not displayed anyway.
const MOST_LINES: usize = 2 * super::MOST_DISPLAYS;

type Kind = (Severity, Code, Option<Span>);

/// What one line collects over the rounds.
pub trait Gathering: Any {
    /// Shows it, when the outermost loop has ended for any reason.
    fn finish(self: Box<Self>, running: &mut Running);
}

#[derive(Default)]
pub struct Rounds {
    lines: HashSet<String>,
    /// Each kind of diagnostic at each place, with the first round that had it.
    told: Vec<(Kind, String)>,
    /// By their lines' offsets.
    gatherings: BTreeMap<usize, Box<dyn Gathering>>,
}

/// `k = 4, j = 1`.
pub fn describe(round: &[(String, Number)]) -> String {
    let each =
        |(name, value): &(String, Number)| format!("{name} = {}", Scalar::Double.format(*value));
    Vec::from_iter(round.iter().map(each)).join(", ")
}

impl Rounds {
    pub fn is_new_line(&mut self, line: &str) -> bool {
        self.lines.len() >= MOST_LINES || self.lines.insert(line.to_owned())
    }

    /// With its round named, unless an earlier round has made the same mistake.
    pub fn admit(
        &mut self,
        mut diagnostic: Diagnostic,
        round: &[(String, Number)],
    ) -> Option<Diagnostic> {
        if round.is_empty() {
            return Some(diagnostic);
        }
        let (kind, now) =
            ((diagnostic.severity, diagnostic.code, diagnostic.span.clone()), describe(round));
        if diagnostic.severity != Severity::Note {
            diagnostic.message += &format!(", in the round {now}");
        }
        match self.told.iter().find(|(known, _)| *known == kind) {
            Some((_, first)) => (*first == now).then_some(diagnostic),
            None => {
                self.told.push((kind, now));
                Some(diagnostic)
            }
        }
    }
}

impl Running<'_> {
    /// `line` is any place that no other kind of gathering uses.
    pub fn gathered<T: Gathering>(&mut self, line: &Span, new: impl FnOnce() -> T) -> &mut T {
        let known =
            self.rounds.gatherings.entry(line.range.start).or_insert_with(|| Box::new(new()));
        (&mut **known as &mut dyn Any).downcast_mut().expect("a line gathers one kind of thing")
    }

    pub fn end_loop(&mut self) {
        self.round.clear();
        self.progress(None);
        std::mem::take(&mut self.rounds).gatherings.into_values().for_each(|it| it.finish(self));
    }
}
