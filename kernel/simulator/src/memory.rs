//! The bytes behind each region.

mod atlas;

use crate::module::{Result, malformed};
use crate::program::{Input, Program, Region};
use crate::registers::Mark;
use crate::shape::Shape;
use crate::{Argument, Contents, Ending, Image, Launch, Object, Place, Role, Space, address};
use atlas::Atlas;
use serde_bytes::ByteBuf;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// A launch's memories are fetched in pieces of this size, when they are first touched.
const PAGE: usize = 1 << 16;
const PAGE_COST: u64 = 2 * PAGE as u64;

pub struct Memory<'a> {
    /// With the sizes that this launch gives them.
    pub regions: Vec<Region>,
    /// For each region, its place among the stores. Parameters that are given one memory share a store.
    pub homes: Vec<usize>,
    /// The launch's memories come first.
    pub stores: Vec<Store>,
    pub images: HashMap<usize, Image>,
    /// The regions in private and local memory that have been touched.
    pub opened: Vec<usize>,
    pub atlas: Atlas,
    /// The bytes that have been fetched since this was last emptied.
    pub fetched: Vec<Range<usize>>,
    /// For all that has been fetched or kept.
    pub taken: usize,
    /// How many more bytes may be taken.
    room: usize,
    lanes: usize,
    contents: &'a mut dyn Contents,
}

#[derive(Default)]
pub struct Store {
    /// Empty until it is touched. Private memory has the work-items' copies one after another.
    pub bytes: Vec<u8>,
    /// The distance between those copies, and 0 for shared memory.
    pub stride: usize,
    /// One for each byte, where bytes can be unset.
    pub marks: Vec<Mark>,
    /// Unset values may be kept in it, as in private and local memory.
    pub holds_unset: bool,
    pub is_written: bool,
    pub may_change: bool,
    pages: Vec<Page>,
    missing: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Missing,
    Fetched,
}

/// Little-endian, from up to eight bytes.
#[inline]
pub fn word(bytes: &[u8]) -> u64 {
    let mut all = [0; 8];
    all[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(all)
}

impl<'a> Memory<'a> {
    pub fn new(
        program: &Program,
        launch: &Launch,
        contents: &'a mut dyn Contents,
        room: usize,
    ) -> Result<Self> {
        let (mut regions, mut images) = (program.regions.clone(), HashMap::new());
        let mut homes =
            Vec::from_iter(launch.memories.len()..launch.memories.len() + regions.len());
        let mut stores =
            Vec::from_iter((0..launch.memories.len() + regions.len()).map(|_| Store::default()));
        let atlas = Atlas::new(program, launch);
        for (region, memory) in atlas.regions(&launch.memories) {
            regions.push(region);
            homes.push(memory);
        }
        if regions.len() > address::MOST_REGIONS {
            return Err(Ending::OutOfMemory);
        }
        for (region, bytes) in &launch.statics {
            regions
                .get_mut(*region)
                .into_iter()
                .for_each(|region| region.initial.clone_from(bytes));
        }
        for (position, pair) in std::iter::zip(&program.inputs, &launch.arguments).enumerate() {
            let (&Input::Region(index, _), argument) = pair else { continue };
            let region = &mut regions[index];
            let size = match (argument, region.space) {
                (Argument::Value(bytes), Space::Constant) => {
                    region.initial.clone_from(bytes);
                    atlas.translate_all(&mut region.initial);
                    continue;
                }
                (Argument::Address(_), Space::Global | Space::Constant) => continue,
                (Argument::Local(size), Space::Local) => *size,
                (
                    &Argument::Memory(memory) | &Argument::Image(Image { memory, .. }),
                    Space::Global | Space::Constant,
                ) => {
                    (homes[index], region.role) =
                        (memory, Role::Parameter { position, memory: Some(memory) });
                    *launch
                        .memories
                        .get(memory)
                        .ok_or_else(|| malformed("an argument with no memory"))?
                }
                _ => return Err(malformed("an argument of the wrong kind")),
            };
            if let Argument::Image(image) = argument {
                region.shape = Arc::new(Shape { size: image.pixel_size(), ..Shape::default() });
                images.insert(index, *image);
            }
            (region.size, region.shape) = (size, Shape::filling(&region.shape, size));
        }
        for (region, home) in std::iter::zip(&regions, &homes) {
            stores[*home].may_change |=
                region.space == Space::Local || region.space == Space::Global && region.may_change;
        }
        let lanes = launch.local.iter().product();
        let (opened, fetched) = Default::default();
        Ok(Memory {
            regions,
            homes,
            stores,
            images,
            opened,
            atlas,
            fetched,
            taken: 0,
            room,
            lanes,
            contents,
        })
    }

    pub fn take_room(&mut self, bytes: usize) -> Result<()> {
        self.room = self.room.checked_sub(bytes).ok_or(Ending::OutOfMemory)?;
        self.taken += bytes;
        Ok(())
    }

    /// Gives a region its bytes, all zeros, and says whether it lacked them.
    #[inline]
    pub fn open(&mut self, index: usize) -> Result<bool> {
        let is_new = self.stores[self.homes[index]].bytes.is_empty();
        if is_new { self.create(index).map(|()| true) } else { Ok(false) }
    }

    fn create(&mut self, index: usize) -> Result<()> {
        let Region { size, space, role, .. } = self.regions[index];
        let is_fetched = matches!(role, Role::Parameter { memory: Some(_), .. });
        let total = size.saturating_mul(if space == Space::Private { self.lanes } else { 1 });
        let marks = if matches!(space, Space::Private | Space::Local) { total } else { 0 };
        self.take_room(if is_fetched {
            0
        } else {
            marks.saturating_mul(size_of::<Mark>()).saturating_add(total)
        })?;
        self.opened.extend((marks > 0).then_some(index));
        let (store, initial) = (&mut self.stores[self.homes[index]], &self.regions[index].initial);
        // The system hands out zeros a page at a time, so what is never touched costs nothing.
        (store.bytes, store.marks) = (vec![0; total], vec![0; marks]);
        store.bytes[..initial.len().min(size)].copy_from_slice(&initial[..initial.len().min(size)]);
        store.holds_unset = marks > 0;
        store.stride = if space == Space::Private { size } else { 0 };
        store.missing = if is_fetched { size.div_ceil(PAGE) } else { 0 };
        store.pages = vec![Page::Missing; store.missing];
        Ok(())
    }

    /// Makes sure of the bytes at these offsets, and gives what that cost.
    #[inline]
    pub fn fetch(&mut self, home: usize, offsets: impl Iterator<Item = usize>, size: usize) -> u64 {
        let store = &mut self.stores[home];
        let before = store.missing;
        for offset in offsets.take(if before == 0 || size == 0 { 0 } else { usize::MAX }) {
            for page in offset / PAGE..(offset + size - 1) / PAGE + 1 {
                if store.pages[page] == Page::Missing {
                    let end = store.bytes.len().min((page + 1) * PAGE);
                    let bytes = &mut store.bytes[page * PAGE..end];
                    self.contents.read(home, page * PAGE, bytes);
                    self.atlas.translate_all(bytes);
                    self.fetched.push(page * PAGE..end);
                    self.taken += end - page * PAGE;
                    (store.pages[page], store.missing) = (Page::Fetched, store.missing - 1);
                }
            }
        }
        (before - store.missing) as u64 * PAGE_COST.min(2 * store.bytes.len() as u64)
    }

    /// Of a memory that was written, each piece that was touched.
    pub fn changes(&self, memory: usize) -> Vec<(usize, ByteBuf)> {
        let store = &self.stores[memory];
        let is_written = store.is_written;
        let pages = store.bytes.chunks(PAGE).zip(&store.pages).enumerate();
        let touched = pages.filter(|(_, (_, page))| is_written && **page == Page::Fetched);
        touched.map(|(at, (bytes, _))| (at * PAGE, ByteBuf::from(bytes))).collect()
    }

    /// The program-scope variables that were used.
    pub fn statics(&self) -> impl Iterator<Item = (usize, Vec<u8>)> {
        let is_static =
            |region: &Region| region.space == Space::Global && region.role == Role::Variable;
        let stores = self
            .regions
            .iter()
            .enumerate()
            .filter(move |(_, it)| is_static(it))
            .map(|(at, _)| (at, &self.stores[self.homes[at]]));
        stores
            .filter(|(_, store)| !store.bytes.is_empty())
            .map(|(at, store)| (at, store.bytes.clone()))
    }

    pub fn object(&self, index: usize) -> Object {
        let region = &self.regions[index];
        let (lengths, element) = region.shape.flattened();
        Object {
            name: region.name.clone(),
            space: region.space,
            role: region.role,
            declared: region.declared.clone(),
            bytes: region.size,
            lengths,
            element: element.name.clone(),
            element_bytes: element.size,
        }
    }

    /// The part of `size` bytes at `offset`, which is an array if `is_array`.
    pub fn place(&self, region: usize, offset: i64, size: usize, is_array: bool) -> Place {
        let offset = Some(offset).filter(|it| !address::is_wild(*it));
        let part = offset
            .map(|it| self.regions[region].shape.part(it, size, is_array))
            .unwrap_or_default();
        Place { object: self.object(region), offset, path: part.path, number: part.number }
    }
}
