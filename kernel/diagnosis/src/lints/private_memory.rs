//! Private variables too large for a work-item to have.

use crate::Subject;
use clbook_report::{Code, Diagnostic, Severity, words};
use clbook_source::{Space, Variable};

/// NVIDIA's limit for one work-item.
const TOO_LARGE: usize = 512 << 10;
/// A CPU driver keeps a whole group's copies on one stack of about 8 MiB.
const RISKY: usize = 64 << 10;
const RISKY_FOR_A_GROUP: usize = 1 << 20;

pub fn check(subject: &Subject) -> Vec<Diagnostic> {
    let diagnose = |function| {
        let (largest, size) = usage(subject, &[function])?;
        let severity = if size >= TOO_LARGE { Severity::Error } else { Severity::Warning };
        (size > RISKY).then(|| explain(subject, severity, largest, size))
    };
    (0..subject.model.functions.len()).filter_map(diagnose).collect()
}

/// The likely cause of a crash, if a work-group's private memory is large.
pub fn overflow(subject: &Subject, kernel: usize, group_size: usize) -> Option<Diagnostic> {
    let (largest, size) = usage(subject, &subject.model.reachable(kernel))?;
    let total = size.saturating_mul(group_size);
    let note = format!(
        "the kernel crashed, with {} of it for a group of {group_size}",
        words::bytes(total as u64)
    );
    (total >= RISKY_FOR_A_GROUP)
        .then(|| explain(subject, Severity::Error, largest, size).because(note))
}

/// The largest private variable of some functions, and the size of them all.
fn usage<'a>(subject: &'a Subject, functions: &[usize]) -> Option<(&'a Variable, usize)> {
    let model = &subject.model;
    let private = || {
        let inside = functions.iter().flat_map(|&function| model.variables_in(function));
        inside.filter(|variable| variable.space == Space::Private)
    };
    let total =
        private().map(|variable| model.least_size(&variable.ty)).fold(0, usize::saturating_add);
    Some((private().max_by_key(|variable| model.least_size(&variable.ty))?, total))
}

fn explain(subject: &Subject, severity: Severity, largest: &Variable, size: usize) -> Diagnostic {
    let (name, (element, count)) = (&largest.name, largest.ty.flattened());
    let message = format!(
        "with `{name}`, every work-item needs {} of private memory",
        words::bytes(size as u64)
    );
    Diagnostic::new(severity, Code::PrivateMemory, message)
        .at(subject.span(&largest.declarator))
        .because("each work-item has its own copy, in registers or on a small stack; a few KiB is already a lot")
        .help(format!(
            "make `{name}` smaller, or pass a buffer `global {} *{name}` in which each work-item has its own part, \
             starting at `get_global_id(0) * {}`",
            subject.model.spell(element),
            count.unwrap_or(1),
        ))
}
