//! The rows that have something to say, each with its source and its cells in words.

use super::memory::{Memory, Recollection};
use super::scene::Scene;
use clbook_report::{Span, words};

use clbook_simulator::steps::{Nest, Note, Row, Way};
use std::iter::zip;

/// In characters, of a line of source and of one note.
const LONGEST: usize = 200;

pub struct Statement<'a> {
    pub row: &'a Row,
    pub at: Span,
    pub source: String,
    /// `None` for a work-item that sat it out.
    pub cells: Vec<Option<Vec<Remark>>>,
    /// For each of the row's nests, which run of that loop or call it is in.
    pub folds: Vec<usize>,
    pub faults: Vec<String>,
    pub memory: Vec<Memory>,
    /// How many are left out just before it.
    pub omitted: usize,
    /// The run went no further.
    pub is_cut: bool,
}

#[derive(Clone, PartialEq)]
pub struct Remark {
    pub text: String,
    pub is_way: bool,
    pub has_unset: bool,
}

impl Remark {
    fn of(note: &Note) -> Remark {
        let text = match note {
            Note::Set(name, value) => words::clip(&format!("{name} = {}", value.text), LONGEST),
            Note::Went(Way::Held(held)) => held.to_string(),
            Note::Went(Way::Case(Some(case))) => format!("case {case}"),
            Note::Went(Way::Case(None)) => "default".to_owned(),
        };
        let has_unset = matches!(note, Note::Set(_, value) if value.has_unset);
        Remark { text, is_way: matches!(note, Note::Went(_)), has_unset }
    }
}

impl Statement<'_> {
    pub fn remarks(&self) -> impl Iterator<Item = &Remark> {
        self.cells.iter().flatten().flatten()
    }

    /// A barrier that all came to needs no cells.
    pub fn is_bare_barrier(&self) -> bool {
        self.row.barrier.is_some()
            && self.cells.iter().all(|it| it.as_ref().is_some_and(Vec::is_empty))
    }
}

/// Whether a line that assigns nothing is still a deed: a jump, a call, or output.
fn acts(source: &str) -> bool {
    let mut names = source.split(|c: char| !c.is_alphanumeric() && c != '_');
    let is_statement = source.contains(';') && !source.contains('{');
    names.any(|it| ["return", "break", "continue", "goto", "printf"].contains(&it))
        || is_statement && (source.contains(['(', '=']) || source.contains("<<"))
}

fn is_same_fold(before: &Nest, now: &Nest) -> bool {
    match (before, now) {
        (Nest::Round { line, round }, Nest::Round { line: same, round: later }) => {
            line == same && round <= later
        }
        _ => before == now,
    }
}

pub fn read<'a>(scene: &Scene<'a>) -> Vec<Statement<'a>> {
    let (rows, mut all) = (&scene.table.rows, Vec::new());
    let (mut folds, mut opened, mut omitted) = (Vec::new(), 0.., 0);
    for (nth, row) in rows.iter().enumerate() {
        let before = &rows[nth.saturating_sub(1)];
        omitted += (row.number - before.number).saturating_sub(1);
        let shared = zip(&before.nest, &row.nest).take_while(|(a, b)| a == b).count();
        let goes_round =
            zip(&before.nest, &row.nest).nth(shared).is_some_and(|(a, b)| is_same_fold(a, b));
        folds.truncate(shared + usize::from(goes_round));
        let new = row.nest.len() - folds.len();
        folds.extend(opened.by_ref().take(new));

        let Some(at) = (scene.locate)(&row.site) else { continue };
        let source = at.source.line(at.line()).trim();
        let depth = row.site.0.len();
        let call = before.site.0.iter().rev().nth(depth - 1);
        // The `break` of `if (done) break;` lies outside its loop.
        let is_leaving = before.nest.len() > row.nest.len();
        let is_resumed = call.is_some_and(|it| is_leaving && it.line == row.site.0[0].line);
        let is_calling = rows.get(nth + 1).is_some_and(|next| next.site.0.len() > depth);
        let is_elsewhere = row.notes.iter().all(Option::is_none);
        let is_told = row.notes.iter().flatten().any(|it| !it.is_empty())
            || row.barrier.is_some()
            || !row.findings.is_empty()
            || !is_resumed && (is_elsewhere && source.contains(';') || acts(source) || is_calling);
        if is_told {
            // In `int y = f(x);`, `y` is unset only until the call returns.
            let is_pending = |it: &Remark| is_calling && it.has_unset && source.contains('=');
            let cell = |notes: &Vec<Note>| {
                notes.iter().map(Remark::of).filter(|it| !is_pending(it)).collect()
            };
            all.push(Statement {
                row,
                source: words::clip(source, LONGEST),
                at: at.clone(),
                cells: row.notes.iter().map(|it| it.as_ref().map(cell)).collect(),
                folds: folds.clone(),
                faults: Vec::new(),
                memory: Vec::new(),
                omitted: std::mem::take(&mut omitted),
                is_cut: false,
            });
        }
    }
    all.last_mut().into_iter().for_each(|it| it.is_cut = scene.cut.is_some());
    place_faults(scene, &mut all);
    all
}

/// Each at the first row that found something on one of its lines. A race has two.
fn place_faults(scene: &Scene, all: &mut [Statement]) {
    for fault in &scene.faults {
        let spans = || fault.span.iter().chain(fault.related.iter().map(|it| &it.0));
        let is_at =
            |it: &Statement, at: &Span| at.source == it.at.source && at.line() == it.at.line();
        let found = spans()
            .find_map(|at| all.iter().position(|it| !it.row.findings.is_empty() && is_at(it, at)))
            .or_else(|| all.iter().rposition(|it| fault.span.iter().any(|at| is_at(it, at))));
        if let Some(found) = found {
            all[found].faults.push(format!("{}: {}", fault.code, fault.message));
        }
    }
}

pub fn recall_memory(all: &mut [Statement]) {
    let mut known = Recollection::default();
    for statement in all {
        statement.memory = known.compare(statement.row.barrier.as_deref().unwrap_or_default());
    }
}

/// The marks that are in use, in words.
pub fn key(all: &[Statement]) -> Option<String> {
    let elements = || all.iter().flat_map(|it| &it.memory).flat_map(|it| &it.elements);
    let has_unset = all.iter().flat_map(Statement::remarks).any(|it| it.text.contains('?'))
        || elements().any(|it| it.value.has_unset);
    let keys = [
        (has_unset, "`?` is a value that is unset or undefined."),
        (
            elements().any(|it| it.has_changed),
            "`*` marks local memory that has changed since it was last shown.",
        ),
    ];
    Some(Vec::from_iter(keys.iter().filter(|it| it.0).map(|it| it.1)).join(" "))
        .filter(|it| !it.is_empty())
}
