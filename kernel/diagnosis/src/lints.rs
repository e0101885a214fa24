//! Mistakes that show in a program's text, most of which no compiler reports.

pub mod commas;
mod initializers;
mod parameters;
pub mod pointer_size;
mod printf;
mod private_memory;
mod recursion;

pub use parameters::pointer_cure;
pub use private_memory::overflow;

use crate::Subject;
use clbook_report::Diagnostic;

pub const ALL: [fn(&Subject) -> Vec<Diagnostic>; 7] = [
    commas::check,
    initializers::check,
    parameters::check,
    pointer_size::check,
    printf::check,
    private_memory::check,
    recursion::check,
];
