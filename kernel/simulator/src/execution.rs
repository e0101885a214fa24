//! What comes out of a run.

use crate::costs::Costs;
use crate::steps::Followed;
use crate::{Event, Finding, Kind, Object, Site};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::ops::Range;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Execution {
    pub ending: Ending,
    /// How many work-groups ran to their end, and how many the launch has.
    pub groups: (usize, usize),
    pub steps: u64,
    pub findings: Vec<Finding>,
    pub output: Output,
    /// For each memory, the stretches that may have changed. Only a complete run has any.
    pub changes: Vec<Vec<(usize, ByteBuf)>>,
    /// For the next [`crate::Launch`] of the same module.
    pub statics: Vec<(usize, Vec<u8>)>,
    /// Of each mapped memory that was touched. Work-groups that did not run add nothing.
    pub footprints: Vec<Footprint>,
    /// For each memory, by the work-groups that ran to their end.
    pub traffic: Vec<Traffic>,
    pub leeway: Leeway,
    pub record: Record,
    /// If they were asked for, and a work-group ran to its end.
    pub costs: Option<Costs>,
    pub followed: Option<Followed>,
    /// Of [`crate::Launch::watched`].
    pub last_write: Option<Event>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    #[default]
    Complete,
    OutOfSteps,
    OutOfMemory,
    /// It has recorded, or followed, as much as was asked for.
    RecordFull,
    /// A finding left no way to go on.
    Halted,
    /// What the simulator cannot run, in words that follow "it uses".
    Unsupported(String, Option<Site>),
    /// The module breaks SPIR-V's rules, or does not suit the launch.
    Malformed(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Output {
    pub text: ByteBuf,
    /// Of all that was printed, kept or not.
    pub bytes: usize,
    pub lines: usize,
}

/// How far a correct device's result may be from this run's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Leeway {
    #[default]
    Rounding,
    /// Built-in maths may be off in the last place, and a program can magnify that.
    Maths,
    /// It depends on the device: on the order of atomics, fast maths, sub-groups or addresses.
    Any,
}

/// The accesses to global and local memory, in the order in which they were made.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub objects: Vec<Object>,
    pub sites: Vec<Site>,
    /// The work-groups that ran, each with the number of barriers that it passed.
    pub groups: Vec<(usize, usize)>,
    pub accesses: Vec<Recorded>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Recorded {
    pub kind: Kind,
    /// Indices into [`Record::objects`] and [`Record::sites`].
    pub object: usize,
    pub site: usize,
    /// From the object's start, so negative before it.
    pub offset: i64,
    pub bytes: usize,
    /// Groups and their work-items are numbered with the first dimension varying fastest.
    pub group: usize,
    /// `None` for a copy that the group makes as one.
    pub item: Option<usize>,
    /// How many barriers the group had passed, and how many of those fenced this kind of memory.
    pub barriers: usize,
    pub fences: usize,
}

/// In bytes, counted at each access. An atomic adds to both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traffic {
    pub read: u64,
    pub written: u64,
}

/// The bytes of one memory that were touched in one way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    pub memory: usize,
    pub kind: Kind,
    /// In order, and [`MOST_STRETCHES`] of them at most.
    pub stretches: Vec<Range<usize>>,
}

pub const MOST_STRETCHES: usize = 1 << 12;
