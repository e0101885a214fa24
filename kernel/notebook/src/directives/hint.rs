use super::{Directive, Run};
use crate::Notebook;
use crate::operands::EXERCISE;
use crate::running::Running;
use clbook_language::options::Options;
use clbook_report::{Result, Span};

pub const DIRECTIVE: Directive = Directive {
    name: "hint",
    help: "Gives one step more, each time, towards solving the exercise that you last ran.

Run it in a cell of its own. An exercise is named by its cell's line `// exercise: NAME`.",
    options: &[],
    action: &Run(EXERCISE, run),
};

fn run(notebook: &mut Notebook, name: Span, _: &Options, running: &mut Running) -> Result<()> {
    let help = notebook.exercises.help(name.text())?;
    let (asked, all) = (notebook.exercises.count_hint(&help.exercise), help.hints.len());
    // Running the cell again replaces its output, so the earlier hints are repeated.
    let hint = |(text, number)| format!("**Hint {number} of {all}**\n\n{text}\n\n");
    let hints: String = help.hints.iter().zip(1..).take(asked).map(hint).collect();
    let next = match asked < all {
        true => "Run `%hint` again for the next one.",
        false => "That is the last hint. `%solution` shows the answer.",
    };
    running.display(clbook_display::markdown(&format!("{hints}*{next}*")));
    Ok(())
}
