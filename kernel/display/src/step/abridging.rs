//! Which statements of a long run are kept.

use super::memory;
use super::scene::Scene;
use super::statements::Statement;
use clbook_report::words;

/// A run of more than the first is cut to the second.
const MOST_STATEMENTS: usize = 300;
const ABRIDGED: usize = 100;
/// Roughly, of the HTML.
const MOST_BYTES: usize = 300_000;

fn bytes(it: &Statement) -> usize {
    let elements = it.row.barrier.iter().flatten().flat_map(|it| &it.values);
    300 + 500 * it.folds.len().min(1)
        + it.source.len()
        + 100 * it.cells.len()
        + it.remarks().map(|it| it.text.len() + 20).sum::<usize>()
        + elements.map(|it| it.text.len().min(memory::LONGEST) + 110).sum::<usize>()
}

/// Keeps the start, the end and the first fault, and of those first what the chosen work-item ran.
/// Gives the remark that says so.
pub fn abridge(scene: &Scene, all: &mut Vec<Statement>) -> Option<String> {
    let fault = all.iter().position(|it| !it.faults.is_empty());
    let column = scene.chosen.map(|it| it - scene.items.start);
    let is_idle = |it: &Statement| match column {
        Some(column) => it.cells[column].is_none(),
        None => it.cells.iter().all(Option::is_none),
    };
    let ranks = Vec::from_iter(all.iter().scan(0, |rank, it| {
        *rank += usize::from(!is_idle(it));
        Some(*rank)
    }));
    let mut order = Vec::from_iter(0..all.len());
    order.sort_by_key(|&nth| {
        let from_an_end = ranks[nth].min(2 * (ranks[ranks.len() - 1] - ranks[nth]));
        let distance = fault.map_or(from_an_end, |it| it.abs_diff(nth).min(4 * from_an_end));
        (all[nth].faults.is_empty(), is_idle(&all[nth]), distance)
    });
    let (mut is_kept, mut spent) = (vec![false; all.len()], 0);
    for nth in
        order.into_iter().take(if all.len() > MOST_STATEMENTS { ABRIDGED } else { all.len() })
    {
        is_kept[nth] = spent < MOST_BYTES;
        spent += bytes(&all[nth]);
    }
    // The end is always shown, so that nothing is left out unmarked.
    is_kept.last_mut().into_iter().for_each(|it| *it = true);

    let (mut is_kept, mut omitted) = (is_kept.into_iter(), 0);
    all.retain_mut(|it| {
        let is_kept = is_kept.next() == Some(true);
        it.omitted += std::mem::take(&mut omitted);
        omitted = if is_kept { 0 } else { it.omitted + 1 };
        is_kept
    });
    let omitted: usize = all.iter().map(|it| it.omitted).sum();
    let around = match (fault, scene.chosen) {
        (Some(_), _) => "around its first fault".to_owned(),
        (_, Some(item)) => {
            format!("to the first and last that work-item {} did", scene.local_id(item))
        }
        _ => "to its start and its end".to_owned(),
    };
    (omitted > 0).then(|| {
        format!(
            "this long run is abridged {around}, leaving out {}",
            words::count(omitted, "statement")
        )
    })
}
