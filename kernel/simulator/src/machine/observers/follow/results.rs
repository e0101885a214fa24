//! A struct that a function declares and returns has no memory of its own: it is built in the caller's.

use super::Follower;
use super::values::Bytes;
use crate::address;
use crate::lanes::Lane;
use crate::machine::Machine;

pub struct Alias {
    region: usize,
    size: usize,
    /// The region and offset where it really lies.
    home: (usize, usize),
    depth: usize,
}

impl Follower {
    /// A place as the innermost function knows it.
    pub(super) fn as_named(&self, (region, offset): (usize, usize), size: usize) -> (usize, usize) {
        let named = self.results.iter().rev().find_map(|it| {
            let within = offset.checked_sub(it.home.1)?;
            (it.home.0 == region && within + size <= it.size).then_some((it.region, within))
        });
        named.unwrap_or((region, offset))
    }
}

impl Machine<'_> {
    /// `pointer` is what the program uses for the variable that is being declared.
    pub(super) fn follow_result(&mut self, region: usize, pointer: u64) {
        let home = address::region(pointer).filter(|it| *it != region);
        if let Some(home) = home.zip(usize::try_from(address::offset(pointer)).ok())
            && self.is_visible(region)
        {
            let (it, size) = (&mut self.observers.follower, self.memory.regions[region].size);
            it.results.retain(|it| it.region != region);
            it.results.push(Alias { region, size, home, depth: it.row.site.0.len() });
        }
    }

    /// Notes, under the caller's name, what the functions deeper than this have returned.
    pub(super) fn hand_back_results(&mut self, depth: usize) {
        while let Some(it) = self.observers.follower.results.pop_if(|it| it.depth > depth) {
            for lane in self.observers.follower.lanes.clone() {
                self.follow_write(it.home, it.size, lane, &[]);
            }
        }
    }

    pub(super) fn bytes(&self, region: usize, lane: Lane) -> Option<Bytes<'_>> {
        match self.observers.follower.results.iter().find(|it| it.region == region) {
            Some(it) => Bytes::of(&self.memory, it.home.0, lane)?.part(it.home.1, it.size),
            None => Bytes::of(&self.memory, region, lane),
        }
    }
}
