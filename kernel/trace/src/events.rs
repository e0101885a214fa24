//! Reading what plugin.cpp writes.

use crate::{Access, Array, Kind, Space, Trace, races};
use std::collections::HashMap;

/// A trace is abandoned beyond this.
pub const MOST_ACCESSES: usize = 1_000_000;
/// Or beyond so many pieces, where an access to a struct is cut as finely as any to its array.
const MOST_PIECES: i64 = 16 * MOST_ACCESSES as i64;
/// What sets the plug-in's lines apart from Oclgrind's own.
const MARK: u8 = 0x1e;
/// An address is a block's number above an offset of this many bits.
const OFFSET_BITS: u32 = 48;
const LOCAL_FENCE: u64 = 1;
const GLOBAL_FENCE: u64 = 2;

pub struct Recorder {
    trace: Trace,
    /// Which array starts at an address.
    blocks: HashMap<(Space, u64), usize>,
    /// By space, for the current group.
    fences: [usize; 2],
    /// By array, the size of a piece and the bytes of all accesses.
    loads: HashMap<usize, (i64, i64)>,
    unfinished_line: Vec<u8>,
}

impl Recorder {
    /// `arrays` are the launch's buffers, then its `local` parameters.
    pub fn new(arrays: Vec<Array>) -> Self {
        let trace = Trace { arrays, ..Trace::default() };
        let (blocks, fences, loads, unfinished_line) = Default::default();
        Recorder { trace, blocks, fences, loads, unfinished_line }
    }

    /// Says where the buffers are. What came before was not the learner's kernel.
    pub fn start(&mut self, addresses: &[u64]) {
        let known = addresses.iter().zip(0..self.trace.arrays.len());
        self.blocks = known.map(|(address, array)| ((Space::Global, *address), array)).collect();
    }

    /// Returns the lines that are not the plug-in's.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut others = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.unfinished_line.extend(piece);
            if piece.ends_with(b"\n") {
                match std::mem::take(&mut self.unfinished_line).as_slice() {
                    [MARK, event @ ..] => drop(self.event(&String::from_utf8_lossy(event))),
                    other => others.extend(other),
                }
            }
        }
        others
    }

    pub fn is_full(&self) -> bool {
        let pieces: i64 = self.loads.values().map(|(piece, bytes)| bytes / piece).sum();
        self.trace.accesses.len() > MOST_ACCESSES || pieces > MOST_PIECES
    }

    pub fn finish(mut self) -> Trace {
        races::mark(&mut self.trace);
        self.trace
    }

    /// `None` for an event about memory that has no name, such as a `printf` format.
    fn event(&mut self, line: &str) -> Option<()> {
        let words: Vec<&str> = line.split_whitespace().collect();
        match words.as_slice() {
            ["kernel"] => (self.trace.groups, self.trace.accesses, self.loads) = Default::default(),
            ["group", number] => {
                self.trace.groups.push((number.parse().ok()?, 0));
                self.fences = [0; 2];
            }
            ["local", address, bytes, length, columns, name] => {
                let [bytes, length, columns] = [bytes, length, columns].map(|n| n.parse().ok());
                let array = self.local(name, bytes?, length?, columns?)?;
                self.blocks.insert((Space::Local, address.parse().ok()?), array);
            }
            ["barrier", flags] => {
                let flags: u64 = flags.parse().ok()?;
                self.trace.groups.last_mut()?.1 += 1;
                self.fences[Space::Global as usize] += usize::from(flags & GLOBAL_FENCE != 0);
                self.fences[Space::Local as usize] += usize::from(flags & LOCAL_FENCE != 0);
            }
            [kind, space, address, size, item, line] => {
                let kind = match *kind {
                    "read" => Kind::Read,
                    "write" => Kind::Write,
                    _ => Kind::Atomic,
                };
                let space = if *space == "local" { Space::Local } else { Space::Global };
                let address: u64 = address.parse().ok()?;
                // A negative index borrows from the block's number.
                let offset = ((address << (64 - OFFSET_BITS)) as i64) >> (64 - OFFSET_BITS);
                let size = size.parse::<u32>().ok().filter(|size| *size > 0)?;
                let &(group, step) = self.trace.groups.last()?;
                let array = *self.blocks.get(&(space, address.wrapping_sub(offset as u64)))?;
                let element = self.trace.arrays[array].element_size as i64;
                let (piece, bytes) = self.loads.entry(array).or_insert((element, 0));
                *piece = races::gcd(races::gcd(*piece, offset.abs()), size.into());
                *bytes += i64::from(size);
                self.trace.accesses.push(Access {
                    kind,
                    array,
                    bytes: offset..offset + i64::from(size),
                    group,
                    item: item.parse().ok(),
                    step,
                    fences: self.fences[space as usize],
                    line: line.parse().ok()?,
                    rival: None,
                });
            }
            _ => {}
        }
        Some(())
    }

    /// The compiler calls a variable `kernel.name`, and a parameter by its name alone.
    fn local(&mut self, name: &str, bytes: usize, length: usize, columns: usize) -> Option<usize> {
        let name = name.split_once('.').map_or(name, |(_, variable)| variable);
        let arrays = &mut self.trace.arrays;
        let known = arrays.iter().position(|a| a.space == Space::Local && a.name == name);
        if known.is_none() {
            arrays.push(Array {
                name: name.to_owned(),
                space: Space::Local,
                element_size: bytes.checked_div(length).filter(|size| *size > 0)?,
                length,
                columns: (columns > 0).then_some(columns),
            });
        }
        known.or(Some(arrays.len() - 1))
    }
}
