//! Runs a SPIR-V kernel and finds its mistakes. It does no I/O, and knows no source language.
//!
//! A [`Module`] is lowered to a [`Program`] for one kernel: calls inlined, vectors split into
//! numbers, variables in registers. The machine runs that a work-group at a time, each step for
//! all the work-items that have reached it, while observers watch. What comes out is an
//! [`Execution`], which is plain data.

#![forbid(unsafe_code)]

mod address;
pub mod costs;
mod execution;
mod finding;
mod lanes;
mod launch;
mod lower;
mod machine;
mod memory;
mod module;
mod passes;
mod program;
mod registers;
mod run;
mod sampling;
mod shape;
pub mod steps;

pub use execution::*;
pub use finding::*;
pub use launch::*;
pub use module::{Module, Parameter, Signature};
pub use program::Program;
pub use run::{compile, simulate};
