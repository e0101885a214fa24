//! Following a work-group statement by statement: what to ask for, and what comes out.
//!
//! A run always goes the same way. So a debugger keeps no machine waiting: it asks for the run again,
//! up to a later pause.

use crate::{Finding, Site};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// For a program from [`crate::compile`] that was given the learner's file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Following {
    /// The lines that hold no statement, such as a lone `}`, in order.
    pub idle_lines: Vec<usize>,
    pub wish: Wish,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Wish {
    /// With the values of those work-items, by their numbers in the group.
    Table {
        group: usize,
        items: Range<usize>,
    },
    Pause(Until),
}

/// The first statement that suits, or else the first new finding.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Until {
    /// The [`Pause::moment`] to go on from, or 0.
    pub after: u64,
    pub lines: Vec<usize>,
    /// Any statement with at most so many frames suits too.
    pub depth: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Followed {
    Table(Table),
    Pause(Box<Pause>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Table {
    /// The global id of each of the group's work-items.
    pub ids: Vec<[usize; 3]>,
    /// In the order in which they ran. Where their numbers jump, rows of a long run are left out.
    pub rows: Vec<Row>,
    /// The groups before it were too long to run first.
    pub is_alone: bool,
}

/// One line's run, for all the work-items that came to it together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub number: usize,
    /// Only the learner's own frames.
    pub site: Site,
    /// The loops and calls that it lies in, from the outermost.
    pub nest: Vec<Nest>,
    /// For each of the work-items that were asked for, what it did. `None` if it sat the line out.
    pub notes: Vec<Option<Vec<Note>>>,
    /// If it is a barrier, the local memory there.
    pub barrier: Option<Vec<Array>>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Nest {
    Call(String),
    /// Rounds count from 0. The test that ends a loop is a round too.
    Round {
        line: usize,
        round: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Note {
    /// A variable or a part of one, such as `tile[3].x`, and its new value.
    Set(String, Value),
    Went(Way),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Way {
    /// Whether the condition of an `if` or a loop held.
    Held(bool),
    /// `None` for a `switch`'s default.
    Case(Option<i64>),
}

/// As the source would write it, with `?` for each number that is unset or undefined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Value {
    pub text: String,
    pub has_unset: bool,
}

/// A stretch of a local variable or of a buffer. A single variable has no lengths.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Array {
    pub name: String,
    pub lengths: Vec<usize>,
    /// Counted through all of its sides.
    pub first: usize,
    pub values: Vec<Value>,
}

impl Array {
    /// `[1][2]`, or nothing for a single variable.
    pub fn index(&self, nth: usize) -> String {
        String::from_iter((0..self.lengths.len()).map(|side| {
            let inner = self.lengths[side + 1..].iter().product::<usize>();
            format!("[{}]", nth / inner.max(1) % self.lengths[side].max(1))
        }))
    }
}

/// Before a statement runs, or after the one that made a finding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pause {
    pub moment: u64,
    pub finding: Option<Finding>,
    pub group: usize,
    pub ids: Vec<[usize; 3]>,
    /// The work-items that are at the statement, by their numbers in the group.
    pub active: Vec<usize>,
    pub site: Site,
    /// For each of the site's frames.
    pub variables: Vec<Vec<Variable>>,
    pub locals: Vec<Array>,
    pub buffers: Vec<Array>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    /// For each of the group's work-items. `None` for one that has not come to its declaration.
    pub values: Vec<Option<Value>>,
}
