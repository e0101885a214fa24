//! One request's lanes over the sectors of global memory, to scale.

use super::part::{self, EXTRA, Part, USED, label};
use crate::picture::INK;
use clbook_profile::{Access, Kind, Line, Request, SECTOR};
use clbook_report::words;
use maud::{Markup, html};
use std::collections::{BTreeMap, BTreeSet};

const ACROSS: usize = 16;
const MOST_SLOTS: usize = 16 * ACROSS;
/// In pixels. Every picture has this scale, so that two can be compared.
const BYTE: f64 = 1.375;
const PITCH: f64 = SECTOR as f64 * BYTE + 5.0;
const ROW: usize = 29;

#[derive(Default)]
struct Sector {
    lanes: Vec<usize>,
    /// The stretches of its bytes that are used.
    used: BTreeSet<(usize, usize)>,
}

enum Slot<'a> {
    Touched(&'a Sector),
    Untouched,
    /// So many untouched sectors.
    Break(usize),
}

fn touched(request: &Request) -> BTreeMap<usize, Sector> {
    let mut sectors = BTreeMap::<usize, Sector>::new();
    for (lane, from) in request.offsets.iter().enumerate() {
        let Some(from) = from.map(|it| it as usize) else { continue };
        let to = from + request.bytes;
        for number in (from / SECTOR..to.div_ceil(SECTOR)).take(MOST_SLOTS + 1) {
            let (sector, start) = (sectors.entry(number).or_default(), number * SECTOR);
            sector.lanes.push(lane);
            sector.used.insert((from.saturating_sub(start), (to - start).min(SECTOR)));
        }
    }
    sectors
}

/// Each with its sector's number.
fn slots(sectors: &BTreeMap<usize, Sector>) -> Vec<(usize, Slot<'_>)> {
    let (Some(first), Some(last)) = (sectors.keys().next(), sectors.keys().next_back()) else {
        return Vec::new();
    };
    let is_huge = last - first >= MOST_SLOTS.min(2 * ACROSS * sectors.len());
    let (mut slots, mut next) = (Vec::new(), *first);
    for (&number, sector) in sectors {
        match number - next {
            gap @ 3.. if is_huge => slots.push((next, Slot::Break(gap))),
            _ => slots.extend((next..number).map(|it| (it, Slot::Untouched))),
        }
        slots.push((number, Slot::Touched(sector)));
        next = number + 1;
    }
    slots
}

fn draw(slot: &Slot) -> Markup {
    let width = SECTOR as f64 * BYTE;
    html! {
        @match slot {
            Slot::Untouched => rect y="12" width=(width) height="14" fill=(INK) fill-opacity="0.1" {},
            Slot::Break(gap) => g font-size="9" { (label(width / 2.0, 22.0, "middle", format!("/{}/", short(*gap)))) },
            Slot::Touched(sector) => {
                (label(width / 2.0, 9.0, "middle", part::lanes_within(&sector.lanes, 6)))
                rect y="12" width=(width) height="14" fill="url(#wasted)" {}
                @for (from, to) in &sector.used {
                    rect x=(*from as f64 * BYTE) y="12" width=((to - from) as f64 * BYTE) height="14" fill=(USED) stroke="#9cc4f0" stroke-width="0.4" {}
                }
                rect y="12" width=(width) height="14" fill="none" stroke=(INK) {}
            }
        }
    }
}

fn short(count: usize) -> String {
    match count {
        ..100_000 => count.to_string(),
        100_000..10_000_000 => format!("{}k", count / 1000),
        _ => format!("{}M", count / 1_000_000),
    }
}

pub fn show(line: &Line, access: &Access) -> Part {
    let (request, sectors) = (&access.worst, touched(&access.worst));
    let all = slots(&sectors);
    let slots = &all[..all.len().min(MOST_SLOTS)];
    let start = |row: &[(usize, Slot)]| format!("byte {}", words::number(row[0].0 * SECTOR));
    let left = 7.0 * slots.chunks(ACROSS).map(|it| start(it).len()).max().unwrap_or(0) as f64 + 8.0;
    let body = html! {
        pattern id="wasted" width="4" height="4" patternUnits="userSpaceOnUse" patternTransform="rotate(45)" {
            rect width="4" height="4" fill="#ffb300" fill-opacity="0.25" {}
            rect width="1.2" height="4" fill=(EXTRA) {}
        }
        (label(left - 6.0, 9.0, "end", "lanes"))
        @for (row, slots) in slots.chunks(ACROSS).enumerate() {
            (label(left - 6.0, (row * ROW + 23) as f64, "end", start(slots)))
            @for (column, (_, slot)) in slots.iter().enumerate() {
                g transform={ "translate(" (left + column as f64 * PITCH) " " (row * ROW) ")" } { (draw(slot)) }
            }
        }
    };
    let (used, moved) = (used_bytes(request), request.cost as usize * SECTOR);
    let lead = format!(
        "{}. It {} {}, which is {}, and uses {}.",
        part::request(line, access),
        if access.kind == Kind::Read { "fetches" } else { "touches" },
        words::count(request.cost as usize, "sector"),
        words::count(moved, "byte"),
        if used == moved {
            "them all".to_owned()
        } else {
            format!("{} of them", words::number(used))
        }
    );
    let has = |test: fn(&Slot) -> bool| slots.iter().any(|it| test(&it.1));
    let keys = [
        (
            true,
            "Each box is a sector, to scale, under the lanes that use it. Solid bytes are used.",
        ),
        (used < moved, " Hatched ones come with them, and are wasted."),
        (has(|it| matches!(it, Slot::Untouched)), " Faint sectors are not touched."),
        (
            has(|it| matches!(it, Slot::Break(_))),
            " /n/ is a break in the scale, of n sectors that are not touched.",
        ),
        (all.len() > slots.len(), " The later sectors are left out."),
    ];
    let key = String::from_iter(keys.into_iter().filter(|it| it.0).map(|it| it.1));
    let taking = request.offsets.iter().enumerate().filter_map(|(lane, at)| Some((lane, (*at)?)));
    let places = Vec::from_iter(taking.map(|(lane, at)| format!("lane {lane} at byte {at}")));
    let instead = match &places[..] {
        [a, b, c, _, .., last] => format!("{a}, {b}, {c}, …, {last}."),
        _ => format!("{}.", places.join(", ")),
    };
    let size = ((left + ACROSS as f64 * PITCH) as usize, slots.len().div_ceil(ACROSS) * ROW);
    Part::figure(&lead, size, body, &key, &part::capitalised(&instead))
}

/// A byte that several lanes use counts once.
fn used_bytes(request: &Request) -> usize {
    let starts = Vec::from_iter(BTreeSet::from_iter(request.offsets.iter().flatten()));
    let fresh = starts.windows(2).map(|it| ((it[1] - it[0]) as usize).min(request.bytes));
    fresh.sum::<usize>() + starts.first().map_or(0, |_| request.bytes)
}
