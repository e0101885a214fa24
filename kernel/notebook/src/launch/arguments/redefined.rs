//! A buffer and a kernel that were made from different definitions of one struct.

use super::wrong;
use crate::Bench;
use crate::programs::Program;
use crate::running::Running;
use clbook_language::Type;
use clbook_report::Result;

/// The cure is to renew whichever of the two lacks the latest definition.
pub fn check(
    bench: &mut Bench,
    program: &Program,
    name: &str,
    wanted: &Type,
    running: &mut Running,
) -> Result<()> {
    let buffer = bench.buffers.get(name).ok().filter(|buffer| !buffer.from_rust);
    let Some(held @ Type::Struct(_)) = buffer.map(|buffer| buffer.element.clone()) else {
        return Ok(());
    };
    if held == *wanted || held.to_string() != wanted.to_string() {
        return Ok(());
    }
    let latest = bench.type_named(&held.to_string(), running)?;
    let rebuild = format!("run the kernel's cell, {}, again", program.home());
    let (message, help) = match (held == latest, *wanted == latest) {
        (true, _) => ("the kernel was built with".to_owned(), rebuild),
        (_, true) => (format!("`{name}` was made for"), format!("make `{name}` again")),
        _ => (
            format!("both `{name}` and the kernel have"),
            format!("{rebuild}, then make `{name}` again"),
        ),
    };
    Err(wrong(format!("{message} an earlier definition of `{wanted}`")).help(help))
}
