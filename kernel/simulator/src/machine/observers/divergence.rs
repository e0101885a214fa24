//! Barriers and group functions that only some work-items reach. What would follow is undefined, so
//! the run ends there.

use super::clock::WHOLE_GROUP;
use super::findings::Key;
use crate::lanes::Lane;
use crate::machine::Machine;
use crate::module::Result;
use crate::program::Op;
use crate::{Divergence, Ending, Fault, Site};
use std::collections::BTreeMap;

impl Machine<'_> {
    pub(super) fn check_gathered(&mut self, gathered: &BTreeMap<usize, Vec<Lane>>) -> Result<()> {
        let mut places = gathered
            .iter()
            .map(|(block, lanes)| (self.program.blocks[*block].steps.start, lanes.len()));
        let Some((step, reached)) = places.next() else { return Ok(()) };
        let elsewhere = places.next().map(|(step, _)| self.program.site_of(step));
        self.now = step;
        let is_barrier = matches!(self.step().op, Op::Barrier { .. });
        self.diverge(Divergence {
            is_sub_group: false,
            is_barrier,
            reached,
            all: self.group.size(),
            elsewhere,
            test: self.parting_test(),
        })
    }

    pub fn check_sub_groups(&mut self, lanes: &[Lane], is_barrier: bool) -> Result<()> {
        let size = self.grid.sub_group;
        for team in lanes.chunk_by(|a, b| *a as usize / size == *b as usize / size) {
            let all = self.group.sub_group_size(&self.grid, team[0] as usize / size);
            if team.len() < all {
                return self.diverge(Divergence {
                    is_sub_group: true,
                    is_barrier,
                    reached: team.len(),
                    all,
                    elsewhere: None,
                    test: self.parting_test(),
                });
            }
        }
        Ok(())
    }

    #[inline]
    pub fn note_parting(&mut self, block: usize) {
        self.observers.partings[block] = self.observers.clock.now;
    }

    /// A test that parted work-items since they last met, and of whose ways only some lead to the
    /// running step. One that decides this round of a loop comes before one that ends the loop.
    fn parting_test(&self) -> Option<Site> {
        let (blocks, clock) = (&self.program.blocks, &self.observers.clock);
        let goal = blocks.partition_point(|block| block.steps.end <= self.now);
        let mut before = vec![Vec::new(); blocks.len()];
        for (at, block) in blocks.iter().enumerate() {
            block.next.iter().for_each(|next| before[*next].push(at));
        }
        let parted = [false, true].into_iter().find_map(|goes_round| {
            let (mut leads, mut pending) = (vec![false; blocks.len()], vec![goal]);
            while let Some(at) = pending.pop() {
                if !std::mem::replace(&mut leads[at], true) {
                    pending.extend(before[at].iter().filter(|it| goes_round || **it < at));
                }
            }
            (0..blocks.len()).rfind(|&at| {
                let ways =
                    || blocks[at].next.iter().map(|it| leads[*it] && (goes_round || *it > at));
                self.observers.partings[at] >= clock.began.max(clock.barrier.0)
                    && ways().any(|it| it)
                    && !ways().all(|it| it)
            })
        })?;
        let (steps, branch) = (&self.program.steps, blocks[parted].steps.end - 1);
        let decides = |at: &usize| steps[*at].outs.contains(&steps[branch].ins[0]);
        Some(self.program.site_of(blocks[parted].steps.clone().rfind(decides).unwrap_or(branch)))
    }

    fn diverge(&mut self, divergence: Divergence) -> Result<()> {
        self.report(Key::Other(self.now), WHOLE_GROUP, |_| Fault::Divergence(divergence));
        Err(Ending::Halted)
    }
}
