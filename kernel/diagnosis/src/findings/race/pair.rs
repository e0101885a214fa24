//! A race, with the expression behind each of its accesses.

use crate::findings::context::Run;
use clbook_report::Span;
use clbook_simulator::{Finding, Kind, Race, Relation, Side, Space};
use clbook_source::Use;

pub struct Pair<'a> {
    pub finding: &'a Finding,
    pub race: &'a Race,
    /// The one that writes, or of two such the later.
    pub writer: End<'a>,
    pub other: End<'a>,
}

pub struct End<'a> {
    pub side: &'a Side,
    pub used: Option<&'a Use>,
    pub span: Option<Span>,
}

impl End<'_> {
    pub fn line(&self) -> usize {
        self.span.as_ref().map_or(0, Span::line)
    }
}

impl<'a> Pair<'a> {
    pub fn new(run: &Run<'a>, finding: &'a Finding, race: &'a Race) -> Self {
        let mut sides = [&race.sides[1], &race.sides[0]];
        sides.sort_by_key(|side| {
            [Kind::Write, Kind::Atomic, Kind::Read].iter().position(|kind| *kind == side.kind)
        });
        let [writer, other] = sides.map(|side| {
            let (used, span) = run.access(&side.event.site, side.kind, &race.place.object);
            End { side, used, span }
        });
        Pair { finding, race, writer, other }
    }

    pub fn is_of_an_image(&self, run: &Run) -> bool {
        self.other.side.kind == Kind::Write
            && run
                .call_at(&self.writer.side.event.site)
                .is_some_and(|call| call.name.starts_with("write_image"))
    }

    /// The reader only tests what the writer, further down, sets to a constant.
    pub fn is_test_then_set(&self) -> bool {
        let (writer, reader) = (&self.writer, &self.other);
        let is_tested_first = writer
            .used
            .zip(reader.used)
            .is_some_and(|(set, tested)| tested.at.start < set.at.start);
        (writer.side.kind, reader.side.kind) == (Kind::Write, Kind::Read)
            && writer.side.is_signal
            && reader.side.is_signal
            && is_tested_first
    }

    /// `if (*found) return; … *found = 1;` only saves work. `if (!*seen) { *seen = 1; … }` means to
    /// let one work-item through, and does not.
    pub fn is_flag_test(&self, run: &Run) -> bool {
        let Some((set, tested)) =
            self.writer.used.zip(self.other.used).filter(|_| self.is_test_then_set())
        else {
            return false;
        };
        let has_own_test = run
            .subject()
            .model
            .conditions
            .iter()
            .any(|it| tested.at.end < it.start && it.end <= set.at.start);
        self.race.place.object.space == Space::Global
            && set.depth > 0
            && (has_own_test || !self.other.side.has_sequel)
    }

    /// Work-items write one element at one statement, so that no barrier could come between them.
    pub fn is_clash(&self) -> bool {
        let is_one_statement = self.writer.side.event.site == self.other.side.event.site;
        self.other.side.kind == Kind::Write
            && is_one_statement
            && self.race.relation != Relation::InGroup
    }

    pub fn repeats_in_each_group(&self) -> bool {
        self.is_clash()
            && self.race.relation == Relation::AcrossGroups
            && self.writer.side.ignores_group
    }
}
