mod tolerance;

use super::{Directive, Run};
use crate::buffers::Buffers;
use crate::contents::Declaration;
use crate::operands::{BUFFER, COMPARAND, Comparand};
use crate::running::Running;
use crate::{Notebook, heavy};
use clbook_display::comparison;
use clbook_language::Buffer;
use clbook_language::options::{Options, Setting, Takes};
use clbook_load::Shape;
use clbook_report::{Code, Diagnostic, Result, Span, words};
use tolerance::Tolerance;

pub const DIRECTIVE: Directive = Directive {
    name: "expect",
    help: "Fails the cell unless a buffer holds these values.

VALUES are as for `%buffer`. Integers must be equal. Floats may differ by 1 part in 100,000 (halves 1 \
in 500, doubles 1 in 10¹²), and a value near zero may differ as much as 0.1 may, or as the largest expected value may \
if that is smaller. NaN equals only NaN.",
    options: &[WITHIN],
    action: &Run((BUFFER, COMPARAND), run),
};

const WITHIN: Setting = Setting::new(
    "within",
    Takes::Number("TOLERANCE"),
    "Lets each number be off by that much instead.",
);

fn run(
    notebook: &mut Notebook,
    ((actual, name), comparand): ((Buffer, Span), (Comparand, Span)),
    options: &Options,
    running: &mut Running,
) -> Result<()> {
    let tolerance = options.number(&WITHIN);
    if let Some((_, at)) = tolerance.clone().filter(|(most, _)| most.is_nan() || *most < 0.0) {
        return Err(Diagnostic::error(Code::DirectiveSyntax, "a tolerance must be 0 or more")
            .at(at)
            .help("give the largest difference to allow, as in `within 0.01`"));
    }
    let (actual, tolerance) = (&actual, tolerance.map(|(most, _)| most));
    let expected = expected(&notebook.bench.buffers, actual, comparand, running)?;
    let (ours, theirs) = (actual.clone(), expected.clone());
    let (wrong, count) = heavy::pass(actual.bytes.len(), running, move || {
        let tolerance = tolerance.map_or_else(|| Tolerance::suiting(&theirs), Tolerance::Given);
        let mut all =
            ours.differences(&theirs, |leaf, scalar, a, b| tolerance.allows(leaf, scalar, a, b));
        let first: Vec<usize> = all.by_ref().take(comparison::MOST_ROWS).collect();
        let count = first.len() + all.count();
        Ok((first, count))
    })?;
    let Some(&first) = wrong.first() else {
        running.say(format!("✓ {} is as expected", actual.name));
        return Ok(());
    };
    running.display(comparison::show(actual, &expected, &wrong, count));
    let message = format!(
        "{} is {}, but {} was expected",
        actual.element_name(first),
        actual.format(first),
        expected.format(first)
    );
    let tally =
        format!("wrong in {} of {}", words::number(count), words::count(actual.count(), "element"));
    Err(Diagnostic::error(Code::ExpectationFailed, message)
        .at(name)
        .label(tally)
        .help("work out by hand what the kernel computes for that element, and compare it with the table above"))
}

fn expected(
    buffers: &Buffers,
    actual: &Buffer,
    (comparand, at): (Comparand, Span),
    running: &mut Running,
) -> Result<Buffer> {
    let other = match comparand {
        Comparand::Buffer(other) => other,
        Comparand::Contents(contents) => {
            let shape = match actual.columns {
                Some(columns) => Shape::Grid(Some(actual.count() / columns), Some(columns)),
                None => Shape::Line(Some(actual.count())),
            };
            let alike =
                Declaration { name: &actual.name, element: actual.element.clone(), shape, at };
            return alike.make(Some(contents), buffers, running);
        }
    };
    if other.count() != actual.count() || other.element.leaf_count() != actual.element.leaf_count()
    {
        let message =
            format!("`{}` and `{}` differ in size", actual.declaration(), other.declaration());
        return Err(Diagnostic::error(Code::ExpectationFailed, message)
            .at(at)
            .help("compare buffers of the same length and type"));
    }
    Ok(other)
}
