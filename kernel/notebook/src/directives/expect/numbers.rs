//! Comparing two numbers.

use super::tolerance::Tolerance;
use clbook_language::claim::Comparison;
use clbook_language::{Number, Scalar};
use clbook_report::{Code, Diagnostic, Result, Span, words};
use std::cmp::Ordering;

/// Gives the words that say it holds, with the value unless that changes from round to round.
pub fn check(
    comparison: &Comparison,
    tolerance: Option<Tolerance>,
    tells_value: bool,
) -> Result<String> {
    let Comparison { left: (actual, left), sign, right: (expected, right), precision, .. } =
        comparison;
    if tolerance.is_some() && !["==", "!="].contains(sign) {
        return Err(Diagnostic::error(
            Code::DirectiveSyntax,
            format!("`within` does not go with `{sign}`"),
        )
        .help("remove it, and put the allowance in the bound itself"));
    }
    let within = match tolerance {
        Some(Tolerance::Given(most)) => format!(" within {most}"),
        Some(Tolerance::Share(share)) => format!(" within {}%", (100.0 * share) as f32),
        _ => String::new(),
    };
    let is_near =
        tolerance.unwrap_or(Tolerance::around(*expected)).allows(0, *precision, *actual, *expected);
    // `0.1` is not quite the `float` that is written so.
    let spells = |a: &Number, b: &Number| {
        a.as_f64().fract() != 0.0 && precision.rounded(a.as_f64()) == b.as_f64()
    };
    let order = match (actual, expected) {
        (Number::Int(a), Number::Int(b)) => Some(a.cmp(b)),
        _ if spells(actual, expected) || spells(expected, actual) => Some(Ordering::Equal),
        _ => actual.as_f64().partial_cmp(&expected.as_f64()),
    };
    let (holds, relation) = match *sign {
        "==" => (is_near, ""),
        "!=" => (!is_near, "anything but "),
        "<" => (order.is_some_and(Ordering::is_lt), "less than "),
        "<=" => (order.is_some_and(Ordering::is_le), "at most "),
        ">" => (order.is_some_and(Ordering::is_gt), "more than "),
        _ => (order.is_some_and(Ordering::is_ge), "at least "),
    };
    let text = |span: &Span| words::clip(span.text(), 80);
    // With more digits only where fewer would hide the difference.
    let look_alike = precision.format(*actual) == precision.format(*expected);
    let spell = |number: Number| match holds
        || !look_alike
        || precision.rounded(number.as_f64()) == number.as_f64()
    {
        true => precision.format(number),
        false => Scalar::Double.format(number),
    };
    let (claim, actual, expected) = (
        format!("{} {sign} {}{within}", text(left), text(right)),
        spell(*actual),
        spell(*expected),
    );
    if holds {
        let is_plain = !tells_value || [text(left), text(right)].contains(&actual);
        return Ok(if is_plain { claim } else { format!("{claim}: it is {actual}") });
    }
    Err(Diagnostic::error(
        Code::ExpectationFailed,
        format!("{} is {actual}, but {relation}{expected} was expected", text(left)),
    )
    .at(left.clone())
    .help(match left.text().contains("profile.") {
        true => {
            "the profile shows which lines add to this total; `%help profile` says what it counts"
        }
        false => "`%show` the buffers that it reads, and work out by hand what they should hold",
    }))
}
