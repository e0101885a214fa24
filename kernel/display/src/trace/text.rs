//! One step in plain text.

use super::scene::Scene;
use super::step::{Marks, Step, position, ranked};
use clbook_report::words;
use clbook_trace::{Array, Kind};
use std::collections::BTreeMap;

/// Up to the first number, every work-item is listed. Beyond it, the second number are.
const MOST_ITEMS: (usize, usize) = (64, 20);
const MOST_RUNS: usize = 32;

/// `work-item 0: reads a[0:2], b[0]; writes c[0]`, for each work-item.
pub fn lines(scene: &Scene, step: &Step) -> Vec<String> {
    let items = Vec::from_iter(&step.marks);
    let most = if items.len() <= MOST_ITEMS.0 { MOST_ITEMS.0 } else { MOST_ITEMS.1 };
    let mut listed = ranked(items.len(), most, |place| step.faulty_items.contains(items[place].0));
    listed.sort_unstable();
    let (mut lines, mut next) = (Vec::new(), 0);
    for &place in &listed {
        if place > next {
            lines.push(format!("… {} left out", words::count(place - next, "work-item")));
        }
        let (item, marks) = items[place];
        lines.push(format!("{}: {}", scene.item_name(step.group, *item), deeds(scene, marks)));
        next = place + 1;
    }
    if listed.len() < items.len() {
        let mut all: BTreeMap<usize, Marks> = BTreeMap::new();
        for array in step.arrays() {
            let marks = all.entry(array).or_default();
            step.on(array).for_each(|(_, index, mark)| marks.entry(index).or_default().add(mark));
        }
        lines.push(format!("the whole group: {}", deeds(scene, &all)));
    }
    lines
}

fn deeds(scene: &Scene, marks: &BTreeMap<usize, Marks>) -> String {
    let verbs =
        [(Kind::Read, "reads"), (Kind::Write, "writes"), (Kind::Atomic, "atomically updates")];
    let clause = |(kind, verb): (Kind, &str)| {
        let of_array = |(array, marks): (&usize, &Marks)| {
            let marked = marks.iter().filter(|(_, mark)| mark.kinds[kind as usize]);
            runs(&scene.trace.arrays[*array], &Vec::from_iter(marked.map(|(i, _)| *i)))
        };
        let all: Vec<String> = marks.iter().flat_map(of_array).collect();
        (!all.is_empty()).then(|| format!("{verb} {}", all.join(", ")))
    };
    Vec::from_iter(verbs.into_iter().filter_map(clause)).join("; ")
}

/// Neighbours are joined into slices, written as `%show` takes them.
fn runs(array: &Array, indices: &[i64]) -> Vec<String> {
    let runs =
        indices.chunk_by(|&a, &b| b == a + 1 && position(array, a).0 == position(array, b).0);
    let name = |(place, run): (usize, &[i64])| {
        let first = array.element_name(run[0]);
        match run.len() {
            _ if place == MOST_RUNS => "…".to_owned(),
            1 => first,
            n => {
                format!("{}:{}]", first.trim_end_matches(']'), position(array, run[0]).1 + n as i64)
            }
        }
    };
    runs.take(MOST_RUNS + 1).enumerate().map(name).collect()
}
