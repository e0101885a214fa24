//! Where a barrier is missing, or which flag one lacks.

use super::pair::Pair;
use crate::findings::context::Run;
use clbook_simulator::{Site, Space};

/// `unguarded` are all the races that barriers mend, on any variable.
pub fn cure(run: &Run, pair: &Pair, unguarded: &[&Pair]) -> String {
    let object = &pair.race.place.object;
    let (fence, space) = match object.space {
        Space::Local => ("CLK_LOCAL_MEM_FENCE", "local"),
        _ => ("CLK_GLOBAL_MEM_FENCE", "global"),
    };
    if pair.race.weak_barrier.is_some() {
        return format!(
            "`{}` is in {space} memory, so this barrier needs the flag `{fence}`; for both kinds, write `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`",
            object.name
        );
    }
    let alike = unguarded.iter().copied().filter(|it| {
        !it.race.is_equal
            && it.race.weak_barrier.is_none()
            && it.race.place.object.space == object.space
    });
    let (crossed, straight): (Vec<&Pair>, Vec<&Pair>) =
        alike.partition(|it| it.race.around.as_ref().is_some_and(|round| round.is_crossed));
    let barrier = format!("`barrier({fence});`");
    let at_the_end = crossed.first().and_then(|it| it.race.around.as_ref()).map(|it| {
        format!("put {barrier} at the end of each round of the loop on line {}", run.line(&it.site))
    });
    let help = match (within(run, &straight, &barrier), at_the_end) {
        (Some(within), Some(end)) => {
            format!("{within}; also {end}; every work-item must reach both")
        }
        (Some(within), None) => format!("{within}, where every work-item reaches it"),
        (None, end) => format!(
            "a quick work-item is in the next round while a slow one is still in this: {}, outside any `if`",
            end.unwrap_or_default()
        ),
    };
    match object.space {
        Space::Local => help,
        _ => format!("{help}\nthat orders one work-group only: with several, use two launches"),
    }
}

fn within(run: &Run, pairs: &[&Pair], barrier: &str) -> Option<String> {
    let mut all = Vec::from_iter(pairs.iter().map(|it| lines(run, it)));
    all.sort_by_key(|&(first, last)| (last, first));
    if let Some((line, _)) = all.iter().find(|(first, last)| first == last) {
        return Some(format!(
            "on line {line}, read into a variable, call {barrier}, and only then write"
        ));
    }
    // As few stretches as will part every pair.
    let mut gaps: Vec<(usize, usize)> = Vec::new();
    for (first, last) in all {
        match gaps.last_mut() {
            Some(gap) if first < gap.1 => gap.0 = gap.0.max(first),
            _ => gaps.push((first, last)),
        }
    }
    let &(first, last) = gaps.first()?;
    let mut fences = run.text.calls().filter(|call| call.name.ends_with("mem_fence"));
    if let Some(fence) =
        fences.find(|it| gaps.len() == 1 && (first..=last).contains(&run.line_at(&it.at)))
    {
        return Some(format!("`{}` waits for nobody: write {barrier} in its place", fence.name));
    }
    let places = Vec::from_iter(gaps.iter().map(|(a, b)| format!("between lines {a} and {b}")));
    Some(format!("put {barrier} {}", places.join(", and ")))
}

/// Those of the two accesses in the innermost function that holds both, in order.
fn lines(run: &Run, pair: &Pair) -> (usize, usize) {
    let [a, b] = pair.race.sides.each_ref().map(|side| side.event.site.0.iter().rev());
    let parted = std::iter::zip(a, b).find(|(a, b)| a != b);
    let lines = parted.map(|(a, b)| [a, b].map(|it| run.line(&Site(vec![it.clone()]))));
    let [a, b] =
        lines.filter(|it| !it.contains(&0)).unwrap_or([pair.writer.line(), pair.other.line()]);
    (a.min(b), a.max(b))
}
