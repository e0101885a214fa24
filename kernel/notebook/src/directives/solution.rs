use super::{Directive, Run};
use crate::Notebook;
use crate::operands::EXERCISE;
use crate::running::Running;
use clbook_language::options::Options;
use clbook_report::{Result, Span};

pub const DIRECTIVE: Directive = Directive {
    name: "solution",
    help: "Shows the solved cell of the exercise that you last ran. It runs and changes nothing.",
    options: &[],
    action: &Run(EXERCISE, run),
};

fn run(notebook: &mut Notebook, name: Span, _: &Options, running: &mut Running) -> Result<()> {
    let help = notebook.exercises.help(name.text())?;
    running.display(clbook_display::markdown(&help.solution_block()));
    Ok(())
}
