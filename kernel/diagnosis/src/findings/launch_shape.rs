//! A launch whose dimensions are not those that the kernel asks about.

use super::context::Run;
use clbook_language::launch::format_size;
use clbook_report::{Code, Diagnostic, Severity, words};
use clbook_simulator::{Fault, Finding};

/// Work-items that cannot be told apart race, so this takes the place of `races`.
pub fn diagnose(run: &Run, finding: &Finding, races: &mut Vec<Diagnostic>) -> Option<Diagnostic> {
    let (global, asks) = (&run.launch.global, run.span(&finding.event.site));
    let (shown, items) = (format_size(global), crate::work_size::total(global));
    match finding.fault {
        Fault::MissingDimension(dimension) => {
            let message = format!(
                "the kernel asks about dimension {dimension}, but this launch has only {}",
                words::count(global.len(), "dimension")
            );
            let example = grid(run, items).filter(|_| dimension == 1);
            let form = if dimension == 1 { "WIDTHxHEIGHT" } else { "WIDTHxHEIGHTxDEPTH" };
            let warning = Diagnostic::warning(Code::LaunchShape, message)
                .at(asks)
                .label("this is 0 for every work-item");
            Some(warning.also(run.launch.size_span.clone(), "the launch").help(format!(
                "give each side, the one of dimension 0 first: `global={}`",
                example.unwrap_or(form.to_owned())
            )))
        }
        Fault::IgnoredDimension(dimension) => {
            let severity =
                races.drain(..).map(|race| race.severity).min().unwrap_or(Severity::Warning);
            let message = format!(
                "`global={shown}` spreads over dimension {dimension}, which the kernel never asks about"
            );
            let diagnostic = Diagnostic::new(severity, Code::LaunchShape, message)
                .at(asks)
                .also(run.launch.size_span.clone(), "the launch");
            let repeats = format!(
                "so each piece of work is done {} times over, and the rest not at all",
                words::number(global[dimension])
            );
            let flat = if dimension > 0 && global.len() == 2 {
                format!("launch with `global={items}`, or ")
            } else {
                String::new()
            };
            Some(
                diagnostic
                    .because(repeats)
                    .help(format!("{flat}use `get_global_id({dimension})` too")),
            )
        }
        _ => None,
    }
}

/// The sides of a 2-D buffer of the launch that has an element for each work-item.
fn grid(run: &Run, items: usize) -> Option<String> {
    let declarations =
        run.regions.iter().rev().filter_map(|region| Some(&region.buffer.as_ref()?.0));
    declarations.into_iter().find_map(|declaration| {
        let sides: Vec<usize> =
            declaration.split(['[', ']']).filter_map(|it| it.parse().ok()).collect();
        matches!(sides[..], [rows, columns] if rows * columns == items)
            .then(|| format_size(&[sides[1], sides[0]]))
    })
}
