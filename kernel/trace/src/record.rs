//! From the simulator's record of a run to a trace.

use crate::{Access, Array, Kind, Line, Space, Trace, races};
use clbook_simulator::{self as simulator, Execution, Fault, Object, Role, Site};

/// A trace is abandoned beyond so many accesses.
pub const MOST_ACCESSES: usize = 1_000_000;
/// Or beyond so many pieces, where an access to a struct is cut as finely as any to its array.
const MOST_PIECES: i64 = 16 * MOST_ACCESSES as i64;

impl Trace {
    /// `arrays` begin with the launch's memories. `None` if there is too much to draw.
    pub fn new(
        execution: &Execution,
        arrays: Vec<Array>,
        line: impl Fn(&Site) -> Option<Line>,
    ) -> Option<Trace> {
        let record = &execution.record;
        let mut trace = Trace {
            arrays,
            groups: record.groups.clone(),
            lines: record.sites.iter().map(line).collect(),
            accesses: Vec::new(),
        };
        let places: Vec<usize> =
            record.objects.iter().map(|object| trace.place_of(object)).collect();
        let access = |it: &simulator::Recorded| Access {
            kind: match it.kind {
                simulator::Kind::Read => Kind::Read,
                simulator::Kind::Write => Kind::Write,
                simulator::Kind::Atomic => Kind::Atomic,
            },
            array: places[it.object],
            bytes: it.offset..it.offset.saturating_add(it.bytes.min(1 << 40) as i64),
            group: it.group,
            item: it.item,
            step: it.barriers,
            fences: it.fences,
            site: it.site,
            rival: None,
        };
        trace.accesses = record.accesses.iter().filter(|it| it.bytes > 0).map(access).collect();
        if races::pieces(&trace) > MOST_PIECES {
            return None;
        }
        // The checker also knows of locks and of harmless reads, so it says which arrays have races.
        let raced = execution.findings.iter().filter_map(|finding| match &finding.fault {
            Fault::Race(race) => record.objects.iter().position(|it| *it == race.place.object),
            _ => None,
        });
        races::mark(&mut trace, &Vec::from_iter(raced.map(|object| places[object])));
        Some(trace)
    }

    fn place_of(&mut self, object: &Object) -> usize {
        if let Role::Parameter { memory: Some(memory), .. } = object.role {
            return memory;
        }
        let known =
            self.arrays.iter().position(|it| it.space == Space::Local && it.name == object.name);
        known.unwrap_or_else(|| {
            let (element_size, columns) = (
                object.element_bytes.max(1),
                object.lengths.last().copied().filter(|_| object.lengths.len() > 1),
            );
            self.arrays.push(Array {
                name: object.name.clone(),
                space: Space::Local,
                element_size,
                length: object.bytes / element_size,
                columns,
            });
            self.arrays.len() - 1
        })
    }
}
