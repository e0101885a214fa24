//! What the names in a directive stand for: a loop's variable, a macro of the cell, a `%let` or a buffer.

use crate::Bench;
use crate::running::{Running, interrupted};
use clbook_language::{Buffer, Number, Scope};
use clbook_profile::TOTALS;
use clbook_report::{Code, Diagnostic, Interrupt, Result, words};
use clbook_source::Definitions;
use std::cell::RefCell;
use std::collections::BTreeSet;
use typed_arena::Arena;

pub struct Names<'a> {
    bench: &'a Bench,
    round: &'a [(String, Number)],
    interrupt: &'a Interrupt,
    /// Of the directive in its cell.
    offset: usize,
    expansions: Arena<String>,
    /// The buffers that were read while the device had newer contents.
    pub stale: RefCell<BTreeSet<String>>,
}

impl<'a> Names<'a> {
    pub fn new(bench: &'a Bench, running: &'a Running, offset: usize) -> Self {
        Names {
            bench,
            round: &running.round,
            interrupt: &running.interrupt,
            offset,
            expansions: Arena::new(),
            stale: RefCell::default(),
        }
    }

    fn variable(&self, name: &str) -> Option<Number> {
        self.round.iter().find(|it| it.0 == name).map(|it| it.1)
    }

    fn total(&self, name: &str) -> Result<Number> {
        let (subject, totals) = self.bench.history.totals.as_ref().ok_or_else(|| {
            Diagnostic::error(Code::UnknownName, "there is no profile to take this from")
                .help("run a `%profile` to its end first")
        })?;
        let total = totals.get(name).ok_or_else(|| {
            Diagnostic::unknown(
                "total of a profile",
                name,
                TOTALS.map(|it| it.name),
                "`%help profile` lists them",
            )
        })?;
        if subject.is_estimate() {
            let (counted, all) =
                (words::number(subject.groups.0), words::count(subject.groups.1, "work-group"));
            return Err(Diagnostic::error(Code::BadValue, format!("this is only an estimate, since the profile sampled {counted} of {all}")).help("profile a smaller launch, or add `check=on` to the `%profile` line to count all of it"));
        }
        Ok(total)
    }

    fn macros(&self) -> Option<&'a Definitions> {
        self.bench.cell_program.as_ref().map(|program| &program.subject.unit.definitions)
    }
}

impl Scope for Names<'_> {
    fn number(&self, name: &str) -> Option<Result<Number>> {
        if let Some(total) = name.strip_prefix("profile.") {
            return Some(self.total(total));
        }
        let named = || self.bench.numbers.get(name).copied().filter(|_| !self.is_macro(name));
        self.variable(name).or_else(named).map(Ok)
    }

    fn outline(&self, name: &str) -> Option<&Buffer> {
        self.bench.buffers.find(name)
    }

    fn buffer(&self, name: &str) -> Option<&Buffer> {
        self.stale.borrow_mut().extend(self.bench.buffers.is_stale(name).then(|| name.to_owned()));
        self.outline(name)
    }

    fn is_macro(&self, name: &str) -> bool {
        self.macros().is_some_and(|it| it.at(name, self.offset).is_some())
            && self.variable(name).is_none()
            && self.outline(name).is_none()
    }

    fn expand<'b>(&'b self, text: &'b str) -> Result<&'b str> {
        let Some(macros) = self.macros() else { return Ok(text) };
        Ok(self.expansions.alloc(macros.expand(text, self.offset)?))
    }

    fn names(&self) -> [Vec<String>; 2] {
        let numbers = self.round.iter().map(|(name, _)| name).chain(self.bench.numbers.keys());
        let numbers = numbers.chain(self.macros().into_iter().flat_map(Definitions::names));
        [numbers.cloned().collect(), self.bench.buffers.all().map(|it| it.name.clone()).collect()]
    }

    fn check_interrupt(&self) -> Result<()> {
        if self.interrupt.is_raised() { Err(interrupted("the cell")) } else { Ok(()) }
    }
}
