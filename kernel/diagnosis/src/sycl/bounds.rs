//! Reads and writes outside an accessor, an allocation or an array.

use super::Run;
use crate::account::{self, Stray, did};
use clbook_report::{Code, Diagnostic, words};
use clbook_simulator::{Fault, Finding, Space};

pub fn diagnose(run: &Run, findings: &[Finding]) -> Vec<Diagnostic> {
    let causes = account::strays(findings, |site| run.line(site));
    causes
        .iter()
        .map(|cause| explain(run, cause))
        .chain(findings.iter().filter_map(|it| other(run, it)))
        .collect()
}

fn explain(run: &Run, cause: &[Stray]) -> Diagnostic {
    let span = |it: &Stray| run.span(&it.finding.event.site);
    let (first, name) = (&cause[0], &cause[0].array);
    let kind = account::kind_of(cause, span);
    let (who, allocation) = (run.grid().who(&first.finding.event), run.allocation(first.object));
    if let Some(freed) = allocation.and_then(|it| it.freed.as_ref()) {
        return Diagnostic::error(
            Code::OutOfBounds,
            format!("{who} {} `{name}` after it had been freed", did(kind)),
        )
        .at(span(first))
        .also(run.scene.call(freed), "freed here")
        .help("free it last, after the `wait()` for every command that uses it");
    }
    let mut diagnostic = first.error(&who, kind).at(span(first));
    for other in cause.iter().filter(|it| span(it).text() != span(first).text()) {
        let is_new = diagnostic.related.iter().all(|(it, _)| *it != span(other));
        diagnostic = diagnostic
            .also(is_new.then(|| span(other)), format!("also outside {}", other.object.name));
    }
    let made = allocation.and_then(|it| run.scene.call(&it.made));
    let diagnostic = diagnostic
        .also(made, format!("{} allocated here", words::bytes(first.object.bytes as u64)));
    let findings = Vec::from_iter(cause.iter().map(|it| it.finding));
    run.counted(diagnostic, &findings, "went outside").help(cure(run, first))
}

/// A guard always silences the checker, but where the index or the size is wrong it only drops the
/// work, so it comes last.
fn cure(run: &Run, stray: &Stray) -> String {
    let (text, name, length, event) =
        (run.text(), &stray.array, stray.length, &stray.finding.event);
    if let Some(help) = counted_bytes(run, stray) {
        return help;
    }
    let element = run.element(&event.site);
    let indices = element.as_ref().map_or(&[][..], |it| &it.indices);
    let is_direct = element
        .as_ref()
        .is_some_and(|it| name.split(['[', '.']).any(|part| part == text.word(it.name)));
    let is_flattened = indices.len() > 1
        && stray.object.lengths.len() == 1
        && stray.bytes > 0
        && !name.contains('.');
    if is_flattened || run.launch.global.len() > 1 && stray.object.space == Space::Global {
        return "test each coordinate against its own side, as in `if (row < height && column < width)`; in a range the rows come first, and a flat index is `row * width + column`".to_owned();
    }
    let (Some(at), Some(value), true) =
        (indices.get(name.matches('[').count()), stray.index, is_direct)
    else {
        return format!(
            "keep every index of `{name}` from 0 to one less than its length, with an `if` where needed"
        );
    };
    let (index, last) = (text.quote(at.clone()), length.saturating_sub(1));
    let definitions =
        at.clone().filter_map(|it| text.initializer(text.declaration(text.word(it), it)?));
    let sources = Vec::from_iter(definitions.chain([at.clone()]));
    let asks = |names: &[&str]| sources.iter().any(|it| text.find(it.clone(), names).is_some());
    let is_local = stray.object.space == Space::Local;
    let tested = if index.contains(['&', '|', '^', '?', '<']) {
        format!("({index})")
    } else {
        index.clone()
    };
    let has_barriers = run.item(&event.site).is_some()
        && text.find(text.all(), &["group_barrier", "barrier"]).is_some();
    let guard = format!(
        "guard with `if ({tested} < {length})`{}",
        if has_barriers { ", and leave any barrier outside the test" } else { "" }
    );
    let items = crate::work_size::total(&run.launch.global);
    match value {
        ..0 | 0x8000_0000..=0xffff_ffff => format!(
            "`{index}` went below 0: treat the first elements separately, or clamp with `sycl::max(int({index}), 0)`"
        ),
        _ if index.parse::<usize>().is_ok() => {
            format!("the last element is `{name}[{last}]`: indices start at 0")
        }
        _ if is_local
            && event.group != [0; 3]
            && asks(&["get_global_id", "get_global_linear_id"]) =>
        {
            format!(
                "each work-group has a `{name}` of its own: index it with `get_local_id`, which starts from 0 in each"
            )
        }
        _ if is_local => format!(
            "if that element is needed, make `{name}` longer where it is declared; if not, {guard}"
        ),
        _ if event.item.is_some_and(|id| id[0] as i64 == value) && items > length => {
            format!(
                "there are more work-items than the {}: make `{name}` longer, or {guard}",
                words::count(length, "element")
            )
        }
        _ => format!(
            "`{index}` must be less than {length}: check how it is computed and where its loop ends, or {guard}"
        ),
    }
}

/// `(int *)malloc_device(n, q)`.
fn counted_bytes(run: &Run, stray: &Stray) -> Option<String> {
    let text = run.text();
    let call = text.callee(run.scene.place(&run.allocation(stray.object)?.made)?).end;
    let (function, size) = (text.before(call), call + 1..text.until(call + 1, &[","]));
    let is_bare = text.word(call) == "("
        && function.starts_with("malloc_")
        && text.find(size.clone(), &["sizeof", "*"]).is_none();
    let is_short = run.launch.global.iter().product::<usize>() > stray.length + 1
        && stray.object.element_bytes > 1;
    let (count, element) = (text.quote(size), &stray.object.element);
    (is_bare && is_short && !count.contains("byte")).then(|| format!("with no type, `{function}` counts bytes: if `{count}` counts elements, write `{function}<{element}>`"))
}

fn other(run: &Run, finding: &Finding) -> Option<Diagnostic> {
    let who = run.grid().who(&finding.event);
    let diagnostic = match &finding.fault {
        Fault::BadLane { index, lanes } => Diagnostic::error(Code::OutOfBounds, format!("{who} used element {index} of a `vec` that has {lanes}"))
            .help(format!("keep the index from 0 to {}", lanes - 1)),
        Fault::Misaligned { place, alignment } => account::misaligned(&who, place, *alignment)?
            .help("do not cast the pointer: read the elements one by one, or with a `vec`'s `load`, which works at any element"),
        _ => return None,
    };
    Some(run.counted(diagnostic.at(run.span(&finding.event.site)), &[finding], "did so"))
}
