//! One array in a large step, to scale and with every work-item: work-items against elements, or
//! a map if the array is 2-D.

use super::axis::{Axis, LEAST_DOT, MOST_DOTS, SIDE};
use super::dots::Chart;
use super::figure::Figure;
use super::scene::Scene;
use super::step::{Step, position};
use clbook_report::words;
use std::ops::Range;

const CHART_KEY: &str = "In a chart, work-items run down and elements run across, evenly spaced.";
const MAP_KEY: &str =
    "In a 2-D array, faint is what the whole group touches, and solid is one work-item's part.";
const WIDEST: usize = 4 * SIDE;

pub fn draw(scene: &Scene, step: &Step, number: usize) -> Figure {
    match scene.trace.arrays[number].columns {
        Some(width) => map(scene, step, number, width),
        None => against_items(scene, step, number),
    }
}

fn whole_if_short(length: usize, most: usize, touched: Range<i64>) -> Range<i64> {
    if length <= most || touched.is_empty() { 0..length as i64 } else { touched }
}

fn against_items(scene: &Scene, step: &Step, number: usize) -> Figure {
    let (array, size, busy) = (&scene.trace.arrays[number], scene.group_size(), step.items());
    // Steps share the group's scale, until the busy work-items would be a speck.
    let is_close = !busy.is_empty() && 16 * busy.clone().count() <= size;
    let mut down = Axis::new(if is_close { busy } else { 0..size as i64 }, MOST_DOTS);
    if is_close {
        down.pitch = (down.pitch / 2).max(LEAST_DOT);
    }
    let range = whole_if_short(array.length, 2 * down.count(), step.reach(number, array).1);
    // An element is as wide as a work-item is tall, while there is room, so a stride is a slope.
    let dots = ((range.end - range.start) as usize).div_ceil(down.share);
    let mut across = Axis::new(range, dots.clamp(MOST_DOTS, WIDEST / LEAST_DOT));
    across.pitch = (SIDE / 2 / across.dots()).clamp(down.pitch, 16).min(WIDEST / across.dots());

    let mut chart = Chart::new(array, across, down);
    for (item, index, mark) in step.on(number) {
        let rows = item.map_or(chart.down.range.clone(), |n| n as i64..n as i64 + 1);
        for row in rows.step_by(chart.down.share) {
            chart.put((row, index), index, mark, item.is_some());
        }
    }
    let items =
        step.marks.keys().flatten().filter(|&&n| step.of(Some(n), number).is_some()).count();
    let (high, wide) = (chart.down.share, chart.across.share);
    let notes = [
        step.of(None, number).map(|_| "faint: the group's copy".to_owned()),
        (1..size).contains(&items).then(|| {
            let zoom = if is_close { ", enlarged" } else { "" };
            format!("{} of {} items{zoom}", words::number(items), words::number(size))
        }),
        step.stride(number, scene.local[0]).map(|by| stride(by, "element")),
        (high * wide > 1).then(|| {
            format!("dot: {}, {}", words::count(high, "item"), words::count(wide, "element"))
        }),
    ];
    let notes = Vec::from_iter(notes.into_iter().flatten());
    chart.figure(("item", |item| scene.item_id(step.group, item as usize)), &notes, CHART_KEY)
}

fn map(scene: &Scene, step: &Step, number: usize, width: usize) -> Figure {
    let array = &scene.trace.arrays[number];
    let (rows, columns) = step.reach(number, array);
    // The whole array shows where a tile lies, unless the tile would be a speck in it.
    let most = (4 * rows.clone().count().max(columns.clone().count())).clamp(16, MOST_DOTS);
    let [mut down, mut across] = [(array.length.div_ceil(width), rows), (width, columns)]
        .map(|(length, touched)| Axis::new(whole_if_short(length, most, touched), MOST_DOTS));
    down.pitch = down.pitch.min(across.pitch);
    across.pitch = down.pitch;

    // One off the diagonal, so that swapping its coordinates shows.
    let usual = if scene.group_size() > scene.local[0] { 2 * scene.local[0] + 1 } else { 1 };
    let items = step.marks.keys().filter(|&&item| step.of(item, number).is_some());
    let chosen = items.min_by_key(|item| item.map_or(usize::MAX, |n| n.abs_diff(usual)));
    let chosen = chosen.copied().flatten();

    let mut chart = Chart::new(array, across, down);
    for (item, index, mark) in step.on(number) {
        chart.put(position(array, index), index, mark, item == chosen);
    }
    let (high, wide) = (chart.down.share, chart.across.share);
    let solid = chosen.map(|item| format!("item {}", scene.item_id(step.group, item)));
    let notes = [
        Some(format!("solid: {}", solid.as_deref().unwrap_or("the group's copy"))),
        step.stride(number, scene.local[0]).map(|by| match by % width as i64 {
            0 => stride(by / width as i64, "row"),
            _ => stride(by, "element"),
        }),
        (high * wide > 1).then(|| {
            format!("dot: {}, {}", words::count(high, "row"), words::count(wide, "column"))
        }),
    ];
    let notes = Vec::from_iter(notes.into_iter().flatten());
    chart.figure(("row", |row: i64| row.to_string()), &notes, MAP_KEY)
}

fn stride(by: i64, unit: &str) -> String {
    let distance = words::count(by.unsigned_abs() as usize, unit);
    match by {
        0 => "next item: the same".to_owned(),
        1.. => format!("next item: {distance} on"),
        _ => format!("next item: {distance} back"),
    }
}
