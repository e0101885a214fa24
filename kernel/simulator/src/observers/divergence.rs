//! Barriers and group functions that only some work-items reach. What would follow is undefined, so
//! the run ends there.

use super::clock::WHOLE_GROUP;
use super::findings::Key;
use crate::lanes::Lane;
use crate::machine::Machine;
use crate::module::Result;
use crate::program::Op;
use crate::{Divergence, Ending, Fault, SUB_GROUP};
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
        })
    }

    pub fn check_sub_groups(&mut self, lanes: &[Lane], is_barrier: bool) -> Result<()> {
        for team in lanes.chunk_by(|a, b| *a as usize / SUB_GROUP == *b as usize / SUB_GROUP) {
            let all = self.group.sub_group_size(team[0] as usize / SUB_GROUP);
            if team.len() < all {
                return self.diverge(Divergence {
                    is_sub_group: true,
                    is_barrier,
                    reached: team.len(),
                    all,
                    elsewhere: None,
                });
            }
        }
        Ok(())
    }

    fn diverge(&mut self, divergence: Divergence) -> Result<()> {
        self.report(Key::Other(self.now), WHOLE_GROUP, |_| Fault::Divergence(divergence));
        Err(Ending::Halted)
    }
}
