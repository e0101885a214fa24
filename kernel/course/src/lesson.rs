//! A lesson, as plain data.

use clbook_report::Code;
use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lesson {
    pub path: PathBuf,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// Markdown, in which links to other lessons already lead to their notebooks.
    Prose(String),
    Cell(Cell),
    Exercise(Exercise),
}

/// Code, and what the lesson claims that it does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    /// The line of the opening fence, or the cell's number if the source is a notebook.
    pub line: usize,
    pub code: String,
    pub ending: Ending,
    /// Every line of stdout, in any order. `None` makes no claim.
    pub prints: Option<Vec<String>>,
    /// Texts that must each be in the plain form of some display or result.
    pub shows: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// No error and no warning.
    Clean,
    /// No error, and warnings of this code only.
    Warns(Code),
    /// The first error has this code.
    Fails(Code),
    /// A wrong answer's: any error but one that shows a slip in the answer's text.
    Rejected,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exercise {
    pub name: String,
    pub unsolved: Cell,
    /// Markdown. Each gives away one step more.
    pub hints: Vec<String>,
    pub solution: Cell,
    /// Answers that must fail. No notebook has them.
    pub wrong: Vec<Cell>,
}

/// Something wrong with a lesson or its notebook.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub path: PathBuf,
    pub line: Option<usize>,
    pub message: String,
}

impl Lesson {
    pub fn notebook_name(&self) -> PathBuf {
        let stem =
            if is_named_as_source(&self.path) { &self.path.with_extension("") } else { &self.path };
        stem.with_extension("ipynb").file_name().unwrap_or_default().into()
    }

    /// The cells as a learner first meets them, with the exercises unsolved.
    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.parts.iter().filter_map(|part| match part {
            Part::Prose(_) => None,
            Part::Cell(cell) => Some(cell),
            Part::Exercise(exercise) => Some(&exercise.unsolved),
        })
    }

    pub fn exercises(&self) -> impl Iterator<Item = &Exercise> {
        self.parts.iter().filter_map(|part| match part {
            Part::Exercise(exercise) => Some(exercise),
            _ => None,
        })
    }

    pub(crate) fn problem(&self, cell: &Cell, message: String) -> Problem {
        Problem { path: self.path.clone(), line: Some(cell.line), message }
    }
}

impl Cell {
    /// The lines by which an exercise checks itself.
    pub fn checks(&self) -> impl Iterator<Item = &str> {
        let is_check = |line: &&str| line.starts_with("%expect") || line.starts_with("assert");
        self.code.lines().map(str::trim).filter(is_check)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", place(&self.path, self.line), self.message)
    }
}

impl std::error::Error for Problem {}

pub fn place(path: &Path, line: Option<usize>) -> String {
    match line {
        Some(number) if is_notebook(path) => format!("{}: cell {number}", path.display()),
        Some(line) => format!("{}:{line}", path.display()),
        None => path.display().to_string(),
    }
}

pub fn is_notebook(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ipynb"))
}

/// `NAME.lesson.ipynb`, which builds `NAME.ipynb`.
pub fn is_named_as_source(path: &Path) -> bool {
    is_notebook(path) && path.with_extension("").extension().is_some_and(|it| it == "lesson")
}
