//! A call that fits no form of a built-in, or several.

use crate::Subject;
use clbook_language::{Scalar, lexer};
use clbook_report::Diagnostic;
use clbook_source::{CType, Expression, Place};

pub fn explain(
    mut diagnostic: Diagnostic,
    subject: &Subject,
    name: &str,
    at: &Place,
) -> Diagnostic {
    // A driver's macro may have given the function another name.
    let calls = || subject.model.calls.iter().filter(|call| call.at.contains(&at.start));
    let call =
        calls().find(|call| call.name == name).or(calls().find(|call| call.at.start == at.start));
    let name = call.map_or(name, |call| &call.name);
    let arguments = call.map_or(&[][..], |call| &call.arguments);
    if call.is_some() && arguments.iter().all(|argument| *argument.ty.innermost() != CType::Unknown)
    {
        let types: Vec<String> =
            arguments.iter().map(|argument| subject.model.spell(&argument.ty)).collect();
        diagnostic.message =
            format!("there is no form of `{name}` that takes ({})", types.join(", "));
    }
    let is_atomic = name.starts_with("atom");
    let double = CType::Scalar(Scalar::Double);
    let target = arguments.first().and_then(|first| first.ty.target()).and_then(CType::scalar);
    let help = match arguments.iter().find(|argument| argument.ty == double && argument.constant.is_some()) {
        _ if is_atomic && target.is_some_and(|scalar| scalar.is_float()) => {
            "atomics work on `int` and `uint` only; add floats up with a reduction in local memory".to_owned()
        }
        _ if is_atomic => format!("pass the address of an `int` or `uint` in global or local memory: `{name}(&a[i], …)`"),
        Some(literal) => format!("`{0}` is a double: write `{0}f` to make it a float", subject.quote(&literal.at)),
        None if name == "abs" => "`abs` is for integers; for a float write `fabs`".to_owned(),
        None => signed_difference(subject, arguments).unwrap_or_else(|| {
            "give all the arguments one type, with a cast such as `(float)i` or `(int)n`; maths functions take floats".to_owned()
        }),
    };
    diagnostic.help(help)
}

/// For `max(i - 1, 0)` with an unsigned `i`, where `0u` would compile and then not clamp.
fn signed_difference(subject: &Subject, arguments: &[Expression]) -> Option<String> {
    let mut others = arguments.iter().filter(|it| it.ty != CType::Scalar(Scalar::Int));
    let (only, None) = (others.next()?, others.next()) else { return None };
    let text = subject.quote(&only.at);
    let is_unsigned =
        matches!(only.ty, CType::Size { signed: false } | CType::Scalar(Scalar::UInt));
    let tokens = Vec::from_iter(lexer::tokens(&text));
    let mut depth = 0;
    let subtracts = tokens.windows(2).any(|pair| {
        depth += pair[0].nesting();
        depth == 0 && pair[0].text == "-" && pair[1].text != ">"
    });
    (is_unsigned && subtracts && arguments.len() > 1).then(|| {
        format!("`{text}` is unsigned, so below 0 it becomes a huge number: write `(int)({text})`")
    })
}
