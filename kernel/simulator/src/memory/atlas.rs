//! From a host's addresses to regions.
//!
//! Addresses are changed as they come in, before any arithmetic. So a pointer that came from a host
//! remembers its allocation like any other.

use crate::program::{Input, Program, Region};
use crate::shape::Shape;
use crate::{Argument, Launch, Mapping, Role, Space, address};
use std::sync::Arc;

/// A pointer that is followed so far from one that was passed is not taken to be made from it.
const REACH: u64 = 1 << 28;

pub struct Atlas {
    mappings: Vec<Mapping>,
    /// The region of the first of them.
    first: usize,
    passed: Vec<Passed>,
}

/// A pointer among the arguments.
struct Passed {
    address: u64,
    position: usize,
    /// The parameter's, with the way to a member.
    name: String,
    target: Arc<Shape>,
}

impl Atlas {
    pub fn new(program: &Program, launch: &Launch) -> Atlas {
        let mut passed = Vec::new();
        for (position, pair) in std::iter::zip(&program.inputs, &launch.arguments).enumerate() {
            let (&Input::Region(index, _), argument) = pair else { continue };
            let Region { name, shape, .. } = &program.regions[index];
            let mut add = |address, path: &str, target: &Arc<Shape>| {
                passed.push(Passed {
                    address,
                    position,
                    name: format!("{name}{path}"),
                    target: target.clone(),
                })
            };
            match argument {
                Argument::Address(address) => add(*address, "", shape),
                Argument::Value(bytes) => {
                    for (at, word) in (0..).step_by(8).zip(bytes.as_chunks().0) {
                        let part = shape.part(at, 8, false);
                        part.target.inspect(|it| add(u64::from_le_bytes(*word), &part.path, it));
                    }
                }
                _ => {}
            }
        }
        Atlas { mappings: launch.mappings.clone(), first: program.regions.len(), passed }
    }

    /// One for each mapping, to follow the program's own, and its memory. It has the name of a pointer
    /// to its start, and the type of any pointer into it.
    pub fn regions(&self, sizes: &[usize]) -> impl Iterator<Item = (Region, usize)> {
        (0..).zip(&self.mappings).map(|(place, it)| {
            let inside =
                self.passed.iter().filter(|passed| self.find(passed.address) == Some(place));
            let nearest = inside.min_by_key(|passed| passed.address.abs_diff(it.address));
            let element = nearest.map(|passed| passed.target.clone()).filter(|it| it.size > 0);
            let size = sizes[it.memory];
            let region = Region {
                name: nearest
                    .filter(|passed| passed.address == it.address)
                    .map_or(String::new(), |it| it.name.clone()),
                space: Space::Global,
                role: Role::Parameter {
                    position: nearest.map_or(usize::MAX, |it| it.position),
                    memory: Some(it.memory),
                },
                declared: None,
                shape: Shape::filling(&element.unwrap_or_default(), size),
                size,
                initial: Vec::new(),
                may_change: true,
            };
            (region, it.memory)
        })
    }

    fn find(&self, word: u64) -> Option<usize> {
        let start = |it: &Mapping| it.address.saturating_sub(it.margin as u64);
        let place = self.mappings.partition_point(|it| start(it) <= word).checked_sub(1)?;
        let it = &self.mappings[place];
        (word <= it.address + (it.bytes + it.margin) as u64).then_some(place)
    }

    /// Any other word stays as it is.
    pub fn translate(&self, word: u64) -> u64 {
        self.find(word).map_or(word, |place| {
            address::of(self.first + place)
                .wrapping_add(word.wrapping_sub(self.mappings[place].address))
        })
    }

    pub fn translate_all(&self, bytes: &mut [u8]) {
        for word in bytes.as_chunks_mut().0.iter_mut().take_while(|_| !self.mappings.is_empty()) {
            *word = self.translate(u64::from_le_bytes(*word)).to_le_bytes();
        }
    }

    /// A host's program may be loaded at 4 MiB, with its heap just above.
    pub fn is_near_null(&self, pointer: u64) -> bool {
        let has_host = !(self.mappings.is_empty() && self.passed.is_empty());
        (pointer as i64).unsigned_abs() < if has_host { 4 << 20 } else { 1 << 32 }
    }

    /// The name of the argument that a pointer into no memory was most likely made from.
    pub fn source_of(&self, pointer: u64) -> Option<String> {
        let strays =
            self.passed.iter().filter(|it| it.address != 0 && self.find(it.address).is_none());
        let nearest =
            strays.min_by_key(|it| (it.address > pointer, it.address.abs_diff(pointer)))?;
        (nearest.address.abs_diff(pointer) < REACH).then(|| nearest.name.clone())
    }
}
