//! The totals that an expression can name, as in `profile.flops`.

use clbook_language::Number;
use clbook_simulator::costs::{Access, Costs, WARP};
use clbook_simulator::{Kind, Space};

pub struct Total {
    pub name: &'static str,
    pub about: &'static str,
    count: fn(&Costs) -> Number,
}

fn sum(costs: &Costs, space: Space, kind: Kind, of: fn(&Access) -> u64) -> Number {
    whole(
        costs
            .accesses
            .iter()
            .filter(|it| (it.object.space, it.kind) == (space, kind))
            .map(of)
            .sum(),
    )
}

fn whole(count: u64) -> Number {
    Number::Int(count.into())
}

const fn total(name: &'static str, about: &'static str, count: fn(&Costs) -> Number) -> Total {
    Total { name, about, count }
}

pub const TOTALS: [Total; 14] = {
    use Kind::{Atomic, Read, Write};
    use Space::{Global, Local};
    [
        total("global_read_requests", "Reads of global memory by a warp.", |it| {
            sum(it, Global, Read, |it| it.requests)
        }),
        total(
            "global_read_sectors",
            "The distinct 32-byte sectors of each such read, summed.",
            |it| sum(it, Global, Read, |it| it.cost),
        ),
        total("global_write_requests", "Writes to global memory by a warp.", |it| {
            sum(it, Global, Write, |it| it.requests)
        }),
        total(
            "global_write_sectors",
            "The distinct 32-byte sectors of each such write, summed.",
            |it| sum(it, Global, Write, |it| it.cost),
        ),
        total("local_read_requests", "Reads of local memory by a warp.", |it| {
            sum(it, Local, Read, |it| it.requests)
        }),
        total(
            "local_read_passes",
            "For each such read, the most distinct words in one bank, summed.",
            |it| sum(it, Local, Read, |it| it.cost),
        ),
        total("local_write_requests", "Writes to local memory by a warp.", |it| {
            sum(it, Local, Write, |it| it.requests)
        }),
        total(
            "local_write_passes",
            "For each such write, the most distinct words in one bank, summed.",
            |it| sum(it, Local, Write, |it| it.cost),
        ),
        total("atomics", "Atomic operations, over all work-items.", |it| {
            whole(it.accesses.iter().filter(|it| it.kind == Atomic).map(|it| it.lanes).sum())
        }),
        total(
            "flops",
            "Operations on floats, over all work-items. A multiply-add is two, and a maths function one.",
            |it| whole(it.work.iter().map(|it| it.flops).sum()),
        ),
        total("barriers", "The most barriers that one work-item met.", |it| whole(it.barriers)),
        total(
            "most_global_reads",
            "The most reads of global memory that one work-item made.",
            |it| whole(it.most_global_reads),
        ),
        total(
            "most_global_writes",
            "The most writes to global memory that one work-item made.",
            |it| whole(it.most_global_writes),
        ),
        total(
            "active_lanes",
            "The mean share of a warp that took part in an instruction, from 0 to 1.",
            |it| {
                let (active, instructions) = it
                    .work
                    .iter()
                    .fold((0, 0), |sums, it| (sums.0 + it.active, sums.1 + it.instructions));
                Number::Float(if instructions == 0 {
                    1.0
                } else {
                    active as f64 / (instructions * WARP as u64) as f64
                })
            },
        ),
    ]
};

/// In the order of [`TOTALS`].
#[derive(Clone, PartialEq)]
pub struct Totals(pub [Number; TOTALS.len()]);

impl Totals {
    pub(crate) fn of(costs: &Costs) -> Totals {
        Totals(TOTALS.map(|total| (total.count)(costs)))
    }

    pub fn get(&self, name: &str) -> Option<Number> {
        TOTALS.iter().position(|total| total.name == name).map(|at| self.0[at])
    }
}
