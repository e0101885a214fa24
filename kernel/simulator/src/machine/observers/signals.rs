//! The order that atomics give: a lock, a flag that says "ready", a count of finished groups.
//!
//! An atomic announces what its work-item did before its last fence, and all that its group did
//! before its last barrier. One whose result decides something hears all that was announced at that
//! address. An atomic that only counts orders nothing, or a histogram would hide every race near it.

use super::stamp::{Stamp, Time, WHOLE_GROUP};
use crate::lanes::Lane;
use crate::machine::Machine;
use crate::module::Result;
use crate::program::{Atomic, Op, Program};
use crate::{Launch, Space};
use std::collections::HashMap;

/// How many addresses a work-item remembers, and how many are followed from there before the
/// answer is taken to be yes.
const MOST_HEARD: usize = 64;
const MOST_FOLLOWED: usize = 1000;

#[derive(Default)]
pub struct Signals {
    is_on: bool,
    /// By store, offset, and for local memory the group.
    places: HashMap<(usize, usize, Time), usize>,
    beacons: Vec<Beacon>,
    /// For each lane.
    fences: Vec<Time>,
    heard: Vec<Vec<Heard>>,
    /// What any work-item had heard by the last barrier: how much of each beacon.
    shared: HashMap<usize, usize>,
}

#[derive(Default)]
struct Beacon {
    announcements: Vec<Announcement>,
    /// What those who announced had heard elsewhere.
    hearsay: HashMap<usize, usize>,
}

#[derive(Clone, Copy)]
struct Announcement {
    at: Time,
    group_began: Time,
    lane: Lane,
    /// It covers the work-item's accesses before the one time, and its group's before the other.
    own: Time,
    group: Time,
}

#[derive(Clone, Copy)]
struct Heard {
    beacon: usize,
    count: usize,
    step: usize,
    at: Time,
}

impl Signals {
    pub fn new(program: &Program, launch: &Launch) -> Self {
        let is_on = program.steps.iter().any(|step| step.traits.listens);
        let lanes = if is_on { launch.local.iter().product() } else { 0 };
        Signals {
            is_on,
            fences: vec![0; lanes],
            heard: vec![Vec::new(); lanes],
            ..Signals::default()
        }
    }

    pub fn begin_group(&mut self) {
        self.fences.fill(0);
        self.heard.iter_mut().for_each(Vec::clear);
        self.shared = HashMap::new();
    }

    pub fn fence(&mut self, lanes: &[Lane], now: Time) {
        lanes.iter().filter(|_| self.is_on).for_each(|lane| self.fences[*lane as usize] = now);
    }

    pub fn share(&mut self) {
        for heard in self.heard.iter().flatten().filter(|it| it.count > 0) {
            raise(&mut self.shared, heard.beacon, heard.count);
        }
    }

    fn known(&self, lane: Lane) -> impl Iterator<Item = (usize, usize)> {
        let own =
            self.heard.get(lane as usize).into_iter().flatten().map(|it| (it.beacon, it.count));
        own.chain(self.shared.iter().map(|(beacon, count)| (*beacon, *count)))
            .filter(|(_, count)| *count > 0)
    }

    /// Whether a lane has heard of an access, and the work of finding out.
    pub fn has_heard(&self, lane: Lane, access: Stamp) -> (bool, u64) {
        let (mut pending, mut followed, time) =
            (Vec::from_iter(self.known(lane)), HashMap::new(), access.time());
        let mut work = pending.len() as u64;
        while let Some((beacon, count)) = pending.pop() {
            if followed.get(&beacon).is_some_and(|done| *done >= count) {
                continue;
            }
            let all = &self.beacons[beacon].announcements[..count];
            let later = all[all.partition_point(|it| it.at <= time)..].iter();
            let mut of_its_group =
                later.take_while(|it| it.group_began <= time).inspect(|_| work += 1);
            if of_its_group.any(|it| {
                it.group > time || it.own > time && [it.lane, WHOLE_GROUP].contains(&access.lane())
            }) || followed.len() > MOST_FOLLOWED
            {
                return (true, work);
            }
            followed.insert(beacon, count);
            pending.extend(
                self.beacons[beacon].hearsay.iter().map(|(beacon, count)| (*beacon, *count)),
            );
            work += 20 + self.beacons[beacon].hearsay.len() as u64;
        }
        (false, work)
    }
}

fn raise(counts: &mut HashMap<usize, usize>, beacon: usize, count: usize) {
    counts.entry(beacon).and_modify(|known| *known = count.max(*known)).or_insert(count);
}

impl Machine<'_> {
    fn address(&self, (region, offset): (usize, usize)) -> (usize, usize, Time) {
        let is_local = self.memory.regions[region].space == Space::Local;
        (self.memory.homes[region], offset, if is_local { self.observers.clock.began } else { 0 })
    }

    /// Whether a lane has decided by a value that an earlier atomic at the same address helped to
    /// make. So the last group to count itself in may clear the counter.
    pub(super) fn has_seen(&self, target: (usize, usize), lane: Lane, atomic: Stamp) -> bool {
        let (clock, signals) = (&self.observers.clock, &self.observers.clock.signals);
        let Some(beacon) = signals.places.get(&self.address(target)) else { return false };
        let mut own = signals.heard.get(lane as usize).into_iter().flatten();
        matches!(self.program.steps[atomic.step()].op, Op::Atomic(_))
            && (signals.shared.contains_key(beacon) && atomic.time() < clock.barrier.0
                || own.any(|it| {
                    it.beacon == *beacon && (atomic.time(), atomic.lane()) < (it.at, lane)
                }))
    }

    fn beacon(&mut self, target: (usize, usize)) -> Result<usize> {
        let address = self.address(target);
        let Signals { places, beacons, .. } = &mut self.observers.clock.signals;
        let beacon = *places.entry(address).or_insert(beacons.len());
        self.steps += 80;
        if beacon == beacons.len() {
            beacons.push(Beacon::default());
            self.memory.take_room(2 * size_of::<Beacon>())?;
        }
        Ok(beacon)
    }

    pub fn hear(&mut self, target: (usize, usize), lane: Lane) -> Result<()> {
        if self.step().traits.listens {
            let beacon = self.beacon(target)?;
            let (at, signals) = (self.observers.clock.now, &mut self.observers.clock.signals);
            let (count, heard) =
                (signals.beacons[beacon].announcements.len(), &mut signals.heard[lane as usize]);
            let known = heard
                .iter()
                .position(|it| it.beacon == beacon)
                .or((heard.len() >= MOST_HEARD).then_some(0));
            known.map(|at| heard.remove(at));
            heard.push(Heard { beacon, count, step: self.now, at });
        }
        Ok(())
    }

    pub fn announce(&mut self, target: (usize, usize), lane: Lane, atomic: &Atomic) -> Result<()> {
        let clock = &self.observers.clock;
        if !clock.signals.is_on || atomic.update.is_none() {
            return Ok(());
        }
        let (at, group_began, group, fence) =
            (clock.now, clock.began, clock.barrier.0, clock.signals.fences[lane as usize]);
        if !atomic.releases
            && group == 0
            && fence == 0
            && clock.signals.heard[lane as usize].is_empty()
        {
            return Ok(());
        }
        let beacon = self.beacon(target)?;
        let signals = &mut self.observers.clock.signals;
        // OpenCL 1.2 has no orders to give, so a lock is often given back with no fence.
        let gives_back = signals.heard[lane as usize]
            .iter()
            .any(|it| it.beacon == beacon && it.step != self.now);
        let own = if atomic.releases || gives_back { at } else { fence };
        let last = signals.beacons[beacon].announcements.last();
        if own <= group && (group == 0 || last.is_some_and(|it| it.group == group)) {
            return Ok(());
        }
        let hearsay: Vec<(usize, usize)> =
            signals.known(lane).filter(|(other, _)| *other != beacon).collect();
        let it = &mut signals.beacons[beacon];
        let before = it.hearsay.len();
        it.announcements.push(Announcement { at, group_began, lane, own, group });
        hearsay.iter().for_each(|(other, count)| raise(&mut it.hearsay, *other, *count));
        self.steps += 40 * hearsay.len() as u64;
        self.memory.take_room(2 * size_of::<Announcement>() + 32 * (it.hearsay.len() - before))
    }
}
