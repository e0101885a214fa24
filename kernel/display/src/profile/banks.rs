//! One request's lanes over the banks of local memory, stacked by pass.

use super::part::{self, Columns, EXTRA, Part, USED};
use clbook_profile::{Access, BANKS, Line, Request, WORD};
use maud::html;
use std::collections::BTreeMap;

const MOST_PASSES: usize = 32;

/// For each bank, the lanes at each of its distinct words.
fn stacks(request: &Request) -> [Vec<Vec<usize>>; BANKS] {
    let mut words = BTreeMap::<usize, Vec<usize>>::new();
    for (lane, at) in request.offsets.iter().enumerate() {
        let Some(at) = at.map(|it| it as usize) else { continue };
        for word in (at / WORD..(at + request.bytes).div_ceil(WORD)).take(MOST_PASSES * BANKS) {
            words.entry(word).or_default().push(lane);
        }
    }
    let mut banks = [const { Vec::new() }; BANKS];
    words.into_iter().for_each(|(word, lanes)| banks[word % BANKS].push(lanes));
    banks
}

pub fn show(line: &Line, access: &Access) -> Part {
    let (request, banks) = (&access.worst, stacks(&access.worst));
    let rows = (request.cost as usize).min(MOST_PASSES);
    let columns = Columns { height: if rows > 8 { 12 } else { 20 } };
    let body = html! {
        (columns.frame("bank", &Vec::from_iter((1..=rows).map(|it| format!("pass {it}")))))
        @for (bank, stack) in banks.iter().enumerate() {
            @for (pass, lanes) in stack.iter().take(rows).enumerate() {
                @let colour = if pass < request.least as usize { USED } else { EXTRA };
                (columns.filled(bank, pass, colour, &part::lanes_within(lanes, 3)))
            }
        }
    };
    let least = match request.cost > request.least {
        true => format!(", where {} would do", request.least),
        false => ", which is the least possible".to_owned(),
    };
    let lead = format!("{} in {}{least}.", part::request(line, access), part::passes(request.cost));
    let mut key = format!(
        "Each box is a word, with the lane that wants it. Word n lies in bank n % {BANKS}, and a bank gives one word in a pass."
    );
    if banks.iter().flatten().any(|lanes| lanes.len() > 1) {
        key += " Lanes that want the same word share it at no cost; + stands for more lanes.";
    }
    if request.cost as usize > rows {
        key += &format!(" Only the first {rows} passes are drawn.");
    }
    let used = banks.iter().enumerate().filter(|it| !it.1.is_empty());
    let counts = Vec::from_iter(used.map(|(bank, stack)| (bank, stack.len())));
    let alike = counts.chunk_by(|a, b| a.1 == b.1).map(|same| {
        format!(
            "{} in {} {}",
            same[0].1,
            if same.len() > 1 { "each of banks" } else { "bank" },
            part::lanes(&Vec::from_iter(same.iter().map(|it| it.0)))
        )
    });
    let instead = format!("Distinct words: {}.", Vec::from_iter(alike).join("; "));
    Part::figure(&lead, columns.size(rows), body, &key, &instead)
}
