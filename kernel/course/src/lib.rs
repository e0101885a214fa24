//! The course as data: lessons are read from Markdown or notebooks, proved by running them,
//! and built into notebooks. docs/lessons.md describes the format.

// These panic on a closed pipe, which `clbook_report::terminal` does not.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod authored;
mod command;
mod companions;
mod compare;
mod course;
mod destination;
mod embedded;
mod fence;
mod handout;
mod help;
mod identity;
mod ipynb;
mod lesson;
mod markdown;
mod outcome;
mod outputs;
mod parse;
mod proof;
mod reading;
mod run;
mod shipped;
#[cfg(test)]
mod tests;

pub use command::Command;
pub use help::{Help, Saved, SavedCell, exercise_in};
pub use lesson::{Cell, Ending, Exercise, Lesson, Part, Problem};
pub use reading::run_first;

/// Makes a notebook in its starting state. The caller supplies it, so that the crate that runs
/// cells is free to depend on this one.
pub type Factory<'a> = &'a dyn Fn() -> Box<dyn clbook_report::Language>;
