//! Values and the names of their places, as the source would write them.

use super::library;
use crate::lanes::Lane;
use crate::machine::observers::definedness::of_bytes;
use crate::memory::{Memory, word};
use crate::program::Region;
use crate::registers::Mark;
use crate::shape::{Form, Shape};
use crate::steps::Value;
use crate::{Number, Space, address};
use half::f16;

/// Of one array or struct, and of a whole value. The rest is `…`.
const MOST_PARTS: usize = 16;
const MOST_NUMBERS: usize = 64;

#[derive(Clone, Copy)]
pub struct Bytes<'a> {
    pub bytes: &'a [u8],
    /// Empty where nothing can be unset.
    pub marks: &'a [Mark],
}

impl<'a> Bytes<'a> {
    /// A region's, as a work-item has it. `None` if it has not been opened.
    pub fn of(memory: &'a Memory, region: usize, lane: Lane) -> Option<Self> {
        let store = &memory.stores[memory.homes[region]];
        Bytes { bytes: &store.bytes, marks: &store.marks }
            .part(lane as usize * store.stride, memory.regions[region].size)
    }

    pub fn part(self, start: usize, size: usize) -> Option<Self> {
        Some(Bytes {
            bytes: self.bytes.get(start..start + size)?,
            marks: self.marks.get(start..start + size).unwrap_or_default(),
        })
    }
}

/// The smallest part that holds all those bytes: the way to it, its shape, and where it starts.
pub fn find(whole: &Shape, offset: i64, size: usize) -> (String, &Shape, i64) {
    let (mut path, mut shape, mut start) = (String::new(), whole, 0);
    loop {
        let within = offset - start;
        let nth = |part: &Shape| within.checked_div_euclid(part.size as i64).unwrap_or(0);
        let (name, part, at) = match &library::bare(shape).form {
            _ if library::bare(shape).size != shape.size
                || size >= shape.size && !std::ptr::eq(library::bare(shape), shape) =>
            {
                break;
            }
            Form::Array(element, _) => {
                (format!("[{}]", nth(element)), element, nth(element) * element.size as i64)
            }
            Form::Vector(lane, ..=4) => (
                format!(".{}", ["x", "y", "z", "w"][nth(lane) as usize % 4]),
                lane,
                nth(lane) * lane.size as i64,
            ),
            Form::Vector(lane, _) => {
                (format!(".s{:x}", nth(lane)), lane, nth(lane) * lane.size as i64)
            }
            Form::Record { members, .. } if size < shape.size => {
                let Some(member) = members.iter().find(|it| {
                    (it.offset as i64..(it.offset + it.shape.size) as i64).contains(&within)
                }) else {
                    break;
                };
                (
                    format!(".{}", member.name).trim_end_matches('.').to_owned(),
                    &member.shape,
                    member.offset as i64,
                )
            }
            _ => break,
        };
        if within + size as i64 > at + part.size as i64 {
            break;
        }
        (path, shape, start) = (path + &name, part, start + at);
    }
    (path, shape, start)
}

pub fn name(memory: &Memory, region: usize, offset: i64, size: usize) -> String {
    let region = &memory.regions[region];
    region.name.clone() + &find(&region.shape, offset, size).0
}

fn is_temporary(region: &Region) -> bool {
    region.space == Space::Private
        && (region.declared.is_none() || region.name.starts_with("__SYCL"))
}

pub fn spell(memory: &Memory, shape: &Shape, bytes: Bytes) -> Value {
    let mut speller = Speller { memory, room: MOST_NUMBERS, has_unset: false };
    Value { text: speller.any(shape, bytes), has_unset: speller.has_unset }
}

struct Speller<'a, 'm> {
    memory: &'a Memory<'m>,
    room: usize,
    has_unset: bool,
}

impl Speller<'_, '_> {
    fn any(&mut self, shape: &Shape, all: Bytes) -> String {
        let Some(all) = all.part(0, shape.size) else { return "…".to_owned() };
        let (spare, shape) = (library::spare_lanes(shape), library::bare(shape));
        match &shape.form {
            _ if library::is_handle(shape) => "…".to_owned(),
            Form::Array(element, count) => format!(
                "{{{}}}",
                self.list(
                    (0..count.saturating_sub(spare)).map(|nth| (
                        "",
                        nth * element.size,
                        &**element
                    )),
                    all
                )
            ),
            Form::Vector(lane, count) => format!(
                "({})({})",
                shape.name,
                self.list((0..*count).map(|nth| ("", nth * lane.size, &**lane)), all)
            ),
            Form::Record { members, .. } => format!(
                "{{{}}}",
                self.list(members.iter().map(|it| (&*it.name, it.offset, &*it.shape)), all)
            ),
            _ if !(1..=8).contains(&shape.size) => "…".to_owned(),
            _ if of_bytes(all.marks) != 0 => {
                self.has_unset = true;
                "?".to_owned()
            }
            _ => self.one(shape, word(all.bytes)),
        }
    }

    fn list<'s>(
        &mut self,
        parts: impl Iterator<Item = (&'s str, usize, &'s Shape)>,
        all: Bytes,
    ) -> String {
        let mut texts = Vec::new();
        for (name, offset, shape) in parts {
            let Some(bytes) =
                all.part(offset, shape.size).filter(|_| texts.len() < MOST_PARTS && self.room > 0)
            else {
                texts.push("…".to_owned());
                break;
            };
            self.room -= 1;
            let text = self.any(shape, bytes);
            texts.push(if name.is_empty() { text } else { format!(".{name} = {text}") });
        }
        texts.join(", ")
    }

    fn one(&self, shape: &Shape, word: u64) -> String {
        let unused = 64 - 8 * shape.size;
        let text = match &shape.form {
            Form::Number(_) if shape.name == "bool" => (word != 0).to_string(),
            Form::Number(Number::Float(16)) => format!("{:?}", f16::from_bits(word as u16)),
            Form::Number(Number::Float(32)) => format!("{:?}", f32::from_bits(word as u32)),
            Form::Number(Number::Float(_)) => format!("{:?}", f64::from_bits(word)),
            Form::Number(Number::Unsigned(_)) => word.to_string(),
            Form::Pointer(target) => return self.pointer(target, word),
            _ => ((word << unused) as i64 >> unused).to_string(),
        };
        text.strip_suffix(".0").unwrap_or(&text).to_owned()
    }

    fn pointer(&self, target: &Shape, word: u64) -> String {
        let offset = Some(address::offset(word)).filter(|it| !address::is_wild(*it));
        match address::region(word).filter(|it| *it < self.memory.regions.len()).zip(offset) {
            Some((region, _)) if self.memory.images.contains_key(&region) => {
                self.memory.regions[region].name.clone()
            }
            Some((region, _)) if is_temporary(&self.memory.regions[region]) => {
                "(a temporary)".to_owned()
            }
            Some((region, offset)) => {
                format!("&{}", name(self.memory, region, offset, target.size.max(1)))
            }
            None if word == 0 => "NULL".to_owned(),
            None => "(leads nowhere)".to_owned(),
        }
    }
}
