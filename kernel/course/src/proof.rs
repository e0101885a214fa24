//! Runs a lesson to prove what it claims.

use crate::outcome::Outcome;
use crate::run::{Record, run};
use crate::{Cell, Factory, Lesson, Problem};
use clbook_report::Severity;

/// Returns a record for each of `lesson.cells()`, or every claim that is untrue.
///
/// The lesson runs twice, unsolved and solved, each time in a fresh notebook: a later cell must
/// work whether or not the learner has done the exercises.
pub fn prove(lesson: &Lesson, factory: Factory) -> Result<Vec<Record>, Vec<Problem>> {
    let records = run(lesson.cells(), factory);
    let mut problems = judge(lesson, lesson.cells(), &records, "this cell");
    if problems.is_empty() && lesson.exercises().next().is_some() {
        let solved = run(lesson.solved_cells(), factory);
        let subject = "with the exercises solved, this cell";
        problems = judge(lesson, lesson.solved_cells(), &solved, subject);
    }
    if problems.is_empty() { Ok(records) } else { Err(problems) }
}

fn judge<'a>(
    lesson: &Lesson,
    cells: impl Iterator<Item = &'a Cell>,
    records: &[Record],
    subject: &str,
) -> Vec<Problem> {
    let problem = |(cell, record): (&Cell, &Record)| {
        let mut lines = vec![format!("{subject} {}", Outcome::of(record).contradiction(cell)?)];
        let findings = record.diagnostics.iter().filter(|d| d.severity != Severity::Note);
        lines.extend(findings.map(|diagnostic| diagnostic.render()));
        Some(lesson.problem(cell, lines.join("\n")))
    };
    cells.zip(records).filter_map(problem).collect()
}
