//! Barriers that only some work-items reach, and waiting that is missing or may never end.

use super::Run;
use crate::account::may_hang;
use clbook_report::{Code, Diagnostic};
use clbook_simulator::{Fault, Finding};

pub fn divergence(run: &Run, finding: &Finding) -> Option<Diagnostic> {
    let (text, span) = (run.text(), run.span(&finding.event.site));
    let it = match &finding.fault {
        Fault::Divergence(it) => it,
        Fault::UnevenCopy => {
            let error = Diagnostic::error(
                Code::BarrierDivergence,
                "the work-items of a group give this copy different arguments",
            );
            return Some(error.at(span).help("a group makes one copy together: give the start of the group's whole block, and its length"));
        }
        _ => return None,
    };
    let what = if it.is_barrier { "barrier" } else { "call" };
    let others = it.elsewhere.as_ref().filter(|it| !it.0.is_empty()).map(|it| run.span(it));
    let error =
        run.grid().divergence(&finding.event, it).at(span).also(others, "the others wait here");
    let head =
        it.test.as_ref().filter(|it| !it.0.is_empty()).map(|it| run.place(it)).and_then(|at| {
            let is_head = |opener: &usize| ["if", "for", "while"].contains(&text.before(*opener));
            text.around(at).map(|it| it.start).chain([at + 1]).find(is_head)
        });
    let Some(test) = head.and_then(|opener| Some(opener..text.partner(opener)? + 1)) else {
        return Some(error.help(format!(
            "every work-item of a group must reach the same {what}s, the same number of times"
        )));
    };
    let inside_an_if = format!("put the work, but not the {what}, inside an `if`");
    let exit = text.word(test.end + usize::from(text.word(test.end) == "{"));
    let help = match text.before(test.start) {
        "if" if ["return", "break", "continue"].contains(&exit) => {
            format!("do not `{exit}` before the {what}: {inside_an_if}")
        }
        "if" if it.is_barrier => format!(
            "move the barrier out of the `if` on line {}, and test only the work on each side of it",
            text.line(test.start)
        ),
        "if" => format!(
            "move the call out of the `if` on line {}; a work-item with nothing to give can pass a value that changes nothing, as 0 does in a sum",
            text.line(test.start)
        ),
        _ => format!(
            "have the whole group run the loop equally often, as often as the busiest needs, and {inside_an_if}"
        ),
    };
    Some(error.also(text.span(test), "this differs between work-items").help(help))
}

pub fn waiting(run: &Run, finding: &Finding) -> Option<Diagnostic> {
    let diagnostic = match &finding.fault {
        Fault::Waiting(it) => may_hang(
            &run.grid().who(&finding.event),
            *it,
            ["sycl::group_barrier", "fetch_add", "store"],
        ),
        Fault::MissingWait { used } => Diagnostic::error(
            Code::MissingWait,
            "nothing waits for this copy before its data is needed",
        )
        .also(used.as_ref().map(|(event, _)| run.span(&event.site)), "used here")
        .because("a barrier does not wait for a copy")
        .help("keep the event that the copy returns, and call its `wait()` first"),
        _ => return None,
    };
    Some(diagnostic.at(run.span(&finding.event.site)))
}
