//! Lanes that do nothing while their warp runs.

use super::{Concern, Focus, mean, place};
use crate::{Line, Profile, WARP};
use clbook_report::words;

/// Lanes do not count as idle until this share of them is.
const NOTABLE: f64 = 0.2;
/// A processor starts four warps' instructions in a cycle.
const LANES_A_CYCLE: f64 = 4.0 * WARP as f64;

fn sum(profile: &Profile, of: impl Fn(&Line) -> u64) -> f64 {
    profile.lines.iter().map(of).sum::<u64>() as f64
}

/// For want of taking the same way.
pub fn idle(profile: &Profile) -> Option<Concern<'_>> {
    let idle = sum(profile, |it| it.present - it.active);
    let worst = (0..profile.lines.len())
        .max_by_key(|at| profile.lines[*at].present - profile.lines[*at].active)?;
    let (line, is_notable) =
        (&profile.lines[worst], idle >= NOTABLE * sum(profile, |it| it.present));
    // A loop's own test may stand below its body, and a helper's caller anywhere.
    let nearest = profile.lines[..=worst].iter().rev().chain(&profile.lines[worst + 1..]);
    let tests = Vec::from_iter(nearest.filter_map(|it| Some((it, it.branch.as_ref()?))));
    let most = tests.iter().map(|it| it.1.splits).max()?;
    let (test, branch) = *tests.iter().find(|it| is_notable && 4 * it.1.splits >= most)?;
    let cure = if branch.ends_loop {
        "give neighbouring work-items about as many rounds"
    } else if line.active == line.instructions && branch.splits <= profile.subject.groups.1 as u64 {
        "share that work among the work-items"
    } else {
        &format!("if you can, let the work-items that go one way be neighbours, in runs of {WARP}")
    };
    let parting = match branch.ends_loop {
        true => {
            format!("a warp's lanes leave the loop on {} at different times", place(profile, test))
        }
        false => {
            format!("the test on {} sends a warp's lanes different ways", place(profile, test))
        }
    };
    let idling = if line.span == test.span { "it".to_owned() } else { place(profile, line) };
    let sentence = format!(
        "{parting}, so {idling} runs with {} of {WARP} lanes active; {cure}.",
        mean(line.active, line.instructions)
    );
    Some(Concern {
        sentence,
        focus: Some(Focus::Branch(test, branch)),
        waste: idle / LANES_A_CYCLE,
    })
}

/// For want of a work-item.
pub fn unfilled(profile: &Profile) -> Option<Concern<'_>> {
    let (lanes, subject) = (sum(profile, |it| it.instructions * WARP as u64), &profile.subject);
    let (empty, size) =
        (lanes - sum(profile, |it| it.present), subject.local.iter().product::<usize>());
    let sentence = match subject.global.iter().product() {
        all @ ..WARP => format!(
            "the launch has only {}, and a GPU runs {WARP} at a time; a real launch has many thousands.",
            words::count(all, "work-item")
        ),
        _ => format!(
            "a work-group of {size} fills {size} of the {} lanes that it is given; make its size a multiple of {WARP}.",
            size.next_multiple_of(WARP)
        ),
    };
    (lanes > 0.0 && empty >= NOTABLE * lanes).then_some(Concern {
        sentence,
        focus: None,
        waste: empty / LANES_A_CYCLE,
    })
}
