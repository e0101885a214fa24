//! A trace's races and stray accesses, in words: one line for each line of the program that has some.

use super::scene::Scene;
use clbook_report::words;
use clbook_trace::{Access, Kind, Line};
use std::collections::BTreeSet;

const MOST_LINES: usize = 5;

pub fn list(scene: &Scene) -> Vec<String> {
    let (trace, mut seen) = (scene.trace, BTreeSet::new());
    let in_view = |access: &&Access| scene.groups.contains(&access.group);
    let faulty = || trace.accesses.iter().filter(|access| trace.is_faulty(access));
    let describe = |access: &Access| {
        let rival = access.rival.map(|rival| &trace.accesses[rival]);
        let line = |it: &Access| &trace.lines[it.site];
        let lines = rival.map(|rival| BTreeSet::from([line(access), line(rival)]));
        seen.insert((access.array, lines.ok_or(line(access))))
            .then(|| rival.map_or_else(|| stray(scene, access), |rival| race(scene, access, rival)))
    };
    let mut all = faulty().filter(in_view).chain(faulty()).filter_map(describe);
    let mut lines: Vec<String> = all.by_ref().take(MOST_LINES).collect();
    let more = all.count();
    lines.extend((more > 0).then(|| format!("{} left out", words::count(more, "more fault"))));
    lines
}

fn deed(scene: &Scene, access: &Access, object: &str) -> String {
    let verb = match access.kind {
        Kind::Read => "reads",
        Kind::Write => "writes",
        Kind::Atomic => "atomically updates",
    };
    let line = match &scene.trace.lines[access.site] {
        Some(Line { number, home: Some(home) }) => format!(" at line {number} of {home}"),
        Some(Line { number, home: None }) => format!(" at line {number}"),
        None => String::new(),
    };
    format!("{} {verb} {object}{line}", scene.item_name(access.group, access.item))
}

fn stray(scene: &Scene, access: &Access) -> String {
    let (array, elements) = (&scene.trace.arrays[access.array], scene.trace.elements(access));
    let index = elements.start.max((array.length as i64).min(elements.end - 1));
    let index = if elements.start < 0 { elements.start } else { index };
    format!(
        "✕ out of bounds: {}; {} has {}",
        deed(scene, access, &array.element_name(index)),
        array.name,
        words::count(array.length, "element")
    )
}

fn race(scene: &Scene, access: &Access, rival: &Access) -> String {
    let shared = scene.trace.elements(access).start.max(scene.trace.elements(rival).start);
    let why = match (access.group == rival.group, access.step == rival.step) {
        (false, _) => "in another work-group, which no barrier can order",
        (true, true) => "with no barrier between",
        (true, false) => "and the barrier between has the wrong fence for that memory",
    };
    let element = scene.trace.arrays[access.array].element_name(shared);
    format!("◆ race: {} and {}, {why}", deed(scene, access, &element), deed(scene, rival, "it"))
}
