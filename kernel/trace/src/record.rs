//! From the simulator's record of a run to a trace.

use crate::{Access, Array, Kind, Line, Space, Trace, races};
use clbook_simulator::{self as simulator, Execution, Fault, Object, Role, Site};
use std::collections::HashMap;

/// A trace is abandoned beyond so many accesses.
pub const MOST_ACCESSES: usize = 1_000_000;
/// Or beyond so many pieces, where an access to a struct is cut as finely as any to its array.
const MOST_PIECES: i64 = 16 * MOST_ACCESSES as i64;

impl Trace {
    /// `arrays` begin with the launch's memories, or are left to the record to describe. `None` if there is too much to draw.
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
        let mut memories: HashMap<_, _> =
            HashMap::from_iter((0..trace.arrays.len()).map(|it| (it, it)));
        let places = Vec::from_iter(record.objects.iter().map(|object| match object.role {
            Role::Parameter { memory: Some(memory), .. } => {
                *memories.entry(memory).or_insert_with(|| trace.add(object, Space::Global))
            }
            _ => {
                let is_it = |it: &Array| it.space == Space::Local && it.name == object.name;
                trace
                    .arrays
                    .iter()
                    .position(is_it)
                    .unwrap_or_else(|| trace.add(object, Space::Local))
            }
        }));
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

    fn add(&mut self, object: &Object, space: Space) -> usize {
        let element_size = object.element_bytes.max(1);
        let columns = object.lengths.last().copied().filter(|_| object.lengths.len() > 1);
        self.arrays.push(Array {
            name: object.name.clone(),
            space,
            element_size,
            length: object.bytes / element_size,
            columns,
        });
        self.arrays.len() - 1
    }
}
