//! One section of a profile in both its forms, and the words and marks that sections share.

use crate::picture::{self, INK};
use clbook_language::Number;
use clbook_profile::{Access, Kind, Line, WARP};
use clbook_report::words;
use maud::{Markup, html};

pub const MODEL: &str = "This is a model of the source as written, with no caches, and not a time.";
/// Both are dark enough for white figures.
pub const USED: &str = "#2a72c4";
pub const EXTRA: &str = "#b85c00";

pub struct Part {
    pub plain: String,
    pub markup: Markup,
}

impl Part {
    pub fn remark(plain: String) -> Part {
        Part { markup: picture::remark(&plain), plain }
    }

    /// `instead` stands for the drawing in the plain form, and `key` says how to read it.
    pub fn figure(
        lead: &str,
        size: (usize, usize),
        body: Markup,
        key: &str,
        instead: &str,
    ) -> Part {
        let markup = html! {
            div { (picture::prose(lead)) }
            div style="margin:4px 0 2px" { (picture::drawing(size, instead, body)) }
            (picture::remark(key))
        };
        Part { plain: format!("{lead}\n{instead}"), markup }
    }
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A sum is marked if it was scaled up from a sample.
pub fn sum(count: u64, is_estimate: bool) -> String {
    format!("{}{}", if is_estimate { "≈" } else { "" }, words::number(count as usize))
}

pub fn total(value: Number, is_estimate: bool) -> String {
    match value {
        Number::Int(count) => sum(count as u64, is_estimate),
        Number::Float(share) => format!("{}{share:.3}", if is_estimate { "≈" } else { "" }),
    }
}

pub fn passes(count: u64) -> String {
    format!("{count} {}", if count == 1 { "pass" } else { "passes" })
}

/// ``On line 4, warp 0 of work-group 0 reads `in` ``.
pub fn request(line: &Line, access: &Access) -> String {
    format!(
        "On line {}, warp {} of work-group {} {} `{}`",
        line.span.line(),
        access.worst.warp,
        words::number(access.worst.group),
        if access.kind == Kind::Read { "reads" } else { "writes" },
        access.object.name
    )
}

/// `0–3, 8`, of lanes in order.
pub fn lanes(lanes: &[usize]) -> String {
    let runs = lanes.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}–{last}"),
        _ => run[0].to_string(),
    });
    Vec::from_iter(runs).join(",")
}

/// The same in at most so many characters, or else the first lane and a plus.
pub fn lanes_within(all: &[usize], most: usize) -> String {
    match lanes(all) {
        text if text.chars().count() <= most => text,
        _ if all.len() == WARP => "all".to_owned(),
        _ => format!("{}+", all[0]),
    }
}

pub fn label(x: f64, y: f64, anchor: &str, words: impl ToString) -> Markup {
    html! { text x=(x) y=(y) text-anchor=(anchor) { (words.to_string()) } }
}

/// A row of the pictures that have a column for each lane or bank.
pub struct Columns {
    pub height: usize,
}

impl Columns {
    const LEFT: usize = 64;
    const PITCH: usize = 22;
    const TOP: usize = 16;

    pub fn size(&self, rows: usize) -> (usize, usize) {
        (Self::LEFT + WARP * Self::PITCH + 1, Self::TOP + rows * self.height + 1)
    }

    /// The numbered columns, and a row of empty boxes for each name.
    pub fn frame(&self, heading: &str, rows: &[String]) -> Markup {
        let beside = (Self::LEFT - 6) as f64;
        html! {
            (label(beside, 11.0, "end", heading))
            @for column in 0..WARP { (label(self.middle(column, 0).0, 11.0, "middle", column)) }
            @for (row, name) in rows.iter().enumerate() {
                (label(beside, self.middle(0, row).1, "end", name))
                g fill=(INK) fill-opacity="0.1" { @for column in 0..WARP { (self.outline(column, row)) } }
            }
        }
    }

    pub fn filled(&self, column: usize, row: usize, colour: &str, words: &str) -> Markup {
        let (x, y) = self.middle(column, row);
        html! {
            g fill=(colour) { (self.outline(column, row)) }
            g fill="white" font-size="10" { (label(x, y, "middle", words)) }
        }
    }

    fn outline(&self, column: usize, row: usize) -> Markup {
        let (x, y) = (Self::LEFT + column * Self::PITCH, Self::TOP + row * self.height);
        html! { rect x=(x + 1) y=(y) width=(Self::PITCH - 2) height=(self.height - 1) {} }
    }

    /// Where a box's text stands.
    fn middle(&self, column: usize, row: usize) -> (f64, f64) {
        let x = Self::LEFT + column * Self::PITCH + Self::PITCH / 2;
        (x as f64, (Self::TOP + row * self.height + self.height / 2 + 3) as f64)
    }
}
