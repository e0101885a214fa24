//! A small step as a drawing: a row for each work-item, holding a small copy of each array.

use super::figure::{Figure, Size};
use super::scene::{Scene, caption};
use super::step::{Mark, Step, position, span};
use super::symbols::symbol;
use crate::picture::INK;
use clbook_trace::Array;
use maud::{Markup, html};
use std::collections::BTreeSet;
use std::ops::Range;

/// Up to this many elements a side is drawn whole, and beyond it from the first touched to the last.
const WHOLE: [usize; 2] = [32, 8];
/// The most elements drawn on a side. Both have one figure for 1-D arrays and one for 2-D.
const MOST: [usize; 2] = [48, 16];
const LARGEST: Size = (1300, 600);
const CELL: usize = 16;
/// Before an element that lies far outside its array.
const GAP: usize = 12;
/// The width of a character of a label, and of an index.
const LETTER: usize = 7;
const DIGIT: usize = 6;

/// The part of an array that is drawn.
struct Window {
    array: usize,
    rows: Vec<i64>,
    columns: Vec<i64>,
}

impl Window {
    fn new(scene: &Scene, step: &Step, number: usize) -> Option<Window> {
        let array = &scene.trace.arrays[number];
        let (width, form) = array.columns.map_or((array.length, 0), |columns| (columns, 1));
        let side = |touched: Range<i64>, length: usize, pick: fn((i64, i64)) -> i64| {
            let inside = if length <= WHOLE[form] { 0..length as i64 } else { touched };
            let mut all = BTreeSet::from_iter(inside.take(MOST[form] + 1));
            all.extend(step.on(number).map(|it| pick(position(array, it.1))));
            // Several strays keep their distances, or a stride would look like none.
            let strays = [all.range(..0), all.range(length as i64..)].map(|it| span(it.copied()));
            all.extend(strays.into_iter().flat_map(|it| it.take(MOST[form] + 1)));
            (all.len() <= MOST[form]).then(|| Vec::from_iter(all))
        };
        let (rows, columns) = step.reach(number, array);
        let rows = side(rows, array.length / width.max(1), |it| it.0)?;
        Some(Window { array: number, rows, columns: side(columns, width, |it| it.1)? })
    }
}

/// Where a window's columns and rows lie, from its corner.
struct Frame<'a> {
    window: &'a Window,
    array: &'a Array,
    left: usize,
    xs: Vec<usize>,
    ys: Vec<usize>,
}

fn offsets(indices: &[i64]) -> Vec<usize> {
    let gaps = indices.windows(2).map(|pair| CELL + if pair[1] > pair[0] + 1 { GAP } else { 0 });
    let later = gaps.scan(0, |sum, step| {
        *sum += step;
        Some(*sum)
    });
    std::iter::once(0).chain(later).collect()
}

/// The middle of each gap.
fn gaps(offsets: &[usize]) -> impl Iterator<Item = usize> {
    offsets.windows(2).filter(|pair| pair[1] > pair[0] + CELL).map(|pair| pair[1] - GAP / 2)
}

fn extent(offsets: &[usize]) -> usize {
    offsets.last().map_or(0, |last| last + CELL)
}

fn longest(indices: &[i64]) -> usize {
    indices.iter().map(|index| index.to_string().len()).max().unwrap_or(0)
}

/// `None` if it would need more than `most_items` rows, or be too large to read.
pub fn draw(scene: &Scene, step: &Step, most_items: usize) -> Option<Figure> {
    // An idle work-item between two busy ones keeps its row.
    let copy = step.marks.contains_key(&None).then_some(None);
    let items = Vec::from_iter(copy.into_iter().chain(step.items().map(|n| Some(n as usize))));
    if items.len() > most_items {
        return None;
    }
    let windows = step.arrays().into_iter().map(|array| Window::new(scene, step, array));
    let windows = windows.collect::<Option<Vec<_>>>()?;
    let label = |item: &Option<usize>| item.map_or("copy".into(), |n| scene.item_id(step.group, n));
    let labels: Vec<String> = items.iter().map(label).collect();
    let margin = LETTER * labels.iter().map(String::len).max().unwrap_or(0).max(4);
    let (mut frames, mut right) = (Vec::new(), margin);
    for window in &windows {
        let array = &scene.trace.arrays[window.array];
        let left = right + 12 + array.columns.map_or(0, |_| DIGIT * longest(&window.rows));
        let (xs, ys) = (offsets(&window.columns), offsets(&window.rows));
        right = left + extent(&xs).max(LETTER * caption(array).chars().count());
        frames.push(Frame { window, array, left, xs, ys });
    }
    let digits = windows.iter().map(|window| longest(&window.columns)).max().unwrap_or(0);
    let top = 18 + if digits > 2 { DIGIT * digits + 4 } else { 12 };
    let pitch = frames.iter().map(|frame| extent(&frame.ys)).max().unwrap_or(0)
        + if windows.iter().all(|window| window.rows.len() == 1) { 0 } else { 10 };
    let size = (right + 2, top + pitch * labels.len() + 2);
    if size.0 > LARGEST.0 || size.1 > LARGEST.1 {
        return None;
    }
    let body = html! {
        text x=(margin) y=(top - 4) text-anchor="end" { "item" }
        @for (number, frame) in frames.iter().enumerate() {
            defs { g id={ "a" (number) } { (frame.blank()) } }
            (frame.heading(top))
        }
        @for (row, (item, label)) in std::iter::zip(&items, &labels).enumerate() {
            @let y = top + row * pitch;
            text x=(margin) y=(y + 12) text-anchor="end" { (label) }
            @for (number, frame) in frames.iter().enumerate() {
                g transform={ "translate(" (frame.left) " " (y) ")" } {
                    use href={ "#a" (number) } {}
                    @for (index, mark) in step.of(*item, frame.window.array).into_iter().flatten() {
                        (frame.mark(*index, *mark))
                    }
                }
            }
        }
    };
    Some(Figure::new(size, "the elements that each work-item touched", body, None))
}

impl Frame<'_> {
    fn heading(&self, top: usize) -> Markup {
        let upright = longest(&self.window.columns) <= 2;
        html! {
            text x=(self.left) y="12" font-weight="bold" { (caption(self.array)) }
            g font-size="9" transform={ "translate(" (self.left) " " (top - 4) ")" } {
                @for (column, x) in std::iter::zip(&self.window.columns, &self.xs) {
                    @if upright { text x=(x + CELL / 2) text-anchor="middle" { (column) } }
                    @else { text y=(x + 11) transform="rotate(-90)" { (column) } }
                }
            }
        }
    }

    /// The array with nothing marked. What lies outside it gets no box.
    fn blank(&self) -> Markup {
        let width = self.array.columns.unwrap_or(0) as i64;
        let mut boxes = String::new();
        for (row, y) in std::iter::zip(&self.window.rows, &self.ys) {
            for (column, x) in std::iter::zip(&self.window.columns, &self.xs) {
                if self.array.holds(row * width + column) {
                    boxes += &format!("M{x} {y}h{CELL}v{CELL}h-{CELL}z");
                }
            }
        }
        html! {
            path d=(boxes) fill="none" stroke=(INK) stroke-opacity="0.45" {}
            @for x in gaps(&self.xs) { text x=(x) y="11" text-anchor="middle" { "…" } }
            @for y in gaps(&self.ys) { text x="4" y=(y + 4) { "⋮" } }
            @for (row, y) in std::iter::zip(&self.window.rows, &self.ys).filter(|_| width > 0) {
                text x="-3" y=(y + 11) font-size="9" text-anchor="end" { (row) }
            }
        }
    }

    fn mark(&self, index: i64, mark: Mark) -> Markup {
        let (row, column) = position(self.array, index);
        match (self.window.columns.binary_search(&column), self.window.rows.binary_search(&row)) {
            (Ok(x), Ok(y)) => symbol(self.xs[x], self.ys[y], mark, !self.array.holds(index)),
            _ => html! {},
        }
    }
}
