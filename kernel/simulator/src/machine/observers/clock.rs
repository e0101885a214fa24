//! What orders two accesses.
//!
//! Groups run one after another, and time only goes forward. So a time tells which group made an
//! access and between which barriers, and no verdict depends on which of two happened to run first.

pub use super::stamp::{Stamp, Time, WHOLE_GROUP};

use super::signals::Signals;
use crate::lanes::Lane;
use crate::module::Result;
use crate::program::{Op, Program};
use crate::{Ending, Launch};
use rspirv::spirv::MemorySemantics as Semantics;

pub struct Clock {
    pub now: Time,
    /// When the running group began, and each group with its number.
    pub began: Time,
    groups: Vec<(Time, usize)>,
    /// The time and the step of the group's latest barrier of any kind.
    pub barrier: (Time, usize),
    /// For local and for global memory, the latest barrier that fenced it: the group's, and each sub-group's.
    fenced: [Time; 2],
    sub_fenced: [Vec<Time>; 2],
    /// A sub-group has 2 to this power work-items.
    shift: u32,
    /// The latest fence of global memory. The next barrier completes it, whatever its own flags.
    flushed: Time,
    pub(super) signals: Signals,
}

/// All that the quick test needs, for one kind of memory.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    began: Time,
    /// Nothing before this can race. For local memory, that is all that earlier groups did.
    earliest: Time,
    fenced: Time,
    sub_fenced: &'a [Time],
    shift: u32,
}

/// Whether semantics fence local memory, and global memory or images.
pub fn fences(semantics: u32) -> [bool; 2] {
    let global = Semantics::CROSS_WORKGROUP_MEMORY
        | Semantics::ATOMIC_COUNTER_MEMORY
        | Semantics::IMAGE_MEMORY;
    [Semantics::WORKGROUP_MEMORY, global].map(|kind| semantics & kind.bits() != 0)
}

impl Clock {
    pub fn new(program: &Program, launch: &Launch) -> Self {
        let (groups, barrier, fenced) = Default::default();
        // Which accesses are worth remembering depends on these even before the first is reached.
        let has_any =
            program.steps.iter().any(|it| matches!(it.op, Op::Barrier { is_sub_group: true }));
        let sub_fenced = [(); 2]
            .map(|()| vec![0; usize::from(has_any) * crate::LARGEST_GROUP / launch.sub_group()]);
        Clock {
            now: 0,
            began: 0,
            groups,
            barrier,
            fenced,
            sub_fenced,
            shift: launch.sub_group().ilog2(),
            flushed: 0,
            signals: Signals::new(program, launch),
        }
    }

    pub fn tick(&mut self) -> Result<()> {
        self.now = self.now.checked_add(1).ok_or(Ending::OutOfSteps)?;
        Ok(())
    }

    pub fn begin_group(&mut self, number: usize) -> Result<()> {
        self.tick()?;
        (self.began, self.barrier, self.fenced) = (self.now, (0, 0), [self.now; 2]);
        self.groups.push((self.now, number));
        self.signals.begin_group();
        Ok(())
    }

    pub fn barrier(&mut self, semantics: u32, step: usize) -> Result<()> {
        self.tick()?;
        self.barrier = (self.now, step);
        std::iter::zip(&mut self.fenced, fences(semantics))
            .filter(|(_, is_fenced)| *is_fenced)
            .for_each(|(time, _)| *time = self.now);
        self.fenced[1] = self.fenced[1].max(self.flushed);
        self.signals.share();
        Ok(())
    }

    pub fn sub_group_barrier(&mut self, semantics: u32, lanes: &[Lane]) -> Result<()> {
        self.fence(lanes)?;
        for (times, _) in std::iter::zip(&mut self.sub_fenced, fences(semantics))
            .filter(|(_, is_fenced)| *is_fenced)
        {
            lanes.iter().for_each(|lane| times[*lane as usize >> self.shift] = self.now);
        }
        Ok(())
    }

    pub fn memory_fence(&mut self, semantics: u32, lanes: &[Lane]) -> Result<()> {
        self.fence(lanes)?;
        if fences(semantics)[1] {
            self.flushed = self.now;
        }
        Ok(())
    }

    fn fence(&mut self, lanes: &[Lane]) -> Result<()> {
        self.tick()?;
        self.signals.fence(lanes, self.now);
        Ok(())
    }

    pub fn groups_begun(&self) -> usize {
        self.groups.len()
    }

    pub fn group_at(&self, time: Time) -> usize {
        self.groups[self.groups.partition_point(|(began, _)| *began <= time) - 1].1
    }

    pub fn order(&self, is_global: bool) -> Order<'_> {
        let fenced = self.fenced[usize::from(is_global)];
        Order {
            began: self.began,
            earliest: if is_global { 1 } else { fenced },
            fenced,
            sub_fenced: &self.sub_fenced[usize::from(is_global)],
            shift: self.shift,
        }
    }
}

impl Order<'_> {
    /// Whether no barrier puts an access before what a lane does now.
    #[inline(always)]
    pub fn is_rival(&self, old: Stamp, lane: Lane) -> bool {
        let time = old.time();
        if time < self.fenced {
            return time >= self.earliest && time < self.began;
        }
        let is_past = || {
            let sub_group = lane as usize >> self.shift;
            old.lane() as usize >> self.shift == sub_group
                && self.sub_fenced.get(sub_group).is_some_and(|fenced| time < *fenced)
        };
        old.lane() != lane
            && old.lane() != WHOLE_GROUP
            && (self.sub_fenced.is_empty() || !is_past())
    }

    /// Whether two rivals are of different sub-groups, so that one is a rival of every lane.
    #[inline(always)]
    pub fn covers_all(&self, [a, b]: [Stamp; 2], lane: Lane) -> bool {
        !self.sub_fenced.is_empty()
            && b.time() >= self.fenced
            && a.lane() as usize >> self.shift != b.lane() as usize >> self.shift
            && b.lane() != lane
    }
}
