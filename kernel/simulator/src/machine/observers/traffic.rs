//! Counting the bytes that pass to and from each of the launch's memories.

use crate::machine::Machine;
use crate::{Kind, Traffic};

#[derive(Clone, Copy, Default)]
pub struct Meter {
    all: Traffic,
    /// The last work-group to touch the memory, and the count as it found it.
    latest: (usize, Traffic),
}

impl Machine<'_> {
    #[inline]
    pub(super) fn meter(&mut self, region: usize, kind: Kind, bytes: usize) {
        let Some(meter) = self.observers.meters.get_mut(self.memory.homes[region]) else { return };
        if meter.latest.0 != self.group.number {
            meter.latest = (self.group.number, meter.all);
        }
        meter.all.read += if kind == Kind::Write { 0 } else { bytes as u64 };
        meter.all.written += if kind == Kind::Read { 0 } else { bytes as u64 };
    }

    /// A work-group that was cut short adds nothing.
    pub fn traffic(&self, is_complete: bool) -> Vec<Traffic> {
        let settled = |meter: &Meter| match meter.latest {
            (group, before) if !is_complete && group == self.group.number => before,
            _ => meter.all,
        };
        self.observers.meters.iter().map(settled).collect()
    }
}
