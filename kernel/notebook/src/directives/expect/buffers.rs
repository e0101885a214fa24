//! Holding a buffer, or a part of one, against values.

use super::tolerance::Tolerance;
use crate::contents::Declaration;
use crate::running::Running;
use crate::{Bench, heavy};
use clbook_display::comparison;
use clbook_language::{Buffer, Contents, Shape, View};
use clbook_report::{Code, Diagnostic, Result, Span, words};

/// Gives the words that say it holds.
pub fn check(
    bench: &mut Bench,
    (view, name): (View, Span),
    expected: (Contents, Span),
    tolerance: Option<Tolerance>,
    running: &mut Running,
) -> Result<String> {
    let actual = gathered(&view, running)?;
    let expected = make(bench, &actual, expected, running)?;
    let (ours, theirs) = (actual.clone(), expected.clone());
    let (wrong, count, leaf) = heavy::pass(actual.bytes.len(), running, move || {
        let tolerance = tolerance.unwrap_or_else(|| Tolerance::suiting(&theirs));
        let mut all =
            ours.differences(&theirs, |leaf, scalar, a, b| tolerance.allows(leaf, scalar, a, b));
        let first: Vec<usize> = all.by_ref().take(comparison::MOST_ROWS).collect();
        let count = first.len() + all.count();
        let differs = |index: usize| {
            std::iter::zip(ours.element.leaves(), theirs.element.leaves()).enumerate().position(
                |(leaf, (a, b))| {
                    !tolerance.allows(leaf, a.scalar, ours.read(index, &a), theirs.read(index, &b))
                },
            )
        };
        let leaf = first.first().and_then(|it| differs(*it)).unwrap_or(0);
        Ok((first, count, leaf))
    })?;
    let Some(&first) = wrong.first() else { return Ok(format!("{} is as expected", name.text())) };
    running.display(comparison::show(&actual, &expected, &wrong, count));
    let index = view.indices().nth(first).expect("the copy has as many elements");
    let message = format!(
        "{} is {}, but {} was expected",
        view.element_name(index),
        actual.format(first),
        expected.format(first)
    );
    let tally =
        format!("wrong in {} of {}", words::number(count), words::count(actual.count(), "element"));
    let error = Diagnostic::error(Code::ExpectationFailed, message).at(name).label(tally).help("work out by hand what the kernel computes for that element, and compare it with the table above");
    let name = view.element_name(index) + &view.ty.leaf_name(leaf);
    Err(bench.blame(error, &view.buffer, (index, view.leaves()[leaf]), &name, running))
}

fn gathered(view: &View, running: &Running) -> Result<Buffer> {
    let view = view.clone();
    heavy::pass(view.count() * view.ty.size(), running, move || Ok(view.gathered()))
}

fn make(
    bench: &Bench,
    actual: &Buffer,
    (contents, at): (Contents, Span),
    running: &mut Running,
) -> Result<Buffer> {
    let Contents::Copy(other, at) = contents else {
        let path =
            if let Contents::File(file) = &contents { file.path.clone() } else { String::new() };
        let alike = Declaration {
            name: &actual.name,
            element: actual.element.clone(),
            shape: Shape::exactly(&actual.sides),
            at,
        };
        let (buffer, remarks) = alike.make(Some(contents), &bench.buffers, running)?;
        if !remarks.is_empty() {
            running.say(format!("Loaded {path}: {}.", remarks.join("; ")));
        }
        return Ok(buffer);
    };
    let other = gathered(&other, running)?;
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
