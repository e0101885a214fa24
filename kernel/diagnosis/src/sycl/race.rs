//! Two work-items at one element, with nothing to order them.

use super::Run;
use super::reading::is_assignment;
use crate::account::{self, grouped, name, writer_first};
use clbook_report::{Code, Diagnostic};
use clbook_simulator::{Fault, Finding, Kind, Race, Relation, Space};

pub fn diagnose(run: &Run, findings: &[Finding]) -> Vec<Diagnostic> {
    let is_sequel = |race: &Race| {
        let is_at =
            |cause: &&Finding| race.sides.iter().any(|it| it.event.site == cause.event.site);
        findings
            .iter()
            .filter(is_at)
            .any(|it| matches!(it.fault, Fault::Waiting(_) | Fault::OutOfBounds { .. }))
    };
    let races = findings.iter().filter_map(|finding| match &finding.fault {
        Fault::Race(race) if !is_sequel(race) => {
            Some((&race.place.object.name, (finding, &**race)))
        }
        _ => None,
    });
    let all = grouped(races).into_iter().map(|same| {
        let (findings, races): (Vec<_>, Vec<_>) = same.into_iter().unzip();
        let diagnostic = run.counted(explain(run, &races), &findings, "take part in such a race");
        ((diagnostic.severity, diagnostic.help.clone()), diagnostic)
    });
    let join = |same: Vec<Diagnostic>| {
        same.into_iter().reduce(|first, other| first.also(other.span.clone(), "and likewise here"))
    };
    grouped(all).into_iter().filter_map(join).collect()
}

fn explain(run: &Run, races: &[&Race]) -> Diagnostic {
    // No barrier mends a race between groups, so that is the one to show.
    let harmful =
        Vec::from_iter(races.iter().copied().filter(|it| !it.is_equal && !is_flag_test(it)));
    let worst = harmful.iter().min_by_key(|it| {
        (it.relation != Relation::AcrossGroups, writer_first(it)[1].kind == Kind::Write)
    });
    let Some(race) = worst else {
        let (element, site) = (name(&races[0].place), &writer_first(races[0])[0].event.site);
        return Diagnostic::warning(Code::DataRace, format!("several work-items write the same value to {element}"))
            .at(run.span(site))
            .because("that works on the devices in use, but SYCL does not promise it; where the values differ, any of them may stay")
            .help(format!("give each work-item an element of its own; for a flag, use it through `{}`", atomic(run, races[0])));
    };
    let [(does, here), (also_does, there)] =
        writer_first(race).map(|it| (run.grid().does(it), run.span(&it.event.site)));
    let error = account::race(format!("{does} {} while {also_does} it", name(&race.place)))
        .at(here.clone());
    match here == there {
        true => error.label("both do it here"),
        false => error.label(format!("{does} here")).also(there, format!("{also_does} here")),
    }
    .help(cure(run, race, &harmful))
}

/// `if (*found) return; … *found = 1;` only saves work.
fn is_flag_test(race: &Race) -> bool {
    let [writer, other] = writer_first(race);
    race.place.object.space == Space::Global
        && other.kind == Kind::Read
        && writer.is_signal
        && other.is_signal
        && !other.has_sequel
}

/// The element that is written, as an atomic.
fn atomic(run: &Run, race: &Race) -> String {
    let written = run.element(&writer_first(race)[0].event.site);
    let element = written.map_or(name(&race.place), |it| run.text().quote(it.whole));
    let scope = if race.place.object.space == Space::Local { "work_group" } else { "device" };
    let ty = race.place.number.map_or("int", super::numbers::type_name);
    format!(
        "sycl::atomic_ref<{ty}, sycl::memory_order::relaxed, sycl::memory_scope::{scope}>({element})"
    )
}

fn cure(run: &Run, race: &Race, all: &[&Race]) -> String {
    let ([writer, other], array) = (writer_first(race), &race.place.object.name);
    let has_groups = run.item(&writer.event.site).is_some();
    let is_clash = |it: &&Race| {
        it.sides.iter().all(|side| side.kind == Kind::Write)
            && it.sides[0].event.site == it.sides[1].event.site
            && it.relation != Relation::InGroup
    };
    let clash = all.iter().copied().find(is_clash);
    let is_within_groups = has_groups && race.relation != Relation::AcrossGroups;
    if let Some(help) = clash
        .or((!is_within_groups).then_some(race))
        .and_then(|it| update(run, it, clash.is_some()))
    {
        return help;
    }
    match () {
        () if other.kind == Kind::Atomic && !is_within_groups => format!(
            "a plain write races with an atomic too: set `{array}` before the launch, and in the kernel use it only through `sycl::atomic_ref`"
        ),
        () if clash.is_some() && writer.ignores_group && has_groups && race.relation == Relation::AcrossGroups => {
            "every work-group writes the same elements: index with `get_global_id`, or with `get_group(0)` for one result from each group".to_owned()
        }
        () if clash.is_some() || other.kind == Kind::Write && !is_within_groups => {
            format!("give each work-item an element of `{array}` of its own, or let only one of them write, with an `if`")
        }
        () if !is_within_groups => format!(
            "{}: write the results to a second array, or split the kernel in two where the reading begins",
            if has_groups { "no barrier reaches across work-groups" } else { "the work-items of a plain range cannot wait for each other" }
        ),
        () => barriers(run, all),
    }
}

/// For `sum[0] += x`, or `best[0] = max(best[0], x)`.
fn update(run: &Run, race: &Race, is_clash: bool) -> Option<String> {
    let (text, [writer, other]) = (run.text(), writer_first(race));
    let target = run.element(&writer.event.site)?.whole;
    let (own, statement) = (text.quote(target.clone()), text.statement(target.start));
    let is_same = run.element(&other.event.site).is_some_and(|it| text.quote(it.whole) == own);
    let sign = [text.word(target.end), text.before(target.start)]
        .into_iter()
        .find(|it| is_assignment(it) || ["++", "--"].contains(it))?;
    let (value, atomic) = (text.quote(target.end + 1..statement.end), atomic(run, race));
    let write = |code: String| {
        Some(format!(
            "make the update one atomic step:\n`{code};`\nfor a single total, a `sycl::reduction` is faster"
        ))
    };
    let is_tested = other.kind == Kind::Read
        && is_same
        && run.line(&other.event.site) <= text.line(target.start);
    match sign {
        _ if !is_clash && !is_same => None,
        "++" => write(format!("{atomic} += 1")),
        "--" => write(format!("{atomic} -= 1")),
        "+=" | "-=" | "&=" | "|=" | "^=" => write(format!("{atomic} {sign} {value}")),
        "=" if value.starts_with(&format!("{own} + ")) => {
            write(format!("{atomic} += {}", &value[own.len() + 3..]))
        }
        _ if sign != "=" || value.contains(&own) || is_tested => Some(format!(
            "the read and the write must be one step: use `{atomic}` with `fetch_add`, `fetch_min` or `fetch_max`, or a `sycl::reduction`"
        )),
        _ => None,
    }
}

fn barriers(run: &Run, races: &[&Race]) -> String {
    let mut places = Vec::new();
    for race in races {
        let [first, second] = race.sides.each_ref().map(|it| run.place(&it.event.site));
        let [from, to] = [first, second].map(|it| run.text().line(it));
        let place = match &race.around {
            Some(round)
                if round.is_crossed
                    && race.relation != Relation::AtOnce
                    && !(race.is_read_first() && from == to) =>
            {
                format!("at the end of each round of the loop that holds line {to}")
            }
            _ if run.text().statement(first) == run.text().statement(second) => {
                format!(
                    "in the middle of line {to}: read into a variable before it, and write after it"
                )
            }
            _ if from == to => format!("between the two statements on line {to}"),
            _ => format!("between lines {} and {}", from.min(to), from.max(to)),
        };
        places.extend((!places.contains(&place)).then_some(place));
    }
    format!(
        "put `{}` {}, where every work-item of the group reaches it",
        run.barrier(&races[0].sides[0].event.site),
        places.join(", and ")
    )
}
