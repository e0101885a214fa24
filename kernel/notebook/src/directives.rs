//! The directives. Each has a file of its own, and a line in [`ALL`].
//!
//! A directive declares its operands and options. Its parsing, usage line, completion and help all
//! follow from those.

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
pub mod trace;
mod who;

use crate::Notebook;
use crate::operands::{Context, Kind, Operands};
use crate::running::Running;
use clbook_language::options::{Options, Setting};
use clbook_language::{Parser, cell};
use clbook_report::Result;

pub struct Directive {
    pub name: &'static str,
    /// Markdown. The first line says in brief what it does.
    pub help: &'static str,
    pub options: &'static [Setting],
    action: &'static dyn Action,
}

/// A directive's operands, and the function that gets their values.
struct Run<O: Operands>(O, Work<O::Values>);

type Work<Values> = fn(&mut Notebook, Values, &Options, &mut Running) -> Result<()>;

/// A [`Run`] with operands of any types.
trait Action {
    fn operands(&self) -> Vec<(Kind, &'static str)>;

    fn run(
        &self,
        notebook: &mut Notebook,
        parser: &mut Parser,
        options: &[Setting],
        running: &mut Running,
    ) -> Result<()>;
}

impl<O: Operands> Action for Run<O> {
    fn operands(&self) -> Vec<(Kind, &'static str)> {
        self.0.kinds()
    }

    fn run(
        &self,
        notebook: &mut Notebook,
        parser: &mut Parser,
        options: &[Setting],
        running: &mut Running,
    ) -> Result<()> {
        let values = self.0.read(parser, Context { buffers: &notebook.bench.buffers, options })?;
        self.1(notebook, values, &Options::parse(parser, options)?, running)
    }
}

impl Directive {
    pub fn named(name: &str) -> Option<&'static Directive> {
        ALL.iter().find(|directive| directive.name == name)
    }

    pub fn operands(&self) -> impl Iterator<Item = Kind> {
        self.action.operands().into_iter().map(|(kind, _)| kind)
    }

    /// `%export FOLDER [as rust|c] [overwrite]`.
    pub fn usage(&self) -> String {
        let operands = self.action.operands().into_iter().map(|(_, usage)| format!(" {usage}"));
        let options = self.options.iter().map(|option| match option.required {
            Some(_) => format!(" {}", option.form()),
            None => format!(" [{}]", option.form()),
        });
        format!("%{}{}", self.name, String::from_iter(operands.chain(options)))
    }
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
    let directive = Directive::named(&line.name).expect("a cell is split by these names");
    let usage = directive.usage();
    let run = running.check_interrupt().and_then(|()| {
        directive.action.run(notebook, &mut line.parser(&usage)?, directive.options, running)
    });
    run.map_err(|error| error.or_at(line.span()))
}

#[cfg(test)]
mod tests;
