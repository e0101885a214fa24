//! Values that were never set.

mod cures;

use super::context::Run;
use crate::account::{grouped, is_unset_by_another_fault, name};
use clbook_report::{Code, Diagnostic, Span};
use clbook_simulator::{Fault, Finding, Kind, Place, Role, Site, Space};
use clbook_source::{Access, CType, Use};

pub fn diagnose(run: &Run, findings: &[Finding]) -> Vec<Diagnostic> {
    let unset = findings.iter().filter_map(|finding| match &finding.fault {
        Fault::Uninitialized { origin, read }
            if !is_unset_by_another_fault(origin, findings)
                && !is_optional_member(run, finding, origin, read.as_ref()) =>
        {
            Some((&origin.object, (finding, origin, read.as_ref())))
        }
        _ => None,
    });
    let explain_all = |cause: Vec<(&Finding, &Place, Option<&Site>)>| {
        let (finding, origin, read) = cause[0];
        let diagnostic = match origin.object.role {
            Role::Result => no_result(run, finding, origin, read),
            _ => explain(run, finding, origin, read.unwrap_or(&finding.event.site)),
        };
        run.grid().counted(diagnostic, &Vec::from_iter(cause.iter().map(|it| it.0)), "did so")
    };
    grouped(unset).into_iter().map(explain_all).collect()
}

fn no_result(run: &Run, finding: &Finding, origin: &Place, read: Option<&Site>) -> Diagnostic {
    let function = &origin.object.name;
    Diagnostic::error(
        Code::UninitializedRead,
        format!(
            "{} reached the end of `{function}` with no `return`",
            run.grid().who(&finding.event)
        ),
    )
    .at(read.and_then(|site| run.span(site)).or(run.span(&finding.event.site)))
    .also(run.span(&finding.event.site), "its result is used here")
    .help(format!("end `{function}` with a `return` for the cases that its tests leave out"))
}

fn explain(run: &Run, finding: &Finding, origin: &Place, read: &Site) -> Diagnostic {
    let (subject, variable) = (run.subject(), run.declaration(&origin.object));
    // The mistake is in the function that owns the variable, even if a helper does the reading.
    let owner = variable.and_then(|it| it.function).map(|it| &subject.model.functions[it].name);
    let own =
        Site(read.0.iter().skip_while(|frame| Some(&frame.function) != owner).cloned().collect());
    let [(used, span), (_, inner)] = [if own.0.is_empty() { read } else { &own }, read]
        .map(|site| run.access(site, Kind::Read, &origin.object));
    let is_whole_vector = matches!(variable.map(|it| &it.ty), Some(CType::Vector(..)))
        && used.is_some_and(|it| !it.is_part)
        && origin.offset == Some(0);
    let part = if is_whole_vector { origin.object.name.clone() } else { name(origin) };
    let line = |it: &Option<Span>| it.as_ref().map(|it| (it.source.name.clone(), it.line()));
    let matters = run.span(&finding.event.site);
    let elsewhere =
        matters.clone().filter(|_| ![line(&span), line(&inner)].contains(&line(&matters)));
    let declared = match origin.object.space {
        Space::Global => "nothing has written that part of this buffer",
        _ => "declared here with no value",
    };
    let is_update = used.is_some_and(|used| used.access == Access::Update);
    run.grid()
        .unset(finding, &part)
        .label(if is_update { "this reads the old value first" } else { "read here" })
        .also(variable.map(|it| subject.span(&it.declarator)), declared)
        .also(inner.clone().filter(|_| line(&inner) != line(&span)), "by this")
        .also(
            elsewhere.map(|at| Span::of_line(&at.source, at.line())),
            "the unknown value is used here",
        )
        .at(span)
        .help(cures::of(run, origin, variable, used))
}

/// A struct is stored whole, and the member that is unset here is set on another path. So is the
/// record of a ray that hit nothing, and whoever reads it knows not to look.
fn is_optional_member(run: &Run, finding: &Finding, origin: &Place, read: Option<&Site>) -> bool {
    let model = &run.subject().model;
    let used = run.access(&finding.event.site, Kind::Read, &origin.object).0;
    let is_stored_whole = read.is_none_or(|it| *it == finding.event.site)
        && used.is_none_or(|it| it.members.is_empty());
    let sets_it = |used: &Use| {
        let member = used.members.last().map(|&(it, at)| &*model.records[it].members[at].name);
        let variable = run.variable(used);
        used.access != Access::Read
            && run.text.holds(used.function)
            && (variable.name == origin.object.name
                || matches!(variable.ty, CType::Pointer(_, clbook_source::Space::Private)))
            && origin.path.split(['.', '[']).any(|part| Some(part) == member)
    };
    is_stored_whole && model.uses.iter().any(sets_it)
}
