//! Each warp's requests to global and local memory.

use super::tally::Tallies;
use super::{Counter, warps};
use crate::costs::{Access, Request, WARP, passes, sectors};
use crate::lanes::Lane;
use crate::machine::Machine;
use crate::program::{Op, Transfer};
use crate::{Kind, Space, address};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

/// The most that one lane moves in one request.
const WIDEST: usize = 16;
/// So many of the first group's reads are looked at for places that it reads again.
const MOST_REMEMBERED: u64 = 1 << 18;
/// Keeps the stretches of different memories apart.
const MEMORY_SHIFT: u32 = 44;

#[derive(Default)]
pub struct Requests {
    /// Requests, lanes, cost and least cost.
    pub tallies: Tallies,
    /// From a step, a kind and a region to its tally and its worst request.
    known: BTreeMap<(usize, Kind, usize), (usize, Request)>,
    /// By region, the first group's reads, and their places.
    reads: HashMap<usize, (u64, HashSet<u64>)>,
    is_past_first_group: bool,
    stretches: Vec<(u64, u64)>,
}

impl Requests {
    pub fn end_group(&mut self) {
        self.tallies.keep();
        self.is_past_first_group = true;
    }

    pub fn accesses(&self, machine: &Machine, weights: [f64; 2]) -> Vec<Access> {
        let access = |(&(step, kind, region), (index, worst)): (_, &(usize, Request))| {
            let [requests, lanes, cost, least] = self.tallies.total(*index, weights);
            let reads = self.reads.get(&region).filter(|_| kind == Kind::Read);
            let (site, object) = (machine.program.site_of(step), machine.memory.object(region));
            let reuse = reads.map_or(1, |(count, places)| count / places.len() as u64);
            Access { site, object, kind, requests, lanes, cost, least, worst: worst.clone(), reuse }
        };
        self.known.iter().map(access).filter(|it: &Access| it.requests > 0).collect()
    }
}

/// The bytes that each request of a transfer moves. `v.x = 1` moves one lane, though it is compiled to move all.
fn pieces(transfer: &Transfer, idle: u32) -> impl Iterator<Item = Range<usize>> {
    let used = transfer
        .leaves
        .iter()
        .enumerate()
        .filter(move |(at, _)| idle.checked_shr(*at as u32).unwrap_or(0) & 1 == 0);
    let mut used = used.map(|(_, leaf)| leaf.offset..leaf.offset + leaf.size).peekable();
    let width = transfer.alignment.clamp(1, WIDEST);
    std::iter::from_fn(move || {
        let mut piece = used.next()?;
        while let Some(next) = used.next_if(|next| next.start / width == piece.start / width) {
            piece.end = next.end;
        }
        Some(piece)
    })
}

impl Machine<'_> {
    /// Before the step runs, since it may overwrite its pointer.
    pub fn count_step(&mut self, lanes: &[Lane]) {
        let (step, registers) = (self.step(), self.registers);
        let Some(mut counter) = self.observers.costs.take() else { return };
        let mut count = |input: usize,
                         kind,
                         lanes: &[Lane],
                         pieces: &mut dyn Iterator<Item = Range<usize>>| {
            for (nth, piece) in pieces.enumerate() {
                let pointer = |lane| {
                    address::advanced(registers.get(step.ins[input], lane), piece.start as i64, 1)
                };
                self.count_access(&mut counter, kind, lanes, pointer, piece.len(), nth == 0);
            }
        };
        match &step.op {
            Op::Load(it) | Op::Store(it) if it.space == Some(Space::Private) => {}
            Op::Load(it) => count(0, Kind::Read, lanes, &mut pieces(it, step.traits.unused)),
            Op::Store(it) => count(0, Kind::Write, lanes, &mut pieces(it, it.untouched)),
            Op::Atomic(it) => count(0, Kind::Atomic, lanes, &mut std::iter::once(0..it.size)),
            Op::Move(alignment) => {
                let (width, size) = ((*alignment).clamp(1, WIDEST), |lane: &Lane| {
                    registers.get(step.ins[2], *lane) as usize
                });
                for same in lanes.chunk_by(|a, b| size(a) == size(b)) {
                    for (input, kind) in [(1, Kind::Read), (0, Kind::Write)] {
                        let bytes = size(&same[0])
                            .min(self.shared_size(registers.get(step.ins[input], same[0])));
                        count(
                            input,
                            kind,
                            same,
                            &mut (0..bytes).step_by(width).map(|at| at..bytes.min(at + width)),
                        );
                    }
                }
            }
            Op::StartCopy(size) => self.count_copy(&mut counter, *size, lanes),
            Op::Barrier { is_sub_group: false } => counter.barriers += 1,
            _ => {}
        }
        self.observers.costs = Some(counter);
    }

    /// Of what a pointer leads into, if that is in global or local memory, and otherwise 0.
    fn shared_size(&self, pointer: u64) -> usize {
        let region = address::region(pointer).and_then(|it| self.memory.regions.get(it));
        region.filter(|it| matches!(it.space, Space::Global | Space::Local)).map_or(0, |it| it.size)
    }

    /// The group's work-items take the elements in turn.
    fn count_copy(&self, counter: &mut Counter, size: usize, lanes: &[Lane]) {
        let [to, from, count, stride] =
            std::array::from_fn(|at| self.registers.get(self.step().ins[at], lanes[0]));
        for (start, kind) in [(from, Kind::Read), (to, Kind::Write)] {
            let is_local = address::region(start)
                .and_then(|it| self.memory.regions.get(it))
                .is_some_and(|it| it.space == Space::Local);
            let (count, stride) = (
                (count as usize).min(self.shared_size(start)),
                if is_local { 1 } else { stride as i64 },
            );
            for first in (0..count).step_by(lanes.len()) {
                let pointer = |lane: Lane| {
                    address::advanced(
                        start,
                        stride.saturating_mul((first + lane as usize) as i64),
                        size as i64,
                    )
                };
                self.count_access(
                    counter,
                    kind,
                    &lanes[..lanes.len().min(count - first)],
                    pointer,
                    size,
                    true,
                );
            }
        }
    }

    /// `is_first` for the first piece of what the source writes as one access.
    fn count_access(
        &self,
        counter: &mut Counter,
        kind: Kind,
        lanes: &[Lane],
        pointer: impl Fn(Lane) -> u64,
        bytes: usize,
        is_first: bool,
    ) {
        let Counter { requests, items, .. } = counter;
        for (warp, lanes) in warps(lanes) {
            let (mut offsets, mut first, mut count) = ([None; WARP], None, 0);
            requests.stretches.clear();
            // Nearly always the same for all the lanes: its address, its size, its memory and whether it counts for the work-item.
            let mut known = (0, 0, 0, false);
            for &lane in lanes {
                let pointer = pointer(lane);
                if pointer.wrapping_sub(known.0) >= known.1 {
                    let size = self.shared_size(pointer) as u64;
                    let Some(region) = address::region(pointer)
                        .filter(|_| (address::offset(pointer) as u64) < size)
                    else {
                        continue;
                    };
                    let counts = is_first
                        && kind != Kind::Atomic
                        && self.memory.regions[region].space == Space::Global;
                    known = (
                        address::of(region),
                        size,
                        (self.memory.homes[region] as u64) << MEMORY_SHIFT,
                        counts,
                    );
                    first = first.or(Some(region));
                }
                let offset = pointer - known.0;
                let (start, end) = (known.2 + offset, known.2 + offset + bytes as u64);
                // Joining neighbours leaves little to sort.
                match requests.stretches.last_mut() {
                    Some(last) if kind != Kind::Atomic && (last.0..=last.1).contains(&start) => {
                        last.1 = last.1.max(end)
                    }
                    _ => requests.stretches.push((start, end)),
                }
                count += 1;
                offsets[lane as usize % WARP] = Some(offset);
                items[lane as usize][usize::from(kind == Kind::Write)] += u64::from(known.3);
            }
            let Some(region) = first else { continue };
            let (stretches, is_local) =
                (&mut requests.stretches, self.memory.regions[region].space == Space::Local);
            stretches.sort_unstable_by_key(|it| it.0);
            let (cost, least) = match kind {
                Kind::Atomic => {
                    (stretches.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(1) as u64, 1)
                }
                _ if is_local => passes(stretches),
                _ => sectors(stretches),
            };
            let next = requests.known.len();
            let (index, worst) = requests
                .known
                .entry((self.now, kind, region))
                .or_insert_with(|| (next, Request::default()));
            requests.tallies.add(*index, [1, count, cost, least]);
            if worst.cost == 0 || (cost - least, cost) > (worst.cost - worst.least, worst.cost) {
                *worst = Request { group: self.group.number, warp, offsets, bytes, cost, least };
            }
            if !requests.is_past_first_group && kind == Kind::Read && !is_local {
                let (reads, places) = requests.reads.entry(region).or_default();
                if *reads < MOST_REMEMBERED {
                    *reads += count;
                    places.extend(offsets.into_iter().flatten());
                }
            }
        }
    }
}
