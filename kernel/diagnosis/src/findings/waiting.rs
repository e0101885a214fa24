//! Waiting that may never end, and waiting that is missing.

use super::context::{Run, name};
use clbook_report::{Code, Diagnostic};
use clbook_simulator::{Fault, Finding, Waiting};
use clbook_source::Access;

pub fn diagnose(run: &Run, finding: &Finding) -> Option<Diagnostic> {
    let (who, span) = (run.who(&finding.event), run.span(&finding.event.site));
    let wait = || {
        match kept_event(run, finding) {
        Some(event) => format!("call `wait_group_events(1, &{event});`"),
        None => "keep the event that the copy returns, `event_t done = …`, and call `wait_group_events(1, &done);`".to_owned(),
    }
    };
    Some(match &finding.fault {
        Fault::Waiting(waiting) => may_hang(&who, *waiting).at(span),
        Fault::MissingWait { used: None } => {
            Diagnostic::error(Code::MissingWait, "the kernel ends without waiting for this copy")
                .at(span)
                .because("the copy may still be under way then, so its data can be lost")
                .help(format!("{} before the end", wait()))
        }
        Fault::MissingWait { used: Some((event, place)) } => Diagnostic::error(
            Code::MissingWait,
            format!("{} used {} while this copy was still under way", run.who(event), name(place)),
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

fn may_hang(who: &str, waiting: Waiting) -> Diagnostic {
    let lock_step = "a GPU runs a group's work-items in lock-step, and a CPU one after another, so the one that is waited for may never get its turn";
    let (message, reason, help) = match waiting {
        Waiting::ForItsGroup { is_lock: true } => (
            "waits in this loop for a lock that another of its group holds",
            lock_step,
            "do without the lock: make the update one atomic, such as `atomic_add`, or reduce in local memory with barriers",
        ),
        Waiting::ForItsGroup { .. } => (
            "waits in this loop for another work-item of its group",
            lock_step,
            "in place of the loop, put a `barrier` after the write, where every work-item reaches it",
        ),
        Waiting::ForAnotherGroup => (
            "waits in this loop for something that only a later work-group could do",
            "a device runs a few groups at a time, and starts no more until those end",
            "split the kernel in two at this point, and launch one after the other",
        ),
        Waiting::ForKeptLock => (
            "waits in this loop for a lock that is never given back",
            "its holder has ended or waits elsewhere, or its buffer began as locked",
            "give it back on every path, with `atomic_xchg`; better still, do without the lock, and make the update one atomic",
        ),
        Waiting::ForEver { reads_shared: true } => (
            "waits in this loop for a change that no work-item makes",
            "each round is the same as the last",
            "see that some work-item writes the value that ends the loop, and that nothing stops it from getting there",
        ),
        Waiting::ForEver { .. } => (
            "never leaves this loop",
            "each round is the same as the last",
            "change what the loop tests, in each round",
        ),
    };
    Diagnostic::error(Code::MayHang, format!("{who} {message}")).because(reason).help(help)
}
