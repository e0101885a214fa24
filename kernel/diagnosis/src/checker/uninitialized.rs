//! Values that were never set. The checker names the line where one finally matters; the program's
//! flows lead from there back to the variable.

use super::Context;
use super::log::{Fault, Finding};
use clbook_report::{Diagnostic, Span};
use clbook_source::{Access, CType, Holder, Space, Use, Variable, closure};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    /// It is read before anything is written to it.
    NeverSet,
    SetOnSomePaths,
    SetInPart,
}

/// Only sure cases are told where Oclgrind takes other values for unset ones: the garbage from
/// other errors, and whatever a built-in gets from an image.
pub fn diagnose(context: &Context, other_errors: bool) -> Vec<Diagnostic> {
    let mut parameters = (0..).map_while(|position| context.run.text.parameter(position));
    let only_sure = other_errors || parameters.any(|parameter| parameter.ty == CType::IMAGE);
    let mut causes: Vec<(usize, Doubt, Vec<&Finding>)> = Vec::new();
    let mut untraced = None;
    for finding in context.findings(|fault| *fault == Fault::Uninitialized) {
        let (padded, others): (Vec<usize>, _) = sources(context, finding)
            .into_iter()
            .partition(|&variable| only_padding(context, finding, variable));
        let suspects = others.into_iter().filter_map(|it| Some((it, doubt(context, it)?)));
        let is_known = |variable: usize| causes.iter().any(|cause| cause.0 == variable);
        let Some((variable, doubt)) =
            suspects.min_by_key(|&(variable, doubt)| (doubt, !is_known(variable)))
        else {
            untraced = untraced.or(Some(finding).filter(|_| padded.is_empty()));
            continue;
        };
        let sure = doubt == Doubt::NeverSet && !may_be_set_elsewhere(context, variable);
        match causes.iter_mut().find(|cause| cause.0 == variable) {
            Some(cause) => cause.2.push(finding),
            None if sure || !only_sure => causes.push((variable, doubt, vec![finding])),
            None => {}
        }
    }
    if let Some(finding) = untraced.filter(|_| causes.is_empty() && !only_sure) {
        return vec![unexplained(context, finding)];
    }
    causes
        .iter()
        .map(|(variable, doubt, findings)| explain(context, *variable, *doubt, findings))
        .collect()
}

/// Only a note, since the checker also takes some harmless values for unset ones.
fn unexplained(context: &Context, finding: &Finding) -> Diagnostic {
    let at = context.span(&finding.sites[0], None);
    let place = at.as_ref().map_or("the kernel".to_owned(), |at| format!("line {}", at.line()));
    Diagnostic::note("uninitialized-read", format!("{place} may use a value that was never set"))
        .at(at)
        .help("see that each variable there has a value on every path")
}

/// Copying a struct copies its padding, which nothing sets. That is no fault if every member is set.
fn only_padding(context: &Context, finding: &Finding, variable: usize) -> bool {
    let model = &context.subject().model;
    let ty = &model.variables[variable].ty;
    let mut unset = model.members_within(ty.target().unwrap_or(ty));
    if unset.is_empty() || !finding.sites[0].instruction.contains("memcpy") {
        return false;
    }
    for used in model
        .uses_of(variable)
        .filter(|used| matches!(used.access, Access::Write | Access::Address))
    {
        let Some(last) = used.members.last() else { return true };
        let within = model.members_within(&model.member(*last).ty);
        unset.retain(|member| !used.members.contains(member) && !within.contains(member));
    }
    unset.is_empty()
}

fn is_shared(variable: &Variable) -> bool {
    variable.space == Space::Local || matches!(variable.ty, CType::Pointer(_, Space::Local))
}

/// By another work-item, or in a loop's earlier turn, if the first read is under a condition.
fn may_be_set_elsewhere(context: &Context, index: usize) -> bool {
    let model = &context.subject().model;
    let first_read = model.uses_of(index).next().map_or(0, |used| used.depth);
    is_shared(&model.variables[index])
        || model.uses_of(index).any(|used| used.access == Access::Write && used.depth < first_read)
}

/// The variables whose values can reach the statement of a finding, the nearest first.
fn sources(context: &Context, finding: &Finding) -> Vec<usize> {
    let (subject, at) = (context.subject(), context.place(&finding.sites[0]).start);
    let model = &subject.model;
    let ends = || {
        model
            .words
            .iter()
            .filter(|word| matches!(&*word.text, ";" | "{" | "}"))
            .map(|word| &word.at)
    };
    // A macro's statements all have the macro's place.
    let start = ends().filter(|end| end.end <= at).map(|end| end.end).max().unwrap_or(0);
    let statement = start..ends().filter(|end| end.end > at).map(|end| end.end).min().unwrap_or(at);
    let read = model
        .uses
        .iter()
        .filter(|used| statement.contains(&used.at.start) && used.access != Access::Write);
    let called = model.calls.iter().filter(|call| statement.contains(&call.at.start));
    let direct = read
        .map(|used| Holder::Variable(used.variable))
        .chain(called.map(|call| Holder::Result(call.name.clone())));
    let holders = closure(direct, |holder| {
        let inflows = model.flows.iter().filter(|(_, to)| to == holder);
        Vec::from_iter(inflows.map(|(from, _)| from.clone()))
    });
    let variables = holders
        .into_iter()
        .filter_map(|holder| if let Holder::Variable(index) = holder { Some(index) } else { None });
    variables.filter(|&index| context.run.text.holds(model.variables[index].function)).collect()
}

fn doubt(context: &Context, index: usize) -> Option<Doubt> {
    let model = &context.subject().model;
    let variable = &model.variables[index];
    let from_host = variable.function == context.run.text.kernel && is_shared(variable);
    if let Some(initializer) = &variable.initializer {
        let feeds_itself =
            |used: &Use| used.access == Access::Read && initializer.at.contains(&used.at.start);
        return model.uses_of(index).any(feeds_itself).then_some(Doubt::NeverSet);
    }
    if variable.is_parameter && !from_host {
        return None;
    }
    let mut before_reading = model
        .uses_of(index)
        .take_while(|used| matches!(used.access, Access::Write | Access::Address))
        .peekable();
    if before_reading.peek().is_none() {
        return Some(Doubt::NeverSet);
    }
    let is_whole = |used: &&Use| used.access == Access::Write && !used.is_part;
    let wholes: Vec<&Use> = before_reading.filter(is_whole).collect();
    match wholes.iter().any(|used| used.depth <= variable.depth) {
        true => None,
        false => Some(if wholes.len() == 1 { Doubt::SetOnSomePaths } else { Doubt::SetInPart }),
    }
}

fn explain(context: &Context, index: usize, doubt: Doubt, findings: &[&Finding]) -> Diagnostic {
    let (subject, site) = (context.subject(), &findings[0].sites[0]);
    let (model, variable) = (&subject.model, &subject.model.variables[index]);
    let reads =
        || model.uses_of(index).filter(|used| matches!(used.access, Access::Read | Access::Update));
    let on_line = reads()
        .find(|used| subject.unit.line_of(&used.at) == site.line)
        .filter(|_| doubt != Doubt::NeverSet);
    let read = on_line.or(reads().next()).or(model.uses_of(index).last());
    let (name, span, matters) =
        (&variable.name, context.span(site, read), context.span(site, None));
    let is_aggregate = variable.ty.target().is_some()
        || matches!(variable.ty, CType::Record(_) | CType::Vector(..));
    let message = match doubt {
        Doubt::NeverSet => format!("`{name}` is read before it has been given a value"),
        Doubt::SetInPart if is_aggregate => format!(
            "{} read a part of `{name}` that has not been given a value",
            context.item(site.item)
        ),
        _ => format!("{} read `{name}` without having given it a value", context.item(site.item)),
    };
    let is_update = read.is_some_and(|used| used.access == Access::Update);
    let elsewhere = matters
        .map(|at| Span::of_line(&at.source, at.line()))
        .filter(|matters| span.as_ref().is_none_or(|span| span.line() != matters.line()));
    let diagnostic = Diagnostic::error("uninitialized-read", message)
        .at(span)
        .label(if is_update { "this reads the old value first" } else { "read here" })
        .also(subject.span(&variable.declarator), "declared here with no value")
        .also(elsewhere, "the unknown value is used here")
        .because("it holds whatever was in that memory before: often 0 on a CPU, by luck, and garbage on a GPU");
    let declaration = subject.declaration(variable);
    let multiplies =
        read.is_some_and(|used| subject.unit.text()[used.at.end..].trim_start().starts_with("*="));
    let help = match &variable.ty {
        _ if is_shared(variable) => format!(
            "local memory is never zeroed for you: have the work-items write every part of `{name}` that is read, then call `barrier(CLK_LOCAL_MEM_FENCE);`"
        ),
        CType::Array(..) if multiplies => {
            format!("a product starts from 1: set every element of `{name}` to 1 in a loop first")
        }
        CType::Array(..) | CType::Record(_) => {
            format!("declare it as `{declaration} = {{0}};` to start with zeros")
        }
        CType::Pointer(..) => format!("point `{name}` at something where it is declared"),
        _ => format!("give it a first value, as in `{declaration} = {};`", u8::from(multiplies)),
    };
    context.counted(diagnostic, findings, "did so").help(help)
}
