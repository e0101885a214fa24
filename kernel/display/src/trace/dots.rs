//! Drawing a chart: a raster of dots, with its axes, its faults and its notes.

use super::axis::{Axis, GUTTER};
use super::figure::Figure;
use super::scene::caption;
use super::step::Mark;
use super::symbols::{RED, look, symbol};
use crate::picture::{self, INK};
use crate::raster;
use clbook_trace::Array;
use maud::{Markup, html};
use std::collections::BTreeMap;

const FAINT: u8 = 90;
/// The width of a character, and the height of a line, of the small print.
const DIGIT: usize = 6;
const LINE: usize = 12;

pub struct Chart<'a> {
    array: &'a Array,
    pub across: Axis,
    pub down: Axis,
    /// By row and column of dots. The flag makes it solid.
    dots: BTreeMap<(usize, usize), (Mark, bool)>,
    /// Where faults are, at most one to a small square. The flag is set outside the array.
    faults: BTreeMap<(i64, i64, bool), (i64, i64)>,
}

impl<'a> Chart<'a> {
    pub fn new(array: &'a Array, across: Axis, down: Axis) -> Self {
        Chart { array, across, down, dots: BTreeMap::new(), faults: BTreeMap::new() }
    }

    pub fn put(&mut self, (row, column): (i64, i64), index: i64, mark: Mark, is_solid: bool) {
        let is_outside = !self.array.holds(index);
        if is_outside || mark.races {
            let (x, y) = (self.across.middle(column), self.down.middle(row));
            self.faults.entry((x / 8, y / 8, is_outside)).or_insert((x, y));
        }
        if !is_outside {
            let dot = self.dots.entry((self.down.dot(row), self.across.dot(column))).or_default();
            if is_solid && !dot.1 {
                *dot = (mark, true);
            } else if is_solid == dot.1 {
                dot.0.add(mark);
            }
        }
    }

    /// `label` names a row, and `rows` says what they all are.
    pub fn figure(
        &self,
        (rows, label): (&str, impl Fn(i64) -> String),
        notes: &[String],
        key: &'static str,
    ) -> Figure {
        let (across, down) = (&self.across, &self.down);
        let (width, height) = (across.pixels(), down.pixels());
        let labels = Vec::from_iter(down.ticks(16).map(|row| (down.middle(row), label(row))));
        let longest = labels.iter().map(|it| it.1.len()).max().unwrap_or(0);
        // Crosses lie outside the frame, and push the labels away.
        let room = |is_used: bool| if is_used { GUTTER as usize + 5 } else { 0 };
        let any = |wanted: &dyn Fn(&(i64, i64)) -> bool| room(self.faults.values().any(wanted));
        let (before, above) = (any(&|it| it.0 < 0), any(&|it| it.1 < 0));
        let below = height + any(&|it| it.1 > height as i64) + 3;
        let (left, top) = (DIGIT * longest + 19 + before, 30 + above);
        let digits = DIGIT * (across.range.end - 1).to_string().len();
        let (title, signs) = (caption(self.array), self.signs());
        let body = html! {
            text x=(left) y="12" font-weight="bold" { (title) }
            g font-size="9" {
                text x=(-((top + height / 2) as i64)) y="12" transform="rotate(-90)"
                    text-anchor="middle" font-size="10" { (rows) }
                @for column in across.ticks(digits + 8) {
                    @let x = left as i64 + across.middle(column);
                    text x=(x - 3) y="24" { (column) }
                    path d={ "M" (x) " " (top) "v-4" } stroke=(INK) {}
                }
                @for (y, label) in &labels {
                    text x=(left - before - 4) y=(top as i64 + y + 3) text-anchor="end" { (label) }
                }
            }
            g transform={ "translate(" (left) " " (top) ")" } {
                (self.field())
                @for &(x, mark) in &signs { (symbol(x, below, mark, false)) }
            }
            @for (line, note) in notes.iter().enumerate() {
                text x="4" y=(top + below + 28 + LINE * line) font-size="10" { (note) }
            }
        };
        let ends =
            [width + digits.max(16), 7 * title.len(), signs.last().map_or(0, |it| it.0 + 16)];
        let ends = ends.map(|end| left + end).into_iter();
        let right = ends.chain(notes.iter().map(|note| DIGIT * note.len() + 12)).max().unwrap_or(0);
        let size = (right, top + below + 22 + LINE * notes.len());
        Figure::new(size, &format!("{title}: {}", notes.join("; ")), body, Some(key))
    }

    /// The frame, with the dots and the faults.
    fn field(&self) -> Markup {
        let (across, down) = (&self.across, &self.down);
        let (width, height) = (across.pixels(), down.pixels());
        let mut pixels = vec![[0; 4]; across.dots() * down.dots()];
        for (&(row, column), &(mark, is_solid)) in &self.dots {
            let [red, green, blue] = look(mark).1;
            pixels[row * across.dots() + column] =
                [red, green, blue, if is_solid { 255 } else { FAINT }];
        }
        let png = raster::encode(across.dots(), down.dots(), pixels.as_flattened());
        let lines = |axis: &Axis| {
            let count = if axis.pitch >= 6 && axis.share == 1 { axis.dots() } else { 0 };
            Vec::from_iter((1..count).map(|line| line * axis.pitch))
        };
        let faults =
            |wanted: bool| self.faults.iter().filter(move |it| it.0.2 == wanted).map(|it| it.1);
        // A lone solid dot among faint ones is easily missed.
        let solid = Vec::from_iter(self.dots.iter().filter(|it| it.1.1).map(|it| it.0));
        html! {
            image width=(width) height=(height) preserveAspectRatio="none" style="image-rendering:pixelated"
                href=(picture::source("image/png", &png.expect("the sizes agree"))) {}
            g fill="none" stroke=(INK) {
                path stroke-opacity="0.25" d={
                    @for x in lines(across) { "M" (x) " 0v" (height) }
                    @for y in lines(down) { "M0 " (y) "h" (width) }
                } {}
                rect x="-0.5" y="-0.5" width=(width + 1) height=(height + 1) stroke-opacity="0.6" {}
                @if let [(row, column)] = solid[..] {
                    @if down.pitch < 6 {
                        circle r="5" cx=(column * across.pitch + across.pitch / 2)
                            cy=(row * down.pitch + down.pitch / 2) {}
                    }
                }
            }
            path fill=(RED) d={ @for (x, y) in faults(false) { "M" (x) " " (y - 5) "l5 5-5 5-5-5z" } } {}
            path stroke=(RED) stroke-width="2"
                d={ @for (x, y) in faults(true) { "M" (x - 4) " " (y - 4) "l8 8m0-8l-8 8" } } {}
        }
    }

    /// Dots are too small for letters, so each kind has one below the middle of its dots.
    fn signs(&self) -> Vec<(usize, Mark)> {
        let mut kinds = BTreeMap::new();
        for (&(_, column), &(mark, _)) in &self.dots {
            let (sum, count, _) = kinds.entry(look(mark).0).or_insert((0, 0, mark));
            (*sum, *count) =
                (*sum + column * self.across.pitch + self.across.pitch / 2, *count + 1);
        }
        let sign =
            |(sum, count, mark): (usize, usize, Mark)| (sum / count, Mark { races: false, ..mark });
        let mut signs = Vec::from_iter(kinds.into_values().map(sign));
        signs.sort_unstable();
        let mut free = 0;
        for (x, _) in &mut signs {
            *x = x.saturating_sub(8).max(free);
            free = *x + 16;
        }
        signs
    }
}
