//! The cell language: what a cell is, the words of a directive, values, and their types.

pub mod brackets;
pub mod cell;
mod fill;
pub mod launch;
pub mod lexer;
pub mod limits;
mod number;
pub mod options;
mod parser;
mod path;
mod types;
mod typography;
mod values;
mod view;

pub use number::{Number, Scalar};
pub use parser::Parser;
pub use path::expand_home;
pub use types::{Buffer, Field, Leaf, Struct, Type};
pub use typography::typographic;
pub use values::{Contents, Value, Values};
pub use view::View;

#[cfg(test)]
mod tests;
