//! Barriers and group functions that only some work-items reach.

use super::context::Run;
use clbook_report::{Code, Diagnostic};
use clbook_simulator::{Divergence, Fault, Finding};

pub fn diagnose(run: &Run, finding: &Finding) -> Option<Diagnostic> {
    let (subject, site, group) =
        (run.subject(), &finding.event.site, run.coordinates(finding.event.group));
    let Divergence { is_sub_group, is_barrier, reached, all, elsewhere } = match &finding.fault {
        Fault::Divergence(divergence) => divergence,
        Fault::UnevenCopy => {
            let error = Diagnostic::error(
                Code::BarrierDivergence,
                format!("the work-items of group {group} give this copy different arguments"),
            );
            return Some(error.at(run.span(site)).because("a group makes one copy together").help(
                "give the start of the group's whole block and its length, with `get_group_id` in place of `get_global_id` or `get_local_id`",
            ));
        }
        _ => return None,
    };
    let what = if *is_barrier { "barrier" } else { "call" };
    let team = if *is_sub_group {
        format!("a sub-group of group {group}")
    } else {
        format!("group {group}")
    };
    let message = match elsewhere {
        None => format!("only {reached} of the {all} work-items in {team} reached this {what}"),
        Some(_) => format!("the work-items of {team} wait at different {what}s"),
    };
    let reason = match is_barrier {
        true => {
            "a barrier waits for every work-item of the group, so on a GPU this can hang or give wrong results"
        }
        false => "the work-items do this together, so on a GPU it can hang or give wrong results",
    };
    let diagnostic = Diagnostic::error(Code::BarrierDivergence, message)
        .at(run.span(site))
        .also(elsewhere.as_ref().and_then(|it| run.span(it)), "the others wait here")
        .because(reason);
    // The test may stand around the call of a function that holds the barrier.
    let places: Vec<_> = site.0.iter().filter_map(|frame| run.place_of(frame)).collect();
    let mut calls = places
        .iter()
        .filter_map(|at| subject.model.calls.iter().rfind(|call| call.at.start == at.start));
    let early_return = calls.clone().find_map(|call| {
        subject.model.functions[call.function?]
            .early_returns
            .iter()
            .find(|it| it.start < call.at.start)
    });
    Some(match (early_return, calls.find_map(|call| call.condition.as_ref())) {
        (Some(early), _) if elsewhere.is_none() => diagnostic
            .also(subject.span(early), "the others may have left here")
            .help(format!("do not return before the {what}: put the work, but not the {what}, inside an `if`")),
        (_, Some(condition)) => diagnostic
            .also(subject.span(condition), "this differs between work-items")
            .help(format!("move the {what} out of the `if`; a loop around it must run equally often for all of the group")),
        _ => diagnostic.help(format!("every work-item of a group must reach the same {what}s, the same number of times")),
    })
}
