//! A table with a caption, whose first row is its heading.

use clbook_report::Bundle;
use maud::{Markup, html};

#[derive(Clone, Default)]
pub struct Entry {
    text: String,
    tint: Option<&'static str>,
    is_heading: bool,
}

impl<T: Into<String>> From<T> for Entry {
    fn from(text: T) -> Entry {
        Entry { text: text.into(), ..Entry::default() }
    }
}

impl Entry {
    pub(crate) fn heading(text: impl ToString) -> Entry {
        Entry { is_heading: true, ..text.to_string().into() }
    }

    /// A tint only ever repeats what the text says.
    pub(crate) fn tinted(self, tint: &'static str) -> Entry {
        Entry { tint: Some(tint), ..self }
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
        let pad = |(entry, &width): (&Entry, &usize)| match self.numeric {
            true => format!("{:>width$}", entry.text),
            false => format!("{:width$}", entry.text),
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
        let align = if self.numeric { "right" } else { "left" };
        let style = |entry: &Entry| {
            let tint = entry
                .tint
                .map_or(String::new(), |tint| format!(";background-color:{tint};font-weight:bold"));
            format!(
                "text-align:{align};padding:2px 8px{}{tint}",
                if entry.is_heading { ";opacity:0.7" } else { "" }
            )
        };
        html! {
            @if !self.caption.is_empty() { div style="font-family:monospace;font-weight:bold" { (self.caption) } }
            table style="margin:2px 0;font-family:monospace;table-layout:auto" {
                @for row in &self.rows {
                    tr {
                        @for entry in row {
                            @if entry.is_heading { th style=(style(entry)) { (entry.text) } }
                            @else { td style=(style(entry)) { (entry.text) } }
                        }
                    }
                }
            }
            @if !self.footer.is_empty() { div style="opacity:0.75;font-size:90%" { (self.footer) } }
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
