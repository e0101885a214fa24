//! Barriers and group functions that only some work-items reach.

use super::context::Run;
use clbook_report::{Code, Diagnostic};
use clbook_simulator::{Divergence, Fault, Finding};

pub fn diagnose(run: &Run, finding: &Finding) -> Option<Diagnostic> {
    let (subject, site, group) =
        (run.subject(), &finding.event.site, run.grid().coordinates(finding.event.group));
    let divergence = match &finding.fault {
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
    let Divergence { is_barrier, elsewhere, test, .. } = divergence;
    let what = if *is_barrier { "barrier" } else { "call" };
    let diagnostic = run
        .grid()
        .divergence(&finding.event, divergence)
        .at(run.span(site))
        .also(elsewhere.as_ref().and_then(|it| run.span(it)), "the others wait here");
    let at = test.as_ref().and_then(|it| run.place(it));
    let Some(branch) = at.and_then(|at| run.branches().rfind(|it| it.head.contains(&at.start)))
    else {
        return Some(diagnostic.help(format!(
            "every work-item of a group must reach the same {what}s, the same number of times"
        )));
    };
    let diagnostic = diagnostic.also(subject.span(&branch.test), "this differs between work-items");
    let line = run.line_at(&branch.head);
    // The test may stand around the call of a function that holds the barrier.
    let mut places = site.0.iter().filter_map(|frame| run.place_of(frame));
    let is_inside = places.any(|at| branch.body.contains(&at.start));
    let inside_an_if = format!("put the work, but not the {what}, inside an `if`");
    let exit = branch.exit.filter(|_| !is_inside && branch.keyword == "if");
    let diagnostic = diagnostic.also(exit.map(|it| subject.span(&it.at)), "the others leave here");
    Some(diagnostic.help(match exit.map(|it| &*it.text) {
        _ if branch.keyword != "if" => format!(
            "have the whole group run the loop equally often, as often as the busiest needs, and {inside_an_if}"
        ),
        Some("return") => format!("do not return before the {what}: {inside_an_if}"),
        Some(exit) => format!("do not `{exit}` past the {what}: {inside_an_if}"),
        None if *is_barrier => format!(
            "move the barrier out of the `if` on line {line}, with any loop around it, and test only the work on each side of it"
        ),
        None => format!(
            "move the call out of the `if` on line {line}; a work-item with nothing to give can pass a value that changes nothing, as 0 does in a sum"
        ),
    }))
}
