//! What goes into a run.

use crate::steps::Following;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Work-items that are consecutive in their group make up a sub-group: so many, unless a launch asks
/// for fewer.
pub const SUB_GROUP: usize = 32;
pub const LARGEST_GROUP: usize = 8192;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    /// One to three sides. The last group of a side may be smaller than `local`.
    pub global: Vec<usize>,
    pub local: Vec<usize>,
    pub offset: [usize; 3],
    pub arguments: Vec<Argument>,
    /// The size of each memory. Its bytes come from [`Contents`] when they are touched.
    pub memories: Vec<usize>,
    /// The program-scope variables as an earlier run left them, or nothing.
    pub statics: Vec<(usize, Vec<u8>)>,
    pub limits: Limits,
    pub recording: Option<Recording>,
    pub counts_costs: bool,
    pub following: Option<Following>,
    /// A memory, and the bytes of it whose last write is wanted.
    pub watched: Option<(usize, Range<usize>)>,
    /// A power of two, up to [`SUB_GROUP`].
    pub sub_group: Option<usize>,
    /// The memories that a host reaches by address, in order of address. Such an address is followed
    /// wherever it lies: in an argument, or in a memory.
    pub mappings: Vec<Mapping>,
    /// An aligned word of a memory that holds this has never been given a value.
    pub unset: Option<u32>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mapping {
    /// An index into [`Launch::memories`]. One that has been freed has the size 0 there.
    pub memory: usize,
    pub address: u64,
    pub bytes: usize,
    /// An address so far outside it can have come from nowhere else.
    pub margin: usize,
}

impl Launch {
    pub(crate) fn sub_group(&self) -> usize {
        self.sub_group.unwrap_or(SUB_GROUP)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// Past this, work-groups are sampled. A step is about what one addition in one work-item costs.
    pub steps: u64,
    /// For registers, private and local memory and all that the observers keep.
    pub bytes: usize,
    /// Printed text beyond this is only counted.
    pub output: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Limits { steps: u64::MAX, bytes: 1 << 30, output: 1 << 24 }
    }
}

/// Asks for each access to global and local memory.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Recording {
    /// Runs this work-group alone.
    pub only_group: Option<usize>,
    pub most_accesses: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Argument {
    /// An index into [`Launch::memories`].
    Memory(usize),
    /// So many bytes of local memory.
    Local(usize),
    /// A host's address, which may lie in one of [`Launch::mappings`], or null.
    Address(u64),
    Value(Vec<u8>),
    Image(Image),
    Sampler(Sampler),
}

pub trait Contents {
    fn read(&mut self, memory: usize, offset: usize, into: &mut [u8]);
}

impl<T: AsRef<[u8]>> Contents for &[T] {
    fn read(&mut self, memory: usize, offset: usize, into: &mut [u8]) {
        into.copy_from_slice(&self[memory].as_ref()[offset..][..into.len()]);
    }
}

/// A memory as an image. Its bytes are the pixels, row by row with no gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Image {
    /// An index into the memories, which no pointer argument has too.
    pub memory: usize,
    pub width: usize,
    pub height: usize,
    /// 1 unless it is 3-D.
    pub depth: usize,
    /// 1, 2 or 4.
    pub channels: usize,
    pub channel: Channel,
}

/// What one channel of a pixel means, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Channel {
    /// An unsigned integer that the kernel sees as a float from 0 to 1.
    Unorm(usize),
    /// A signed integer that the kernel sees as a float from -1 to 1.
    Snorm(usize),
    Unsigned(usize),
    Signed(usize),
    Float(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    pub normalized: bool,
    pub addressing: Addressing,
    pub linear: bool,
}

/// In SPIR-V's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Addressing {
    #[default]
    None,
    ClampToEdge,
    Clamp,
    Repeat,
    MirroredRepeat,
}
