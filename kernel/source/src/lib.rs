//! What an OpenCL C program says, read without a driver.
//!
//! A [`Unit`] is the text that drivers compile. Its [`Model`] comes from preprocessing that text
//! and parsing it with tree-sitter. Whatever cannot be worked out is `Unknown`, never a guess.

mod constant;
mod ctype;
mod model;
mod parse;
mod preprocess;
mod unit;

pub use ctype::{CType, Space};
pub use model::*;
pub use preprocess::Word;
pub use unit::{Piece, Place, Unit};

#[cfg(test)]
mod tests;
