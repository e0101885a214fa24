//! Barriers that only some work-items of a group reach.

use super::Context;
use super::log::{Fault, Site};
use clbook_report::Diagnostic;

pub fn diagnose(context: &Context) -> Option<Diagnostic> {
    let finding = context.findings(|fault| *fault == Fault::Divergence).next()?;
    let (subject, site) = (context.subject(), &finding.sites[0]);
    let call_at = |site: &Site| {
        subject.model.calls.iter().find(|call| call.at.contains(&context.place(site).start))
    };
    let span =
        |site: &Site| call_at(site).map(|call| subject.span(&call.at)).or(context.span(site, None));
    let group = context.coordinates(site.group);
    let message = match finding.numbers[..] {
        [reached, all] => {
            format!("only {reached} of the {all} work-items in group {group} reached this barrier")
        }
        _ => format!("the work-items of group {group} wait at different barriers"),
    };
    let diagnostic = Diagnostic::error("barrier-divergence", message)
        .at(span(site))
        .also(finding.sites.get(1).and_then(span), "the others wait here")
        .because("a barrier waits for every work-item of the group, so on a GPU this can hang or give wrong results");
    let call = call_at(site);
    let functions = context
        .run
        .text
        .kernel
        .iter()
        .flat_map(|&it| subject.model.reachable(it))
        .map(|it| &subject.model.functions[it]);
    let before = |at: &&clbook_source::Place| {
        call.is_none_or(|call| at.start < call.at.start || call.function != context.run.text.kernel)
    };
    let early_return = functions
        .filter(|function| function.is_kernel)
        .flat_map(|kernel| &kernel.early_returns)
        .find(before);
    Some(match (early_return, call.and_then(|call| call.condition.as_ref())) {
        (Some(early), _) if finding.sites.len() == 1 => diagnostic
            .also(subject.span(early), "the others may have left here")
            .help("do not return before the barrier: put the work, but not the barrier, inside an `if`"),
        (_, Some(condition)) => diagnostic
            .also(subject.span(condition), "this differs between work-items")
            .help("move the barrier out of the `if`; a loop around it must run equally often for all of the group"),
        _ => diagnostic.help("every work-item of a group must reach the same barriers, the same number of times"),
    })
}
