mod buffers;
mod lines;
mod numbers;
mod tolerance;

use super::{Directive, Run};
use crate::Notebook;
use crate::operands::CLAIM;
use crate::running::{Gathering, Running};
use clbook_language::claim::Claim;
use clbook_language::options::{Options, Setting, Takes};
use clbook_report::{Code, Diagnostic, Result, words};
use tolerance::Tolerance;

pub const DIRECTIVE: Directive = Directive {
    name: "expect",
    help: "Fails the cell unless a buffer holds these values, or two numbers compare so.

| write | to check |
|---|---|
| `a == {1, 2, 3}`, `a[:8] == b[8:]` | a buffer or slice against any VALUES of `%buffer` |
| `c == a[i] + b[i]` | each element against a formula |
| `sum(a) == 100`, `max(a) < 1` | two numbers, with `==`, `!=`, `<`, `<=`, `>` or `>=` |
| `printed == {\"hi 0\", \"hi 1\"}` | the lines that the last launch printed, in any order |

Integers must be equal. Floats may differ by 1 part in 100,000 (halves 1 \
in 500, doubles 1 in 10¹²), and a value near zero may differ as much as 0.1 may, or as the largest expected value may \
if that is smaller. NaN equals only NaN.",
    options: &[WITHIN],
    action: &Run(CLAIM, run),
};

const WITHIN: Setting = Setting::new(
    "within",
    Takes::Tolerance,
    "Lets each number be off by that much instead, or by a share of its expected value, as in `within 1%`.",
);

fn run(
    notebook: &mut Notebook,
    claim: Claim,
    options: &Options,
    running: &mut Running,
) -> Result<()> {
    let (amount, share) = (options.number(&WITHIN), options.percentage(&WITHIN));
    if let Some((_, at)) =
        amount.iter().chain(&share).find(|(most, _)| most.is_nan() || *most < 0.0)
    {
        return Err(Diagnostic::error(Code::DirectiveSyntax, "a tolerance must be 0 or more")
            .at(at.clone())
            .help("give the largest difference to allow, as in `within 0.01`"));
    }
    let tolerance =
        amount.map(|it| Tolerance::Given(it.0)).or(share.map(|it| Tolerance::Share(it.0 / 100.0)));
    let result = match claim {
        Claim::Holds(actual, expected) => {
            buffers::check(&mut notebook.bench, actual, expected, tolerance, running)
        }
        Claim::Printed(_) if tolerance.is_some() => {
            Err(Diagnostic::error(Code::DirectiveSyntax, "`within` does not go with `printed`")
                .help("remove it, and print fewer digits, as with `%.2f`"))
        }
        Claim::Printed(expected) => {
            notebook.bench.history.printed_lines().and_then(|it| lines::check(&it, &expected))
        }
        Claim::Compares(comparison) => {
            numbers::check(&comparison, tolerance, running.round.is_empty()).map_err(|error| {
                let Some(view) =
                    comparison.element.filter(|_| error.code == Code::ExpectationFailed)
                else {
                    return error;
                };
                let index = view.index(view.rows.start, view.columns.start);
                notebook.bench.blame(
                    error,
                    &view.buffer,
                    (index, view.leaves()[0]),
                    &view.element_name(index),
                    running,
                )
            })
        }
    };
    if running.round.is_empty() {
        return result.map(|line| running.tick(&line));
    }
    let ticks = running.gathered(&options.span, Ticks::default);
    (ticks.line, ticks.count) = (result.as_ref().ok().cloned(), ticks.count + 1);
    result.map(drop)
}

#[derive(Default)]
struct Ticks {
    /// `None` once it has failed.
    line: Option<String>,
    count: usize,
}

impl Gathering for Ticks {
    fn finish(self: Box<Self>, running: &mut Running) {
        let rounds = words::count(self.count, "round");
        self.line.into_iter().for_each(|line| running.tick(&format!("{line}, in {rounds}")));
    }
}
