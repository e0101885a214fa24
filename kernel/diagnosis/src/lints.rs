//! Mistakes that show in a program's text, most of which no compiler reports.

mod initializers;
mod parameters;
mod printf;
mod private_memory;
mod recursion;

pub use private_memory::overflow;

use crate::Subject;
use clbook_report::Diagnostic;

pub const ALL: [fn(&Subject) -> Vec<Diagnostic>; 5] = [
    initializers::check,
    parameters::check,
    printf::check,
    private_memory::check,
    recursion::check,
];
