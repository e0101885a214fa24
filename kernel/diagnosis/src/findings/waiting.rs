//! Waiting that may never end, and waiting that is missing.

use super::context::Run;
use crate::account::{may_hang, name};
use clbook_report::{Code, Diagnostic};
use clbook_simulator::{Fault, Finding};
use clbook_source::Access;

pub fn diagnose(run: &Run, finding: &Finding) -> Option<Diagnostic> {
    let (who, span) = (run.grid().who(&finding.event), run.span(&finding.event.site));
    let wait = || {
        match kept_event(run, finding) {
        Some(event) => format!("call `wait_group_events(1, &{event});`"),
        None => "keep the event that the copy returns, `event_t done = …`, and call `wait_group_events(1, &done);`".to_owned(),
    }
    };
    Some(match &finding.fault {
        Fault::Waiting(waiting) => {
            may_hang(&who, *waiting, ["barrier", "atomic_add", "atomic_xchg"]).at(span)
        }
        Fault::MissingWait { used: None } => {
            Diagnostic::error(Code::MissingWait, "the kernel ends without waiting for this copy")
                .at(span)
                .because("the copy may still be under way then, so its data can be lost")
                .help(format!("{} before the end", wait()))
        }
        Fault::MissingWait { used: Some((event, place)) } => Diagnostic::error(
            Code::MissingWait,
            format!(
                "{} used {} while this copy was still under way",
                run.grid().who(event),
                name(place)
            ),
        )
        .at(span)
        .also(run.span(&event.site), "used here")
        .because("a barrier does not wait for a copy")
        .help(format!("{} before line {}", wait(), run.line(&event.site))),
        _ => return None,
    })
}

/// Where the learner keeps a copy's event already.
fn kept_event(run: &Run, finding: &Finding) -> Option<String> {
    let (call, model) = (run.call_at(&finding.event.site)?, &run.subject().model);
    let declared = model.variables.iter().find(|variable| {
        variable.initializer.as_ref().is_some_and(|it| it.at.start == call.at.start)
    });
    let assigned = model
        .uses
        .iter()
        .filter(|used| used.access == Access::Write)
        .find(|used| run.assignment(used).is_some_and(|it| it.value.start == call.at.start));
    declared.map(|it| it.name.clone()).or(assigned.map(|it| run.quote(&it.at)))
}
