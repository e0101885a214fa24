//! Runs a lesson to prove what it claims.

use crate::outcome::Outcome;
use crate::reading::{self, Kind};
use crate::run::{Record, Session};
use crate::{Cell, Ending, Factory, Lesson, Part, Problem};
use clbook_report::Severity;
use clbook_report::words::count;
use std::collections::BTreeMap;

const ALONE: &str = "help: give it its own kernels, buffers and numbers, or add the line \
                     `// run first: the cell that defines NAME`";
const AGAIN: &str = "help: another cell replaces or changes something that it uses: make that \
                     in this cell, or give each version its own name";
const UNSTATED: &str = "help: mend the cell, or state the warning with `warns=CODE`";

#[derive(Default)]
pub struct Proof {
    /// One for each of `lesson.cells()`.
    pub records: Vec<Record>,
    /// Claims that are untrue for a learner who goes from top to bottom.
    pub problems: Vec<Problem>,
    /// Claims that are untrue for one who starts in the middle or goes back, and unforeseen warnings.
    pub warnings: Vec<Problem>,
}

pub fn prove(lesson: &Lesson, factory: Factory) -> Proof {
    let mut prover = Prover { lesson, session: Session::new(factory), unforeseen: BTreeMap::new() };
    let records: Vec<Record> = lesson.cells().map(|cell| prover.session.run(cell)).collect();
    let judged = lesson.cells().zip(&records);
    let problems =
        judged.filter_map(|(cell, it)| prover.judge(cell, it, "this cell", None)).collect();
    let mut proof = Proof { records, problems, warnings: Vec::new() };
    if proof.problems.is_empty() {
        proof.warnings = prover.again();
        proof.problems = prover.solved();
    }
    if proof.problems.is_empty() {
        proof.warnings.extend(prover.alone());
    }
    proof.warnings.extend(prover.unforeseen.into_values());
    proof.warnings.sort_by_key(|warning| warning.line);
    proof
}

struct Prover<'a> {
    lesson: &'a Lesson,
    session: Session<'a>,
    /// By the cell's text, since each is run several times.
    unforeseen: BTreeMap<String, Problem>,
}

impl Prover<'_> {
    /// From the bottom up, or each cell would find its forerunners' work freshly done.
    fn again(&mut self) -> Vec<Problem> {
        let cells: Vec<&Cell> = self.lesson.cells().filter(|cell| !is_sycl(cell)).collect();
        let rerun = |cell: &Cell| {
            if !matches!(cell.ending, Ending::Fails(_)) {
                self.session.remove_files_saved_by(cell);
            }
            self.test(cell, "run again after Run All, this cell", Some(AGAIN))
        };
        cells.into_iter().rev().filter_map(rerun).collect()
    }

    /// A later cell must work whether or not the learner has done the exercises, and the wrong
    /// answers come first, as a learner's do.
    fn solved(&mut self) -> Vec<Problem> {
        let (subject, mut problems) = ("with the exercises solved, this cell", Vec::new());
        if self.lesson.exercises().next().is_none() {
            return problems;
        }
        self.session.reset();
        for part in &self.lesson.parts {
            match part {
                Part::Cell(cell) if !is_sycl(cell) => {
                    problems.extend(self.test(cell, subject, None))
                }
                Part::Exercise(exercise) => {
                    for wrong in &exercise.wrong {
                        problems.extend(self.test(wrong, "this wrong answer", None));
                        self.session.remove_files_saved_by(wrong);
                    }
                    problems.extend(self.test(&exercise.solution, subject, None));
                }
                Part::Cell(_) | Part::Prose(_) => {}
            }
        }
        problems
    }

    fn alone(&mut self) -> Vec<Problem> {
        let (mut earlier, mut problems) = (Vec::new(), Vec::new());
        for part in &self.lesson.parts {
            let (cell, solution) = match part {
                Part::Prose(_) => continue,
                Part::Cell(cell) => (cell, None),
                Part::Exercise(exercise) => (&exercise.unsolved, Some(&exercise.solution)),
            };
            let must_stand_alone = match reading::kind(&cell.code) {
                Kind::OpenCl => true,
                Kind::Rust => solution.is_some() || reading::run_first(&cell.code).count() > 0,
                Kind::Sycl => false,
            };
            // The first cell has been alone already.
            if must_stand_alone && !earlier.is_empty() {
                let mut versions = [cell].into_iter().chain(solution);
                problems.extend(versions.find_map(|it| self.test_alone(it, &earlier)));
            }
            earlier.push(cell);
        }
        problems
    }

    fn test_alone(&mut self, cell: &Cell, earlier: &[&Cell]) -> Option<Problem> {
        let needed = match self.needed(cell, earlier) {
            Ok(needed) => needed,
            Err(problem) => return Some(problem),
        };
        self.session.reset();
        for at in needed {
            self.session.run(earlier[at]);
        }
        self.test(cell, "run alone in a fresh kernel, this cell", Some(ALONE))
    }

    /// The places of the cells that this one says to run first, and of theirs, in order.
    fn needed(&self, cell: &Cell, earlier: &[&Cell]) -> Result<Vec<usize>, Problem> {
        let mut needed = Vec::new();
        for name in reading::run_first(&cell.code) {
            let defines = |at: &usize| reading::defines(&earlier[*at].code, name);
            let found: Vec<usize> = (0..earlier.len()).filter(defines).collect();
            let [at] = found[..] else {
                let message = format!(
                    "`{name}` is defined in {}, so a learner cannot tell which to run first\n\
                     help: name a kernel, header, type or Rust item that just one of them defines",
                    count(found.len(), "earlier cell")
                );
                return Err(self.lesson.problem(cell, message));
            };
            needed.extend(self.needed(earlier[at], &earlier[..at])?);
            needed.push(at);
        }
        needed.sort_unstable();
        needed.dedup();
        Ok(needed)
    }

    fn test(&mut self, cell: &Cell, subject: &str, help: Option<&str>) -> Option<Problem> {
        let record = self.session.run(cell);
        self.judge(cell, &record, subject, help)
    }

    fn judge(
        &mut self,
        cell: &Cell,
        record: &Record,
        subject: &str,
        help: Option<&str>,
    ) -> Option<Problem> {
        let problem = |untrue: String, help: Option<&str>| {
            let mut lines = vec![format!("{subject} {untrue}")];
            lines.extend(help.map(str::to_owned));
            let findings = record.diagnostics.iter().filter(|d| d.severity != Severity::Note);
            lines.extend(findings.map(|diagnostic| diagnostic.render()));
            self.lesson.problem(cell, lines.join("\n"))
        };
        let outcome = Outcome::of(record);
        if let Some(untrue) = outcome.contradiction(cell) {
            return Some(problem(untrue, help));
        }
        let warning = problem(outcome.unforeseen(cell)?, Some(UNSTATED));
        self.unforeseen.entry(cell.code.clone()).or_insert(warning);
        None
    }
}

fn is_sycl(cell: &Cell) -> bool {
    reading::kind(&cell.code) == Kind::Sycl
}
