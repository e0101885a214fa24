//! Reading and writing pixels.

use super::Machine;
use crate::lanes::{Lane, Word};
use crate::machine::observers::definedness::SPOILT;
use crate::module::{Result, malformed};
use crate::{Addressing, Image, Kind, Sampler, address};

impl Machine<'_> {
    fn image(&self, lane: Lane) -> Result<(usize, Image)> {
        let region = address::region(self.registers.get(self.step().ins[0], lane));
        region
            .and_then(|it| Some((it, *self.memory.images.get(&it)?)))
            .ok_or_else(|| malformed("a value in place of an image"))
    }

    pub(super) fn describe_image(&mut self, lanes: &[Lane]) -> Result<()> {
        for &lane in lanes {
            std::iter::zip(&self.step().outs, self.image(lane)?.1.facts())
                .for_each(|(out, fact)| self.registers.set(*out, lane, fact, 0));
        }
        Ok(())
    }

    pub(super) fn read_image(
        &mut self,
        has_sampler: bool,
        has_floats: bool,
        dimensions: usize,
        lanes: &[Lane],
    ) -> Result<()> {
        let (step, registers) = (self.step(), self.registers);
        self.use_values(&step.ins, lanes);
        for &lane in lanes {
            let (region, image) = self.image(lane)?;
            let sampler = if has_sampler {
                Sampler::from_word(registers.get(step.ins[1], lane))
            } else {
                Sampler::default()
            };
            let taps: [[(i64, f32); 2]; 3] = std::array::from_fn(|side| {
                let (coordinate, length) =
                    (registers.get(step.ins[step.ins.len() - 3 + side], lane), image.sides()[side]);
                match has_floats {
                    _ if side >= dimensions => [(0, 1.0), (0, 0.0)],
                    true => sampler.taps(f32::from_word(coordinate), length),
                    false => [
                        (sampler.wrapped(i32::from_word(coordinate).into(), length), 1.0),
                        (0, 0.0),
                    ],
                }
            });
            let (blends, mut pixel, mut mark) = (sampler.linear && has_floats, [0; 4], 0);
            for corner in 0..if blends { 1 << dimensions } else { 1 } {
                let chosen: [(i64, f32); 3] =
                    std::array::from_fn(|side| taps[side][corner >> side & 1]);
                let (at, share) =
                    (chosen.map(|it| it.0), chosen.iter().map(|it| it.1).product::<f32>());
                let part = match image.offset(at) {
                    Some(offset) => self.pixel((region, offset), &image, lane)?,
                    None => image.blank(),
                };
                if image.offset(at).is_none() && sampler.addressing == Addressing::None {
                    self.outside_image(Kind::Read, region, &at[..dimensions], lane);
                    mark = SPOILT;
                }
                let blended = |channel: usize| {
                    (f32::from_word(pixel[channel]) + share * f32::from_word(part[channel])).word()
                };
                pixel = if blends { std::array::from_fn(blended) } else { part };
            }
            std::iter::zip(&step.outs, pixel)
                .for_each(|(out, word)| registers.set(*out, lane, word, mark));
        }
        Ok(())
    }

    fn pixel(&mut self, place: (usize, usize), image: &Image, lane: Lane) -> Result<[u64; 4]> {
        let (home, at) = self.locate(place, lane, image.pixel_size())?;
        self.watch(place, Kind::Read, image.pixel_size(), lane, false)?;
        Ok(image.decode(&self.memory.stores[home].bytes[at..]))
    }

    pub(super) fn write_image(&mut self, lanes: &[Lane]) -> Result<()> {
        let (ins, registers) = (&self.step().ins, self.registers);
        for &lane in lanes {
            let (region, image) = self.image(lane)?;
            self.use_values(&ins[..4 + image.channels], &[lane]);
            let at: [i64; 3] = std::array::from_fn(|side| {
                i32::from_word(registers.get(ins[1 + side], lane)).into()
            });
            let Some(offset) = image.offset(at) else {
                self.outside_image(
                    Kind::Write,
                    region,
                    &at[..if image.depth > 1 || at[2] != 0 { 3 } else { 2 }],
                    lane,
                );
                continue;
            };
            let new =
                image.encode(std::array::from_fn(|channel| registers.get(ins[4 + channel], lane)));
            let (home, start) = self.locate((region, offset), lane, new.len())?;
            let there = &mut self.memory.stores[home].bytes[start..][..new.len()];
            let is_changed = *there != *new;
            there.copy_from_slice(&new);
            self.note_change(region, is_changed);
            self.watch((region, offset), Kind::Write, new.len(), lane, is_changed)?;
        }
        Ok(())
    }
}
