//! A buffer's values from an .npy, .csv, .png or .jpg file.
//!
//! Each reader learns the file's shape first, and has [`Target`] approve the part that is wanted
//! before anything of that size is allocated.

mod array;
mod file;
mod picture;
mod table;
mod target;
mod window;

use clbook_language::{File, Shape, Type};
use clbook_report::{Code, Diagnostic, Result};
use file::Format;
use std::io::{BufRead, BufReader, Seek};
use std::ops::RangeInclusive;
use target::Target;

/// How the names end of the files that can be loaded.
pub const EXTENSIONS: [&str; 7] = ["npy", "png", "jpg", "jpeg", "csv", "tsv", "txt"];

pub const MOST_TABLE_BYTES: u64 = 256 << 20;
/// A first row of these could be a table's header.
pub const YEARS: RangeInclusive<i128> = 1800..=2200;

/// Of an .npy file. NumPy's own limit is the same.
pub const LONGEST_HEADER: usize = 10_000;
/// The header is a Python literal, whose parser recurses, and slows steeply with each level.
pub const MOST_NESTED_RECORDS: usize = 4;
pub const MOST_RECORD_BYTES: usize = 1 << 20;

#[derive(Debug, PartialEq)]
pub struct Loaded {
    pub bytes: Vec<u8>,
    /// From the outermost.
    pub sides: Vec<usize>,
    /// What in the file was passed over or converted, such as "skipped the header".
    pub remarks: Vec<String>,
}

/// `room` is asked whether the buffer may have so many bytes.
pub fn load(
    file: &File,
    element: &Type,
    shape: &Shape,
    room: &dyn Fn(usize) -> Result<()>,
) -> Result<Loaded> {
    let target = Target::new(file, element, shape, room);
    let (opened, size) = file::open(&target)?;
    read(BufReader::with_capacity(LONGEST_HEADER, opened), size, &target)
}

fn read(mut from: impl BufRead + Seek, size: u64, target: &Target) -> Result<Loaded> {
    let start = from.fill_buf().map_err(|error| file::unreadable(target, error))?;
    match Format::of(start, target)? {
        Format::Array => array::read(from, size, target),
        Format::Png => picture::png::read(from, target),
        Format::Jpeg => picture::jpeg::read(from, target),
        Format::Table => table::read(from, size, target),
    }
}

fn bad_file(message: String) -> Diagnostic {
    Diagnostic::error(Code::BadFile, message)
}

#[cfg(test)]
mod tests;
