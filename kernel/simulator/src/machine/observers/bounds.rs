//! Whether a pointer may be followed. An access that may not is left out.

use super::definedness::SPOILT;
use super::findings::Key;
use crate::lanes::Lane;
use crate::machine::Machine;
use crate::module::Result;
use crate::program::Register;
use crate::registers::Mark;
use crate::{Ending, Fault, Kind, address};

/// A group that strays so often is in a loop that has run away.
const MOST_REFUSALS: usize = 1 << 20;

impl Machine<'_> {
    /// The region, if all the pointers are sound and lead into the same one.
    #[inline]
    pub fn admit_all(
        &self,
        pointer: Register,
        lanes: &[Lane],
        size: usize,
        alignment: usize,
    ) -> Option<usize> {
        let pointers = self.registers.column(pointer);
        let region = address::region(pointers[lanes[0] as usize].get())?;
        let (base, last) =
            (address::of(region), self.memory.regions.get(region)?.size.checked_sub(size)? as u64);
        // An offset that is negative, or past the last, sets the top bit of one of the two.
        let (bits, strays) = lanes.iter().fold((0, 0), |(bits, strays), lane| {
            let offset = pointers[*lane as usize].get().wrapping_sub(base);
            (bits | offset, strays | last.wrapping_sub(offset))
        });
        let is_marked = self.registers.is_marked(pointer)
            && lanes.iter().any(|lane| self.registers.mark(pointer, *lane) != 0);
        ((bits | strays) >> 63 == 0 && bits & (alignment as u64 - 1) == 0 && !is_marked)
            .then_some(region)
    }

    /// The region and the offset.
    pub fn admit(
        &mut self,
        pointer: Register,
        lane: Lane,
        kind: Kind,
        size: usize,
        alignment: usize,
    ) -> Result<Option<(usize, usize)>> {
        self.admit_word(
            self.registers.get(pointer, lane),
            self.registers.mark(pointer, lane),
            lane,
            kind,
            size,
            alignment,
        )
    }

    /// A pointer that was made from a faulty value is not blamed for where it leads.
    pub fn admit_word(
        &mut self,
        pointer: u64,
        mark: Mark,
        lane: Lane,
        kind: Kind,
        size: usize,
        alignment: usize,
    ) -> Result<Option<(usize, usize)>> {
        self.steps += 12;
        self.use_mark(mark, lane);
        let (region, offset) = (
            address::region(pointer).filter(|it| *it < self.memory.regions.len()),
            address::offset(pointer),
        );
        let fits = |region: &usize| {
            offset >= 0
                && (offset as usize).saturating_add(size) <= self.memory.regions[*region].size
        };
        if let Some(region) = region.filter(fits).filter(|_| mark != SPOILT) {
            if !(offset as usize).is_multiple_of(alignment) && mark == 0 {
                self.report(Key::Misaligned(self.now), lane, |it| Fault::Misaligned {
                    place: it.memory.place(region, offset, 1, false),
                    alignment,
                });
            }
            return Ok(Some((region, offset as usize)));
        }
        if mark == 0 {
            self.report(Key::Stray { step: self.now, region }, lane, |machine| match region {
                Some(region) => Fault::OutOfBounds {
                    kind,
                    place: machine.memory.place(region, offset, size, false),
                    bytes: size,
                },
                None => Fault::BadPointer {
                    kind,
                    is_null: machine.memory.atlas.is_near_null(pointer),
                    source: machine.memory.atlas.source_of(pointer),
                },
            });
            region.map_or(Ok(()), |region| self.record(region, offset, kind, size, lane))?;
        }
        self.observers.refusals += 1;
        if self.observers.refusals > MOST_REFUSALS && !self.observers.findings.is_empty() {
            Err(Ending::Halted)
        } else {
            Ok(None)
        }
    }

    pub fn guard(&mut self, kind: Kind, length: usize, stride: usize, lanes: &[Lane]) {
        let (&[pointer, array, index], registers) = (self.step().ins.as_slice(), self.registers)
        else {
            return;
        };
        let indices = registers.column(index);
        for &lane in lanes.iter().filter(|lane| indices[**lane as usize].get() >= length as u64) {
            let (start, index) = (registers.get(array, lane), registers.get(index, lane) as i64);
            let region = address::region(start)
                .filter(|it| *it < self.memory.regions.len() && registers.mark(pointer, lane) == 0);
            let Some(region) = region else { continue };
            self.report(Key::Stray { step: self.now, region: Some(region) }, lane, |machine| {
                Fault::BadIndex {
                    kind,
                    array: machine.memory.place(
                        region,
                        address::offset(start),
                        length * stride,
                        true,
                    ),
                    index,
                    length,
                }
            });
            // A record is to show where the access lands.
            if self.launch.recording.is_none() {
                registers.set_mark(pointer, lane, SPOILT);
            }
        }
    }

    pub fn guard_lane(&mut self, count: usize, lanes: &[Lane]) {
        let (index, registers) = (self.step().outs[0], self.registers);
        for &lane in lanes.iter().filter(|lane| {
            registers.get(index, **lane) >= count as u64 && registers.mark(index, **lane) == 0
        }) {
            self.report(Key::Other(self.now), lane, |_| Fault::BadLane {
                index: registers.get(index, lane) as i64,
                lanes: count,
            });
        }
    }

    pub fn guard_stream(&mut self, is_whole: bool, lanes: &[Lane]) {
        let (has_room, registers) = (self.step().ins[0], self.registers);
        for &lane in lanes.iter().filter(|lane| registers.get(has_room, **lane) == 0) {
            self.report(Key::Other(self.now), lane, |_| Fault::StreamFull { is_whole });
        }
    }

    pub fn outside_image(&mut self, kind: Kind, region: usize, at: &[i64], lane: Lane) {
        if self.step().ins.iter().all(|it| self.registers.mark(*it, lane) == 0) {
            self.report(Key::Other(self.now), lane, |machine| {
                let sides = machine.memory.images[&region].sides()[..at.len()].to_vec();
                Fault::OutsideImage {
                    kind,
                    image: machine.memory.object(region),
                    at: at.to_vec(),
                    sides,
                }
            });
        }
    }
}
