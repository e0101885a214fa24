//! Two work-items at one element, with nothing to order them.

mod atomics;
mod barriers;
mod cures;
mod pair;

use super::context::Run;
use crate::account::{self, grouped, name};
use clbook_report::{Code, Diagnostic, Span};
use clbook_simulator::{Fault, Finding, Kind, Relation};
use pair::Pair;

pub fn diagnose(run: &Run, findings: &[Finding]) -> Vec<Diagnostic> {
    let pairs = findings.iter().filter_map(|finding| match &finding.fault {
        Fault::Race(race) => Some(Pair::new(run, finding, race)),
        _ => None,
    });
    let pairs =
        pairs.filter(|it| !it.is_staged() && !findings.iter().any(|cause| it.follows(run, cause)));
    let all = grouped(pairs.map(|it| (&it.race.place.object.name, it)));
    // Where work-items race for an index, they meet again in what it indexes.
    let sinks = Vec::from_iter(all.iter().map(|pairs| {
        let reading = pairs.iter().find(|it| it.other.side.kind == Kind::Read);
        reading.map(|it| it.other.sinks(run)).unwrap_or_default()
    }));
    let indexes =
        |cause: usize, at: usize| all[at].iter().all(|it| it.is_indexed_by(&sinks[cause]));
    let is_sequel =
        |at: usize| (0..all.len()).any(|cause| indexes(cause, at) && !indexes(at, cause));
    let is_ring = (0..all.len()).all(is_sequel);
    let causes = all.iter().enumerate().filter(|(at, _)| is_ring || !is_sequel(*at));
    let variables = Vec::from_iter(causes.map(|(_, pairs)| {
        // No barrier mends a race between groups, so that is the one to show.
        let harmful = pairs.iter().filter(|pair| !pair.race.is_equal && !pair.is_flag_test(run));
        let worst = harmful.min_by_key(|pair| {
            (pair.race.relation != Relation::AcrossGroups, pair.other.side.kind == Kind::Write)
        });
        (pairs, worst.map(|pair| (pair, cures::without_a_barrier(run, pair, pairs))))
    }));
    // One missing barrier shows in each variable that it should have guarded.
    let unguarded = variables.iter().filter(|(_, worst)| matches!(worst, Some((_, None))));
    let unguarded = Vec::from_iter(unguarded.flat_map(|(pairs, _)| *pairs));
    let explained = variables.into_iter().map(|(pairs, worst)| {
        let diagnostic = match worst {
            Some((pair, Some(help))) => explain(run, pair, None).help(help),
            Some((pair, None)) => {
                let weak = pair.race.weak_barrier.as_ref().and_then(|site| run.span(site));
                explain(run, pair, weak).help(barriers::cure(run, pair, &unguarded))
            }
            None => harmless(run, pairs),
        };
        let findings = Vec::from_iter(pairs.iter().map(|pair| pair.finding));
        let it = run.grid().counted(diagnostic, &findings, "take part in such a race");
        ((it.severity, it.help.clone()), it)
    });
    let join = |same: Vec<Diagnostic>| {
        same.into_iter().reduce(|first, other| first.also(other.span.clone(), "and likewise here"))
    };
    grouped(explained).into_iter().filter_map(join).collect()
}

/// `weak_barrier` is one that is there already, and has the wrong flag.
fn explain(run: &Run, pair: &Pair, weak_barrier: Option<Span>) -> Diagnostic {
    let Pair { writer, other, race, .. } = pair;
    let grid = run.grid();
    let [does, also_does] = [writer, other].map(|it| grid.does(it.side));
    let error = account::race(match pair.is_of_an_image(run) {
        true => {
            let [first, second] = [writer, other].map(|it| grid.who(&it.side.event));
            format!("{first} and {second} write the same pixel of `{}`", race.place.object.name)
        }
        false => format!("{does} {} while {also_does} it", name(&race.place)),
    });
    let (here, there) = (format!("{does} here"), format!("{also_does} here"));
    match weak_barrier {
        Some(barrier) => error
            .at(barrier)
            .label("this does not fence that memory")
            .also(writer.span.clone(), here)
            .also(other.span.clone(), there),
        None if writer.span == other.span => error.at(writer.span.clone()).label("both do it here"),
        None => error.at(writer.span.clone()).label(here).also(other.span.clone(), there),
    }
}

/// Every order gives the same value in this element.
fn harmless(run: &Run, all: &[Pair]) -> Diagnostic {
    let test = all.iter().find(|pair| !pair.race.is_equal);
    let pair = test.or(all.iter().find(|pair| pair.repeats_in_each_group())).unwrap_or(&all[0]);
    let element = name(&pair.race.place);
    let message = match test {
        Some(_) => format!("{element} is raised as a flag while other work-items test it"),
        None => format!("several work-items write the same value to {element}"),
    };
    let misplaced = cures::wrong_index(run, pair, all);
    let is_plain_flag = pair.writer.side.is_signal
        && misplaced.is_none()
        && !test.is_some_and(|it| it.other.side.has_sequel);
    let reason = match test {
        _ if is_plain_flag => "that works on the devices in use, but OpenCL does not promise it",
        Some(_) => {
            "which work-items see the flag in time, and so what else they write, can change from run to run"
        }
        None => {
            "the values are equal in this launch; where they differ, any of them may be the one that stays"
        }
    };
    Diagnostic::warning(Code::DataRace, message)
        .at(pair.writer.span.clone())
        .because(reason)
        .help(misplaced.unwrap_or_else(|| atomics::flag(run, pair, test.is_some())))
}
