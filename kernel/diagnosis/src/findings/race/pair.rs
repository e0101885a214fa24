//! A race, with the expression behind each of its accesses.

use crate::account::{name, writer_first};
use crate::findings::context::Run;
use clbook_report::Span;
use clbook_simulator::{Fault, Finding, Kind, Race, Relation, Side, Space, Waiting};
use clbook_source::{Access, Place, Use};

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
    /// The reads that are spelled as this access is. The simulator keeps only a work-item's last.
    pub fn like_reads<'r>(&self, run: &Run<'r>) -> Vec<&'r Use> {
        let Some(used) = self.used else { return Vec::new() };
        let is_alike =
            |it: &&Use| it.access != Access::Write && run.quote(&it.at) == run.quote(&used.at);
        run.uses_of(used.variable).filter(is_alike).collect()
    }

    pub fn feeds_an_index(&self, run: &Run) -> bool {
        let mut uses = run.subject().model.uses.iter().filter(|it| run.text.holds(it.function));
        let sinks = self.sinks(run);
        uses.any(|it| is_in_index(&sinks, it))
    }

    /// Where the value that is read goes.
    pub fn sinks(&self, run: &Run) -> Vec<Place> {
        run.sinks(&self.like_reads(run))
    }

    pub fn line(&self) -> usize {
        self.span.as_ref().map_or(0, Span::line)
    }
}

fn is_in_index(places: &[Place], indexed: &Use) -> bool {
    indexed.indices.iter().any(|index| places.iter().any(|it| index.contains(&it.start)))
}

impl<'a> Pair<'a> {
    pub fn new(run: &Run<'a>, finding: &'a Finding, race: &'a Race) -> Self {
        let [writer, other] = writer_first(race).map(|side| {
            let (used, span) = run.access(&side.event.site, side.kind, &race.place.object);
            End { side, used, span }
        });
        Pair { finding, race, writer, other }
    }

    /// The learner's own expression for the element.
    pub fn target(&self, run: &Run) -> String {
        self.writer.used.map_or(name(&self.race.place), |used| run.quote(&used.at))
    }

    /// A group loads its data into local memory, meets at a barrier, and later writes it back.
    /// The reads are over by then whatever the barrier's flag, and libraries rely on that.
    pub fn is_staged(&self) -> bool {
        let [first, _] = &self.race.sides;
        first.is_staged
            && self.race.weak_barrier.is_some()
            && self.race.place.object.space == Space::Global
    }

    /// Whether the cure for another finding ends this race too.
    pub fn follows(&self, run: &Run, cause: &Finding) -> bool {
        let is_at = |side: &Side| side.event.site == cause.event.site;
        match cause.fault {
            Fault::Waiting(Waiting::ForItsGroup { .. }) => {
                self.race.relation == Relation::InGroup || self.race.sides.iter().any(is_at)
            }
            Fault::Waiting(_) => self.race.sides.iter().any(is_at),
            // The guard that keeps an access inside keeps it off its neighbours' elements too.
            Fault::OutOfBounds { ref place, .. } if place.object.space == Space::Local => {
                self.race.sides.iter().any(is_at)
            }
            Fault::OutOfBounds { .. } => run.launch.global.len() > 1 && is_at(self.writer.side),
            _ => false,
        }
    }

    /// Whether the element that is written depends on one of these reads.
    pub fn is_indexed_by(&self, reads: &[Place]) -> bool {
        self.writer.used.is_some_and(|used| is_in_index(reads, used))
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
