mod tolerance;

use super::Directive;
use crate::buffers::Buffers;
use crate::contents::Declaration;
use crate::running::Running;
use crate::{Notebook, heavy};
use clbook_display::comparison;
use clbook_language::lexer::Kind;
use clbook_language::{Buffer, Contents, Parser};
use clbook_load::Shape;
use clbook_report::{Code, Diagnostic, Result, words};
use tolerance::Tolerance;

pub const DIRECTIVE: Directive = Directive {
    name: "expect",
    usage: "%expect NAME == VALUES or BUFFER [within TOLERANCE]",
    help: "Fails the cell unless a buffer holds these values.

VALUES are as for `%buffer`. Integers must be equal. Floats may differ by 1 part in 100,000 (halves 1 \
in 500, doubles 1 in 10¹²), and a value near zero may differ as much as 0.1 may, or as the largest expected value may \
if that is smaller. `within 0.01` allows that much difference instead. NaN equals only NaN.",
    run,
};

fn run(notebook: &mut Notebook, parser: &mut Parser, running: &mut Running) -> Result<()> {
    let (buffers, name) = (&notebook.bench.buffers, parser.name("a buffer's name")?);
    let actual = buffers.get(name.text()).map_err(|error| error.at(name.clone()))?;
    parser.expect("==")?;
    let expected = expected(buffers, actual, parser, running)?;
    let tolerance = parser.eat("within").then(|| parser.number()).transpose()?;
    if let Some((_, span)) =
        tolerance.as_ref().filter(|(number, _)| number.as_f64().is_nan() || number.as_f64() < 0.0)
    {
        return Err(parser.error("a tolerance must be 0 or more".to_owned(), span.clone()));
    }
    parser.finish()?;
    let tolerance = tolerance.map(|(number, _)| number.as_f64());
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
    parser: &mut Parser,
    running: &mut Running,
) -> Result<Buffer> {
    let word = parser.peek(0);
    let is_buffer = parser.next_is(Kind::Name)
        && parser.peek(1) != "("
        && (buffers.has(word) || !Contents::WORDS.contains(&word));
    if !is_buffer {
        let shape = match actual.columns {
            Some(columns) => Shape::Grid(Some(actual.count() / columns), Some(columns)),
            None => Shape::Line(Some(actual.count())),
        };
        let alike = Declaration {
            name: &actual.name,
            element: actual.element.clone(),
            shape,
            at: parser.here(),
        };
        return alike.make(Some(Contents::parse(parser)?), buffers, running);
    }
    let name = parser.take();
    let other = buffers.get(word).map_err(|error| error.at(name.clone()))?;
    if other.count() != actual.count() || other.element.leaf_count() != actual.element.leaf_count()
    {
        let message =
            format!("`{}` and `{}` differ in size", actual.declaration(), other.declaration());
        return Err(Diagnostic::error(Code::ExpectationFailed, message)
            .at(name)
            .help("compare buffers of the same length and type"));
    }
    Ok(other.clone())
}
