//! How many reads and writes of global and local memory each work-item made.

use super::scene::Scene;
use crate::grid::{Entry, Grid, abridged};
use clbook_report::words;
use clbook_trace::{Access, Kind};
use std::collections::BTreeMap;

const HEADINGS: [&str; 5] =
    ["per work-item", "global reads", "global writes", "local reads", "local writes"];
const MOST_ROWS: usize = 16;
/// The same in every trace, so that two can be compared at a glance.
const PIXELS_PER_ACCESS: f64 = 8.0;

type Counts = [usize; 4];

pub fn table(scene: &Scene) -> Grid {
    let size = scene.group_size();
    let shown = scene.groups.iter().flat_map(|&group| (0..size).map(move |item| (group, item)));
    let mut by_item: BTreeMap<(usize, usize), Counts> = shown.map(|id| (id, [0; 4])).collect();
    let mut total = [0; 4];
    for access in &scene.trace.accesses {
        add(scene, access, &mut total);
        if let Some(counts) = access.item.and_then(|item| by_item.get_mut(&(access.group, item))) {
            add(scene, access, counts);
        }
    }
    let by_item = Vec::from_iter(by_item);
    let alike = Vec::from_iter(by_item.chunk_by(|a, b| a.1 == b.1));
    let row = |place: Option<usize>| {
        let Some(run) = place.map(|place| alike[place]) else { return vec![Entry::from("…")] };
        let id = |((group, item), _): ((usize, usize), Counts)| scene.item_id(group, item);
        let label = match run {
            [only] => id(*only),
            _ => format!("{} to {}", id(run[0]), id(run[run.len() - 1])),
        };
        let entry =
            |count| Entry::from(words::number(count)).with_bar(count as f64 * PIXELS_PER_ACCESS);
        std::iter::once(Entry::heading(label)).chain(run[0].1.map(entry)).collect()
    };
    let sum = format!(
        "all {} together",
        words::number((scene.trace.groups.len() * size).min(scene.global.iter().product()))
    );
    let sum = std::iter::once(Entry::heading(sum)).chain(total.map(|n| words::number(n).into()));
    let rows = std::iter::once(HEADINGS.map(Entry::heading).to_vec())
        .chain(abridged(0..alike.len(), MOST_ROWS).into_iter().map(row))
        .chain([sum.collect()]);
    Grid { rows: rows.collect(), numeric: true, ..Grid::default() }
}

/// An atomic operation is a read and a write.
fn add(scene: &Scene, access: &Access, counts: &mut Counts) {
    let reads = 2 * scene.trace.arrays[access.array].space as usize;
    counts[reads] += usize::from(access.kind != Kind::Write);
    counts[reads + 1] += usize::from(access.kind != Kind::Read);
}
