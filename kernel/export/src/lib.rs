//! A launch as a stand-alone host program, written to be read by someone new to the host API.
//!
//! `host` decides what the program holds and what everything is called. `c` and `rust` spell it.

mod c;
pub mod folder;
mod host;
mod names;
mod print;
mod rust;
mod shape;
mod text;

use clbook_language::{Buffer, Type};
use host::Host;
use std::sync::Arc;

/// All that it takes to repeat a launch.
pub struct Launch {
    pub kernel: String,
    /// The program, with its headers spliced in.
    pub source: String,
    pub options: String,
    pub memories: Vec<Memory>,
    /// Each with the name of its parameter.
    pub arguments: Vec<(String, Argument)>,
    pub global: Vec<usize>,
    /// `None` leaves the choice to the driver.
    pub local: Option<Vec<usize>>,
}

pub struct Memory {
    /// As it was before the launch.
    pub buffer: Buffer,
    pub writable: bool,
    pub image: Option<Image>,
}

/// `order` and `channel` are the host API's names, such as `CL_RGBA` and `CL_FLOAT`.
pub struct Image {
    pub width: usize,
    pub height: usize,
    /// Only an `image3d_t` has one, of 2 or more.
    pub depth: Option<usize>,
    pub order: &'static str,
    pub channel: &'static str,
}

pub enum Argument {
    /// An index into [`Launch::memories`].
    Memory(usize),
    /// A `global` or `constant` pointer to nothing.
    Null,
    /// So many elements of local memory.
    Local(Type, usize),
    Value(Type, Vec<u8>),
    Sampler(Sampler),
}

/// `addressing` and `filter` are the host API's names, such as `CL_FILTER_LINEAR`.
pub struct Sampler {
    pub normalized: bool,
    pub addressing: &'static str,
    pub filter: &'static str,
}

#[derive(Clone, Copy)]
pub enum Form {
    Rust,
    C,
}

pub struct File {
    /// Relative to the project's folder.
    pub path: String,
    pub bytes: Arc<Vec<u8>>,
}

impl File {
    fn text(path: &str, text: String) -> File {
        File { path: path.to_owned(), bytes: Arc::new(text.into_bytes()) }
    }
}

impl Form {
    pub fn files(self, launch: &Launch) -> Vec<File> {
        let host = Host::new(launch);
        let mut files = match self {
            Form::Rust => rust::files(&host),
            Form::C => c::files(&host),
        };
        files.push(File::text("kernel.cl", text::tidy(&launch.source)));
        files.extend(host.data_files());
        files
    }

    /// What builds and runs the project, in its folder.
    pub fn command(self) -> &'static str {
        match self {
            Form::Rust => "cargo run",
            Form::C => "make run",
        }
    }
}
