//! Barriers, group functions and asynchronous copies.

use super::Machine;
use crate::lanes::{Lane, once};
use crate::machine::observers::clock::WHOLE_GROUP;
use crate::machine::observers::definedness::{of_bytes, strongest};
use crate::memory::word;
use crate::module::Result;
use crate::program::{Collective, Teamwork};
use crate::{Hazard, Kind, Number, Space, address};

impl Machine<'_> {
    pub(super) fn barrier(&mut self, is_sub_group: bool, lanes: &[Lane]) -> Result<()> {
        let semantics = self.registers.get(self.step().ins[0], lanes[0]) as u32;
        if !is_sub_group {
            self.record_barrier(semantics);
            return self.observers.clock.barrier(semantics, self.now);
        }
        self.check_sub_groups(lanes, true)?;
        self.observers.clock.sub_group_barrier(semantics, lanes)
    }

    pub(super) fn collective(&mut self, collective: &Collective, lanes: &[Lane]) -> Result<()> {
        if collective.is_sub_group && collective.is_uniform {
            self.check_sub_groups(lanes, false)?;
        }
        let size = match collective.work {
            Teamwork::Reduce(_, _, cluster @ 1..) => cluster,
            _ if collective.is_sub_group => self.grid.sub_group,
            _ => self.group.size(),
        };
        for team in lanes.chunk_by(|a, b| *a as usize / size == *b as usize / size) {
            self.work_together(collective.work, team, team[0] - team[0] % size as Lane);
        }
        Ok(())
    }

    fn work_together(&mut self, work: Teamwork, team: &[Lane], first: Lane) {
        let (step, registers) = (self.step(), self.registers);
        let of = |lane: Lane| (registers.get(step.ins[0], lane), registers.mark(step.ins[0], lane));
        let give = |lane: Lane, (word, mark)| registers.set(step.outs[0], lane, word, mark);
        let join = |combine, (a, a_mark), (b, b_mark)| {
            (once(combine, [a, b, 0]), strongest([a_mark, b_mark].into_iter()))
        };
        match work {
            Teamwork::Reduce(combine, identity, _) => {
                let all =
                    team.iter().fold((identity, 0), |all, lane| join(combine, all, of(*lane)));
                team.iter().for_each(|lane| give(*lane, all));
            }
            Teamwork::Scan { combine, identity, is_inclusive } => {
                team.iter().fold((identity, 0), |before, lane| {
                    let after = join(combine, before, of(*lane));
                    give(*lane, if is_inclusive { after } else { before });
                    after
                });
            }
            Teamwork::First => team.iter().for_each(|lane| give(*lane, of(team[0]))),
            Teamwork::Fetch => {
                self.use_values(&step.ins[1..], team);
                for &lane in team {
                    let wanted = registers.get(step.ins[1], lane);
                    let source = Lane::try_from(wanted).ok().and_then(|it| it.checked_add(first));
                    match source.filter(|it| team.binary_search(it).is_ok()) {
                        Some(source) => give(lane, of(source)),
                        None => give(
                            lane,
                            (
                                of(lane).0,
                                self.hazard_mark(
                                    Hazard::NoSuchItem,
                                    Number::Signed(64),
                                    [wanted, 0, 0],
                                    1,
                                    lane,
                                ),
                            ),
                        ),
                    }
                }
            }
        }
    }

    /// The bytes move at once. Whoever touches them before the wait is told on.
    pub(super) fn start_copy(&mut self, size: usize, lanes: &[Lane]) -> Result<()> {
        let (step, registers) = (self.step(), self.registers);
        self.use_values(&step.ins, lanes);
        self.check_even(lanes)?;
        let [to, from, count, stride, event] =
            std::array::from_fn(|at| registers.get(step.ins[at], lanes[0]));
        let event = self.copy_event(event);
        lanes.iter().for_each(|lane| registers.set(step.outs[0], *lane, event, 0));
        let region = address::region(to).and_then(|it| self.memory.regions.get(it));
        let strides = if region.is_some_and(|it| it.space == Space::Local) {
            [1, stride]
        } else {
            [stride, 1]
        };
        let (pieces, bytes) = if stride == 1 {
            (count.min(1), (count as usize).saturating_mul(size))
        } else {
            (count, size)
        };
        let (mut scratch, mut spans) = (Default::default(), Vec::new());
        for piece in 0..pieces {
            let at = |start, stride: u64| {
                address::advanced(start, piece.wrapping_mul(stride) as i64, size as i64)
            };
            let to = self.admit_word(at(to, strides[0]), 0, WHOLE_GROUP, Kind::Write, bytes, 1)?;
            let from =
                self.admit_word(at(from, strides[1]), 0, WHOLE_GROUP, Kind::Read, bytes, 1)?;
            let Some((to, from)) = to.zip(from) else { break };
            self.move_bytes(Some(to), Some(from), WHOLE_GROUP, bytes, &mut scratch)?;
            spans.push([to, from]);
        }
        self.note_copy(event, &spans, bytes);
        Ok(())
    }

    pub(super) fn wait(&mut self, lanes: &[Lane]) -> Result<()> {
        let (ins, lane) = (&self.step().ins, lanes[0]);
        self.use_values(ins, lanes);
        let size = (self.registers.get(ins[0], lane) as usize).saturating_mul(8);
        if let Some(list) = self.admit(ins[1], lane, Kind::Read, size, 1)? {
            let (home, at) = self.locate(list, lane, size)?;
            let store = &self.memory.stores[home];
            let events = Vec::from_iter(store.bytes[at..][..size].chunks(8).map(word));
            let marks = store.marks.get(at..at + size).unwrap_or_default();
            self.use_mark(strongest(marks.chunks(8).map(of_bytes)), lane);
            self.note_wait(&events);
        }
        Ok(())
    }
}
