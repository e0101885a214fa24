//! The directives. Each has a file of its own, and a line in [`ALL`].

mod buffer;
mod device;
mod devices;
mod expect;
mod export;
pub mod help;
mod hint;
mod launch;
mod layout;
mod reset;
mod show;
mod solution;
mod time;
mod trace;
mod who;

use crate::Notebook;
use crate::running::Running;
use clbook_language::{Parser, cell};
use clbook_report::Result;

pub struct Directive {
    pub name: &'static str,
    pub usage: &'static str,
    /// Markdown. The first line says in brief what it does.
    pub help: &'static str,
    run: fn(&mut Notebook, &mut Parser, &mut Running) -> Result<()>,
}

pub const ALL: &[Directive] = &[
    buffer::DIRECTIVE,
    launch::DIRECTIVE,
    show::DIRECTIVE,
    expect::DIRECTIVE,
    trace::DIRECTIVE,
    time::DIRECTIVE,
    layout::DIRECTIVE,
    export::DIRECTIVE,
    devices::DIRECTIVE,
    device::DIRECTIVE,
    who::DIRECTIVE,
    reset::DIRECTIVE,
    hint::DIRECTIVE,
    solution::DIRECTIVE,
    help::DIRECTIVE,
];

pub fn names() -> Vec<&'static str> {
    ALL.iter().map(|directive| directive.name).collect()
}

pub fn run(notebook: &mut Notebook, line: &cell::Directive, running: &mut Running) -> Result<()> {
    let directive = ALL
        .iter()
        .find(|directive| directive.name == line.name)
        .expect("a cell is split by these names");
    let run = running
        .check_interrupt()
        .and_then(|()| (directive.run)(notebook, &mut line.parser(directive.usage)?, running));
    run.map_err(|error| error.or_at(line.span()))
}
