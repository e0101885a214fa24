//! The totals of a profile.

use std::str::FromStr;

/// What a launch would cost a GPU, under the names that `%expect` has after `profile.`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile {
    /// Reads of global memory by a warp.
    pub global_read_requests: u64,
    /// The distinct 32-byte sectors of each such read, summed.
    pub global_read_sectors: u64,
    /// Writes to global memory by a warp.
    pub global_write_requests: u64,
    /// The distinct 32-byte sectors of each such write, summed.
    pub global_write_sectors: u64,
    /// Reads of local memory by a warp.
    pub local_read_requests: u64,
    /// For each such read, the most distinct words in one bank, summed.
    pub local_read_passes: u64,
    /// Writes to local memory by a warp.
    pub local_write_requests: u64,
    /// For each such write, the most distinct words in one bank, summed.
    pub local_write_passes: u64,
    /// Atomic operations, over all work-items.
    pub atomics: u64,
    /// Operations on floats, over all work-items. A multiply-add is two, and a maths function one.
    pub flops: u64,
    /// The most barriers that one work-item met.
    pub barriers: u64,
    /// The most reads of global memory that one work-item made.
    pub most_global_reads: u64,
    /// The most writes to global memory that one work-item made.
    pub most_global_writes: u64,
    /// The mean share of a warp that took part in an instruction, from 0 to 1.
    pub active_lanes: f64,
    /// A sample of the work-groups was counted and scaled. `.check(true)` counts them all.
    pub is_estimate: bool,
}

impl Profile {
    /// Each line of `text` is `name=value`.
    pub(crate) fn read(text: &str) -> Option<Profile> {
        Some(Profile {
            global_read_requests: field(text, "global_read_requests")?,
            global_read_sectors: field(text, "global_read_sectors")?,
            global_write_requests: field(text, "global_write_requests")?,
            global_write_sectors: field(text, "global_write_sectors")?,
            local_read_requests: field(text, "local_read_requests")?,
            local_read_passes: field(text, "local_read_passes")?,
            local_write_requests: field(text, "local_write_requests")?,
            local_write_passes: field(text, "local_write_passes")?,
            atomics: field(text, "atomics")?,
            flops: field(text, "flops")?,
            barriers: field(text, "barriers")?,
            most_global_reads: field(text, "most_global_reads")?,
            most_global_writes: field(text, "most_global_writes")?,
            active_lanes: field(text, "active_lanes")?,
            is_estimate: field(text, "is_estimate")?,
        })
    }
}

fn field<T: FromStr>(text: &str, name: &str) -> Option<T> {
    text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='))?.parse().ok()
}
