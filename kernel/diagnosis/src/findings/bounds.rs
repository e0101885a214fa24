//! Reads and writes outside a buffer, an array or an image.

mod cures;

use super::context::Run;
use crate::account::{self, Stray, did};
use clbook_report::{Code, Diagnostic, Severity, Span};
use clbook_simulator::{Fault, Finding, Kind};

pub fn diagnose(run: &Run, findings: &[Finding]) -> Vec<Diagnostic> {
    let causes = account::strays(findings, |site| run.line(site));
    let mut found: Vec<Diagnostic> = causes.iter().map(|cause| explain(run, cause)).collect();
    for diagnostic in findings.iter().filter_map(|finding| other(run, finding)) {
        let is_repeat = |known: &Diagnostic| {
            known.line() == diagnostic.line()
                || known.code == diagnostic.code && known.message == diagnostic.message
        };
        if !found.iter().any(is_repeat) {
            found.push(diagnostic);
        }
    }
    found
}

/// For a launch that a host program makes itself. It is only a warning, since a device that shares all
/// of the host's memory allows it.
pub fn host_address(run: &Run, finding: &Finding) -> Option<Diagnostic> {
    let Fault::BadPointer { kind, is_null: false, .. } = finding.fault else { return None };
    Some(
        account::host_pointer(Severity::Warning, kind, None)
            .at(run.span(&finding.event.site))
            .help("put the values themselves in the struct, or pass them as a buffer of their own"),
    )
}

fn explain(run: &Run, cause: &[Stray]) -> Diagnostic {
    let locate = |it: &Stray| run.access(&it.finding.event.site, it.kind, it.object);
    let (first, (used, span)) = (&cause[0], locate(&cause[0]));
    let kind = account::kind_of(cause, |it| locate(it).1);
    let mut diagnostic = first.error(&run.grid().who(&first.finding.event), kind).at(span.clone());
    for other in cause {
        let same = |marked: &Span, there: &Span| {
            (there.line(), there.text()) == (marked.line(), marked.text())
        };
        let is_new = |there: &Span| {
            !span
                .iter()
                .chain(diagnostic.related.iter().map(|(it, _)| it))
                .any(|it| same(it, there))
        };
        let there = locate(other).1.filter(is_new);
        diagnostic = diagnostic.also(there, format!("also outside {}", other.object.name));
    }
    if let Some((declaration, _)) =
        run.region(first.object).and_then(|region| region.buffer.as_ref())
    {
        diagnostic =
            diagnostic.because(format!("`{}` is the buffer `{declaration}`", first.object.name));
    }
    let findings: Vec<&Finding> = cause.iter().map(|it| it.finding).collect();
    run.grid().counted(diagnostic, &findings, "went outside").help(cures::of(run, first, used))
}

fn other(run: &Run, finding: &Finding) -> Option<Diagnostic> {
    let (who, site) = (run.grid().who(&finding.event), &finding.event.site);
    let diagnostic = match &finding.fault {
        Fault::BadPointer { kind, is_null: true, .. } => Diagnostic::error(
            Code::OutOfBounds,
            format!("{who} {} through a null pointer", did(*kind)),
        )
        .help("point it at a buffer or an array first, or test it with `if`"),
        Fault::BadPointer { kind, .. } => Diagnostic::error(
            Code::OutOfBounds,
            format!(
                "{who} {} through a pointer that leads to none of this launch's memory",
                did(*kind)
            ),
        )
        .because("an address from the host, or from an earlier launch, means nothing here")
        .help("keep an index in place of the pointer, and pass the buffer as a parameter"),
        Fault::BadLane { index, lanes } => Diagnostic::error(
            Code::OutOfBounds,
            format!("{who} used lane {index} of a vector that has {lanes}"),
        )
        .help(format!("keep the index from 0 to {}", lanes - 1)),
        Fault::Misaligned { place, alignment } => account::misaligned(&who, place, *alignment)?
        .help("do not cast the pointer: `vload4(0, p)` and `vstore4(v, 0, p)` work at any element"),
        Fault::OutsideImage { kind, image, at, sides } => {
            outside_image(&who, *kind, &image.name, at, sides)
        }
        _ => return None,
    };
    Some(run.grid().counted(diagnostic.at(run.span(site)), &[finding], "did so"))
}

fn outside_image(who: &str, kind: Kind, name: &str, at: &[i64], sides: &[usize]) -> Diagnostic {
    let at: Vec<String> = at.iter().map(i64::to_string).collect();
    let size = clbook_language::launch::format_size(sides);
    let error = Diagnostic::error(
        Code::OutOfBounds,
        format!("{who} {} outside the image `{name}`", did(kind)),
    )
    .because(format!("it asked for the pixel ({}), and the image is {size}", at.join(", ")));
    match kind {
        Kind::Read => error.help("read with a sampler that has `CLK_ADDRESS_CLAMP_TO_EDGE` or `CLK_ADDRESS_CLAMP`"),
        _ => error.because("a sampler keeps reads inside an image, but nothing does so for writes").help(format!(
            "the width comes first, in `global=WIDTHxHEIGHT` and in `(int2)(x, y)`; for a larger launch, return early with \
             `if (x >= get_image_width({name}) || y >= get_image_height({name})) return;`"
        )),
    }
}
