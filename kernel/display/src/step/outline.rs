//! The statements, gathered into the loops and calls that they ran in.

use super::statements::Statement;
use clbook_report::words;
use clbook_simulator::steps::{Nest, Note, Way};

/// A fold of more statements than this starts closed, unless it holds a fault or the run was cut in it.
const LONGEST_OPEN_LOOP: usize = 60;
const LONGEST_OPEN_CALL: usize = 12;

pub enum Part<'a> {
    Statement(&'a Statement<'a>),
    /// The start of a loop's round, counted from 1.
    Round(usize),
    Omitted(usize),
    Fold {
        title: String,
        is_open: bool,
        parts: Vec<Part<'a>>,
    },
}

pub fn outline<'a>(all: &'a [Statement<'a>]) -> Vec<Part<'a>> {
    parts(all, 0)
}

fn round(it: &Statement, depth: usize) -> Option<usize> {
    match it.row.nest.get(depth)? {
        Nest::Round { round, .. } => Some(*round),
        Nest::Call(_) => None,
    }
}

/// The test that ends a loop for all is no round of it.
fn is_last_test(all: &[Statement]) -> bool {
    let has_held = |notes: &Vec<Note>| notes.contains(&Note::Went(Way::Held(true)));
    matches!(all, [only] if only.remarks().any(|it| it.is_way) && !only.row.notes.iter().flatten().any(has_held))
}

fn parts<'a>(all: &'a [Statement<'a>], depth: usize) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    for run in
        all.chunk_by(|a, b| a.folds.get(depth).is_some_and(|it| b.folds.get(depth) == Some(it)))
    {
        let first = &run[0];
        match first.row.nest.get(depth) {
            Some(nest) => parts.push(fold(run, nest, depth)),
            None => {
                parts.extend((first.omitted > 0).then_some(Part::Omitted(first.omitted)));
                parts.push(Part::Statement(first));
            }
        }
    }
    parts
}

fn fold<'a>(all: &'a [Statement<'a>], nest: &Nest, depth: usize) -> Part<'a> {
    let is_open =
        |most: usize| all.len() <= most || all.iter().any(|it| !it.faults.is_empty() || it.is_cut);
    if let Nest::Call(name) = nest {
        let (is_open, parts) = (is_open(LONGEST_OPEN_CALL), parts(all, depth + 1));
        return Part::Fold { title: format!("call of {name}"), is_open, parts };
    }
    let (mut inside, mut rounds) = (Vec::new(), 0);
    let mut each = all.chunk_by(|a, b| round(a, depth) == round(b, depth)).peekable();
    while let Some(one) = each.next() {
        let mut parts = parts(one, depth + 1);
        rounds = round(&one[0], depth).unwrap_or(0);
        if each.peek().is_some() || !is_last_test(one) {
            rounds += 1;
            parts.insert(usize::from(matches!(parts[0], Part::Omitted(_))), Part::Round(rounds));
        }
        inside.append(&mut parts);
    }
    let title = format!("loop from line {}, {}", all[0].at.line(), words::count(rounds, "round"));
    Part::Fold { title, is_open: is_open(LONGEST_OPEN_LOOP), parts: inside }
}
