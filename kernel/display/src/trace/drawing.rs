//! One step as a drawing: a row for each work-item, holding a small copy of each array.

use super::Scene;
use super::step::{Mark, Step, Window, position};
use crate::picture::{self, INK};
use clbook_trace::{Array, Space};
use maud::{Markup, html};

const CELL: usize = 16;
/// Between elements that are not neighbours.
const GAP: usize = 5;
/// The width of a character of a label, and of an index.
const LETTER: usize = 7;
const DIGIT: usize = 6;
const RED: &str = "#d32f2f";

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

fn extent(offsets: &[usize]) -> usize {
    offsets.last().map_or(0, |last| last + CELL)
}

fn longest(indices: &[i64]) -> usize {
    indices.iter().map(|index| index.to_string().len()).max().unwrap_or(0)
}

fn caption(array: &Array) -> String {
    match array.space {
        Space::Global => array.name.clone(),
        Space::Local => format!("{} (local)", array.name),
    }
}

pub fn draw(scene: &Scene, step: &Step) -> Markup {
    let label = |item: &Option<usize>| item.map_or("copy".into(), |n| scene.item_id(step.group, n));
    let labels: Vec<String> = step.items.iter().map(label).collect();
    let margin = LETTER * labels.iter().map(String::len).max().unwrap_or(0).max(4);
    let (mut frames, mut right) = (Vec::new(), margin);
    for window in &step.windows {
        let array = &scene.trace.arrays[window.array];
        let left = right + 12 + array.columns.map_or(0, |_| DIGIT * longest(&window.rows));
        let (xs, ys) = (offsets(&window.columns), offsets(&window.rows));
        right = left + extent(&xs).max(LETTER * caption(array).chars().count());
        frames.push(Frame { window, array, left, xs, ys });
    }
    let digits = step.windows.iter().map(|window| longest(&window.columns)).max().unwrap_or(0);
    let top = 18 + if digits > 2 { DIGIT * digits + 4 } else { 12 };
    let pitch = frames.iter().map(|frame| extent(&frame.ys)).max().unwrap_or(0)
        + if step.is_flat() { 0 } else { 10 };
    let body = html! {
        text x=(margin) y=(top - 4) text-anchor="end" { "item" }
        @for (number, frame) in frames.iter().enumerate() {
            defs { g id={ "a" (number) } { (frame.blank()) } }
            (frame.heading(top))
        }
        @for (row, (item, label)) in std::iter::zip(&step.items, &labels).enumerate() {
            @let y = top + row * pitch;
            text x=(margin) y=(y + 12) text-anchor="end" { (label) }
            @for (number, frame) in frames.iter().enumerate() {
                g transform={ "translate(" (frame.left) " " (y) ")" } {
                    use href={ "#a" (number) } {}
                    @for (index, mark) in step.marks(*item, frame.window.array) { (frame.mark(index, mark)) }
                }
            }
        }
    };
    let size = (right + 2, top + pitch * labels.len() + 2);
    picture::drawing(size, "the elements that each work-item touched", body)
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

/// The letter tells the kind of access and the shape tells a fault, so colour is never needed.
fn symbol(x: usize, y: usize, mark: Mark, is_outside: bool) -> Markup {
    let (letters, colour) = match mark.kinds {
        [_, _, true] => ("A", "#2e7d32"),
        [true, true, _] => ("RW", "#8e44ad"),
        [true, ..] => ("R", "#2471c8"),
        _ => ("W", "#b85c00"),
    };
    html! {
        @if is_outside {
            path d={ "M" (x + 2) " " (y + 2) "l12 12m0-12l-12 12" } stroke=(RED) stroke-width="3" {}
        } @else {
            @if mark.races { path d={ "M" (x + 8) " " (y) "m0-2l10 10l-10 10l-10-10z" } fill=(RED) {} }
            @else { path d={ "M" (x + 1) " " (y + 1) "h14v14h-14z" } fill=(colour) {} }
            text x=(x + 8) y=(y + 12) fill="#fff" text-anchor="middle" font-weight="bold"
                font-size=[(letters.len() > 1).then_some(10)] { (letters) }
        }
    }
}

pub fn legend() -> Markup {
    let mark = |kinds, races| Mark { kinds, races };
    let entries = [
        ("read", mark([true, false, false], false), false),
        ("written", mark([false, true, false], false), false),
        ("both", mark([true, true, false], false), false),
        ("atomic", mark([false, false, true], false), false),
        ("race", mark([false, true, false], true), false),
        ("outside", Mark::default(), true),
    ];
    let body = html! {
        @for (place, (meaning, mark, is_outside)) in entries.into_iter().enumerate() {
            (symbol(2 + 84 * place, 4, mark, is_outside))
            text x=(23 + 84 * place) y="16" { (meaning) }
        }
    };
    let meaning =
        "R is a read, W a write and A an atomic; a diamond is a race and a cross is out of bounds";
    html! { div { (picture::drawing((504, 24), meaning, body)) } }
}
