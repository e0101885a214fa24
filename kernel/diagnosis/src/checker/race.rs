//! Two work-items at one element, with nothing to order them.

use super::log::{Fault, Finding, Site};
use super::{Context, Log};
use clbook_report::Diagnostic;
use clbook_source::{Access, Space, Use};

struct Race<'a> {
    finding: &'a Finding,
    space: Space,
    /// The one that writes comes first.
    sides: [(&'a Site, Option<&'a Use>); 2],
}

pub fn diagnose(context: &Context, unequal: Option<&Log>) -> Vec<Diagnostic> {
    let mut by_variable: Vec<(String, Vec<Race>)> = Vec::new();
    for finding in &context.log.findings {
        let (Fault::Race { space }, [first, second]) = (finding.fault, &finding.sites[..]) else {
            continue;
        };
        let mut sides = [second, first].map(|site| (site, context.use_at(site, space)));
        sides.sort_by_key(|(site, _)| !site.writes());
        let name = context.element(space, finding.address, sides[0].1).name;
        let race = Race { finding, space, sides };
        match by_variable.iter_mut().find(|(known, _)| *known == name) {
            Some((_, races)) => races.push(race),
            None => by_variable.push((name, vec![race])),
        }
    }
    let explain_all = |(_, races): &(String, Vec<Race>)| {
        let both_write = |race: &Race| race.sides[1].0.writes();
        let equal = |race: &Race| {
            both_write(race)
                && unequal.is_some_and(|log| !log.findings.iter().any(|f| f.is_same(race.finding)))
        };
        let harmful = races
            .iter()
            .filter(|race| !equal(race) && !is_flag_test(context, race))
            .min_by_key(|race| both_write(race));
        let findings: Vec<&Finding> = races.iter().map(|race| race.finding).collect();
        let diagnostic =
            harmful.map_or_else(|| flag(context, &races[0]), |race| explain(context, race));
        context.counted(diagnostic, &findings, "take part in such a race")
    };
    by_variable.iter().map(explain_all).collect()
}

/// `if (*found) return; … *found = 1;` only saves work, whichever of the two comes first.
fn is_flag_test(context: &Context, race: &Race) -> bool {
    let [(writer, Some(raised)), (reader, Some(tested))] = race.sides else { return false };
    let stores_constant = writer.is_store()
        && writer.instruction.split(',').next().is_some_and(|value| !value.contains('%'));
    let in_condition = context
        .subject()
        .model
        .conditions
        .iter()
        .any(|condition| condition.contains(&tested.at.start));
    let tested_first =
        tested.at.start < raised.at.start && raised.depth > 0 && raised.access == Access::Write;
    race.space == Space::Global
        && stores_constant
        && !reader.writes()
        && in_condition
        && tested_first
}

fn explain(context: &Context, race: &Race) -> Diagnostic {
    let [(writer, written), (other, used)] = race.sides;
    let element = context.element(race.space, race.finding.address, written.or(used));
    let (first, second) = (context.item(writer.item), context.item(other.item));
    let verb = if other.writes() { "writes" } else { "reads" };
    let (here, there) = (context.span(writer, written), context.span(other, used));
    let message = format!("{first} writes {} while {second} {verb} it", element.text());
    let diagnostic = Diagnostic::error("data-race", message)
        .because("nothing fixes which comes first, so the result can change from run to run and device to device")
        .help(cure(context, race, &element.name, [&here, &there].map(|span| span.as_ref().map_or(0, |span| span.line()))));
    if here == there {
        return diagnostic.at(here).label("both do it here");
    }
    diagnostic
        .at(here)
        .label(format!("{first} writes here"))
        .also(there, format!("{second} {verb} here"))
}

fn cure(context: &Context, race: &Race, name: &str, lines: [usize; 2]) -> String {
    let [(writer, written), (other, used)] = race.sides;
    let subject = context.subject();
    let target = written.map_or(name.to_owned(), |used| subject.quote(&used.at));
    let address = address_of(&target);
    let same_expression = used.is_some_and(|used| subject.quote(&used.at) == target);
    let fence =
        if race.space == Space::Local { "CLK_LOCAL_MEM_FENCE" } else { "CLK_GLOBAL_MEM_FENCE" };
    let (first, last) = (lines[0].min(lines[1]), lines[0].max(lines[1]));
    // If only one work-item ever writes, the others lack a barrier and not an atomic.
    let writers_clash = context.log.findings.iter().any(|finding| {
        matches!(finding.fault, Fault::Race { .. })
            && finding
                .sites
                .iter()
                .all(|site| site.is_store() && site.position() == writer.position())
    });
    if same_expression && writers_clash && !other.writes() {
        if writer.instruction.starts_with("store i32") {
            format!(
                "make the update one step, with `atomic_add({address}, …)`, `atomic_max` or their kin"
            )
        } else {
            format!(
                "atomics are for `int` and `uint`: give each work-item an element of `{name}` to itself, then combine them in a reduction"
            )
        }
    } else if other.writes() && writer.position() == other.position() {
        format!(
            "give each work-item an element of `{name}` to itself, or let only one of them write"
        )
    } else if race.space == Space::Global && (writer.group != other.group || first == last) {
        format!(
            "read from `{name}` and write to a second buffer, or use two launches: a barrier cannot order different work-groups"
        )
    } else if first == last {
        format!(
            "end each round of the loop with `barrier({fence});`; within one round, read into a variable, call the barrier, then write"
        )
    } else {
        format!(
            "put `barrier({fence});` between lines {first} and {last}, where every work-item reaches it; in a loop, also at the end of each round"
        )
    }
}

fn flag(context: &Context, race: &Race) -> Diagnostic {
    let (writer, written) = race.sides[0];
    let element = context.element(race.space, race.finding.address, written);
    let target = written.map_or(element.text(), |used| context.subject().quote(&used.at));
    let address = address_of(&target);
    let message = match race.sides[1].0.writes() {
        true => format!("several work-items write the same value to {}", element.text()),
        false => format!("{} is raised as a flag while other work-items test it", element.text()),
    };
    Diagnostic::warning("data-race", message)
    .at(context.span(writer, written))
        .because("that works on the devices in use, but OpenCL does not promise it")
        .help(format!("for a flag, `atomic_or({address}, 1)` is safe everywhere; otherwise let one work-item write it"))
}

fn address_of(target: &str) -> String {
    target.strip_prefix('*').map_or(format!("&{target}"), str::to_owned)
}
