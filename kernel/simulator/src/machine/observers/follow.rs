//! Following a run from statement to statement, for a table of them or up to a pause.

mod library;
mod results;
mod snapshot;
mod values;
mod writes;

use crate::lanes::Lane;
use crate::machine::Machine;
use crate::module::Result;
use crate::program::Op;
use crate::steps::{Followed, Nest, Note, Pause, Row, Table, Wish};
use crate::{Ending, Finding, Site};
use std::collections::{HashMap, VecDeque};
use std::ops::Range;

/// A long table keeps so many of its first rows, and as many of its last. A finding ends it half as many later.
const KEPT_ROWS: usize = 400;
/// What a row costs, in steps.
const ROW: u64 = 2000;

#[derive(Default)]
pub struct Follower {
    /// The statement that is running. Only a table's has notes.
    row: Row,
    lanes: Vec<Lane>,
    has_tested: bool,
    has_changed_round: bool,
    rows: VecDeque<Row>,
    first_faulty_row: Option<usize>,
    /// The loops that are running, from the outermost, each with its round.
    loops: Vec<(usize, usize)>,
    /// Each variable's region, the depth of its frame, and the work-items that have declared it.
    declared: Vec<(usize, usize, Vec<bool>)>,
    results: Vec<results::Alias>,
    /// For each region, the offset of the latest write that was noted.
    written: HashMap<usize, usize>,
    findings: usize,
    groups: usize,
    moment: u64,
    pause: Option<Box<Pause>>,
}

impl Follower {
    fn end_row(&mut self) {
        let next = Row { number: self.row.number + 1, ..Row::default() };
        let row = std::mem::replace(&mut self.row, next);
        if self.rows.len() == 2 * KEPT_ROWS {
            self.rows.remove(KEPT_ROWS);
        }
        self.rows.extend((!row.notes.is_empty()).then_some(row));
        (self.has_tested, self.has_changed_round) = (false, false);
        self.lanes.clear();
    }
}

fn is_same_place(a: &[crate::Frame], b: &[crate::Frame]) -> bool {
    a.len() == b.len()
        && a.first().map(|it| it.line) == b.first().map(|it| it.line)
        && a.get(1..) == b.get(1..)
}

impl Machine<'_> {
    /// The work-items whose values are noted: none outside a table's group.
    fn noted(&self) -> Range<usize> {
        match self.launch.following.as_ref().map(|it| &it.wish) {
            Some(Wish::Table { group, items }) if *group == self.group.number => {
                items.start..items.end.min(self.group.size())
            }
            _ => 0..0,
        }
    }

    fn notes(&mut self, lane: Lane) -> Option<&mut Vec<Note>> {
        let place = (lane as usize).checked_sub(self.noted().start)?;
        self.observers.follower.row.notes.get_mut(place).map(Option::get_or_insert_default)
    }

    fn own(&self, site: u32) -> Site {
        let mut frames = self.program.site(site).0;
        frames.retain(|it| self.program.is_own(&it.file));
        // What the compiler inlined can repeat the frame of its call.
        frames
            .dedup_by(|outer, inner| outer.line == inner.line && outer.function == inner.function);
        Site(frames)
    }

    /// False for what a library does before and after the learner's code.
    fn is_within_own(&self) -> bool {
        let (program, site) = (self.program, self.step().site);
        std::iter::successors(Some(site), |it| program.sites[*it as usize].caller)
            .map(|it| program.sites[it as usize])
            .any(|it| it.line > 0 && program.is_own(&program.texts[it.file as usize]))
    }

    pub(super) fn follow_group(&mut self) {
        let Follower { groups, moment, .. } = self.observers.follower;
        let findings = if self.noted().is_empty() { self.observers.follower.findings } else { 0 };
        self.observers.follower =
            Follower { findings, groups: groups + 1, moment, ..Follower::default() };
    }

    pub fn follow_block(&mut self, at: usize) {
        let repeats = self.program.blocks[at].repeats;
        self.observers
            .follower
            .loops
            .iter_mut()
            .filter(|it| Some(it.0) == repeats)
            .for_each(|it| it.1 += 1);
    }

    /// After the step, which is in the block `at`.
    pub fn follow_step(&mut self, at: usize, lanes: &[Lane]) -> Result<()> {
        let step = self.step();
        match &step.op {
            Op::Reach(parameter) => {
                self.reach(at, lanes, parameter.is_none())?;
                // A kernel's own arguments are the same for all.
                let is_told = self.observers.follower.row.site.0.len() > 1;
                parameter
                    .iter()
                    .for_each(|region| self.follow_declaration(*region, lanes, is_told));
            }
            Op::Forget(region) => {
                self.follow_result(*region, self.registers.get(step.ins[0], lanes[0]));
                self.follow_declaration(*region, lanes, true)
            }
            Op::Store(transfer) => self.follow_store(transfer, lanes),
            Op::Switch(_, ways)
                if self.program.is_own(
                    &self.program.texts[self.program.sites[step.site as usize].file as usize],
                ) =>
            {
                self.observers.follower.has_tested |= ways.iter().any(Option::is_some);
                for &lane in lanes {
                    let way = ways[self.case(self.registers.get(step.ins[0], lane))];
                    self.notes(lane)
                        .into_iter()
                        .for_each(|notes| notes.extend(way.map(Note::Went)));
                }
            }
            Op::Barrier { is_sub_group: false }
                if !self.noted().is_empty() && self.is_within_own() =>
            {
                self.observers.follower.row.barrier = Some(self.locals(snapshot::IN_A_TABLE)?)
            }
            _ => {}
        }
        self.follow_findings()
    }

    /// A row goes on for as long as its line does. A `for`'s own line, from its increment to its test, is one row.
    fn reach(&mut self, at: usize, lanes: &[Lane], may_pause: bool) -> Result<()> {
        let (site, Some(following)) = (self.own(self.step().site), &self.launch.following) else {
            return Ok(());
        };
        self.steps += ROW;
        if site
            .0
            .first()
            .is_none_or(|it| may_pause && following.idle_lines.binary_search(&it.line).is_ok())
        {
            return Ok(());
        }
        self.hand_back_results(site.0.len());
        let (nest, noted) = (self.nest(at, &site), self.noted());
        let it = &mut self.observers.follower;
        let is_resumed = it.row.site.0.len() > site.0.len()
            && is_same_place(&it.row.site.0[it.row.site.0.len() - site.0.len()..], &site.0);
        let goes_on = is_same_place(&it.row.site.0, &site.0)
            && (it.row.nest == nest || !it.has_tested && !it.has_changed_round);
        it.has_changed_round |= it.row.nest != nest;
        if !goes_on {
            it.end_row();
            if it
                .first_faulty_row
                .is_some_and(|first| it.row.number > (first + KEPT_ROWS / 2).max(2 * KEPT_ROWS))
            {
                return Err(Ending::RecordFull);
            }
            it.declared.retain(|(_, depth, _)| *depth <= site.0.len());
            (it.row.site, it.row.notes) = (site, vec![None; noted.len()]);
        }
        it.row.nest = nest;
        if it.lanes != lanes {
            it.lanes.extend(lanes);
            it.lanes.sort();
            it.lanes.dedup();
        }
        lanes
            .iter()
            .filter(|lane| noted.contains(&(**lane as usize)))
            .for_each(|lane| _ = self.notes(*lane));
        if goes_on || is_resumed || !may_pause {
            return Ok(());
        }
        self.pause_if_due(None)
    }

    fn nest(&mut self, at: usize, site: &Site) -> Vec<Nest> {
        let before = std::mem::take(&mut self.observers.follower.loops);
        // A loop is listed after those inside it.
        let around =
            self.program.loops.iter().enumerate().rev().filter(|(_, it)| it.blocks.contains(&at));
        let loops = Vec::from_iter(
            around.map(|(index, _)| *before.iter().find(|it| it.0 == index).unwrap_or(&(index, 0))),
        );
        let (mut nest, mut calls, mut depth) = (Vec::new(), site.0.iter().rev().skip(1), 1);
        let call = |frame: &crate::Frame| Nest::Call(frame.function.clone());
        for &(index, round) in &loops {
            let head = self.own(self.program.loops[index].site);
            let Some(line) = head.0.first().map(|it| it.line) else { continue };
            nest.extend(
                calls
                    .by_ref()
                    .take(head.0.len().saturating_sub(depth))
                    .map(call)
                    .chain([Nest::Round { line, round }]),
            );
            depth = depth.max(head.0.len());
        }
        self.observers.follower.loops = loops;
        nest.into_iter().chain(calls.map(call)).collect()
    }

    pub fn follow_findings(&mut self) -> Result<()> {
        while let Some(finding) = self
            .observers
            .findings
            .nth(self.observers.follower.findings)
            .filter(|_| self.launch.following.is_some())
            .cloned()
        {
            let it = &mut self.observers.follower;
            it.findings += 1;
            it.first_faulty_row.get_or_insert(it.row.number);
            it.row.findings.push(finding.clone());
            self.pause_if_due(Some(finding))?;
        }
        Ok(())
    }

    fn pause_if_due(&mut self, finding: Option<Finding>) -> Result<()> {
        let (Some(Wish::Pause(until)), it) =
            (self.launch.following.as_ref().map(|it| &it.wish), &mut self.observers.follower)
        else {
            return Ok(());
        };
        it.moment += 1;
        it.first_faulty_row = None;
        let frames = &it.row.site.0;
        let suits = frames.first().is_some_and(|it| until.lines.contains(&it.line))
            || until.depth.is_some_and(|most| frames.len() <= most);
        if it.moment <= until.after || !suits && finding.is_none() {
            return Ok(());
        }
        self.observers.follower.pause = Some(Box::new(self.snapshot(finding)?));
        Err(Ending::RecordFull)
    }

    fn ids(&self) -> Vec<[usize; 3]> {
        (0..self.group.size() as Lane)
            .map(|lane| self.grid.item(self.group.number, lane).0)
            .collect()
    }

    pub fn followed(&mut self) -> Option<Followed> {
        if self.noted().is_empty() {
            return self.observers.follower.pause.take().map(Followed::Pause);
        }
        self.observers.follower.end_row();
        let (rows, is_alone) = (
            std::mem::take(&mut self.observers.follower.rows).into(),
            self.observers.follower.groups <= self.group.number,
        );
        Some(Followed::Table(Table { ids: self.ids(), rows, is_alone }))
    }
}
