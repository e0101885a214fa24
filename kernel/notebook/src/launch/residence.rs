//! Keeping a loop's buffers on the device.
//!
//! A check needs a launch's buffers in the kernel. So a launch that is too large to check whole, and
//! that its loop repeats, is checked and copied back only now and then. Between those it runs bare.

use super::prepared::Prepared;
use crate::Bench;
use crate::hardware::stopped;
use crate::running::Running;
use clbook_device::{Binding, Freshness, Kept};
use clbook_language::Buffer;
use clbook_language::launch::{Argument, Launch};
use clbook_report::Result;
use std::collections::HashMap;

/// Of a launch's repeats, one in so many is checked.
pub const CHECKED_ONE_IN: usize = 64;
/// To copy fewer bytes costs less than the launch itself.
const LEAST_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Looping {
    /// The launches that may run bare, and how often each has since its last check.
    repeats: HashMap<Likeness, usize>,
    is_last_round: bool,
    has_lost_a_launch: bool,
}

/// All but the values of a launch's arguments.
#[derive(PartialEq, Eq, Hash)]
pub struct Likeness {
    offset: Option<usize>,
    sizes: [Vec<usize>; 3],
    macros: Vec<String>,
}

impl Bench {
    pub fn begin_loop(&mut self) {
        self.looping = Some(Looping::default());
        self.checker.begin_loop();
    }

    pub fn begin_round(&mut self, is_last: bool) {
        self.looping.iter_mut().for_each(|it| it.is_last_round = is_last);
    }

    /// Whether a launch of this loop gave no result, so that the device's copies cannot be trusted.
    pub fn has_lost_a_launch(&self) -> bool {
        self.looping.as_ref().is_some_and(|it| it.has_lost_a_launch)
    }

    pub(super) fn lose_launch(&mut self) {
        self.looping.iter_mut().for_each(|it| it.has_lost_a_launch = true);
    }

    pub fn end_loop(&mut self) {
        self.looping = None;
        self.buffers.forget_device();
        self.hardware.release();
    }

    /// Brings these stale buffers up to date.
    pub fn fetch(
        &mut self,
        names: impl IntoIterator<Item = String>,
        running: &mut Running,
    ) -> Result<()> {
        for name in names {
            let (buffer, (slot, _)) = (self.buffers.get(&name)?.clone(), *self.buffers.slot(&name));
            let (_, client) = self.hardware.device(running)?;
            let newer = client.fetch(slot, &buffer.bytes, &mut || !running.interrupt.is_raised());
            let newer = newer
                .map_err(|stop| stopped(stop, "the loop"))
                .inspect_err(|_| self.lose_launch())?;
            self.buffers
                .put(Buffer { bytes: newer.map_or(buffer.bytes.clone(), Into::into), ..buffer });
            self.buffers.slot(&name).1 = Freshness::Level;
        }
        Ok(())
    }

    /// `None` for a launch that is never to run bare.
    pub(super) fn likeness(&self, launch: &Launch) -> Option<Likeness> {
        self.looping.as_ref().filter(|_| launch.check != Some(true))?;
        let size = |(argument, _): &(Argument, _)| match argument {
            Argument::Buffer(name) => self.buffers.find(name).map(|it| it.bytes.len()),
            _ => None,
        };
        let bytes = Vec::from_iter(launch.arguments.iter().filter_map(size));
        (bytes.iter().sum::<usize>() >= LEAST_BYTES).then(|| Likeness {
            offset: launch.call_span.as_ref().map(|it| it.range.start),
            sizes: [bytes, launch.global.clone(), launch.local.clone().unwrap_or_default()],
            macros: launch.defines.iter().map(|it| it.body.clone()).collect(),
        })
    }

    /// The last round is checked, so that `%show` and `%export` know its launches.
    pub(super) fn may_run_bare(&mut self, likeness: Option<&Likeness>) -> bool {
        let looping = self.looping.as_mut().filter(|it| !it.is_last_round);
        let Some(repeats) =
            looping.zip(likeness).and_then(|(it, likeness)| it.repeats.get_mut(likeness))
        else {
            return false;
        };
        *repeats += 1;
        *repeats < CHECKED_ONE_IN
    }

    /// After a launch that was not bare.
    pub(super) fn allow_bare(&mut self, likeness: Likeness, is_allowed: bool) {
        let Some(Looping { repeats, .. }) = &mut self.looping else { return };
        repeats.remove(&likeness);
        repeats.extend(is_allowed.then_some((likeness, 0)));
    }

    /// Where each of a launch's buffers stays. `None` if one that cannot stay is stale.
    pub(super) fn places(&mut self, prepared: &Prepared) -> Option<Vec<Option<Kept>>> {
        let (bound, may_keep) =
            (&prepared.bound, self.looping.is_some() && !prepared.is_simulated());
        let place = |(memory, buffer): (usize, &Buffer)| {
            let is_image =
                |it: &Binding| matches!(it, Binding::Image(image) if image.memory == memory);
            if !may_keep || bound.constant[memory] || bound.bindings.iter().any(is_image) {
                return (!self.buffers.is_stale(&buffer.name)).then_some(None);
            }
            let (slot, freshness) = *self.buffers.slot(&buffer.name);
            Some(Some(Kept { slot, freshness, is_sent_back: !prepared.is_bare }))
        };
        bound.buffers.iter().enumerate().map(place).collect()
    }

    /// Takes the buffers that a launch left.
    pub(super) fn store(&mut self, prepared: &Prepared, buffers: &[Buffer]) {
        for (memory, (buffer, kept)) in std::iter::zip(buffers, &prepared.kept).enumerate() {
            self.buffers.put(buffer.clone());
            let Some(kept) = kept else { continue };
            let is_ahead = kept.freshness == Freshness::Ahead
                || !kept.is_sent_back && !prepared.is_read_only(memory);
            self.buffers.slot(&buffer.name).1 =
                if is_ahead { Freshness::Ahead } else { Freshness::Level };
        }
    }
}
