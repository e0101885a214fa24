//! The fastest that a GPU could compute, given how many flops a kernel does for each byte that it moves.

use crate::Totals;
use clbook_simulator::costs::SECTOR;

/// docs/profile.md gives the method.
pub const GPU: &str = "NVIDIA H200";
pub const SOURCE: &str = "measured with a float4 copy and with chains of multiply-adds";
pub const BYTES_A_SECOND: f64 = 4.25e12;
pub const FLOPS_A_SECOND: f64 = 66e12;

/// The flops, and the bytes of all the sectors of global memory.
pub fn flops_and_bytes(totals: &Totals) -> (f64, f64) {
    let count = |name| totals.get(name).map_or(0.0, |it| it.as_f64());
    (count("flops"), SECTOR as f64 * (count("global_read_sectors") + count("global_write_sectors")))
}
