//! When and by whom an access was made, in one word.

use crate::lanes::Lane;
use crate::program::STEP_BITS;

/// In place of a lane, for a copy that the group makes as one.
pub const WHOLE_GROUP: Lane = (1 << (32 - STEP_BITS)) - 1;

pub type Time = u32;

/// When an access was made, by which lane and at which step. 0 is none.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Stamp(u64);

impl Stamp {
    #[inline]
    pub fn new(time: Time, lane: Lane, step: usize) -> Self {
        Stamp(u64::from(time) << 32 | u64::from(lane) << STEP_BITS | step as u64)
    }

    #[inline]
    pub fn time(self) -> Time {
        (self.0 >> 32) as Time
    }

    #[inline]
    pub fn lane(self) -> Lane {
        self.0 as u32 >> STEP_BITS
    }

    pub fn step(self) -> usize {
        self.0 as usize & ((1 << STEP_BITS) - 1)
    }
}
