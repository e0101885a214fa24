//! The notebook's kernels and buffers, for Rust cells.
//!
//! ```no_run
//! let a = cl::buffer("a", &[1.0f32, 2.0, 3.0, 4.0])?;
//! cl::launch("twice").global(4).arg(&a).run()?;
//! assert_eq!(a.read()?, [2.0, 4.0, 6.0, 8.0]);
//! # Ok::<(), cl::Error>(())
//! ```
//!
//! Every call is a request to the kernel, which owns the state. This crate is compiled anew in each
//! notebook, so it has no dependencies.

mod buffer;
mod define;
mod describe;
#[doc(hidden)]
pub mod hooks;
mod launch;
mod profile;
mod show;
mod size;
#[doc(hidden)]
pub mod wire;

pub use buffer::{Buffer, buffer, get};
pub use define::MacroValue;
pub use launch::{Argument, Launch, Local, NULL, Null, launch, local};
pub use profile::Profile;
pub use show::{Shown, show};
pub use size::WorkSize;

use std::fmt;
use wire::Message;

pub type Result<T> = std::result::Result<T, Error>;

/// A request that the kernel refused. If it ends the cell, the cell shows the whole diagnostic.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Asks the user for a line of text.
#[track_caller]
pub fn input(prompt: &str) -> Result<String> {
    hooks::flush();
    Ok(Message::request("input").with(prompt).ask()?.text())
}

/// The lines that the last launch printed, sorted.
#[track_caller]
pub fn printed() -> Result<Vec<String>> {
    Ok(Message::request("printed").ask()?.text().lines().map(str::to_owned).collect())
}
