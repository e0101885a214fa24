use super::{Directive, Run};
use crate::Notebook;
use crate::exercises::{Asked, name_in};
use crate::operands::text;
use crate::running::Running;
use clbook_language::options::Options;
use clbook_report::{Bundle, Result, Span};

pub const DIRECTIVE: Directive = Directive {
    name: "solution",
    help: "Shows the solved cell of an exercise. It runs and changes nothing.

The exercise is chosen as for `%hint`.",
    options: &[],
    action: &Run(text("[EXERCISE]", &[]), run),
};

fn run(notebook: &mut Notebook, name: Span, _: &Options, running: &mut Running) -> Result<()> {
    let Asked { help, heading } = notebook.exercises.asked(name_in(name.text()))?;
    let block = help.solution_block();
    running.display(match help.solution.is_empty() {
        true => clbook_display::markdown(&format!(
            "{heading}\n\nThere is no solution to show: its notebook was built without solutions."
        )),
        // The plain form is for copying, and the cell names its exercise itself.
        false => Bundle::text(&block).with("text/markdown", format!("{heading}\n\n{block}")),
    });
    Ok(())
}
