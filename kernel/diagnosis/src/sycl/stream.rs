//! Text that a `sycl::stream` had no room for.

use super::Run;
use clbook_report::{Code, Diagnostic};
use clbook_simulator::{Fault, Finding};

pub fn diagnose(run: &Run, findings: &[Finding]) -> Option<Diagnostic> {
    let full = findings.iter().filter_map(|it| match it.fault {
        Fault::StreamFull { is_whole } => Some((it, is_whole)),
        _ => None,
    });
    let (text, (finding, is_whole)) = (run.text(), full.max_by_key(|(_, is_whole)| *is_whole)?);
    let at = run.place(&finding.event.site);
    // A stream is emptied where the kernel ends, which no line of the kernel stands for.
    let end = if finding.event.site.0.is_empty() { text.until(at, &[";"]) } else { at };
    let declared =
        text.variable_of(&["stream"], end).map(|it| it..text.partner(it + 1).unwrap_or(it) + 1);
    let (message, help) = match is_whole {
        true => (
            "the stream filled up, and the rest of the output was lost",
            "raise its first number, which is the bytes that all work-items together may print; or print less",
        ),
        false => (
            "a work-item printed more than the stream holds for one, and some of it was lost",
            "raise its second number, which is the bytes that a work-item may print up to a `sycl::endl`, and keep the first above it",
        ),
    };
    let printed = (!finding.event.site.0.is_empty()).then(|| text.span(at..at + 1));
    let warning = Diagnostic::warning(Code::PrintfTruncated, message)
        .because("SYCL drops what does not fit, without a word")
        .help(help);
    Some(match declared {
        Some(it) => warning.at(text.span(it)).also(printed, "this did not fit"),
        None => warning.at(text.span(at..at + 1)),
    })
}
