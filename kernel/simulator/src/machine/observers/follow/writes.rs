//! Noting what a statement declares and assigns.

use super::library;
use super::values::{self, Bytes};
use crate::address;
use crate::lanes::Lane;
use crate::machine::Machine;
use crate::module::Leaf;
use crate::program::{Register, Transfer};
use crate::shape::Form;
use crate::steps::{Note, Value};
use crate::{Role, Space};

/// For one work-item in one row.
const MOST_NOTES: usize = 12;
/// What a note costs, in steps.
const NOTE: u64 = 600;

impl Machine<'_> {
    /// A library's own variables are not the learner's to see.
    pub(super) fn is_visible(&self, region: usize) -> bool {
        let region = &self.memory.regions[region];
        let is_own = region.declared.as_ref().is_some_and(|it| self.program.is_own(&it.file));
        region.space != Space::Private
            || is_own
                && region.role == Role::Variable
                && !region.name.is_empty()
                && !region.name.starts_with("__SYCL")
                && !library::is_handle(&region.shape)
    }

    pub(super) fn follow_declaration(&mut self, region: usize, lanes: &[Lane], is_told: bool) {
        if !self.is_visible(region) || self.open(region).is_err() {
            return;
        }
        let it = &mut self.observers.follower;
        let known =
            it.declared.iter().position(|it| it.0 == region).map(|at| it.declared.remove(at));
        let mut has = known.map_or(vec![false; self.group.size()], |it| it.2);
        lanes.iter().for_each(|lane| has[*lane as usize] = true);
        it.declared.push((region, it.row.site.0.len(), has));
        let size = self.memory.regions[region].size;
        lanes
            .iter()
            .filter(|_| is_told)
            .for_each(|lane| self.follow_write((region, 0), size, *lane, &[]));
    }

    /// From the registers, since another work-item may have written the same place.
    pub(super) fn follow_store(&mut self, transfer: &Transfer, lanes: &[Lane]) {
        let (step, noted) = (self.step(), self.noted());
        let all = std::iter::zip(transfer.leaves.iter().copied(), step.ins[1..].iter().copied())
            .enumerate();
        let set = Vec::from_iter(
            all.filter(|(at, _)| *at >= 16 || transfer.untouched >> at & 1 == 0).map(|it| it.1),
        );
        let (Some((first, _)), Some((last, _))) = (set.first().copied(), set.last().copied())
        else {
            return;
        };
        let given = Vec::from_iter(
            set.iter()
                .map(|(leaf, from)| (Leaf { offset: leaf.offset - first.offset, ..*leaf }, *from)),
        );
        for &lane in lanes.iter().filter(|lane| {
            noted.contains(&(**lane as usize)) && self.program.sites[step.site as usize].line > 0
        }) {
            let (pointer, size) =
                (self.registers.get(step.ins[0], lane), last.offset + last.size - first.offset);
            let Some(region) =
                address::region(pointer).filter(|it| *it < self.memory.regions.len())
            else {
                continue;
            };
            let offset = address::offset(pointer) + first.offset as i64;
            match usize::try_from(offset)
                .ok()
                .filter(|it| it + size <= self.memory.regions[region].size)
            {
                Some(offset) => self.follow_write((region, offset), size, lane, &given),
                None => {
                    let value = Value { text: "(out of bounds)".to_owned(), has_unset: true };
                    self.note(lane, values::name(&self.memory, region, offset, size), value);
                }
            }
        }
    }

    /// After the bytes were written. `given` are the registers that hold some of them.
    pub fn follow_write(
        &mut self,
        (region, offset): (usize, usize),
        size: usize,
        lane: Lane,
        given: &[(Leaf, Register)],
    ) {
        let (region, offset) = self.observers.follower.as_named((region, offset), size);
        if !self.noted().contains(&(lane as usize)) || !self.is_told(region) {
            return;
        }
        let shape = self.memory.regions[region].shape.clone();
        if size < shape.size && self.is_initialised(region, lane) {
            return self.follow_write((region, 0), shape.size, lane, &[]);
        }
        let (_, part, start) = values::find(&shape, offset as i64, size);
        // `vstore4` writes four elements.
        let (start, each, count) = match &part.form {
            Form::Array(element, _) if size < part.size && element.size > 0 => (
                offset - (offset - start as usize) % element.size,
                &**element,
                size.div_ceil(element.size),
            ),
            _ => (start as usize, part, 1),
        };
        let Some(Bytes { bytes, marks }) =
            self.bytes(region, lane).and_then(|it| it.part(start, each.size * count))
        else {
            return;
        };
        let (mut bytes, mut marks) = (bytes.to_vec(), marks.to_vec());
        marks.resize(bytes.len(), 0);
        for (leaf, from) in given
            .iter()
            .filter(|(leaf, _)| offset - start + leaf.offset + leaf.size <= marks.len())
            .collect::<Vec<_>>()
        {
            let at = offset - start + leaf.offset;
            bytes[at..][..leaf.size]
                .copy_from_slice(&self.registers.get(*from, lane).to_le_bytes()[..leaf.size]);
            marks[at..][..leaf.size].fill(self.registers.mark(*from, lane));
        }
        self.steps += bytes.len() as u64;
        self.observers.follower.written.insert(region, offset);
        for at in (0..count.min(MOST_NOTES)).map(|nth| nth * each.size) {
            let value = values::spell(
                &self.memory,
                each,
                Bytes { bytes: &bytes[at..], marks: &marks[at..] },
            );
            self.note(
                lane,
                values::name(&self.memory, region, (start + at) as i64, each.size),
                value,
            );
        }
    }

    /// A parameter is stored before it is declared.
    fn is_told(&self, region: usize) -> bool {
        let is_declared = || self.observers.follower.declared.iter().any(|it| it.0 == region);
        (self.memory.regions[region].space != Space::Private || is_declared())
            && self.is_within_own()
    }

    /// Whether a short variable has been given whole in this row, so that its parts add to that.
    fn is_initialised(&mut self, region: usize, lane: Lane) -> bool {
        let it = &self.memory.regions[region];
        let name = it.name.clone();
        it.space == Space::Private && self.notes(lane).is_some_and(|notes| {
notes.extract_if(.., |it| matches!(it, Note::Set(known, value) if *known == name && !value.text.contains('…'))).count() > 0
})
    }

    /// A declaration's unset value gives way to its initialiser.
    fn note(&mut self, lane: Lane, name: String, value: Value) {
        self.steps += NOTE;
        let Some(notes) = self.notes(lane) else { return };
        let is_within = |whole: &str| {
            name.strip_prefix(whole)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        notes.retain(|it| !matches!(it, Note::Set(known, old) if old.has_unset && is_within(known) || *known == name && *old == value));
        if notes.len() < MOST_NOTES {
            notes.push(Note::Set(name, value));
        }
    }
}
