//! Values that were never set.

use super::context::{Run, grouped, name};
use clbook_report::{Code, Diagnostic, Span};
use clbook_simulator::{Fault, Finding, Kind, Place, Role, Site, Space};
use clbook_source::{Access, CType, Use, Variable};

pub fn diagnose(run: &Run, findings: &[Finding]) -> Vec<Diagnostic> {
    // To read before another work-item has written is a race, and a barrier mends both.
    let races = |origin: &Place| {
        findings.iter().any(|it| matches!(&it.fault, Fault::Race(race) if race.place.object == origin.object && race.is_read_first()))
    };
    let unset = findings.iter().filter_map(|finding| match &finding.fault {
        Fault::Uninitialized { origin, read } if !races(origin) => {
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
        run.counted(diagnostic, &Vec::from_iter(cause.iter().map(|it| it.0)), "did so")
    };
    grouped(unset).into_iter().map(explain_all).collect()
}

fn no_result(run: &Run, finding: &Finding, origin: &Place, read: Option<&Site>) -> Diagnostic {
    let function = &origin.object.name;
    Diagnostic::error(
        Code::UninitializedRead,
        format!("{} reached the end of `{function}` with no `return`", run.who(&finding.event)),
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
    let message = match finding.items.len() == crate::work_size::total(&run.launch.global) {
        true => format!("`{part}` is read before it has been given a value"),
        false => {
            format!("{} read `{part}` before it had been given a value", run.who(&finding.event))
        }
    };
    let line = |it: &Option<Span>| it.as_ref().map(|it| (it.source.name.clone(), it.line()));
    let matters = run.span(&finding.event.site);
    let elsewhere =
        matters.clone().filter(|_| ![line(&span), line(&inner)].contains(&line(&matters)));
    let is_update = used.is_some_and(|used| used.access == Access::Update);
    Diagnostic::error(Code::UninitializedRead, message)
        .label(if is_update { "this reads the old value first" } else { "read here" })
        .also(variable.map(|it| subject.span(&it.declarator)), "declared here with no value")
        .also(inner.clone().filter(|_| line(&inner) != line(&span)), "by this")
        .also(elsewhere.map(|at| Span::of_line(&at.source, at.line())), "the unknown value is used here")
        .at(span)
        .because("it holds whatever was in that memory before: often 0 on a CPU, by luck, and garbage on a GPU")
        .help(cure(run, origin, variable, used))
}

fn cure(run: &Run, origin: &Place, variable: Option<&Variable>, used: Option<&Use>) -> String {
    let name = &origin.object.name;
    if origin.object.space == Space::Local {
        return format!(
            "local memory is never zeroed for you: have the work-items write every part of `{name}` that is read, then call `barrier(CLK_LOCAL_MEM_FENCE);`"
        );
    }
    let Some(variable) = variable else {
        return format!("give `{name}` a value where it is declared");
    };
    let declaration = run.subject().declaration(variable);
    let multiplies =
        used.and_then(|used| run.assignment(used)).is_some_and(|it| it.operator == "*=");
    match &variable.ty {
        CType::Array(..) if multiplies => {
            format!("a product starts from 1: set every element of `{name}` to 1 in a loop first")
        }
        CType::Array(..) | CType::Record(_) => {
            format!("declare it as `{declaration} = {{0}};` to start with zeros")
        }
        CType::Pointer(..) => format!("point `{name}` at something where it is declared"),
        _ => format!("give it a first value, as in `{declaration} = {};`", u8::from(multiplies)),
    }
}
