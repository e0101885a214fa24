use super::{Directive, Run};
use crate::Notebook;
use crate::running::Running;
use clbook_language::options::{Options, Setting, Takes};
use clbook_report::Result;
use clbook_rust::Rust;

pub const DIRECTIVE: Directive = Directive {
    name: "reset",
    help: "Forgets every kernel, buffer, number, type, header and Rust variable. The device stays the same.",
    options: &[FORCE],
    action: &Run((), run),
};

const FORCE: Setting = Setting::new(
    "-f",
    Takes::Nothing,
    "Changes nothing. IPython wants it before it resets without asking.",
);

fn run(notebook: &mut Notebook, (): (), _: &Options, running: &mut Running) -> Result<()> {
    let bench = &mut notebook.bench;
    (bench.programs, bench.buffers, bench.numbers, bench.history) = Default::default();
    notebook.rust = Rust::new(bench.checker.is_present());
    running.say("The notebook's state is empty again.");
    Ok(())
}
