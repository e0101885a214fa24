//! What the kernel and the Rust host say to each other, as JSON in frames. It is a crate of its own
//! so that the kernel does not depend on evcxr, nor the host on the kernel.

use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// The name of the host's program. The process in which cells run has it too.
pub const PROGRAM: &str = "clbook-rust-host";
/// The folder, in the one where the host starts, in which evcxr compiles.
pub const CELLS: &str = "cells";
/// The message and the help for a `cl::Launch` that is dropped.
pub const NEVER_RUN: [&str; 2] = ["this launch is never run", "end it with `.run()?;`"];

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Adds the crates that this code needs. Unlike a cell, that can go on after an interrupt.
    Prepare(String),
    Evaluate(String),
    Complete {
        code: String,
        cursor: usize,
    },
    Describe(String),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// evcxr has started, or says why it cannot. Sent unasked, and in answer to `Prepare`.
    Ready(Result<(), String>),
    Evaluated(Outcome, Aftermath),
    /// Each with its text, kind and label.
    Completions {
        start: usize,
        end: usize,
        matches: Vec<(String, String, String)>,
    },
    Description(Option<String>),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Aftermath {
    /// The name and type of every variable that exists now.
    pub variables: Vec<(String, String)>,
    /// The variables that were dropped because the cell defines a type of theirs anew.
    pub outdated: Vec<String>,
    /// The process that held the variables had ended before the cell began.
    pub restarted: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Outcome {
    /// With what a `:` command displays, by media type.
    Done(HashMap<String, String>),
    Rejected(Vec<CompileError>),
    /// evcxr's own complaint.
    Failed(String),
    /// The process that held the variables ended.
    Died(String),
}

#[derive(Serialize, Deserialize)]
pub struct CompileError {
    pub message: String,
    /// rustc's, such as `E0308`.
    pub code: Option<String>,
    /// The primary one comes first.
    pub marks: Vec<Mark>,
    pub help: Vec<String>,
}

/// Lines and columns count from 1, columns in characters.
#[derive(Serialize, Deserialize)]
pub struct Mark {
    pub line: usize,
    pub column: usize,
    /// `None` if the mark goes on to a later line.
    pub end_column: Option<usize>,
    pub label: String,
}
