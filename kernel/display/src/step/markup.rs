//! The table as HTML. A fold cuts it into several, whose columns line up by having fixed widths.

use super::memory::Memory;
use super::outline::Part;
use super::scene::Scene;
use super::statements::{Remark, Statement};
use crate::{picture, tint};
use clbook_report::words;
use maud::{Markup, html};

/// In pixels: a letter of the table's font, what a cell adds to its letters, and a usual notebook's width.
const LETTER: f64 = 7.25;
const PADDING: usize = 9;
const PAGE: usize = 990;
const CELL: &str = "padding:2px 4px;text-align:left";
const GREY: &str = "rgba(128,128,128,0.22)";
const RULE: &str = "1px solid rgba(128,128,128,0.25)";
/// The work-items are named again after so many rows: as a round begins, or else after twice as many.
const ROWS_TO_A_HEAD: usize = 24;

struct Sheet<'a> {
    scene: &'a Scene<'a>,
    /// The widths of the source's column and of each work-item's.
    source: usize,
    column: usize,
    rows_since_head: usize,
    home: Option<String>,
}

pub fn alarm(text: &str) -> Markup {
    html! {
        div style={ "margin:3px 0;padding:3px 8px;border-left:4px solid #d32f2f;background-color:" (tint::RED) } {
            (picture::prose(text))
        }
    }
}

pub fn table(scene: &Scene, all: &[Statement], parts: &[Part]) -> Markup {
    let pixels = |letters: usize| (letters as f64 * LETTER).ceil() as usize + PADDING;
    let longest = |texts: &mut dyn Iterator<Item = &str>| {
        texts.map(|it| it.chars().count()).max().unwrap_or(0)
    };
    let notes = || all.iter().flat_map(Statement::remarks).map(|it| it.text.as_str());
    let count = scene.items.len();
    // Where whole notes would not fit the page, they break at their blanks.
    let least = pixels(longest(&mut notes().flat_map(|it| it.split(' '))).clamp(6, 14) + 2);
    let whole = pixels(longest(&mut notes()).min(44)).max(least);
    let source = pixels(longest(&mut all.iter().map(|it| it.source.as_str())).clamp(16, 56) + 4)
        .min(PAGE.saturating_sub(count * whole).max(pixels(36)));
    let column = whole.min((PAGE - source) / count).max(least);
    let width = source + count * column;
    let mut sheet = Sheet { scene, source, column, rows_since_head: 0, home: None };
    html! {
        @if width > PAGE { (picture::remark("the table scrolls sideways")) }
        div style="overflow-x:auto;margin:4px 0;font-family:monospace;font-size:12px" {
            div style={ "width:" (width) "px" } { (sheet.parts(parts, 0)) }
        }
    }
}

impl Sheet<'_> {
    fn parts(&mut self, parts: &[Part], depth: usize) -> Markup {
        let is_fold = |it: &Part| matches!(it, Part::Fold { .. });
        html! {
            @for run in parts.chunk_by(|a, b| !is_fold(a) && !is_fold(b)) {
                @if let [Part::Fold { title, is_open, parts }] = run {
                    @let before = self.rows_since_head;
                    details open[*is_open] style="margin:0" {
                        summary style={ "cursor:pointer;padding:2px " (4 + 10 * depth) "px;background-color:rgba(47,128,216,0.12)" } { (title) }
                        (self.parts(parts, depth + 1))
                    }
                    @let () = if !is_open { self.rows_since_head = before };
                } @else {
                    @let rows = html! { @for part in run { (self.part(part, depth)) } };
                    (self.frame(self.scene.items.len(), rows))
                }
            }
        }
    }

    fn frame(&self, columns: usize, rows: Markup) -> Markup {
        let width = self.source + columns * self.column;
        html! {
            table style={ "table-layout:fixed;border-collapse:collapse;margin:0;font-size:12px;overflow-wrap:anywhere;word-wrap:break-word;width:" (width) "px" } {
                // The first row fixes the widths: the others share what the source leaves.
                tr {
                    td style={ "padding:0;box-sizing:border-box;width:" (self.source) "px" } {}
                    td colspan=(columns) style={ "padding:0;width:" (columns * self.column) "px" } {}
                }
                (rows)
            }
        }
    }

    fn across(&self, style: &str, body: Markup) -> Markup {
        html! {
            tr style="background:transparent" { td colspan=(self.scene.items.len() + 1) style={ (CELL) ";" (style) } { (body) } }
        }
    }

    fn part(&mut self, part: &Part, depth: usize) -> Markup {
        let aside = format!("opacity:0.7;padding-left:{}px", 4 + 10 * depth);
        match part {
            Part::Statement(it) => self.statement(it, depth),
            Part::Round(round) if self.rows_since_head >= ROWS_TO_A_HEAD => {
                self.rows_since_head = 0;
                self.head(&format!("round {round}"))
            }
            Part::Round(round) => self.across(&aside, html! { "round " (round) }),
            Part::Omitted(count) => {
                self.across(&aside, html! { "… " (words::count(*count, "statement")) " left out" })
            }
            Part::Fold { .. } => html! {},
        }
    }

    fn head(&self, corner: &str) -> Markup {
        let scene = self.scene;
        html! {
            tr style="background:transparent;border-bottom:1px solid #888" {
                th style={ (CELL) ";font-weight:normal;opacity:0.7" } { (corner) }
                @for item in scene.items.clone() {
                    @let is_chosen = scene.chosen == Some(item);
                    th style={ (CELL) @if is_chosen { ";background-color:" (tint::BLUE) } } {
                        @if is_chosen { u { "item " (scene.local_id(item)) } } @else { "item " (scene.local_id(item)) }
                        @if let Some(id) = scene.global_id(item) {
                            div style="font-weight:normal;font-size:10px;opacity:0.7" { "global " (id) }
                        }
                    }
                }
            }
        }
    }

    fn statement(&mut self, it: &Statement, depth: usize) -> Markup {
        let home = &it.at.source.name;
        let has_moved = self.home.replace(home.clone()).as_ref() != Some(home);
        let has_head = has_moved || self.rows_since_head >= 2 * ROWS_TO_A_HEAD;
        self.rows_since_head =
            if has_head { 0 } else { self.rows_since_head } + 1 + it.memory.len();
        let source = html! { span style="opacity:0.6" { (it.at.line()) } " " (it.source) };
        let indent = format!("padding-left:{}px", 4 + 10 * depth);
        html! {
            @if has_head { (self.head(&format!("lines of {home}"))) }
            @if !it.is_bare_barrier() {
                tr style={ "background:transparent;border-bottom:" (RULE) } {
                    td style={ (CELL) ";" (indent) } { (source) }
                    @for same in it.cells.chunk_by(|a, b| a.is_none() && b.is_none()) {
                        @if let Some(remarks) = &same[0] {
                            (cell(remarks))
                        } @else {
                            td colspan=(same.len()) style={ (CELL) ";opacity:0.6;background-color:" (GREY) } { "sat out" }
                        }
                    }
                }
            }
            @if it.row.barrier.is_some() {
                (self.across(&format!("{indent};border-top:3px solid #2f80d8"), if it.is_bare_barrier() { source } else { html! { "barrier" } }))
                @for memory in &it.memory { (self.memory(memory, &indent)) }
                (self.across("padding:0;border-top:1px solid #2f80d8", html! {}))
            }
            @for fault in &it.faults { (self.across("padding:0", alarm(fault))) }
        }
    }

    /// In the work-items' columns, so that an element tends to stand below the one that owns it.
    fn memory(&self, memory: &Memory, indent: &str) -> Markup {
        html! {
            @for (nth, some) in memory.elements.chunks(self.scene.items.len()).enumerate() {
                tr style="background:transparent" {
                    td style={ (CELL) ";" (indent) } { @if nth == 0 { i { "local " (memory.name) } } }
                    @for it in some {
                        td style={ (CELL) @if it.has_changed { ";background-color:" (tint::AMBER) } } {
                            small { (it.index) } " " (it.text())
                        }
                    }
                }
            }
        }
    }
}

fn cell(remarks: &[Remark]) -> Markup {
    html! {
        td style={ (CELL) ";border-left:" (RULE) } {
            @if remarks.is_empty() { i { "ran" } }
            @for (nth, it) in remarks.iter().enumerate() {
                @if nth > 0 { br; }
                @if it.has_unset {
                    span style={ "background-color:" (tint::RED) } { (it.text) }
                } @else if it.text == "false" {
                    i style="opacity:0.65" { (it.text) }
                } @else if it.is_way {
                    b { i { (it.text) } }
                } @else {
                    (it.text)
                }
            }
        }
    }
}
