//! Two accesses to one byte that nothing orders, where one writes and they are not both atomic.
//!
//! Each cell of shared memory remembers two accesses of each kind, by different work-items. Whoever
//! comes next differs from one of them, so if it has a rival at all, it has one there.

use super::clock::{Order, Stamp};
use super::findings::Key;
use crate::lanes::Lane;
use crate::machine::Machine;
use crate::module::Result;
use crate::program::{Effect, Op, Program};
use crate::{Fault, Finding, Footprint, Kind, MOST_STRETCHES, Race, Relation, Round, Side, Space};

use std::ops::Range;

const PAGE_CELLS: usize = 256;
const KINDS: [Kind; 3] = [Kind::Read, Kind::Write, Kind::Atomic];

type Page = [[Stamp; 2]; PAGE_CELLS];

struct Shadow {
    /// A cell has 2 to this power bytes. It is as large as the accesses so far allow.
    shift: u32,
    /// For each kind of access. A page exists once it is touched.
    planes: [Vec<Option<Box<Page>>>; 3],
    size: usize,
    new_pages: usize,
}

pub struct Races {
    /// For each store.
    shadows: Vec<Option<Shadow>>,
    conflicts: Vec<Conflict>,
    /// For each step, whether it has written shared memory.
    writers: Vec<bool>,
}

#[derive(Clone, Copy)]
struct Conflict {
    old: Stamp,
    old_kind: Kind,
    lane: Lane,
    offset: usize,
    is_changed: bool,
}

impl Races {
    pub fn new(program: &Program) -> Self {
        Races {
            shadows: Vec::new(),
            conflicts: Vec::new(),
            writers: vec![false; program.steps.len()],
        }
    }
}

impl Shadow {
    fn page_count(&self) -> usize {
        self.size.div_ceil(PAGE_CELLS << self.shift)
    }

    fn stretches(&self, kind: usize) -> Vec<Range<usize>> {
        let pages =
            self.planes[kind].iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)));
        let cells = pages.flat_map(|(at, page)| (at * PAGE_CELLS..).zip(page.iter()));
        let mut all = Vec::<Range<usize>>::new();
        for (cell, _) in cells.filter(|(_, stamps)| stamps[0].time() > 0) {
            let (bytes, is_full) =
                (cell << self.shift..(cell + 1) << self.shift, all.len() == MOST_STRETCHES);
            match all.last_mut() {
                Some(last) if last.end == bytes.start => last.end = bytes.end,
                _ if is_full => break,
                _ => all.push(bytes),
            }
        }
        all
    }

    /// Halves the cells.
    fn refine(&mut self) {
        self.shift -= 1;
        let count = self.page_count();
        for plane in self.planes.iter_mut().filter(|plane| !plane.is_empty()) {
            for (at, page) in std::mem::replace(plane, vec![None; count]).into_iter().enumerate() {
                let Some(page) = page else { continue };
                for half in (0..2).filter(|half| 2 * at + half < count) {
                    plane[2 * at + half] = Some(Box::new(std::array::from_fn(|cell| {
                        page[(half * PAGE_CELLS + cell) / 2]
                    })));
                }
                self.new_pages += 1;
            }
        }
    }

    #[inline(always)]
    fn touch<const KIND: usize>(
        &mut self,
        cell: usize,
        stamp: Stamp,
        order: &Order,
        mut conflict: impl FnMut(Stamp, Kind),
    ) {
        let (page, cell, lane) = (cell / PAGE_CELLS, cell % PAGE_CELLS, stamp.lane());
        for (kind, plane) in KINDS.into_iter().zip(&self.planes) {
            if (kind != KINDS[KIND] || kind == Kind::Write)
                && let Some(Some(page)) = plane.get(page)
            {
                page[cell]
                    .into_iter()
                    .filter(|old| order.is_rival(*old, lane))
                    .for_each(|old| conflict(old, kind));
            }
        }
        let new_page = || {
            self.new_pages += 1;
            Box::new([[Stamp::default(); 2]; PAGE_CELLS])
        };
        let pair = &mut self.planes[KIND][page].get_or_insert_with(new_page)[cell];
        if !order.is_rival(pair[0], lane) {
            pair[0] = stamp;
        } else if !order.covers_all(*pair, lane) {
            pair[1] = stamp;
        }
    }

    #[inline(always)]
    fn touch_all<const KIND: usize>(
        &mut self,
        accesses: impl Iterator<Item = (Lane, usize, bool)>,
        size: usize,
        stamp: impl Fn(Lane) -> Stamp,
        order: &Order,
        conflicts: &mut Vec<Conflict>,
    ) {
        if self.planes[KIND].is_empty() {
            self.planes[KIND] = vec![None; self.page_count()];
        }
        for (lane, offset, is_changed) in accesses {
            while (offset | size) & ((1 << self.shift) - 1) != 0 {
                self.refine();
            }
            for cell in offset >> self.shift..(offset + size) >> self.shift {
                let offset = cell << self.shift;
                self.touch::<KIND>(cell, stamp(lane), order, |old, old_kind| {
                    if !conflicts
                        .iter()
                        .rev()
                        .take(6)
                        .any(|it| (it.old, it.old_kind, it.lane) == (old, old_kind, lane))
                    {
                        conflicts.push(Conflict { old, old_kind, lane, offset, is_changed });
                    }
                });
            }
        }
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn check_races(
        &mut self,
        region: usize,
        kind: Kind,
        size: usize,
        accesses: impl ExactSizeIterator<Item = (Lane, usize, bool)>,
    ) -> Result<()> {
        let home = self.memory.homes[region];
        let store = &mut self.memory.stores[home];
        store.is_written |= kind != Kind::Read;
        store.may_change |= store.is_written;
        if !store.may_change || size == 0 {
            return Ok(());
        }
        let (clock, Races { shadows, conflicts, writers }, now) =
            (&self.observers.clock, &mut self.observers.races, self.now);
        writers[now] |= kind != Kind::Read;
        let new = || Shadow {
            shift: size.trailing_zeros().min(6),
            planes: Default::default(),
            size: store.bytes.len(),
            new_pages: 0,
        };
        shadows.resize_with(shadows.len().max(home + 1), || None);
        let (shadow, count) = (shadows[home].get_or_insert_with(new), accesses.len());
        let (order, stamp) =
            (clock.order(self.memory.regions[region].space != Space::Local), |lane| {
                Stamp::new(clock.now, lane, now)
            });
        match kind {
            Kind::Read if !self.program.steps[now].traits.listens => {
                shadow.touch_all::<0>(accesses, size, stamp, &order, conflicts)
            }
            Kind::Write => shadow.touch_all::<1>(accesses, size, stamp, &order, conflicts),
            _ => shadow.touch_all::<2>(accesses, size, stamp, &order, conflicts),
        }
        let new_bytes = std::mem::take(&mut shadow.new_pages) * size_of::<Page>();
        self.steps += (8 * count * (size >> shadow.shift) + 2 * new_bytes) as u64;
        if !conflicts.is_empty() {
            for conflict in std::mem::take(conflicts) {
                self.judge(region, kind, size, conflict);
            }
        }
        self.memory.take_room(new_bytes)
    }

    fn judge(
        &mut self,
        region: usize,
        kind: Kind,
        size: usize,
        Conflict { old, old_kind, lane, offset, is_changed }: Conflict,
    ) {
        let (first, second, clock) = (old.step(), self.now, &self.observers.clock);
        self.steps += 20;
        if self.is_guess(first, second) || self.is_guess(second, first) {
            return;
        }
        let (has_heard, work) = clock.signals.has_heard(lane, old);
        self.steps += 4 * work;
        if has_heard || old_kind == Kind::Atomic && self.has_seen((region, offset), lane, old) {
            return;
        }
        let (rival, group) = ((clock.group_at(old.time()), old.lane()), self.group.number);
        let is_equal = (old_kind, kind, is_changed) == (Kind::Write, Kind::Write, false);
        let relation = match rival.0 == group {
            true if (old.time(), first) == (clock.now, second) => Relation::AtOnce,
            true => Relation::InGroup,
            false => Relation::AcrossGroups,
        };
        self.report_of(
            Key::Race { first, second, region, relation, is_equal },
            &[rival, (group, lane)],
            |machine| {
                let side = |step: usize, (group, lane), kind| {
                    let it = &machine.program.steps[step];
                    let kind = if matches!(it.op, Op::Load(_)) { Kind::Read } else { kind };
                    Side {
                        event: machine.event(step, group, lane),
                        kind,
                        is_signal: it.traits.is_signal,
                        is_staged: it.traits.is_staged,
                        has_sequel: false,
                        ignores_group: it.traits.ignores_group,
                    }
                };
                let sides = [side(first, rival, old_kind), side(second, (group, lane), kind)];
                let (barrier_time, barrier) = machine.observers.clock.barrier;
                let race = Race {
                    place: machine.memory.place(region, offset as i64, size, false),
                    relation,
                    is_equal,
                    weak_barrier: (rival.0 == group && old.time() < barrier_time)
                        .then(|| machine.program.site_of(barrier)),
                    around: machine.program.loop_around(first, second).map(|it| Round {
                        site: machine.program.site(it.site),
                        is_crossed: second <= first && relation == Relation::InGroup,
                    }),
                    sides: sides.clone(),
                };
                let [_, Side { event, .. }] = sides;
                (Fault::Race(Box::new(race)), event)
            },
        );
    }

    /// A plain read before a compare-and-exchange, a minimum or a maximum. If it is out of date,
    /// the atomic puts that right.
    fn is_guess(&self, read: usize, atomic: usize) -> bool {
        let steps = &self.program.steps;
        let corrects = matches!(steps[atomic].op, Op::Atomic(it) if matches!(it.effect, Effect::CompareAndReplace | Effect::Bound));
        corrects
            && matches!(steps[read].op, Op::Load(_) | Op::Move(_))
            && (read < atomic || self.program.loop_around(read, atomic).is_some())
    }

    /// The search for races has seen every access to a mapped memory.
    pub fn footprints(&self) -> Vec<Footprint> {
        let shadows = &self.observers.races.shadows;
        let touched = self
            .launch
            .mappings
            .iter()
            .filter_map(|it| Some((it.memory, shadows.get(it.memory)?.as_ref()?)));
        let all = touched.flat_map(|(memory, shadow)| {
            (0..).zip(KINDS).map(move |(plane, kind)| Footprint {
                memory,
                kind,
                stretches: shadow.stretches(plane),
            })
        });
        all.filter(|it| !it.stretches.is_empty()).collect()
    }

    /// What is known only once the run is over.
    pub fn finish_findings(&mut self) -> Vec<Finding> {
        self.report_launch_shape();
        let writers = &self.observers.races.writers;
        let finish = |(key, mut finding): (Key, Finding)| {
            if let (Key::Race { first, second, .. }, Fault::Race(race)) = (key, &mut finding.fault)
            {
                for (side, step) in race.sides.iter_mut().zip([first, second]) {
                    side.has_sequel =
                        (step..writers.len()).any(|it| writers[it] && it != first && it != second);
                }
            }
            finding
        };
        self.observers.findings.take().map(finish).collect()
    }
}
