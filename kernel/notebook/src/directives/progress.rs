use super::{Directive, Run};
use crate::Notebook;
use crate::running::Running;
use clbook_language::options::Options;
use clbook_report::Result;

pub const DIRECTIVE: Directive = Directive {
    name: "progress",
    help: "Lists the exercises by lesson, solved and not, and says which comes next.

The record is the hidden file `.clbook-progress` in the notebook's folder. Delete it to start afresh.",
    options: &[],
    action: &Run((), run),
};

fn run(notebook: &mut Notebook, (): (), _: &Options, running: &mut Running) -> Result<()> {
    running.display(clbook_display::markdown(&notebook.exercises.progress()));
    Ok(())
}
