//! What watches the machine: a file for each kind of mistake. None of them words anything.

mod arithmetic;
mod bounds;
pub mod clock;
mod copies;
mod costs;
pub mod definedness;
mod divergence;
mod findings;
mod follow;
mod launch_shape;
mod progress;
pub mod races;
mod record;
mod signals;
mod stamp;
mod traffic;

use crate::lanes::{Column, Lane};
use crate::machine::Machine;
use crate::module::Result;
use crate::program::Program;
use crate::{Event, Kind, Launch, Space, address};
use std::collections::BTreeMap;

pub(crate) struct Observers {
    pub findings: findings::Findings,
    pub clock: clock::Clock,
    pub record: record::Recorder,
    pub costs: Option<Box<costs::Counter>>,
    follower: follow::Follower,
    /// The step, group and lane that last wrote what the launch watches.
    last_write: Option<(usize, usize, Lane)>,
    /// Unset bytes were copied to global memory, where a device leaves any value.
    pub has_stored_unset: bool,
    origins: definedness::Origins,
    hazards: arithmetic::Hazards,
    races: races::Races,
    copies: copies::Copies,
    progress: progress::Progress,
    meters: Vec<traffic::Meter>,
    /// For each block, when its test last sent work-items different ways.
    partings: Vec<clock::Time>,
    /// How many accesses of this group were refused.
    refusals: usize,
}

impl Observers {
    pub fn new(program: &Program, launch: &Launch) -> Self {
        let (findings, record, origins, hazards, copies) = Default::default();
        Observers {
            findings,
            clock: clock::Clock::new(program, launch),
            record,
            costs: launch.counts_costs.then(Box::default),
            follower: Default::default(),
            last_write: None,
            origins,
            hazards,
            races: races::Races::new(program),
            copies,
            progress: progress::Progress::new(program),
            meters: vec![Default::default(); launch.memories.len()],
            partings: vec![0; program.blocks.len()],
            has_stored_unset: false,
            refusals: 0,
        }
    }
}

impl Machine<'_> {
    pub fn begin_group(&mut self) -> Result<()> {
        self.steps += 500 + self.group.size() as u64;
        self.observers.refusals = 0;
        self.observers.clock.begin_group(self.group.number)?;
        self.memory.take_room(32)?;
        self.record_group();
        self.follow_group();
        self.observers.costs.iter_mut().for_each(|it| it.begin_group(self.group.size()));
        self.memory.opened.clone().into_iter().try_for_each(|region| self.unset_local(region))
    }

    /// `gathered` are the work-items that still wait for the rest, by their block.
    pub fn end_group(&mut self, gathered: &BTreeMap<usize, Vec<Lane>>) -> Result<()> {
        self.check_gathered(gathered)?;
        self.report_waiting();
        self.report_unfinished_copies();
        self.observers.costs.iter_mut().for_each(|it| it.end_group());
        Ok(())
    }

    pub fn last_write(&self) -> Option<Event> {
        self.observers.last_write.map(|(step, group, lane)| self.event(step, group, lane))
    }

    /// Gives each write to shared memory a time of its own, which tells one round of a loop from the next.
    #[inline]
    pub fn begin_write(&mut self, space: Option<Space>) -> Result<()> {
        if space == Some(Space::Private) { Ok(()) } else { self.observers.clock.tick() }
    }

    /// An access by several work-items within one region. `changed` says whose write changed memory.
    #[inline]
    pub fn watch_all(
        &mut self,
        region: usize,
        kind: Kind,
        size: usize,
        lanes: &[Lane],
        pointers: &Column,
        changed: &[bool],
    ) -> Result<()> {
        if self.memory.regions[region].space == Space::Private {
            return Ok(());
        }
        let base = address::of(region);
        let accesses = lanes.iter().enumerate().map(|(at, lane)| {
            (
                *lane,
                (pointers[*lane as usize].get() - base) as usize,
                changed.get(at) == Some(&true),
            )
        });
        if self.step().traits.listens {
            accesses.clone().try_for_each(|(lane, offset, _)| self.hear((region, offset), lane))?;
        }
        self.watch_shared(region, kind, size, accesses)
    }

    pub fn watch(
        &mut self,
        (region, offset): (usize, usize),
        kind: Kind,
        size: usize,
        lane: Lane,
        is_changed: bool,
    ) -> Result<()> {
        match self.memory.regions[region].space {
            Space::Private => Ok(()),
            _ => self.watch_shared(region, kind, size, std::iter::once((lane, offset, is_changed))),
        }
    }

    #[inline]
    fn watch_shared(
        &mut self,
        region: usize,
        kind: Kind,
        size: usize,
        accesses: impl ExactSizeIterator<Item = (Lane, usize, bool)> + Clone,
    ) -> Result<()> {
        if self.launch.recording.is_some() {
            accesses.clone().try_for_each(|(lane, offset, _)| {
                self.record(region, offset as i64, kind, size, lane)
            })?;
        }
        if let Some((_, bytes)) = self
            .launch
            .watched
            .as_ref()
            .filter(|it| kind != Kind::Read && it.0 == self.memory.homes[region])
        {
            let writer = accesses
                .clone()
                .filter(|(_, offset, _)| *offset < bytes.end && bytes.start < offset + size)
                .last();
            self.observers.last_write = writer
                .map(|(lane, ..)| (self.now, self.group.number, lane))
                .or(self.observers.last_write);
        }
        if self.observers.copies.are_under_way() {
            accesses
                .clone()
                .for_each(|(lane, offset, _)| self.check_copies(region, offset, kind, size, lane));
        }
        if kind != Kind::Write {
            self.note_read(region);
        }
        self.meter(region, kind, size * accesses.len());
        self.check_races(region, kind, size, accesses)
    }
}
