//! One number of each element of a view, which is what a plot or a heatmap draws.

use crate::grid::abridged;
use crate::picture;
use clbook_language::{Leaf, Number, View};
use clbook_report::{Bundle, words};
use maud::{Markup, html};

const MOST_PANELS: usize = 8;

pub struct Series<'a> {
    pub view: &'a View,
    leaf: Leaf,
    name: String,
    /// The least and greatest finite values, if there is one.
    pub range: Option<(f64, f64)>,
    not_finite: usize,
}

impl<'a> Series<'a> {
    pub fn new(view: &'a View, leaves: &[Leaf], place: usize) -> Self {
        let (leaf, name) = (leaves[place], view.leaf_name(place));
        let mut series = Series { view, leaf, name, range: None, not_finite: 0 };
        for index in view.indices() {
            let x = series.at(index);
            if x.is_finite() {
                series.range = Some(series.range.map_or((x, x), |(a, b)| (a.min(x), b.max(x))));
            } else {
                series.not_finite += 1;
            }
        }
        series
    }

    pub fn at(&self, index: usize) -> f64 {
        self.view.buffer.read(index, &self.leaf).as_f64()
    }

    pub fn format(&self, x: f64) -> String {
        let scalar = self.leaf.scalar;
        scalar.format(if scalar.is_float() { Number::Float(x) } else { Number::Int(x as i128) })
    }

    /// Where a value lies in the range, from 0 to 1. It is NaN for one that is not finite.
    pub fn share(&self, x: f64) -> f64 {
        match self.range {
            // Halved, since the whole range of doubles is wider than a double.
            Some((a, b)) if a < b && x.is_finite() => (x / 2.0 - a / 2.0) / (b / 2.0 - a / 2.0),
            _ if x.is_finite() => 0.5,
            _ => f64::NAN,
        }
    }

    /// `a.x: from 0 to 7; 2 are NaN or infinite`.
    pub fn summary(&self) -> String {
        let range = self.range.map(|(a, b)| match a == b {
            true => format!("always {}", self.format(a)),
            false => format!("from {} to {}", self.format(a), self.format(b)),
        });
        let others = (self.not_finite > 0)
            .then(|| format!("{} NaN or infinite", words::count(self.not_finite, "value")));
        format!("{}: {}", self.name, Vec::from_iter(range.into_iter().chain(others)).join("; "))
    }
}

/// A panel for each member or lane. `draw` gives its plain text and its picture.
pub fn panels(view: &View, draw: impl Fn(&Series) -> (String, Markup)) -> Bundle {
    let leaves = view.leaves();
    let panel = |place: usize| {
        let series = Series::new(view, &leaves, place);
        (series.summary(), draw(&series))
    };
    let panels =
        Vec::from_iter(abridged(0..leaves.len(), MOST_PANELS).into_iter().flatten().map(panel));
    let omission = (leaves.len() > panels.len())
        .then(|| format!("{} left out", words::count(leaves.len() - panels.len(), "more member")));
    let texts = panels.iter().map(|(summary, (plain, _))| format!("{summary}\n{plain}"));
    let plain = std::iter::once(view.caption()).chain(texts).chain(omission.clone());
    let markup = html! {
        (picture::title(&view.caption()))
        div style="display:flex;flex-wrap:wrap" {
            @for (summary, (_, drawn)) in &panels {
                div style="margin-right:16px" { (picture::remark(summary)) (drawn) }
            }
        }
        @if let Some(omission) = &omission { (picture::remark(omission)) }
    };
    crate::bundle(Vec::from_iter(plain).join("\n"), markup)
}
