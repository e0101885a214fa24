//! Atomic operations, one work-item after another.

use super::Machine;
use crate::Kind;
use crate::lanes::{Lane, once};
use crate::machine::observers::definedness::{SPOILT, strongest};
use crate::memory::word;
use crate::module::Result;
use crate::program::{Atomic, Effect};

impl Machine<'_> {
    pub(super) fn atomic(&mut self, atomic: &Atomic, lanes: &[Lane]) -> Result<()> {
        let (step, registers, size) = (self.step(), self.registers, atomic.size);
        let operands = [1, 2].map(|at| step.ins.get(at).copied().unwrap_or(registers.zero));
        self.observers.clock.tick()?;
        for &lane in lanes {
            let Some(target) = self.admit(step.ins[0], lane, Kind::Atomic, size, size)? else {
                registers.set(step.outs[0], lane, 0, SPOILT);
                continue;
            };
            let (home, at) = self.locate(target, lane, size)?;
            let store = &self.memory.stores[home];
            let old = word(&store.bytes[at..][..size]);
            let old_mark =
                strongest(store.marks.get(at..at + size).unwrap_or_default().iter().copied());
            registers.set(step.outs[0], lane, old, old_mark);
            self.note_reads(step.outs[0], &[lane]);
            let mut is_changed = false;
            if let Some(update) = atomic.update {
                let new = once(
                    update,
                    [old, registers.get(operands[0], lane), registers.get(operands[1], lane)],
                );
                let kept = if atomic.effect == Effect::Replace {
                    0
                } else {
                    registers.mark(step.outs[0], lane)
                };
                let mark =
                    strongest(operands.iter().map(|it| registers.mark(*it, lane)).chain([kept]));
                let store = &mut self.memory.stores[home];
                store.bytes[at..][..size].copy_from_slice(&new.to_le_bytes()[..size]);
                let (held, used) = if store.holds_unset { (mark, 0) } else { (0, mark) };
                store.marks.get_mut(at..at + size).unwrap_or_default().fill(held);
                self.use_mark(used, lane);
                is_changed = new != old;
                self.follow_write(target, size, lane, &[]);
            }
            self.note_change(target.0, is_changed);
            self.hear(target, lane)?;
            self.watch(target, Kind::Atomic, size, lane, is_changed)?;
            self.announce(target, lane, atomic)?;
        }
        self.observers.clock.tick()
    }
}
