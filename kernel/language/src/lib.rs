//! The cell language: what a cell is, the words of a directive, expressions, values, and their types.

pub mod brackets;
mod buffer;
pub mod cell;
pub mod claim;
mod contents;
pub mod expression;
mod fill;
pub mod launch;
pub mod lexer;
pub mod limits;
mod number;
pub mod options;
mod parser;
mod path;
mod scope;
pub mod shape;
mod sizes;
mod types;
mod typography;
mod values;
mod view;

pub use buffer::Buffer;
pub use contents::{Column, Contents, File};
pub use number::{Number, Scalar};
pub use parser::Parser;
pub use path::expand_home;
pub use scope::Scope;
pub use shape::Shape;
pub use types::{Field, Leaf, Struct, Type};
pub use typography::typographic;
pub use values::{Value, Values};
pub use view::{Slice, View};

#[cfg(test)]
mod tests;
