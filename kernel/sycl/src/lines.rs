//! From addresses in a built program to the lines of its cell.

use crate::CELL_FILE;
use addr2line::Context;
use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};
use object::{Object, ObjectSection};
use std::cell::OnceCell;
use std::path::Path;

pub struct Lines<'a> {
    executable: &'a [u8],
    /// Read when it is first needed. `None` if the program has no table of lines.
    table: OnceCell<Option<Context<EndianSlice<'a, LittleEndian>>>>,
}

impl<'a> Lines<'a> {
    pub fn new(executable: &'a [u8]) -> Self {
        Lines { executable, table: OnceCell::new() }
    }

    /// Each line and column in the cell that led to these addresses, innermost first.
    pub fn locate(&self, addresses: &[u64]) -> Vec<(usize, usize)> {
        let read = || {
            let file = object::File::parse(self.executable).ok()?;
            let section = |id: SectionId| {
                let bytes = file.section_by_name(id.name()).map_or(Ok(&[][..]), |it| it.data());
                bytes.map(|it| EndianSlice::new(it, LittleEndian))
            };
            Context::from_dwarf(Dwarf::load(section).ok()?).ok()
        };
        let (table, mut found) = (self.table.get_or_init(read).as_ref(), Vec::new());
        for mut frames in
            addresses.iter().filter_map(|it| table?.find_frames(*it).skip_all_loads().ok())
        {
            while let Ok(Some(frame)) = frames.next() {
                let own = frame
                    .location
                    .filter(|it| it.file.is_some_and(|file| Path::new(file).ends_with(CELL_FILE)));
                found.extend(
                    own.and_then(|it| Some((it.line? as usize, it.column.unwrap_or(0) as usize))),
                );
            }
        }
        found
    }
}
