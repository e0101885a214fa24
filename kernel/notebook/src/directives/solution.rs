use super::Directive;
use crate::Notebook;
use crate::running::Running;
use clbook_language::Parser;
use clbook_report::Result;

pub const DIRECTIVE: Directive = Directive {
    name: "solution",
    usage: "%solution [EXERCISE]",
    help: "Shows the solved cell of the exercise that you last ran. It runs and changes nothing.",
    run,
};

fn run(notebook: &mut Notebook, parser: &mut Parser, running: &mut Running) -> Result<()> {
    let help = notebook.exercises.help(parser)?;
    running.display(clbook_display::markdown(&help.solution_block()));
    Ok(())
}
