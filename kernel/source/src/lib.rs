//! What an OpenCL C program says, read without a driver.
//!
//! A [`Unit`] is the text that drivers compile. Its [`Model`] comes from preprocessing that text
//! and parsing it with tree-sitter. Whatever cannot be worked out is `Unknown`, never a guess.

mod constant;
mod ctype;
pub mod format;
mod model;
mod parse;
mod preprocess;
pub mod rewrite;
mod unit;
mod word;
mod written;

pub use ctype::{CType, Space};
pub use model::*;
pub use preprocess::{Defines, Definitions};
pub use unit::{Include, Piece, Unit};
pub use word::{Place, Word};

#[cfg(test)]
mod tests;
