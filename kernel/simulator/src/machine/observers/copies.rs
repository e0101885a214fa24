//! Asynchronous copies that are not waited for.

use super::clock::WHOLE_GROUP;
use super::findings::Key;
use crate::lanes::Lane;
use crate::machine::Machine;
use crate::module::Result;
use crate::{Ending, Fault, Kind};

#[derive(Default)]
pub struct Copies {
    pending: Vec<Pending>,
    events: u64,
}

struct Pending {
    event: u64,
    step: usize,
    /// The target and the source: a store, and where in it each piece begins, in order.
    ends: [(usize, Vec<usize>); 2],
    piece: usize,
}

impl Copies {
    pub fn are_under_way(&self) -> bool {
        !self.pending.is_empty()
    }
}

impl Machine<'_> {
    /// The one that was given, or a new one.
    pub fn copy_event(&mut self, given: u64) -> u64 {
        self.observers.copies.events += 1;
        if given == 0 { self.observers.copies.events } else { given }
    }

    pub fn check_even(&mut self, lanes: &[Lane]) -> Result<()> {
        let (ins, registers) = (&self.step().ins, self.registers);
        let differs = |lane: &&Lane| {
            ins[..4].iter().any(|it| registers.get(*it, **lane) != registers.get(*it, lanes[0]))
        };
        let Some(lane) = lanes.iter().find(differs) else { return Ok(()) };
        self.report(Key::Other(self.now), *lane, |_| Fault::UnevenCopy);
        Err(Ending::Halted)
    }

    /// `pieces` are each a target and a source, as a region and an offset.
    pub fn note_copy(&mut self, event: u64, pieces: &[[(usize, usize); 2]], piece: usize) {
        let Some(first) = pieces.first() else { return };
        let ends = [0, 1].map(|end| {
            (self.memory.homes[first[end].0], pieces.iter().map(|it| it[end].1).collect())
        });
        self.observers.copies.pending.push(Pending { event, step: self.now, ends, piece });
    }

    pub fn note_wait(&mut self, events: &[u64]) {
        self.observers.copies.pending.retain(|copy| !events.contains(&copy.event));
    }

    pub(super) fn check_copies(
        &mut self,
        region: usize,
        offset: usize,
        kind: Kind,
        size: usize,
        lane: Lane,
    ) {
        let (home, pending, group) =
            (self.memory.homes[region], &self.observers.copies.pending, self.group.number);
        let clashes = |copy: &&Pending| {
            copy.ends.iter().take(if kind == Kind::Read { 1 } else { 2 }).any(
                |(its_home, starts)| {
                    let next =
                        starts.get(starts.partition_point(|start| start + copy.piece <= offset));
                    *its_home == home && next.is_some_and(|start| *start < offset + size)
                },
            )
        };
        self.steps += 10 * pending.len() as u64;
        let Some(step) = pending.iter().find(clashes).map(|copy| copy.step) else { return };
        self.report_of(Key::Other(step), &[(group, lane)], |machine| {
            let used = Some((
                machine.event(machine.now, group, lane),
                machine.memory.place(region, offset as i64, size, false),
            ));
            (Fault::MissingWait { used }, machine.event(step, group, WHOLE_GROUP))
        });
    }

    pub(super) fn report_unfinished_copies(&mut self) {
        for Pending { step, .. } in std::mem::take(&mut self.observers.copies.pending) {
            self.report_of(Key::Other(step), &[], |it| {
                (Fault::MissingWait { used: None }, it.event(step, it.group.number, WHOLE_GROUP))
            });
        }
    }
}
