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
mod looping;
mod number;
pub mod profile;
mod progress;
mod reset;
mod save;
pub mod show;
mod solution;
pub mod step;
mod swap;
mod time;
pub mod trace;
mod who;

use crate::Notebook;
use crate::names::Names;
use crate::operands::{Kind, Operands};
use crate::running::Running;
use clbook_language::cell;
use clbook_language::options::{Options, Setting};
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
        line: &cell::Directive,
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
        line: &cell::Directive,
        running: &mut Running,
    ) -> Result<()> {
        let (values, options) = read(notebook, line, &self.0, running)?;
        self.1(notebook, values, &options, running)
    }
}

impl Directive {
    pub fn named(name: &str) -> Option<&'static Directive> {
        ALL.iter().find(|directive| directive.name == name)
    }

    fn of(line: &cell::Directive) -> &'static Directive {
        Self::named(&line.name).expect("a cell is split by these names")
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
    number::DIRECTIVE,
    looping::FOR,
    looping::END,
    swap::DIRECTIVE,
    trace::DIRECTIVE,
    step::DIRECTIVE,
    time::DIRECTIVE,
    profile::DIRECTIVE,
    layout::DIRECTIVE,
    save::DIRECTIVE,
    export::DIRECTIVE,
    devices::DIRECTIVE,
    device::DIRECTIVE,
    who::DIRECTIVE,
    reset::DIRECTIVE,
    hint::DIRECTIVE,
    solution::DIRECTIVE,
    progress::DIRECTIVE,
    help::DIRECTIVE,
];

pub fn names() -> Vec<&'static str> {
    ALL.iter().map(|directive| directive.name).collect()
}

pub fn run(notebook: &mut Notebook, line: &cell::Directive, running: &mut Running) -> Result<()> {
    let run = running
        .check_interrupt()
        .and_then(|()| Directive::of(line).action.run(notebook, line, running));
    run.map_err(|error| error.or_at(line.span()))
}

/// A line is read again if it has read a buffer whose contents were still on the device.
pub fn read<O: Operands>(
    notebook: &mut Notebook,
    line: &cell::Directive,
    operands: &O,
    running: &mut Running,
) -> Result<(O::Values, Options)> {
    let directive = Directive::of(line);
    let (usage, names) =
        (directive.usage(), Names::new(&notebook.bench, running, line.span().range.start));
    let result = line.parser(&usage, &names).and_then(|mut parser| {
        Ok((
            operands.read(&mut parser, directive.options)?,
            Options::parse(&mut parser, directive.options)?,
        ))
    });
    let stale = names.stale.take();
    if stale.is_empty() {
        return result;
    }
    drop(result);
    notebook.bench.fetch(stale, running).and_then(|()| read(notebook, line, operands, running))
}

#[cfg(test)]
mod tests;
