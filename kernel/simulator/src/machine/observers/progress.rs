//! Loops that go round with nothing changing.
//!
//! Now and then, all that decides a loop's course is kept for one round. If it comes back the same,
//! the loop cannot end by itself, and its work-items are parked while the others run.

use super::findings::Key;
use crate::lanes::Lane;
use crate::machine::Machine;
use crate::module::Result;
use crate::program::{Effect, Op, Program};
use crate::{Ending, Fault, Space, Waiting};

const ROUNDS_BETWEEN_LOOKS: u32 = 128;
/// A private variable up to this size counts by its value, so one that is set and set back is no change.
const SMALL: usize = 16;

pub struct Progress {
    /// For each loop.
    rounds: Vec<u32>,
    has_spun: Vec<bool>,
    kept: Vec<(usize, Vec<u64>)>,
    /// How often memory has changed: ever, and when work-items were first parked since the last waking.
    changes: u64,
    changes_at_parking: Option<u64>,
    /// The latest loop of this group in which work-items were parked, and one of them.
    parked: Option<(usize, Lane)>,
    /// Whether the round that is being looked at has read memory that the kernel can write.
    reads_writable: bool,
}

impl Progress {
    pub fn new(program: &Program) -> Self {
        let count = program.loops.len();
        Progress {
            rounds: vec![0; count],
            has_spun: vec![false; count],
            kept: Vec::new(),
            changes: 0,
            changes_at_parking: None,
            parked: None,
            reads_writable: false,
        }
    }
}

impl Machine<'_> {
    #[inline]
    pub fn note_change(&mut self, region: usize, is_changed: bool) {
        let region = &self.memory.regions[region];
        self.observers.progress.changes +=
            u64::from(is_changed && (region.space != Space::Private || region.size > SMALL));
    }

    #[inline]
    pub(super) fn note_read(&mut self, region: usize) {
        self.observers.progress.reads_writable |=
            self.memory.stores[self.memory.homes[region]].may_change;
    }

    /// Asked before each block.
    #[inline]
    pub fn is_spinning(&mut self, block: usize, lanes: &[Lane]) -> bool {
        let (progress, loops) = (&mut self.observers.progress, &self.program.loops);
        progress.kept.retain(|(kept, _)| loops[*kept].blocks.contains(&block));
        let Some(index) = self.program.blocks[block].repeats else { return false };
        progress.rounds[index] = progress.rounds[index].wrapping_add(1);
        let before = progress
            .kept
            .iter()
            .position(|(kept, _)| *kept == index)
            .map(|at| progress.kept.remove(at).1);
        let is_due =
            progress.has_spun[index] || progress.rounds[index].is_multiple_of(ROUNDS_BETWEEN_LOOKS);
        (is_due || before.is_some()) && self.look(index, lanes, before, is_due)
    }

    fn look(
        &mut self,
        index: usize,
        lanes: &[Lane],
        before: Option<Vec<u64>>,
        is_due: bool,
    ) -> bool {
        let mut state = vec![self.observers.progress.changes];
        state.extend(lanes.iter().map(|lane| u64::from(*lane)));
        for register in &self.program.loops[index].state {
            state.extend(lanes.iter().map(|lane| self.registers.get(*register, *lane)));
        }
        for store in self
            .memory
            .opened
            .iter()
            .map(|region| &self.memory.stores[self.memory.homes[*region]])
            .filter(|it| (1..=SMALL).contains(&it.stride))
        {
            let own = lanes.iter().flat_map(|lane| {
                store.bytes[*lane as usize * store.stride..][..store.stride].chunks(8)
            });
            state.extend(own.map(crate::memory::word));
        }
        self.steps += 100 + 4 * state.len() as u64;
        let progress = &mut self.observers.progress;
        if before.as_ref() != Some(&state) {
            progress.reads_writable = false;
            progress.kept.extend(is_due.then_some((index, state)));
            return false;
        }
        (progress.has_spun[index], progress.parked) = (true, Some((index, lanes[0])));
        progress.changes_at_parking.get_or_insert(progress.changes);
        true
    }

    /// All that could run has run. Unless that changed memory, the parked work-items wait in vain.
    pub fn check_wakes(&mut self) -> Result<()> {
        let progress = &mut self.observers.progress;
        if progress.changes_at_parking.take() != Some(progress.changes) {
            return Ok(());
        }
        let Some((index, lane)) = progress.parked.take() else { return Ok(()) };
        let (reads_shared, group) = (self.poll(index).is_some(), self.group.number);
        // What it waits for may be the work of a group that was passed over.
        if reads_shared && self.observers.clock.groups_begun() <= group {
            return Err(Ending::OutOfSteps);
        }
        let is_writable = self.observers.progress.reads_writable;
        let waiting = match reads_shared && is_writable && group + 1 < self.grid.group_count() {
            _ if self.takes_lock(index) => Waiting::ForKeptLock,
            true => Waiting::ForAnotherGroup,
            false => Waiting::ForEver { reads_shared },
        };
        self.report_loop(index, lane, waiting);
        Err(Ending::Halted)
    }

    pub(super) fn report_waiting(&mut self) {
        if let Some((index, lane)) = self.observers.progress.parked.take() {
            self.report_loop(index, lane, Waiting::ForItsGroup { is_lock: self.takes_lock(index) });
        }
    }

    fn takes_lock(&self, index: usize) -> bool {
        self.poll(index).is_some_and(|step| match self.program.steps[step].op {
            Op::Atomic(it) => matches!(it.effect, Effect::Replace | Effect::CompareAndReplace),
            _ => false,
        })
    }

    /// The step with which a loop looks at shared memory.
    fn poll(&self, index: usize) -> Option<usize> {
        let steps = self.program.steps_of(&self.program.loops[index]);
        let reads = |step: &usize| matches!(&self.program.steps[*step].op, Op::Load(it) if it.space != Some(Space::Private) && self.program.steps[*step].traits.is_signal);
        steps
            .clone()
            .find(|step| self.program.steps[*step].traits.listens)
            .or_else(|| steps.clone().find(reads))
    }

    fn report_loop(&mut self, index: usize, lane: Lane, waiting: Waiting) {
        let (poll, group) = (self.poll(index), self.group.number);
        self.report_of(Key::Loop { index }, &[(group, lane)], |machine| {
            let mut event = machine.event(poll.unwrap_or(machine.now), group, lane);
            if poll.is_none() {
                event.site = machine.program.site(machine.program.loops[index].site);
            }
            (Fault::Waiting(waiting), event)
        });
    }
}
