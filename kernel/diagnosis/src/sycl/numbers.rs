//! Arithmetic whose result C++ leaves undefined.

use super::Run;
use crate::account;
use clbook_report::Diagnostic;
use clbook_simulator::{Fault, Finding, Hazard, Number};

pub fn type_name(number: Number) -> &'static str {
    match number {
        Number::Unsigned(8) => "unsigned char",
        Number::Unsigned(16) => "unsigned short",
        Number::Unsigned(32) => "unsigned",
        Number::Unsigned(_) => "unsigned long",
        Number::Float(16) => "sycl::half",
        other => account::type_name(other),
    }
}

pub fn diagnose(run: &Run, finding: &Finding) -> Option<Diagnostic> {
    let Fault::Arithmetic { hazard, ty, operands } = &finding.fault else { return None };
    let (text, at) = (run.text(), run.place(&finding.event.site));
    let diagnostic = account::arithmetic(
        &run.grid().who(&finding.event),
        *hazard,
        *ty,
        operands,
        None,
        type_name,
    );
    let diagnostic = match hazard {
        Hazard::ZeroDivisor(_) => {
            let bracket = text.partner(at + 1).map(|end| at + 1..end + 1);
            let divisor = bracket.or(text.element(at + 1).map(|it| it.whole)).filter(|_| text.word(at).starts_with(['/', '%']));
            let divisor = divisor.map_or("the divisor".to_owned(), |it| format!("`{}`", text.quote(it)));
            diagnostic.help(format!("test that {divisor} is not 0 first, with `if`, `&&` or `?:`"))
        }
        Hazard::Overflow(_) if *ty == Number::Signed(64) => {
            diagnostic.help("use smaller numbers, or `double`; if it is meant to wrap, as in a hash, use `uint64_t`")
        }
        Hazard::Overflow(_) => diagnostic.help(
            "cast an operand to `int64_t` before the arithmetic, and keep the result in one; if it is meant to wrap, as in a hash, use `unsigned`",
        ),
        Hazard::Unfit(_) => diagnostic.help(
            "bring it into range first, with `sycl::clamp`; a NaN or an infinity comes from something like a division by 0",
        ),
        _ => diagnostic,
    };
    Some(run.counted(diagnostic.at(text.span(text.callee(at))), &[finding], "did so"))
}
