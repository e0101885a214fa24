//! A launch whose dimensions are not those that the kernel asks about.

use super::context::Run;
use clbook_language::launch::format_size;
use clbook_report::{Code, Diagnostic, words};
use clbook_simulator::{Fault, Finding};

/// This takes the place of those among `others` that follow from it: work-items that cannot be told
/// apart race, and a side that is too long leads outside.
pub fn diagnose(run: &Run, finding: &Finding, others: &mut Vec<Diagnostic>) -> Option<Diagnostic> {
    let dimensions = Vec::from_iter(run.text.calls().filter_map(|call| run.dimension_of(call)));
    let counts_from_one = !dimensions.is_empty()
        && dimensions.iter().all(|it| it.parse::<usize>().is_ok_and(|it| it > 0))
        && dimensions.iter().any(|it| it == "1");
    let (diagnostic, effect) = match finding.fault {
        Fault::MissingDimension(dimension) if counts_from_one => (
            missing(run, dimension).help(
                "dimensions count from 0: the first is `get_global_id(0)`, so take 1 from each",
            ),
            Code::DataRace,
        ),
        Fault::MissingDimension(dimension) => {
            let form = if dimension == 1 { "WIDTHxHEIGHT" } else { "WIDTHxHEIGHTxDEPTH" };
            let sides = grid(run).filter(|_| dimension == 1).unwrap_or(form.to_owned());
            let help = format!("give each side, the one of dimension 0 first: `global={sides}`");
            (missing(run, dimension).help(help), Code::OutOfBounds)
        }
        Fault::IgnoredDimension(dimension) => (ignored(run, dimension), Code::DataRace),
        _ => return None,
    };
    let mut diagnostic = diagnostic
        .at(run.span(&finding.event.site))
        .also(run.launch.size_span.clone(), "the launch");
    if let Some(worst) = others.extract_if(.., |it| it.code == effect).min_by_key(|it| it.severity)
    {
        diagnostic.severity = worst.severity;
        let line = worst.line().map(|it| format!("on line {it}, ")).unwrap_or_default();
        diagnostic = diagnostic.because(format!("{line}{}", worst.message));
    }
    Some(diagnostic)
}

fn missing(run: &Run, dimension: usize) -> Diagnostic {
    let message = format!(
        "the kernel asks about dimension {dimension}, but this launch has only {}",
        words::count(run.launch.global.len(), "dimension")
    );
    Diagnostic::warning(Code::LaunchShape, message).label("this is 0 for every work-item")
}

fn ignored(run: &Run, dimension: usize) -> Diagnostic {
    let global = &run.launch.global;
    let message = format!(
        "`global={}` spreads over dimension {dimension}, which the kernel never asks about",
        format_size(global)
    );
    let flat = (dimension > 0 && global.len() == 2)
        .then(|| format!("launch with `global={}`, or ", crate::work_size::total(global)));
    Diagnostic::warning(Code::LaunchShape, message)
        .because(format!(
            "so each piece of work is done {} times over, and the rest not at all",
            words::number(global[dimension])
        ))
        .help(format!("{}use `get_global_id({dimension})` too", flat.unwrap_or_default()))
}

/// The sides of a 2-D buffer of the launch that has an element for each work-item.
fn grid(run: &Run) -> Option<String> {
    let items = crate::work_size::total(&run.launch.global);
    let mut all = run.regions.iter().rev().filter_map(Run::sides);
    all.find(|[rows, columns]| rows * columns == items)
        .map(|[rows, columns]| format_size(&[columns, rows]))
}
