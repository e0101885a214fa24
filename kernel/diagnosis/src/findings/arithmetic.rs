//! Arithmetic whose result OpenCL leaves undefined.

use super::context::Run;
use crate::account::{self, grouped, type_name};
use clbook_report::Diagnostic;
use clbook_simulator::{Fault, Finding, Hazard, Number};
use clbook_source::Use;

pub fn diagnose(run: &Run, findings: &[Finding]) -> Vec<Diagnostic> {
    let explained = findings.iter().filter_map(|finding| {
        let Fault::Arithmetic { hazard, ty, operands } = &finding.fault else { return None };
        let diagnostic =
            explain(run, finding, *hazard, *ty, operands).at(run.span(&finding.event.site));
        Some(((diagnostic.line(), diagnostic.severity), (finding, diagnostic)))
    });
    let first = |same: Vec<(&Finding, Diagnostic)>| {
        run.grid().counted(same[0].1.clone(), &Vec::from_iter(same.iter().map(|it| it.0)), "did so")
    };
    grouped(explained).into_iter().map(first).collect()
}

fn explain(
    run: &Run,
    finding: &Finding,
    hazard: Hazard,
    ty: Number,
    operands: &[String],
) -> Diagnostic {
    let (who, site) = (run.grid().who(&finding.event), &finding.event.site);
    let function = run.call_at(site).map(|call| call.name.as_str());
    let diagnostic = account::arithmetic(&who, hazard, ty, operands, function, type_name);
    match hazard {
        Hazard::ZeroDivisor(_) => {
            let bracket = run.place(site).and_then(|at| run.bracket_after(&at));
            let divisor = beside(run, finding, false).map(|it| it.at.clone()).or(bracket);
            let divisor =
                divisor.map_or("the divisor".to_owned(), |it| format!("`{}`", run.quote(&it)));
            diagnostic.help(format!("test that {divisor} is not 0 first, with `if`, `&&` or `?:`"))
        }
        Hazard::Overflow(_) => diagnostic.help(widen(run, finding, ty)),
        Hazard::Unfit(target) => {
            diagnostic.help(saturate(operands.first().map_or("", String::as_str), target))
        }
        _ => diagnostic,
    }
}

fn saturate(value: &str, target: Number) -> String {
    let convert = format!("`convert_{}_sat(x)`", type_name(target));
    match value {
        "NaN" => format!(
            "a NaN comes from something like `0.0f / 0` or the root of a negative number: mend that, or let {convert} make it 0"
        ),
        "inf" | "-inf" => format!(
            "an infinity comes from something like a division by 0: mend that, or let {convert} give the nearest value that fits"
        ),
        _ => format!(
            "{convert} gives the nearest value that fits; for a vector, put its length before `_sat`"
        ),
    }
}

/// The variable or element that stands right before or after the operator.
fn beside<'a>(run: &Run<'a>, finding: &Finding, is_before: bool) -> Option<&'a Use> {
    let (at, subject) = (run.place(&finding.event.site)?, run.subject());
    let adjoins = |used: &&Use| {
        let gap = if is_before { used.at.end..at.start } else { at.end..used.at.start };
        subject.unit.text().get(gap).is_some_and(|gap| gap.trim().is_empty())
    };
    subject.model.uses.iter().filter(adjoins).max_by_key(|used| used.at.len())
}

fn widen(run: &Run, finding: &Finding, ty: Number) -> String {
    let unsigned = "if it is meant to wrap, as in a hash, use";
    if ty == Number::Signed(64) {
        return format!("use smaller numbers, or `double`; {unsigned} `ulong`");
    }
    let operator =
        run.place(&finding.event.site).map(|at| run.subject().quote(&at)).unwrap_or_default();
    let wider = match beside(run, finding, true)
        .or(beside(run, finding, false).filter(|_| operator.len() == 1))
    {
        Some(used) if operator.len() > 1 => format!("make `{}` a `long`", run.variable(used).name),
        Some(used) => format!(
            "cast before the arithmetic, `(long){}`, and keep the result in a `long`",
            run.subject().quote(&used.at)
        ),
        None => "cast an operand to `long` before the arithmetic, and keep the result in a `long`"
            .to_owned(),
    };
    format!("{wider}; {unsigned} `uint`")
}
