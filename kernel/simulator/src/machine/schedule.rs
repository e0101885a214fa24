//! Which work-items run next: always those at the earliest block.

use super::Machine;
use crate::lanes::Lane;
use crate::module::Result;
use crate::program::{Block, Op};
use std::collections::BTreeMap;

/// Work-items by the block that they are to run.
#[derive(Default)]
pub struct Queue(pub BTreeMap<usize, Vec<Lane>>);

impl Queue {
    fn add(&mut self, block: usize, lanes: Vec<Lane>) -> usize {
        let there = self.0.entry(block).or_default();
        if there.is_empty() {
            *there = lanes;
        } else {
            there.extend(lanes);
            // Two sorted runs, which this sort merges in one pass.
            there.sort();
        }
        there.len()
    }
}

impl Machine<'_> {
    pub fn run_group(&mut self, number: usize) -> Result<()> {
        self.group.move_to(&self.grid, number);
        self.registers.unmark_all();
        self.begin_group()?;
        // Those that can run, those that wait for the whole group, and those that wait in a loop.
        let (mut ready, mut gathered, mut parked) = <(Queue, Queue, Queue)>::default();
        let mut current = Some((0, Vec::from_iter(0..self.group.size() as Lane)));
        loop {
            let Some((at, mut lanes)) = current.take().or_else(|| ready.0.pop_first()) else {
                if parked.0.is_empty() {
                    let ended = self.end_group(&gathered.0);
                    return self.follow_findings().and(ended);
                }
                let woken = self.check_wakes();
                self.follow_findings().and(woken)?;
                ready = std::mem::take(&mut parked);
                continue;
            };
            let block = &self.program.blocks[at];
            if block.gathers && lanes.len() < self.group.size() {
                if gathered.add(at, lanes) < self.group.size() {
                    continue;
                }
                lanes = gathered.0.remove(&at).unwrap_or_default();
            }
            if self.is_spinning(at, &lanes) {
                parked.add(at, lanes);
                continue;
            }
            self.run_block(at, &lanes)?;
            match self.sole_successor(block, &lanes) {
                Some(next) if ready.0.first_key_value().is_none_or(|(first, _)| next < *first) => {
                    current = Some((next, lanes))
                }
                Some(next) => self.steps += 60 + 2 * ready.add(next, lanes) as u64,
                None => {
                    self.note_parting(at);
                    self.split(block, &lanes, &mut ready)
                }
            }
        }
    }

    fn run_block(&mut self, at: usize, lanes: &[Lane]) -> Result<()> {
        let block = &self.program.blocks[at];
        self.steps += block.cost.0 + block.cost.1 * lanes.len() as u64;
        self.check_steps()?;
        self.reached[at] = true;
        for now in block.steps.clone() {
            self.now = now;
            if self.launch.counts_costs {
                self.count_step(lanes);
            }
            self.execute(lanes)?;
            if self.launch.following.is_some() {
                self.follow_step(at, lanes)?;
            }
        }
        self.follow_block(at);
        self.count_block(at, lanes);
        Ok(())
    }

    /// `None` if the work-items part, or end.
    fn sole_successor(&self, block: &Block, lanes: &[Lane]) -> Option<usize> {
        if block.next.len() < 2 {
            return block.next.first().copied();
        }
        let choices = self.registers.column(self.step().ins[0]);
        let first = choices[lanes[0] as usize].get();
        let differences =
            lanes.iter().fold(0, |any, lane| any | (choices[*lane as usize].get() ^ first));
        (differences == 0).then(|| block.next[self.case(first)])
    }

    pub(super) fn case(&self, choice: u64) -> usize {
        match &self.step().op {
            Op::Switch(cases, _) => {
                cases.iter().position(|case| *case == choice).map_or(0, |at| at + 1)
            }
            _ => 0,
        }
    }

    fn split(&mut self, block: &Block, lanes: &[Lane], ready: &mut Queue) {
        if block.next.is_empty() {
            return;
        }
        let choices = self.registers.column(self.step().ins[0]);
        let mut parts = vec![Vec::new(); block.next.len()];
        lanes.iter().for_each(|lane| parts[self.case(choices[*lane as usize].get())].push(*lane));
        for (next, part) in std::iter::zip(&block.next, parts).filter(|(_, part)| !part.is_empty())
        {
            self.steps += 150 + (4 + block.next.len() as u64) * ready.add(*next, part) as u64;
        }
    }
}
