//! Which lanes of a warp took each side of a test.

use super::part::{self, Columns, Part, USED};
use clbook_profile::{Branch, Line, WARP};
use clbook_report::words;
use maud::html;
use std::collections::BTreeSet;

pub fn show(line: &Line, branch: &Branch) -> Part {
    let (example, columns) = (&branch.example, Columns { height: 20 });
    let ways = BTreeSet::from_iter(example.ways.iter().flatten().copied());
    let takers =
        |way: &usize| Vec::from_iter((0..WARP).filter(|it| example.ways[*it] == Some(*way)));
    // The compiler makes several tests of a compound one, and turns round that of `!a ? b : c`.
    let has = |mark: &str| line.span.text().replace("!=", "").contains(mark);
    let is_plain = !(has("&&") || has("||") || has("switch") || has("!") && has("?"));
    let names = Vec::from_iter(ways.iter().enumerate().map(|(place, way)| match way {
        0 if is_plain && ways.len() == 2 => "true".to_owned(),
        1 if is_plain && ways.len() == 2 && place == 1 => "false".to_owned(),
        _ => format!("way {}", place + 1),
    }));
    let body = html! {
        (columns.frame("lane", &names))
        @for (row, way) in ways.iter().enumerate() {
            @for lane in takers(way) { (columns.filled(lane, row, USED, "●")) }
        }
    };
    let lead = format!(
        "The test on line {} splits a warp {:.0}% of the time. Here it splits warp {} of work-group {}.",
        line.span.line(),
        (100.0 * branch.splits as f64 / branch.visits.max(1) as f64).max(1.0),
        example.warp,
        words::number(example.group)
    );
    let mut key = match branch.ends_loop {
        true => "Lanes that have left the loop wait until the warp's last lane has.",
        false => "A warp runs each side in turn, while the lanes of the other side wait.",
    }
    .to_owned();
    if example.ways.contains(&None) {
        key += " An empty column is a lane that did not come to the test.";
    }
    let sides = names
        .iter()
        .zip(&ways)
        .map(|(name, way)| format!("Lanes, {name}: {}", part::lanes(&takers(way))));
    Part::figure(&lead, columns.size(names.len()), body, &key, &Vec::from_iter(sides).join("\n"))
}
