//! What a run would cost a GPU, as plain data. Of a sampled run, the sums are scaled to the launch.

use crate::{Kind, Object, Site};
use serde::{Deserialize, Serialize};

/// So many work-items that are consecutive in their group run each instruction together.
pub const WARP: usize = 32;
/// Global memory is fetched in aligned pieces of so many bytes.
pub const SECTOR: usize = 32;
/// Local memory has so many banks, and each gives one word in a pass.
pub const BANKS: usize = 32;
pub const WORD: usize = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Costs {
    pub work: Vec<Work>,
    pub accesses: Vec<Access>,
    pub branches: Vec<Branch>,
    /// Each is the most for one work-item.
    pub barriers: u64,
    pub most_global_reads: u64,
    pub most_global_writes: u64,
}

/// The instructions of one site.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Work {
    pub site: Site,
    /// How many times a warp ran one.
    pub instructions: u64,
    /// Over those times, the lanes that took part, and the lanes that had a work-item at all.
    pub active: u64,
    pub present: u64,
    pub flops: u64,
}

/// One read, write or atomic of the source, in global or local memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Access {
    pub site: Site,
    pub object: Object,
    pub kind: Kind,
    pub requests: u64,
    /// How many lanes took part in them.
    pub lanes: u64,
    /// Sectors of global memory, passes of local memory, or an atomic's turns at one address.
    pub cost: u64,
    /// What the same bytes would cost if they lay side by side.
    pub least: u64,
    /// The first request that was furthest above its least.
    pub worst: Request,
    /// For a read of global memory: how often the first work-group read each place of the object that it read.
    pub reuse: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    pub group: usize,
    pub warp: usize,
    /// From the object's start, for each of the warp's lanes that took part.
    pub offsets: [Option<u64>; WARP],
    pub bytes: usize,
    pub cost: u64,
    pub least: u64,
}

/// A test that has sent the lanes of some warp different ways.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Branch {
    pub site: Site,
    /// One way leaves a loop.
    pub ends_loop: bool,
    /// How many times a warp came to it, and how many of those it parted.
    pub visits: u64,
    pub splits: u64,
    pub example: Parting,
}

/// The first warp that parted most evenly.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Parting {
    pub group: usize,
    pub warp: usize,
    /// For each lane that came to it: 0 where a condition held and 1 where not, or a `switch`'s case from 1.
    pub ways: [Option<usize>; WARP],
}

/// The sectors that hold these stretches of bytes, and the least that could. They are sorted.
pub fn sectors(stretches: &[(u64, u64)]) -> (u64, u64) {
    (
        covering(stretches, SECTOR).map(|it| it.end - it.start).sum(),
        distinct(stretches, 1).div_ceil(SECTOR as u64),
    )
}

/// Likewise the most distinct words in one bank.
pub fn passes(stretches: &[(u64, u64)]) -> (u64, u64) {
    let mut banks = [0; BANKS];
    covering(stretches, WORD).flatten().for_each(|word| banks[word as usize % BANKS] += 1);
    (banks.into_iter().max().unwrap_or(0), distinct(stretches, WORD).div_ceil(BANKS as u64))
}

#[inline(always)]
fn distinct(stretches: &[(u64, u64)], unit: usize) -> u64 {
    covering(stretches, unit).map(|it| it.end - it.start).sum()
}

/// The units that the stretches touch, each once.
#[inline(always)]
fn covering(stretches: &[(u64, u64)], unit: usize) -> impl Iterator<Item = std::ops::Range<u64>> {
    stretches.iter().scan(0, move |next, (start, end)| {
        let first = (start / unit as u64).max(*next);
        *next = end.div_ceil(unit as u64).max(first);
        Some(first..*next)
    })
}
