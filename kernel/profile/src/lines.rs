//! The counts, gathered by line of the source.

use clbook_report::Span;
use clbook_simulator::Site;
use clbook_simulator::costs::{Access, Branch, Costs, WARP};
use std::collections::BTreeMap;

/// Up to so many lines that did not run are shown between two that did.
const LONGEST_GAP: usize = 8;

#[derive(Clone)]
pub struct Line {
    /// All of it, less the blanks around it.
    pub span: Span,
    /// One for each object and kind, from the left.
    pub accesses: Vec<Access>,
    /// The test on it that parted most warps.
    pub branch: Option<Branch>,
    /// How many times a warp ran one of its instructions; then the lanes that took part, and those that had a work-item.
    pub instructions: u64,
    pub active: u64,
    pub present: u64,
}

impl Line {
    fn new(span: Span) -> Line {
        Line { span, accesses: Vec::new(), branch: None, instructions: 0, active: 0, present: 0 }
    }

    /// The mean share of a warp's lanes that took part. `None` if nothing on it ran.
    pub fn active_share(&self) -> Option<f64> {
        (self.instructions > 0)
            .then(|| self.active as f64 / (self.instructions * WARP as u64) as f64)
    }

    fn add(&mut self, new: &Access) {
        // A wasteful read would be lost in the mean with a good one of the same buffer.
        let is_alike = |it: &&mut Access| {
            (&it.object, it.kind, it.cost >= 2 * it.least)
                == (&new.object, new.kind, new.cost >= 2 * new.least)
        };
        let Some(known) = self.accesses.iter_mut().find(is_alike) else {
            return self.accesses.push(new.clone());
        };
        (known.requests, known.lanes) = (known.requests + new.requests, known.lanes + new.lanes);
        (known.cost, known.least) = (known.cost + new.cost, known.least + new.least);
        if new.worst.cost - new.worst.least > known.worst.cost - known.worst.least {
            known.worst = new.worst.clone();
        }
    }
}

type Lines = BTreeMap<(String, usize), Line>;

fn line_at<'a>(lines: &'a mut Lines, at: &Span, number: usize) -> &'a mut Line {
    lines
        .entry((at.source.name.clone(), number))
        .or_insert_with(|| Line::new(Span::of_line(&at.source, number)))
}

pub fn of(costs: &Costs, place: impl Fn(&Site) -> Option<Span>) -> Vec<Line> {
    let mut lines = Lines::new();
    for (work, at) in costs.work.iter().filter_map(|it| Some((it, place(&it.site)?))) {
        let line = line_at(&mut lines, &at, at.line());
        line.instructions += work.instructions;
        (line.active, line.present) = (line.active + work.active, line.present + work.present);
    }
    for (access, at) in costs.accesses.iter().filter_map(|it| Some((it, place(&it.site)?))) {
        line_at(&mut lines, &at, at.line()).add(access);
    }
    for (branch, at) in costs.branches.iter().filter_map(|it| Some((it, place(&it.site)?))) {
        let known = &mut line_at(&mut lines, &at, at.line()).branch;
        *known = known.take().filter(|it| it.splits >= branch.splits).or(Some(branch.clone()));
    }
    surround(&mut lines);
    lines.into_values().collect()
}

/// Adds the lines that make those which ran read as source: the gaps, a function's head, and closing brackets.
fn surround(lines: &mut Lines) {
    let ran = Vec::from_iter(lines.values().map(|it| it.span.clone()));
    for stretch in ran.chunk_by(|a, b| a.source == b.source && b.line() - a.line() <= LONGEST_GAP) {
        let (at, first, last) = (&stretch[0], stretch[0].line(), stretch[stretch.len() - 1].line());
        let text = |number: &usize| at.source.line(*number).trim();
        let is_head = |number: &usize| {
            text(number).contains('(') && at.source.line(*number).starts_with(char::is_alphabetic)
                || text(number).contains("[=]")
        };
        let head =
            (first.saturating_sub(LONGEST_GAP).max(1)..=first).rfind(is_head).unwrap_or(first);
        let closes = |number: &usize| {
            text(number).starts_with('}') && text(number).chars().all(|it| "});".contains(it))
        };
        let end = (last + 1..=at.source.line_count()).take_while(closes).last().unwrap_or(last);
        for number in (head..=end).filter(|number| !text(number).starts_with('%')) {
            line_at(lines, at, number);
        }
    }
}
