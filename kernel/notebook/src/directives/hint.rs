use super::{Directive, Run};
use crate::Notebook;
use crate::exercises::{Asked, name_in};
use crate::operands::text;
use crate::running::Running;
use clbook_language::options::Options;
use clbook_report::{Code, Diagnostic, Result, Span};

pub const DIRECTIVE: Directive = Directive {
    name: "hint",
    help: "Gives one step more, each time, towards solving an exercise.

Run it in a cell of its own. It answers for the exercise above that cell, once the notebook is saved, and otherwise \
for the last that you ran and that did not pass. `%hint NAME` chooses the one with the line `// exercise: NAME`, and \
`%hint 2` gives the first two hints.",
    options: &[],
    action: &Run(text("[EXERCISE] [N]", &[]), run),
};

fn run(notebook: &mut Notebook, typed: Span, _: &Options, running: &mut Running) -> Result<()> {
    let (numbers, names): (Vec<&str>, Vec<&str>) = typed
        .text()
        .split_whitespace()
        .partition(|word| word.parse::<f64>().is_ok_and(f64::is_finite));
    let wanted = match numbers[..] {
        [] => None,
        [number] if number.parse().is_ok_and(|it: usize| it > 0) => number.parse().ok(),
        _ => {
            return Err(Diagnostic::error(Code::DirectiveSyntax, "hints are numbered 1, 2, 3")
                .at(typed)
                .help("write `%hint 2` for the first two, or `%hint` for one more"));
        }
    };
    let Asked { help, heading } = notebook.exercises.asked(name_in(&names.join(" ")))?;
    let all = help.hints.len();
    let given = notebook.exercises.hints_given.entry(help.exercise).or_default();
    *given = wanted.unwrap_or(*given + 1).min(all);
    // Running the cell again replaces its output, so the earlier hints are repeated.
    let hint = |(text, number)| format!("**Hint {number} of {all}**\n\n{text}\n\n");
    let hints: String = help.hints.iter().zip(1..).take(*given).map(hint).collect();
    let last = if all == 0 { "It has no hints." } else { "That is the last hint." };
    let next = match (*given < all, wanted) {
        (true, None) => "Run `%hint` again for the next one.".to_owned(),
        (true, Some(_)) => format!("Ask for hint {} to see the next one.", *given + 1),
        (false, _) if help.solution.is_empty() => last.to_owned(),
        (false, _) => format!("{last} `%solution` shows the answer."),
    };
    running.display(clbook_display::markdown(&format!("{heading}\n\n{hints}*{next}*")));
    Ok(())
}
