//! A buffer's values from an .npy, .csv or .png file.
//!
//! Each reader learns the file's shape first, and has [`Target`] approve it before anything of
//! that size is allocated.

mod array;
mod file;
mod picture;
mod table;
mod target;

pub use target::Shape;

use clbook_language::Type;
use clbook_report::{Code, Diagnostic, Result};
use file::Format;
use std::io::{BufRead, BufReader, Seek};
use target::Target;

/// How the names end of the files that can be loaded.
pub const EXTENSIONS: [&str; 5] = ["npy", "png", "csv", "tsv", "txt"];

#[derive(Debug, PartialEq)]
pub struct Loaded {
    pub bytes: Vec<u8>,
    /// The length of a row, if the shape is 2-D.
    pub columns: Option<usize>,
    /// What in the file was passed over or converted, such as "skipped the header".
    pub remarks: Vec<String>,
}

/// `room` is asked whether the buffer may have so many bytes.
pub fn load(
    path: &str,
    element: &Type,
    shape: Shape,
    room: &dyn Fn(usize) -> Result<()>,
) -> Result<Loaded> {
    let target = Target::new(path, element, shape, room);
    let (opened, size) = file::open(path, &target)?;
    read(BufReader::new(opened), size, &target)
}

fn read(mut from: impl BufRead + Seek, size: u64, target: &Target) -> Result<Loaded> {
    let start = from.fill_buf().map_err(|error| file::unreadable(target, error))?;
    match Format::of(start, target)? {
        Format::Array => array::read(from, size, target),
        Format::Picture => picture::read(from, target),
        Format::Table => table::read(from, size, target),
    }
}

fn bad_file(message: String) -> Diagnostic {
    Diagnostic::error(Code::BadFile, message)
}

#[cfg(test)]
mod tests;
