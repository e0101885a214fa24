//! Following unsound values to where they matter.
//!
//! To hold, copy or compute with one is no mistake. It becomes one when it chooses a branch, makes
//! an address, is printed, or reaches global memory. Its mark then says where it came from.

use super::findings::Key;
use crate::lanes::Lane;
use crate::machine::Machine;
use crate::module::Result;
use crate::program::{Class, Register};
use crate::registers::Mark;
use crate::{Ending, Fault, Kind, Space};
use std::collections::HashMap;

/// The outcome of a fault that has been reported, which is not to be blamed again.
pub const SPOILT: Mark = 1;
/// From here, one mark for each byte of each variable.
const UNSET: Mark = 2;
/// From here, one for each such byte and step that read it.
const READ: Mark = 1 << 30;
/// From here, one for each hazard that was met.
pub const HAZARD: Mark = 1 << 31;
const MOST_READS: usize = 1 << 20;

#[derive(Default)]
pub struct Origins {
    /// By region, the mark of its first byte, and the marks of a new one of it: 0 for padding.
    first: Vec<Mark>,
    patterns: HashMap<usize, Vec<Mark>>,
    /// In the order of their marks.
    regions: Vec<usize>,
    taken: Mark,
    reads: Vec<(Mark, usize)>,
    read_marks: HashMap<(Mark, usize), Mark>,
}

/// Of several marks, the one that a result keeps.
#[inline]
pub fn strongest(marks: impl Iterator<Item = Mark>) -> Mark {
    marks.fold(Mark::MAX, |least, mark| least.min(mark.wrapping_sub(1))).wrapping_add(1)
}

/// That of a number in memory. One that is set in part counts as set, since marks do not follow
/// bits, and a mask may well take the rest away.
#[inline]
pub fn of_bytes(marks: &[Mark]) -> Mark {
    if marks.contains(&0) { 0 } else { strongest(marks.iter().copied()) }
}

impl Origins {
    /// The region and offset of an unset byte, and the step that read it.
    fn of(&self, mark: Mark) -> (usize, i64, Option<usize>) {
        let read = mark.checked_sub(READ).map(|at| self.reads[at as usize]);
        let mark = read.map_or(mark, |(mark, _)| mark);
        let region =
            self.regions[self.regions.partition_point(|region| self.first[*region] <= mark) - 1];
        (region, (mark - self.first[region]).into(), read.map(|(_, step)| step))
    }
}

impl Machine<'_> {
    /// That of a region's first byte.
    pub fn unset_mark(&mut self, region: usize) -> Result<Mark> {
        let origins = &mut self.observers.origins;
        origins.first.resize(self.memory.regions.len(), 0);
        if origins.first[region] == 0 {
            let taken = origins.taken as usize + self.memory.regions[region].size.max(1);
            if taken >= (READ - UNSET) as usize {
                return Err(Ending::OutOfMemory);
            }
            origins.first[region] = UNSET + std::mem::replace(&mut origins.taken, taken as Mark);
            origins.regions.push(region);
        }
        Ok(origins.first[region])
    }

    fn make_pattern(&mut self, region: usize) -> Result<()> {
        if !self.observers.origins.patterns.contains_key(&region) {
            let (first, size) = (self.unset_mark(region)?, self.memory.regions[region].size);
            self.memory.take_room(size * size_of::<Mark>())?;
            let mut is_value = vec![false; size];
            self.memory.regions[region].shape.mark_values(&mut is_value);
            let pattern =
                (first..).zip(is_value).map(|(mark, is_value)| if is_value { mark } else { 0 });
            self.observers.origins.patterns.insert(region, pattern.collect());
        }
        Ok(())
    }

    /// Local memory is unset for each group.
    pub fn unset_local(&mut self, region: usize) -> Result<()> {
        if self.memory.regions[region].space == Space::Local {
            self.make_pattern(region)?;
            let pattern = &self.observers.origins.patterns[&region];
            self.memory.stores[self.memory.homes[region]].marks.copy_from_slice(pattern);
            self.steps += pattern.len() as u64 / 4;
        }
        Ok(())
    }

    /// Marks the words of a launch's memory that have just been fetched, and were never given a value.
    #[inline]
    pub fn unset_fetched(&mut self, region: usize) -> Result<()> {
        while let Some(bytes) = self.memory.fetched.pop() {
            let (home, Some(pattern)) = (self.memory.homes[region], self.launch.unset) else {
                continue;
            };
            let words = self.memory.stores[home].bytes[bytes.clone()].as_chunks().0.iter();
            let places =
                bytes.step_by(4).zip(words).filter(|(_, it)| **it == pattern.to_le_bytes());
            let places = Vec::from_iter(places.map(|(at, _)| at));
            if places.is_empty() {
                continue;
            }
            let first = self.unset_mark(region)?;
            self.memory.take_room(4 * places.len() * size_of::<Mark>())?;
            self.steps += 8 * places.len() as u64;
            let store = &mut self.memory.stores[home];
            if store.marks.is_empty() {
                store.marks = vec![0; store.bytes.len()];
            }
            places
                .into_iter()
                .flat_map(|at| at..at + 4)
                .for_each(|at| store.marks[at] = first + at as Mark);
        }
        Ok(())
    }

    /// The step's pointer leads to a variable that has just been declared.
    pub fn forget(&mut self, variable: usize, lanes: &[Lane]) -> Result<()> {
        let (pointer, size) = (self.step().ins[0], self.memory.regions[variable].size);
        self.make_pattern(variable)?;
        self.steps += (size * lanes.len()) as u64 / 2;
        for &lane in lanes {
            let Some(target) = self.admit(pointer, lane, Kind::Write, size, 1)? else { continue };
            let (home, at) = self.locate(target, lane, size)?;
            if let Some(marks) = self.memory.stores[home].marks.get_mut(at..at + size) {
                marks.copy_from_slice(&self.observers.origins.patterns[&variable]);
            }
        }
        Ok(())
    }

    /// From the running step's operands to its result.
    #[inline]
    pub fn carry_marks(&mut self, class: Class, lanes: &[Lane]) {
        let (step, registers) = (self.step(), self.registers);
        match step.ins.iter().any(|it| registers.is_marked(*it)) {
            true => self.carry_each_mark(class, lanes),
            false => registers.unmark(step.outs[0], lanes),
        }
    }

    fn carry_each_mark(&mut self, class: Class, lanes: &[Lane]) {
        let (step, registers) = (self.step(), self.registers);
        self.steps += 8 * lanes.len() as u64;
        for &lane in lanes {
            let is_surely = |word| {
                step.ins
                    .iter()
                    .any(|it| registers.mark(*it, lane) == 0 && registers.get(*it, lane) == word)
            };
            let mark = match (strongest(step.ins.iter().map(|it| registers.mark(*it, lane))), class)
            {
                (0, _) => 0,
                (_, Class::And | Class::Multiply) if is_surely(0) => 0,
                (_, Class::Or(ones)) if is_surely(ones) => 0,
                (_, Class::Select) if registers.mark(step.ins[0], lane) == 0 => registers.mark(
                    step.ins[if registers.get(step.ins[0], lane) != 0 { 1 } else { 2 }],
                    lane,
                ),
                (_, Class::Select) => registers.mark(step.ins[0], lane),
                (mark, _) => mark,
            };
            registers.set_mark(step.outs[0], lane, mark);
        }
    }

    /// Remembers the running step as the one that took these values out of their variables.
    pub fn note_reads(&mut self, register: Register, lanes: &[Lane]) {
        let (origins, registers, mut latest) =
            (&mut self.observers.origins, self.registers, (0, 0));
        for &lane in lanes.iter().take_while(|_| registers.is_marked(register)) {
            let mark = registers.mark(register, lane);
            if !(UNSET..READ).contains(&mark) || origins.reads.len() >= MOST_READS {
                continue;
            }
            if latest.0 != mark {
                self.steps += 50;
                let new = || {
                    origins.reads.push((mark, self.now));
                    READ + origins.reads.len() as Mark - 1
                };
                latest = (mark, *origins.read_marks.entry((mark, self.now)).or_insert_with(new));
            }
            registers.set_mark(register, lane, latest.1);
        }
    }

    #[inline]
    pub fn use_values(&mut self, values: &[Register], lanes: &[Lane]) {
        let registers = self.registers;
        for &register in values.iter().filter(|it| registers.is_marked(**it)) {
            lanes.iter().for_each(|lane| self.use_mark(registers.mark(register, *lane), *lane));
        }
    }

    /// Bytes that were copied to global memory as they lay.
    pub fn use_copied(&mut self, marks: &[Mark], lane: Lane) {
        let is_partly_set = marks.contains(&0);
        let is_spare = |mark: Mark| {
            let (region, offset, _) = self.observers.origins.of(mark);
            let region = &self.memory.regions[region];
            // Which part of a host's struct is padding is not always known.
            region.space == Space::Global && is_partly_set
                || region.shape.part(offset, 1, false).is_spare
        };
        let unsound = marks.iter().filter(|mark| **mark > SPOILT);
        let first = unsound.clone().copied().find(|mark| *mark >= READ || !is_spare(*mark));
        let count = unsound.count();
        self.steps += 200 * count as u64;
        self.observers.has_stored_unset |= count > 0;
        self.use_mark(first.unwrap_or(0), lane);
    }

    #[inline]
    pub fn use_mark(&mut self, mark: Mark, lane: Lane) {
        match mark {
            0 | SPOILT => {}
            HAZARD.. => self.report_hazard(mark, lane),
            _ => self.report_unset(mark, lane),
        }
    }

    fn report_unset(&mut self, mark: Mark, lane: Lane) {
        let (region, offset, read) = self.observers.origins.of(mark);
        self.report(Key::Unset { region, read: read.unwrap_or(self.now) }, lane, |machine| {
            Fault::Uninitialized {
                origin: machine.memory.place(region, offset, 1, false),
                read: read.map(|step| machine.program.site_of(step)),
            }
        });
    }
}
