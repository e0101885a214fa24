//! Running a cell's directives in order, and its loops round by round.

mod checkpoint;

use crate::operands::{RANGE, Range};
use crate::running::{Running, describe};
use crate::{Notebook, directives};
use checkpoint::Checkpoint;
use clbook_language::cell::Directive;
use clbook_language::limits;
use clbook_report::{Code, Diagnostic, Result, words};
use std::time::{Duration, Instant};

/// Between two lines of progress, and before the first.
const PAUSE: Duration = Duration::from_millis(400);

pub fn run(notebook: &mut Notebook, lines: &[Directive], running: &mut Running) -> Result<()> {
    Script { notebook, running, places: Vec::new(), shown: Instant::now() }.block(lines)
}

struct Script<'a, 'r> {
    notebook: &'a mut Notebook,
    running: &'a mut Running<'r>,
    /// For each running loop, its round from 1, and how many it has.
    places: Vec<(usize, usize)>,
    shown: Instant,
}

/// The place of the `%end` that closes the first line, if that is a `%for`.
fn end_of(lines: &[Directive]) -> Option<usize> {
    let mut depth = 0;
    let closes = |line: &Directive| {
        depth += isize::from(line.name == "for") - isize::from(line.name == "end");
        depth <= 0
    };
    lines.iter().position(closes).filter(|end| *end > 0)
}

impl Script<'_, '_> {
    fn block(&mut self, mut lines: &[Directive]) -> Result<()> {
        while let Some(first) = lines.first().filter(|_| !self.running.is_stopped) {
            let end = end_of(lines);
            match end {
                Some(end) => self
                    .open(first, &lines[1..end], &lines[end])
                    .map_err(|error| error.or_at(first.span()))?,
                None => directives::run(self.notebook, first, self.running)?,
            }
            lines = &lines[end.unwrap_or(0) + 1..];
        }
        Ok(())
    }

    fn open(&mut self, head: &Directive, body: &[Directive], end: &Directive) -> Result<()> {
        let (range, _) = directives::read(self.notebook, head, &RANGE, self.running)?;
        directives::read(self.notebook, end, &(), self.running)?;
        let name = range.name.text();
        if self.running.round.iter().any(|(outer, _)| outer == name) {
            return Err(Diagnostic::error(
                Code::DirectiveSyntax,
                format!("an outer loop has the variable `{name}` too"),
            )
            .at(range.name)
            .help("give this one another name"));
        }
        match self.places.len() {
            0 => self.outermost(&range, body),
            1..limits::NESTING => self.rounds(&range, body, |_| Ok(())),
            _ => Err(limits::too_deep()),
        }
    }

    fn outermost(&mut self, range: &Range, body: &[Directive]) -> Result<()> {
        range.if_reversed().into_iter().for_each(|warning| self.running.report(warning));
        let mut checkpoint = Checkpoint::begin(&mut self.notebook.bench);
        self.shown = Instant::now();
        let result =
            self.rounds(range, body, |it| checkpoint.advance(&mut it.notebook.bench, it.running));
        let result = checkpoint.end(result, &mut self.notebook.bench, self.running);
        self.places.clear();
        self.running.end_loop();
        result
    }

    /// An error leaves its round's variables in place.
    fn rounds(
        &mut self,
        range: &Range,
        body: &[Directive],
        mut after_each: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        for nth in 0..range.count() {
            self.running.round.push((range.name.text().to_owned(), range.value(nth)));
            self.places.push((nth + 1, range.count()));
            self.notebook.bench.begin_round(self.places.iter().all(|(round, all)| round == all));
            self.show_progress();
            self.running.check_interrupt()?;
            self.block(body)?;
            if self.running.is_stopped {
                break;
            }
            after_each(self)?;
            self.places.pop();
            self.running.round.pop();
        }
        Ok(())
    }

    fn show_progress(&mut self) {
        if self.shown.elapsed() >= PAUSE {
            let ((round, all), now) = (self.places[0], describe(&self.running.round));
            self.running.progress(Some(format!(
                "Round {} of {}: {now}",
                words::number(round),
                words::number(all)
            )));
            self.shown = Instant::now();
        }
    }
}
