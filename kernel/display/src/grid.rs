//! A table with a caption, whose first row is its heading.

use crate::{picture, tint};
use clbook_report::Bundle;
use maud::{Markup, html};

const LONGEST_BAR: f64 = 160.0;

#[derive(Clone, Default)]
pub struct Entry {
    text: String,
    /// CSS declarations, each after a semicolon.
    style: String,
    /// The length in pixels of a bar beside the text.
    bar: Option<f64>,
    is_heading: bool,
}

impl<T: Into<String>> From<T> for Entry {
    fn from(text: T) -> Entry {
        Entry { text: text.into(), ..Entry::default() }
    }
}

impl Entry {
    pub(crate) fn heading(text: impl ToString) -> Entry {
        Entry { is_heading: true, ..text.to_string().into() }.styled("opacity:0.7")
    }

    fn styled(self, style: &str) -> Entry {
        Entry { style: format!("{};{style}", self.style), ..self }
    }

    /// A tint only ever repeats what the text says.
    pub(crate) fn tinted(self, tint: &str) -> Entry {
        self.styled(&format!("background-color:{tint};font-weight:bold"))
    }

    /// Stands out with or without colour.
    pub(crate) fn marked(self) -> Entry {
        self.tinted(tint::AMBER).styled("text-decoration:underline")
    }

    pub(crate) fn painted(self, background: &str, ink: &str) -> Entry {
        self.styled(&format!("background-color:{background};color:{ink}"))
    }

    pub(crate) fn with_bar(self, pixels: f64) -> Entry {
        Entry { bar: Some(pixels.min(LONGEST_BAR)), ..self }
    }

    fn markup(&self, numeric: bool) -> Markup {
        let style = format!(
            "text-align:{};padding:2px 8px{}",
            if numeric { "right" } else { "left" },
            self.style
        );
        let bar = self.bar.filter(|pixels| *pixels > 0.0).map(|pixels| {
            let style = format!("display:inline-block;width:{pixels:.0}px;height:9px;margin:0 5px;background-color:#2f80d8");
            html! { span style=(style) {} }
        });
        let bar = bar.unwrap_or_default();
        html! {
            @if self.is_heading { th style=(style) { (self.text) } }
            @else if numeric { td style=(style) { (bar) (self.text) } }
            @else { td style=(style) { (self.text) (bar) } }
        }
    }
}

#[derive(Default)]
pub struct Grid {
    pub caption: String,
    pub rows: Vec<Vec<Entry>>,
    pub footer: String,
    /// Numbers line up on the right, words on the left.
    pub numeric: bool,
}

impl Grid {
    /// A table of words.
    pub fn list(
        caption: &str,
        headings: &[&str],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Grid {
        let body = rows.into_iter().map(|row| row.into_iter().map(Entry::from).collect());
        let rows =
            std::iter::once(headings.iter().map(Entry::heading).collect()).chain(body).collect();
        Grid { caption: caption.to_owned(), rows, ..Grid::default() }
    }

    pub fn bundle(&self) -> Bundle {
        crate::bundle(self.plain(), self.markup())
    }

    pub(crate) fn plain(&self) -> String {
        let width = |column: usize| {
            self.rows.iter().flat_map(|row| row.get(column)).map(|e| e.text.chars().count()).max()
        };
        let widths: Vec<usize> = (0..).map_while(width).collect();
        // `format!` panics on a width above 65,535.
        let pad = |(entry, &width): (&Entry, &usize)| {
            let blanks = " ".repeat(width - entry.text.chars().count());
            if self.numeric { blanks + &entry.text } else { entry.text.clone() + &blanks }
        };
        let rows = self
            .rows
            .iter()
            .map(|row| row.iter().zip(&widths).map(pad).collect::<Vec<_>>().join("  "));
        let lines = std::iter::once(self.caption.clone()).chain(rows).chain([self.footer.clone()]);
        lines
            .filter(|line| !line.is_empty())
            .map(|line| line.trim_end().to_owned())
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub(crate) fn markup(&self) -> Markup {
        html! {
            @if !self.caption.is_empty() { (picture::title(&self.caption)) }
            table style="margin:2px 0;font-family:monospace;table-layout:auto" {
                @for row in &self.rows { tr { @for entry in row { (entry.markup(self.numeric)) } } }
            }
            @if !self.footer.is_empty() { (picture::remark(&self.footer)) }
        }
    }
}

/// The positions to show of a long range: its start and its end, with `None` for the gap.
pub(crate) fn abridged(range: std::ops::Range<usize>, most: usize) -> Vec<Option<usize>> {
    if range.len() <= most {
        return range.map(Some).collect();
    }
    let (head, tail) =
        (range.start..range.start + most - most / 4, range.end - most / 4..range.end);
    head.map(Some).chain([None]).chain(tail.map(Some)).collect()
}

/// The same for so many rows, of which `kept` is shown even if it lies in the gap.
pub(crate) fn abridged_around(rows: usize, most: usize, kept: Option<usize>) -> Vec<Option<usize>> {
    let mut shown = abridged(0..rows, most);
    if let Some(gap) = shown.iter().position(Option::is_none)
        && kept.is_some_and(|it| !shown.contains(&Some(it)))
    {
        shown.splice(gap..gap, [None, kept]);
    }
    shown
}
