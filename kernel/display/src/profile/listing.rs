//! The source, with each line's counts beside it.

use super::part::{self, Part};
use crate::{picture, tint};
use clbook_profile::advice::{Concern, Focus, mean};
use clbook_profile::{Access, BANKS, Kind, Line, Profile, SECTOR, Space, WARP};
use clbook_report::words;
use maud::html;
use std::cmp::Reverse;
use std::collections::BTreeSet;

const MOST_LINES: usize = 60;
const MOST_ACCESSES: usize = 8;
const LONGEST_LINE: usize = 160;
/// In the plain form, a longer line pushes its own counts to the right.
const WIDEST_SOURCE: usize = 72;
const MARK: &str = "▶";

const HEADINGS: [&str; 5] = ["access", "requests", "sectors each", "passes each", "active lanes"];
const SECTORS: usize = 2;
const PASSES: usize = 3;
const LANES: usize = 4;

#[derive(Default)]
struct Row {
    number: String,
    source: String,
    /// Under [`HEADINGS`]: one set for each access, and at least one. The worst begin with [`MARK`].
    counts: Vec<[String; HEADINGS.len()]>,
}

fn marked(text: String, is_marked: bool) -> String {
    if is_marked { format!("{MARK} {text}") } else { text }
}

fn counts(profile: &Profile, concerns: &[Concern], line: &Line) -> Vec<[String; HEADINGS.len()]> {
    let focuses = || concerns.iter().filter_map(|it| it.focus);
    let of_access = |access: &Access| {
        let named = focuses().find_map(|it| match it {
            Focus::Access(_, named) if named.object == access.object => Some(named),
            _ => None,
        });
        // A sector or two more is not what a sentence is about.
        let slack = if access.object.space == Space::Local { 0 } else { 3 * access.requests };
        let is_wasteful = named.is_some()
            && 2 * access.cost >= 3 * access.least
            && access.cost >= access.least + slack;
        let is_repeated = !is_wasteful && named.is_some_and(|it| std::ptr::eq(it, access));
        let verb = match access.kind {
            Kind::Read => "read",
            Kind::Write => "write",
            Kind::Atomic => "atomic",
        };
        let mut cells = <[String; HEADINGS.len()]>::default();
        cells[0] = format!("{verb} {}", words::clip(&access.object.name, 24));
        cells[1] = marked(part::sum(access.requests, profile.subject.is_estimate()), is_repeated);
        let [cost, least] = [access.cost, access.least].map(|it| mean(it, access.requests));
        if access.kind != Kind::Atomic {
            let column = if access.object.space == Space::Local { PASSES } else { SECTORS };
            cells[column] = marked(format!("{cost} (least {least})"), is_wasteful);
        }
        cells
    };
    let mut all = Vec::from_iter(line.accesses.iter().map(of_access));
    all.sort_by_key(|it| !is_marked(it));
    if all.len() > MOST_ACCESSES {
        let more = all.drain(MOST_ACCESSES - 1..).count();
        all.push(Default::default());
        all[MOST_ACCESSES - 1][0] = format!("and {more} more");
    }
    all.resize(all.len().max(1), Default::default());
    if let Some(share) = line.active_share() {
        let idle = |it: &Line| it.present - it.active;
        let is_idle = focuses().any(|it| matches!(it, Focus::Branch(..)))
            && 4 * idle(line) >= line.present
            && profile.lines.iter().all(|it| 4 * idle(line) >= idle(it));
        all[0][LANES] = marked(format!("{:.0}%", 100.0 * share), is_idle);
    }
    all
}

fn is_marked(cells: &[String; HEADINGS.len()]) -> bool {
    cells.iter().any(|it| it.starts_with(MARK))
}

/// Of a long source: the lines that the sentences name and the costliest, each with its neighbours.
fn chosen(profile: &Profile, concerns: &[Concern]) -> BTreeSet<usize> {
    let lines = &profile.lines;
    let mut order = Vec::from_iter(0..lines.len());
    order.sort_by_cached_key(|at| {
        let line = &lines[*at];
        let name = format!("line {} ", line.span.line());
        let is_named = concerns.iter().any(|it| it.sentence.contains(&name));
        Reverse((is_named, line.accesses.iter().map(|it| it.cost).sum::<u64>(), line.instructions))
    });
    let mut chosen = BTreeSet::new();
    for near in order.into_iter().flat_map(|at| [at, at.saturating_sub(1), at + 1]) {
        if chosen.len() < MOST_LINES && near < lines.len() {
            chosen.insert(near);
        }
    }
    chosen
}

fn rows(profile: &Profile, concerns: &[Concern]) -> Vec<Row> {
    let lines = Vec::from_iter(chosen(profile, concerns).into_iter().map(|at| &profile.lines[at]));
    let is_mixed = profile.lines.iter().any(|it| it.span.source != lines[0].span.source);
    let aside = |number: &str, source: String| Row {
        number: number.to_owned(),
        source,
        counts: vec![Default::default()],
    };
    let mut rows = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let (source, number) = (&line.span.source, line.span.line());
        match lines[..at].last().filter(|it| it.span.source == *source) {
            None if is_mixed => rows.push(aside("", format!("({})", source.name))),
            Some(above) if above.span.line() + 1 < number => rows.push(aside("⋮", String::new())),
            _ => {}
        }
        rows.push(Row {
            number: number.to_string(),
            source: words::clip(
                &source.line(number).trim_end().replace('\t', "    "),
                LONGEST_LINE,
            ),
            counts: counts(profile, concerns, line),
        });
    }
    rows
}

pub fn show(profile: &Profile, concerns: &[Concern]) -> Part {
    let rows = rows(profile, concerns);
    let cells = || rows.iter().flat_map(|it| &it.counts);
    let columns =
        Vec::from_iter((0..HEADINGS.len()).filter(|at| cells().any(|it| !it[*at].is_empty())));
    let keys = [
        (
            true,
            format!(
                "A GPU runs {WARP} work-items together: they are the lanes of a warp. A request is one access by a warp."
            ),
        ),
        (
            columns.contains(&SECTORS),
            format!(" Global memory comes in whole sectors of {SECTOR} bytes."),
        ),
        (
            columns.contains(&PASSES),
            format!(" Local memory has {BANKS} banks, and each gives one 4-byte word in a pass."),
        ),
        (cells().any(is_marked), format!(" {MARK} marks what costs most.")),
        (
            profile.lines.len() > MOST_LINES,
            format!(
                " Of {} lines, those that cost least are left out.",
                words::number(profile.lines.len())
            ),
        ),
    ];
    let key = String::from_iter(keys.into_iter().filter(|it| it.0).map(|it| it.1));
    let cell = |column: usize| {
        let side = if column == 0 { "left" } else { "right" };
        format!("padding:1px 8px;vertical-align:top;white-space:nowrap;text-align:{side}")
    };
    let stress = format!(";background-color:{};font-weight:bold", tint::AMBER);
    let markup = html! {
        table style="margin:2px 0;font-family:monospace;table-layout:auto" {
            tr {
                th {} th {}
                @for at in &columns { th style={ (cell(*at)) ";opacity:0.7;white-space:pre;vertical-align:bottom" } { (HEADINGS[*at].replace(' ', "\n")) } }
            }
            @for row in &rows {
                tr {
                    td style={ (cell(1)) ";opacity:0.6" } { (row.number) }
                    // A line runs on under the columns in which it has nothing.
                    @let free = columns.iter().take_while(|at| row.counts.iter().all(|it| it[**at].is_empty())).count();
                    @let (blanks, code) = row.source.split_at(row.source.len() - row.source.trim_start().len());
                    td colspan=(1 + free) style={ (cell(0)) ";max-width:none" } {
                        div style="display:flex" {
                            div style="white-space:pre;flex:none" { (blanks) }
                            div style="white-space:pre-wrap" { (code) }
                        }
                    }
                    @for at in &columns[free..] {
                        td style={ (cell(*at)) ";max-width:none" } {
                            @for text in row.counts.iter().map(|it| &it[*at]) {
                                div style={ "white-space:pre" @if text.starts_with(MARK) { (stress) } } {
                                    @if text.is_empty() { " " } @else { (text) }
                                }
                            }
                        }
                    }
                }
            }
        }
        (picture::remark(&key))
    };
    Part { plain: format!("{}\n{key}", plain(&rows, &columns)), markup }
}

fn plain(rows: &[Row], columns: &[usize]) -> String {
    let heading = Row { counts: vec![HEADINGS.map(str::to_owned)], ..Row::default() };
    let rows = || std::iter::once(&heading).chain(rows);
    let widest = |texts: &mut dyn Iterator<Item = &String>| {
        texts.map(|it| it.chars().count()).max().unwrap_or(0)
    };
    let numbers = widest(&mut rows().map(|it| &it.number));
    let sources = widest(&mut rows().map(|it| &it.source)).min(WIDEST_SOURCE);
    let widths: [usize; HEADINGS.len()] =
        std::array::from_fn(|at| widest(&mut rows().flat_map(|it| &it.counts).map(|it| &it[at])));
    let mut lines = Vec::new();
    for row in rows() {
        for (place, cells) in row.counts.iter().enumerate() {
            let source = if place == 0 { &row.source[..] } else { "" };
            let cells = String::from_iter(columns.iter().map(|&at| match at {
                0 => format!("  {:<1$}", cells[at], widths[at]),
                _ => format!("  {:>1$}", cells[at], widths[at]),
            }));
            lines.push(
                format!("{:>numbers$}  {source:sources$}{cells}", row.number).trim_end().to_owned(),
            );
        }
    }
    lines.join("\n")
}
