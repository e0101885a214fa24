//! The order of blocks, which is what brings work-items together again after a branch.

use crate::program::Loop;
use crate::program::builder::Draft;

const DEEPEST_LOOP: usize = 300;

/// Those that can be reached, each before those that it leads to unless the way is back.
fn forward(drafts: &[Draft]) -> Vec<usize> {
    let (mut seen, mut finished) = (vec![false; drafts.len()], Vec::new());
    let mut path = vec![(0, 0)];
    seen[0] = true;
    while let Some((block, tried)) = path.pop() {
        match drafts[block].next.iter().nth_back(tried) {
            None => finished.push(block),
            Some(&next) => {
                path.push((block, tried + 1));
                path.extend((!std::mem::replace(&mut seen[next], true)).then_some((next, 0)));
            }
        }
    }
    finished.reverse();
    finished
}

fn sources(drafts: &[Draft], blocks: &[usize]) -> Vec<Vec<usize>> {
    let mut sources = vec![Vec::new(); drafts.len()];
    for &block in blocks {
        drafts[block].next.iter().for_each(|next| sources[*next].push(block));
    }
    sources
}

/// Makes one block of each run that has no way in or out, and empties those that cannot be reached.
pub fn join_chains(drafts: &mut [Draft]) {
    let blocks = forward(drafts);
    let sources = sources(drafts, &blocks);
    (1..drafts.len())
        .filter(|it| sources[*it].is_empty())
        .for_each(|it| drafts[it] = Draft::default());
    for block in blocks {
        while let [next] = drafts[block].next[..]
            && sources[next].len() == 1
            && !drafts[next].gathers
        {
            let Draft { steps, next, site, .. } = std::mem::take(&mut drafts[next]);
            drafts[block].steps.extend(steps);
            (drafts[block].next, drafts[block].site) = (next, site);
        }
    }
}

/// The blocks in their order, and the loops among them. Each loop gets an empty last block through
/// which every way back leads, so that its work-items begin each round together.
pub fn arrange(drafts: &mut Vec<Draft>) -> Option<(Vec<usize>, Vec<Loop>)> {
    let blocks = forward(drafts);
    let mut ranks = vec![0; drafts.len()];
    blocks.iter().enumerate().for_each(|(rank, block)| ranks[*block] = rank);
    let (sources, is_open) = (sources(drafts, &blocks), vec![false; drafts.len()]);
    let mut arranger =
        Arranger { drafts, sources, ranks, is_open, sequence: Vec::new(), loops: Vec::new() };
    arranger.place(&blocks, 0)?;
    Some((arranger.sequence, arranger.loops))
}

struct Arranger<'a> {
    drafts: &'a mut Vec<Draft>,
    sources: Vec<Vec<usize>>,
    ranks: Vec<usize>,
    /// Among the blocks that are being placed, and not yet in a loop of them.
    is_open: Vec<bool>,
    sequence: Vec<usize>,
    loops: Vec<Loop>,
}

impl Arranger<'_> {
    /// In this order, all that is open and leads to a block is one cycle with it.
    fn place(&mut self, blocks: &[usize], depth: usize) -> Option<()> {
        if depth > DEEPEST_LOOP {
            return None;
        }
        blocks.iter().for_each(|block| self.is_open[*block] = true);
        for &head in blocks {
            if !std::mem::take(&mut self.is_open[head]) {
                continue;
            }
            let (mut cycle, mut done) = (vec![head], 0);
            while let Some(&block) = cycle.get(done) {
                let sources = self.sources[block].iter().copied();
                cycle.extend(sources.filter(|it| std::mem::take(&mut self.is_open[*it])));
                done += 1;
            }
            let start = self.sequence.len();
            self.sequence.push(head);
            if cycle.len() > 1 || self.drafts[head].next.contains(&head) {
                cycle.sort_unstable_by_key(|block| self.ranks[*block]);
                let site = self.site(&cycle);
                let last = self.drafts.len();
                for &block in &cycle {
                    self.drafts[block]
                        .next
                        .iter_mut()
                        .filter(|it| **it == head)
                        .for_each(|it| *it = last);
                }
                self.drafts.push(Draft { next: vec![head], ..Draft::default() });
                self.place(&cycle[1..], depth + 1)?;
                self.sequence.push(last);
                self.loops.push(Loop {
                    blocks: start..self.sequence.len(),
                    site,
                    state: Vec::new(),
                });
            }
        }
        Some(())
    }

    /// That of the first way out, which is the loop's own test unless it has none.
    fn site(&self, cycle: &[usize]) -> u32 {
        let is_outside = |block: &usize| {
            self.ranks
                .get(*block)
                .is_none_or(|rank| cycle.binary_search_by_key(rank, |it| self.ranks[*it]).is_err())
        };
        let leaves = cycle.iter().find(|block| self.drafts[**block].next.iter().any(is_outside));
        self.drafts[*leaves.unwrap_or(&cycle[cycle.len() - 1])].site
    }
}
