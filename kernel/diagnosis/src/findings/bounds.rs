//! Reads and writes outside a buffer, an array or an image.

mod cures;

use super::context::{Run, name};
use clbook_report::{Code, Diagnostic, Span, words};
use clbook_simulator::{Fault, Finding, Kind, Object, Place};

/// An index that is out of range, whatever it is an index of.
struct Stray<'a> {
    finding: &'a Finding,
    kind: Kind,
    object: &'a Object,
    /// The object's name, or that of the row or member.
    array: String,
    index: Option<i64>,
    length: usize,
    bytes: usize,
}

pub fn diagnose(run: &Run, findings: &[Finding]) -> Vec<Diagnostic> {
    // One line, or one set of work-items straying at several lines, is one mistake.
    let mut causes: Vec<Vec<Stray>> = Vec::new();
    for stray in findings.iter().filter_map(stray) {
        let related = |known: &Stray| {
            let [a, b] = [known.finding, stray.finding];
            run.line(&a.event.site) == run.line(&b.event.site) || a.items == b.items
        };
        match causes.iter_mut().find(|cause| cause.iter().any(related)) {
            Some(cause) => cause.push(stray),
            None => causes.push(vec![stray]),
        }
    }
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

fn stray(finding: &Finding) -> Option<Stray<'_>> {
    Some(match &finding.fault {
        Fault::OutOfBounds { kind, place: Place { object, offset, .. }, bytes } => {
            let length = object.lengths.first().copied().unwrap_or(1);
            let stride = object.lengths.iter().skip(1).product::<usize>() * object.element_bytes;
            let index = offset.map(|it| it.div_euclid(stride.max(1) as i64));
            Stray {
                finding,
                kind: *kind,
                object,
                array: object.name.clone(),
                index,
                length,
                bytes: *bytes,
            }
        }
        Fault::BadIndex { kind, array, index, length } => Stray {
            finding,
            kind: *kind,
            object: &array.object,
            array: name(array),
            index: Some(*index),
            length: *length,
            bytes: 0,
        },
        _ => return None,
    })
}

fn verb(kind: Kind) -> &'static str {
    match kind {
        Kind::Read => "read",
        Kind::Write => "wrote",
        Kind::Atomic => "updated",
    }
}

fn explain(run: &Run, cause: &[Stray]) -> Diagnostic {
    let locate = |it: &Stray| run.access(&it.finding.event.site, it.kind, it.object);
    let (first, (used, span)) = (&cause[0], locate(&cause[0]));
    // `a[i] += 1` reads first, but to the learner it is a write.
    let kind = cause
        .iter()
        .filter(|it| locate(it).1 == span)
        .map(|it| it.kind)
        .max()
        .unwrap_or(first.kind);
    let (who, verb, array) = (run.who(&first.finding.event), verb(kind), &first.array);
    let has = format!("{array} has {}", words::count(first.length, "element"));
    let message = match first.index {
        None => format!("{who} {verb} very far outside {array}; {has}"),
        Some(index) if (0..first.length as i64).contains(&index) => {
            format!(
                "{who} {verb} {} from {array}[{index}] on; {has}",
                words::bytes(first.bytes as u64)
            )
        }
        Some(index) => format!("{who} {verb} {array}[{index}]; {has}"),
    };
    let mut diagnostic = Diagnostic::error(Code::OutOfBounds, message).at(span.clone());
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
    run.counted(diagnostic, &findings, "went outside").help(cures::of(run, first, used))
}

fn other(run: &Run, finding: &Finding) -> Option<Diagnostic> {
    let (who, site) = (run.who(&finding.event), &finding.event.site);
    let diagnostic = match &finding.fault {
        Fault::BadPointer { kind, is_null: true } => Diagnostic::error(
            Code::OutOfBounds,
            format!("{who} {} through a null pointer", verb(*kind)),
        )
        .help("point it at a buffer or an array first, or test it with `if`"),
        Fault::BadPointer { kind, .. } => Diagnostic::error(
            Code::OutOfBounds,
            format!(
                "{who} {} through a pointer that leads to none of this launch's memory",
                verb(*kind)
            ),
        )
        .because("an address from the host, or from an earlier launch, means nothing here")
        .help("keep an index in place of the pointer, and pass the buffer as a parameter"),
        Fault::BadLane { index, lanes } => Diagnostic::error(
            Code::OutOfBounds,
            format!("{who} used lane {index} of a vector that has {lanes}"),
        )
        .help(format!("keep the index from 0 to {}", lanes - 1)),
        Fault::Misaligned { place, alignment } => Diagnostic::error(
            Code::MisalignedAccess,
            format!("{who} used an address that is not aligned for its type"),
        )
        .because(format!(
            "it lies {} into `{}`, and must lie at a multiple of {alignment}",
            words::count(place.offset? as usize, "byte"),
            place.object.name
        ))
        .because("a CPU may forgive this, but a GPU stops")
        .help("do not cast the pointer: `vload4(0, p)` and `vstore4(v, 0, p)` work at any element"),
        Fault::OutsideImage { kind, image, at, sides } => {
            outside_image(&who, *kind, &image.name, at, sides)
        }
        _ => return None,
    };
    Some(run.counted(diagnostic.at(run.span(site)), &[finding], "did so"))
}

fn outside_image(who: &str, kind: Kind, name: &str, at: &[i64], sides: &[usize]) -> Diagnostic {
    let at: Vec<String> = at.iter().map(i64::to_string).collect();
    let size = clbook_language::launch::format_size(sides);
    let error = Diagnostic::error(
        Code::OutOfBounds,
        format!("{who} {} outside the image `{name}`", verb(kind)),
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
