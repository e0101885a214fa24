//! Counting what each block and each access would cost a GPU.

mod requests;
mod tally;

use crate::costs::{Branch, Costs, Parting, WARP, Work};
use crate::lanes::Lane;
use crate::machine::Machine;
use crate::program::{Op, Program, Step};
use crate::steps::Way;
use std::collections::BTreeMap;
use tally::Tallies;

#[derive(Default)]
pub struct Counter {
    /// For each block: visits by a warp, its active lanes, its lanes, and the visits that parted it.
    blocks: Tallies,
    /// By block, each with the size of its lesser side.
    partings: BTreeMap<usize, (usize, Parting)>,
    requests: requests::Requests,
    /// Of the running group: each work-item's reads and writes of global memory, and its barriers.
    items: Vec<[u64; 2]>,
    barriers: u64,
    /// The greatest of those three.
    most: [u64; 3],
    /// The work-groups that ran in order before the rest were sampled.
    head: Option<usize>,
}

fn warps(mut lanes: &[Lane]) -> impl Iterator<Item = (usize, &[Lane])> {
    std::iter::from_fn(move || {
        let warp = *lanes.first()? as usize / WARP;
        let is_in = |lane: &Lane| *lane as usize / WARP == warp;
        let count = if lanes.get(WARP - 1).is_some_and(is_in) {
            WARP
        } else {
            lanes.partition_point(is_in)
        };
        Some((warp, lanes.split_off(..count)?))
    })
}

/// The rest only moves or watches values, and a GPU runs nothing for it.
fn is_instruction(step: &Step) -> bool {
    !matches!(
        step.op,
        Op::Copy
            | Op::Read
            | Op::Unset(..)
            | Op::Forget(_)
            | Op::Guard { .. }
            | Op::GuardLane(_)
            | Op::GuardStream { .. }
    )
}

impl Counter {
    pub fn begin_group(&mut self, size: usize) {
        self.items.clear();
        self.items.resize(size, [0; 2]);
        self.barriers = 0;
    }

    pub fn end_group(&mut self) {
        self.blocks.keep();
        self.requests.end_group();
        for [reads, writes] in &self.items {
            self.most = [
                self.most[0].max(*reads),
                self.most[1].max(*writes),
                self.most[2].max(self.barriers),
            ];
        }
    }

    /// The groups so far are counted as they are, and those from now on stand for all the others.
    pub fn begin_sample(&mut self, finished: usize) {
        self.head = Some(finished);
        self.blocks.begin_sample();
        self.requests.tallies.begin_sample();
    }

    fn branches(&self, program: &Program, weights: [f64; 2]) -> Vec<Branch> {
        let branch = |(at, (_, example)): (&usize, &(usize, Parting))| {
            let (block, [visits, _, _, splits]) =
                (&program.blocks[*at], self.blocks.total(*at, weights));
            let leaves = |it: &crate::program::Loop| {
                it.blocks.contains(at) && block.next.iter().any(|next| !it.blocks.contains(next))
            };
            let (site, ends_loop) =
                (program.site_of(block.steps.end - 1), program.loops.iter().any(leaves));
            Branch { site, ends_loop, visits, splits, example: example.clone() }
        };
        self.partings.iter().map(branch).filter(|it| it.splits > 0).collect()
    }

    fn work(&self, program: &Program, weights: [f64; 2]) -> Vec<Work> {
        let mut sites = BTreeMap::<u32, Work>::new();
        for (at, block) in program.blocks.iter().enumerate() {
            let [visits, active, present, _] = self.blocks.total(at, weights);
            for step in program.steps[block.steps.clone()]
                .iter()
                .filter(|it| visits > 0 && is_instruction(it))
            {
                let work = sites
                    .entry(step.site)
                    .or_insert_with(|| Work { site: program.site(step.site), ..Work::default() });
                (work.instructions, work.active, work.present) =
                    (work.instructions + visits, work.active + active, work.present + present);
                work.flops += if let Op::Compute(operation) = step.op {
                    active * u64::from(operation.flops)
                } else {
                    0
                };
            }
        }
        sites.into_values().collect()
    }
}

impl Machine<'_> {
    /// After the block's last step.
    pub fn count_block(&mut self, at: usize, lanes: &[Lane]) {
        let Some(mut counter) = self.observers.costs.take() else { return };
        let choices = (self.program.blocks[at].next.len() > 1)
            .then(|| self.registers.column(self.step().ins[0]));
        for (warp, lanes) in warps(lanes) {
            let differs = |all: &crate::lanes::Column| {
                lanes.iter().any(|lane| all[*lane as usize] != all[lanes[0] as usize])
            };
            let mut lesser = 0;
            if let Some(choices) = choices.filter(|it| differs(it)) {
                let mut ways = [None; WARP];
                lanes.iter().for_each(|lane| {
                    ways[*lane as usize % WARP] = Some(self.case(choices[*lane as usize].get()))
                });
                let next = |way: &usize| self.program.blocks[at].next[*way];
                let first = ways.iter().flatten().next().map(next);
                let with_first =
                    ways.iter().flatten().filter(|way| Some(next(way)) == first).count();
                lesser = with_first.min(lanes.len() - with_first);
                if counter.partings.get(&at).map_or(0, |it| it.0) < lesser {
                    if matches!(&self.step().op, Op::Switch(_, it) if it[0] == Some(Way::Held(false)) || it[1] == Some(Way::Held(true)))
                    {
                        ways = ways.map(|way| way.map(|it| 1 - it));
                    }
                    counter
                        .partings
                        .insert(at, (lesser, Parting { group: self.group.number, warp, ways }));
                }
            }
            let present = WARP.min(self.group.size() - warp * WARP);
            counter
                .blocks
                .add(at, [1, lanes.len(), present, usize::from(lesser > 0)].map(|it| it as u64));
        }
        self.observers.costs = Some(counter);
    }

    /// `finished` groups ran to their end.
    pub fn costs(&self, finished: usize) -> Option<Costs> {
        let counter = self.observers.costs.as_ref().filter(|_| finished > 0)?;
        let (all, head) = (self.grid.group_count() as f64, counter.head.unwrap_or(0) as f64);
        let weights = match finished as f64 - head {
            0.0 => [all / head, 0.0],
            sampled => [1.0, (all - head) / sampled],
        };
        let [most_global_reads, most_global_writes, barriers] = counter.most;
        Some(Costs {
            work: counter.work(self.program, weights),
            accesses: counter.requests.accesses(self, weights),
            branches: counter.branches(self.program, weights),
            barriers,
            most_global_reads,
            most_global_writes,
        })
    }
}
