//! Loads, stores and copies.

use super::Machine;
use crate::lanes::{Column, Lane};
use crate::machine::observers::definedness::{SPOILT, of_bytes};
use crate::memory::{Store, word};
use crate::module::Result;
use crate::program::{Register, Transfer};
use crate::{Kind, address};

/// Calls a function whose size is a constant, so that its loop moves whole words.
macro_rules! sized {
    ($size:expr, $function:ident($($argument:expr),*)) => {
        match $size {
            1 => $function::<1>($($argument),*),
            2 => $function::<2>($($argument),*),
            4 => $function::<4>($($argument),*),
            _ => $function::<8>($($argument),*),
        }
    };
}

/// Where in a store each work-item's pointer leads.
#[derive(Clone, Copy)]
struct Spots<'a> {
    lanes: &'a [Lane],
    pointers: &'a Column,
    base: u64,
    stride: usize,
}

impl Spots<'_> {
    #[inline(always)]
    fn each(self, offset: usize) -> impl Iterator<Item = (usize, usize)> {
        self.lanes.iter().map(move |lane| {
            let lane = *lane as usize;
            (lane, (self.pointers[lane].get() - self.base) as usize + lane * self.stride + offset)
        })
    }
}

impl Machine<'_> {
    pub(super) fn load(&mut self, transfer: &Transfer, lanes: &[Lane]) -> Result<()> {
        let (step, registers) = (self.step(), self.registers);
        let refused = self.by_region(transfer, Kind::Read, lanes, |machine, region, spots| {
            machine.watch_all(
                region,
                Kind::Read,
                transfer.size(),
                spots.lanes,
                spots.pointers,
                &[],
            )?;
            for (leaf, &out) in std::iter::zip(&transfer.leaves, &step.outs) {
                let store = &machine.memory.stores[machine.memory.homes[region]];
                sized!(leaf.size, gather(store, spots, leaf.offset, registers.column(out)));
                if store.marks.is_empty()
                    || !sized!(leaf.size, has_marks(store, spots, leaf.offset))
                {
                    registers.unmark(out, spots.lanes);
                    continue;
                }
                for (lane, at) in spots.each(leaf.offset) {
                    registers.set_mark(
                        out,
                        lane as Lane,
                        of_bytes(&store.marks[at..][..leaf.size]),
                    );
                }
                machine.note_reads(out, spots.lanes);
            }
            Ok(())
        })?;
        for lane in refused {
            step.outs.iter().for_each(|out| registers.set(*out, lane, 0, SPOILT));
        }
        Ok(())
    }

    pub(super) fn store(&mut self, transfer: &Transfer, lanes: &[Lane]) -> Result<()> {
        let (step, registers) = (self.step(), self.registers);
        self.begin_write(transfer.space)?;
        let visit = |machine: &mut Self, region: usize, spots: Spots| {
            let mut changed = std::mem::take(&mut machine.changed);
            changed.clear();
            changed.resize(spots.lanes.len(), false);
            for (at, (leaf, &from)) in std::iter::zip(&transfer.leaves, &step.ins[1..]).enumerate()
            {
                let store = &mut machine.memory.stores[machine.memory.homes[region]];
                sized!(
                    leaf.size,
                    scatter(store, spots, leaf.offset, registers.column(from), &mut changed)
                );
                if at < 16 && transfer.untouched >> at & 1 == 1 {
                    continue;
                }
                if !store.marks.is_empty() {
                    let kept = if store.holds_unset { from } else { registers.zero };
                    sized!(leaf.size, scatter_marks(store, spots, leaf.offset, registers, kept));
                }
                if !store.holds_unset {
                    machine.use_values(&[from], spots.lanes);
                }
            }
            machine.note_change(region, changed.contains(&true));
            let watched = machine.watch_all(
                region,
                Kind::Write,
                transfer.size(),
                spots.lanes,
                spots.pointers,
                &changed,
            );
            machine.changed = changed;
            watched
        };
        self.by_region(transfer, Kind::Write, lanes, visit).map(drop)
    }

    /// Visits the work-items region by region, and gives those whose pointers were refused.
    #[inline]
    fn by_region(
        &mut self,
        transfer: &Transfer,
        kind: Kind,
        lanes: &[Lane],
        mut visit: impl FnMut(&mut Self, usize, Spots) -> Result<()>,
    ) -> Result<Vec<Lane>> {
        let (pointer, size) = (self.step().ins[0], transfer.size());
        let pointers = self.registers.column(pointer);
        let mut visit = |machine: &mut Self, region: usize, lanes: &[Lane]| {
            let (home, base) = (machine.open(region)?, address::of(region));
            let spots = Spots { lanes, pointers, base, stride: machine.memory.stores[home].stride };
            machine.steps += machine.memory.fetch(home, spots.each(0).map(|(_, at)| at), size);
            machine.unset_fetched(region)?;
            visit(machine, region, spots)
        };
        if let Some(region) = self.admit_all(pointer, lanes, size, transfer.alignment) {
            return visit(self, region, lanes).map(|()| Vec::new());
        }
        let (mut admitted, mut refused) = (Vec::new(), Vec::new());
        for &lane in lanes {
            match self.admit(pointer, lane, kind, size, transfer.alignment)? {
                Some((region, _)) => admitted.push((region, lane)),
                None => refused.push(lane),
            }
        }
        admitted.sort();
        for same in admitted.chunk_by(|a, b| a.0 == b.0) {
            visit(self, same[0].0, &Vec::from_iter(same.iter().map(|(_, lane)| *lane)))?;
        }
        Ok(refused)
    }

    /// A region's store, ready for use.
    #[inline]
    pub fn open(&mut self, region: usize) -> Result<usize> {
        if self.memory.open(region)? {
            self.unset_local(region)?;
        }
        Ok(self.memory.homes[region])
    }

    /// The store and the place in it of bytes that one work-item has been admitted to.
    pub fn locate(
        &mut self,
        (region, offset): (usize, usize),
        lane: Lane,
        size: usize,
    ) -> Result<(usize, usize)> {
        let home = self.open(region)?;
        self.steps += self.memory.fetch(home, std::iter::once(offset), size);
        self.unset_fetched(region)?;
        Ok((home, offset + lane as usize * self.memory.stores[home].stride))
    }

    pub(super) fn move_each(&mut self, lanes: &[Lane]) -> Result<()> {
        let (ins, mut scratch) = (&self.step().ins, Default::default());
        self.begin_write(None)?;
        for &lane in lanes {
            let size = self.registers.get(ins[2], lane) as usize;
            if size > 0 {
                let (to, from) = (
                    self.admit(ins[0], lane, Kind::Write, size, 1)?,
                    self.admit(ins[1], lane, Kind::Read, size, 1)?,
                );
                self.move_bytes(to, from, lane, size, &mut scratch)?;
            }
        }
        Ok(())
    }

    /// Either end is `None` if it was refused.
    pub(super) fn move_bytes(
        &mut self,
        to: Option<(usize, usize)>,
        from: Option<(usize, usize)>,
        lane: Lane,
        size: usize,
        (bytes, marks): &mut (Vec<u8>, Vec<u32>),
    ) -> Result<()> {
        let Some(to) = to else { return Ok(()) };
        self.steps += size as u64;
        self.check_steps()?;
        bytes.clear();
        marks.clear();
        if let Some(from) = from {
            let (home, at) = self.locate(from, lane, size)?;
            let store = &self.memory.stores[home];
            bytes.extend(&store.bytes[at..][..size]);
            marks.extend(store.marks.get(at..at + size).unwrap_or_default());
            self.watch(from, Kind::Read, size, lane, false)?;
        }
        bytes.resize(size, 0);
        let (home, at) = self.locate(to, lane, size)?;
        let store = &mut self.memory.stores[home];
        let is_changed = store.bytes[at..][..size] != **bytes;
        store.bytes[at..][..size].copy_from_slice(bytes);
        let there = store.marks.get_mut(at..at + size).unwrap_or_default();
        if !store.holds_unset {
            there.fill(0);
            self.use_copied(marks, lane);
        } else if marks.is_empty() {
            there.fill(if from.is_some() { 0 } else { SPOILT });
        } else {
            there.copy_from_slice(marks);
        }
        self.follow_write(to, size, lane, &[]);
        self.note_change(to.0, is_changed);
        self.watch(to, Kind::Write, size, lane, is_changed)
    }
}

fn gather<const SIZE: usize>(store: &Store, spots: Spots, offset: usize, out: &Column) {
    spots.each(offset).for_each(|(lane, at)| out[lane].set(word(&store.bytes[at..at + SIZE])));
}

fn has_marks<const SIZE: usize>(store: &Store, spots: Spots, offset: usize) -> bool {
    spots
        .each(offset)
        .fold(0, |any, (_, at)| store.marks[at..at + SIZE].iter().fold(any, |any, mark| any | mark))
        != 0
}

fn scatter<const SIZE: usize>(
    store: &mut Store,
    spots: Spots,
    offset: usize,
    from: &Column,
    changed: &mut [bool],
) {
    for ((lane, at), changed) in spots.each(offset).zip(changed) {
        let (there, new) =
            (&mut store.bytes[at..at + SIZE], &from[lane].get().to_le_bytes()[..SIZE]);
        *changed |= there != new;
        there.copy_from_slice(new);
    }
}

fn scatter_marks<const SIZE: usize>(
    store: &mut Store,
    spots: Spots,
    offset: usize,
    registers: &crate::registers::Registers,
    from: Register,
) {
    let is_marked = registers.is_marked(from);
    for (lane, at) in spots.each(offset) {
        store.marks[at..at + SIZE].fill(if is_marked {
            registers.mark(from, lane as Lane)
        } else {
            0
        });
    }
}
