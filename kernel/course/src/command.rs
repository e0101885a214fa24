//! `clbook lessons`.

use crate::proof::Proof;
use crate::run::Record;
use crate::{
    Cell, Factory, Lesson, Problem, compare, course, destination, ipynb, outputs, proof, shipped,
};
use anyhow::{Result, ensure};
use clbook_report::terminal::{complain, say};
use clbook_report::words::count;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[derive(Debug, Default, clap::Subcommand)]
pub enum Command {
    /// List the course's notebooks
    #[default]
    List,
    /// Write the course's notebooks to a folder, keeping any that are already there
    Write {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Put back one notebook as it was shipped; your copy is renamed to NAME-mine.ipynb
    Restore {
        /// A lesson's number or name, or the path of its notebook
        lesson: PathBuf,
        /// The folder of the notebooks, if it is not the current one
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
    /// Run lessons and prove that each cell does what its lesson says
    Check {
        /// A folder of lessons in Markdown, or one lesson
        #[arg(value_name = "SRC")]
        source: PathBuf,
        /// Also check that the notebooks in this folder match the lessons
        #[arg(long, value_name = "DIR")]
        notebooks: Option<PathBuf>,
        /// Fail if a cell does not work alone, or again after Run All
        #[arg(long)]
        strict: bool,
    },
    /// Prove lessons and save them as notebooks with their outputs, replacing earlier builds
    Build {
        /// A folder of lessons in Markdown, or one lesson
        #[arg(value_name = "SRC")]
        source: PathBuf,
        /// The folder for the notebooks
        #[arg(value_name = "DEST")]
        destination: PathBuf,
        /// Fail if a cell does not work alone, or again after Run All
        #[arg(long)]
        strict: bool,
    },
}

impl Command {
    pub fn run(self, factory: Factory) -> Result<()> {
        let problems = match self {
            Command::List => return shipped::list(),
            Command::Restore { lesson, folder } => {
                return shipped::restore(&lesson, folder.as_deref());
            }
            Command::Write { folder } => return shipped::write(&folder),
            Command::Check { source, notebooks, strict } => check(&source, notebooks.as_deref(), strict, factory)?,
            Command::Build { source, destination, strict } => build(&source, &destination, strict, factory)?,
        };
        ensure!(problems == 0, "found {}", count(problems, "problem"));
        Ok(())
    }
}

/// Returns the number of problems, as `build` does.
fn check(source: &Path, notebooks: Option<&Path>, strict: bool, factory: Factory) -> Result<usize> {
    let lessons = course::load(source)?;
    let mut found = 0;
    for lesson in &lessons {
        let mut problems = prove_in_its_folder(lesson, strict, factory)?.problems;
        problems.extend(notebooks.and_then(|folder| stale(lesson, folder)));
        found += report(lesson, &problems)?;
    }
    if let Some(folder) = notebooks.filter(|folder| folder.is_dir() && source.is_dir()) {
        for path in course::files(folder, "ipynb")? {
            if !lessons.iter().any(|lesson| path.ends_with(lesson.notebook_name())) {
                complain(format!(
                    "{}: no lesson in {} builds this",
                    path.display(),
                    source.display()
                ));
                found += 1;
            }
        }
    }
    Ok(found)
}

/// Writes every notebook, or none.
fn build(source: &Path, folder: &Path, strict: bool, factory: Factory) -> Result<usize> {
    let lessons = course::load(source)?;
    destination::ensure_free(folder, &lessons)?;
    let (mut notebooks, mut found) = (Vec::new(), 0);
    for lesson in &lessons {
        let Proof { records, mut problems, .. } = prove_in_its_folder(lesson, strict, factory)?;
        let contents = ipynb::to_bytes(&ipynb::notebook(lesson, &records))?;
        notebooks.push((lesson.notebook_name(), contents));
        problems.extend(machine_paths(lesson, &records));
        found += report(lesson, &problems)?;
    }
    if found > 0 {
        complain("no notebook was written");
        return Ok(found);
    }
    for (path, kept) in destination::save(folder, &notebooks)? {
        say(format!("{} was edited by hand, and is now {}", path.display(), kept.display()))?;
    }
    Ok(0)
}

/// Its cells find their headers and data beside it, as they will beside its notebook.
fn prove_in_its_folder(
    lesson: &Lesson,
    strict: bool,
    factory: Factory,
) -> Result<Proof> {
    let before = env::current_dir()?;
    env::set_current_dir(before.join(lesson.path.with_file_name("")))?;
    let mut proof = proof::prove(lesson, factory);
    env::set_current_dir(before)?;
    if strict {
        proof.problems.append(&mut proof.warnings);
    }
    for warning in &proof.warnings {
        let message = format!("warning: {}\n", warning.message);
        complain(Problem { message, ..warning.clone() }.to_string());
    }
    Ok(proof)
}

fn report(lesson: &Lesson, problems: &[Problem]) -> Result<usize> {
    for problem in problems {
        complain(format!("{problem}\n"));
    }
    let verdict = if problems.is_empty() { "ok    " } else { "FAILED" };
    let cells = count(lesson.cells().count(), "cell");
    let exercises = count(lesson.exercises().count(), "exercise");
    say(format!("{verdict} {} ({cells}, {exercises})", lesson.path.display()))?;
    Ok(problems.len())
}

fn stale(lesson: &Lesson, folder: &Path) -> Option<Problem> {
    let path = folder.join(lesson.notebook_name());
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(&path)?)?);
    let difference = match read() {
        Ok(stored) => compare::difference(lesson, &stored)?,
        Err(error) => format!("cannot read it: {error}"),
    };
    let cure = format!("clbook lessons build {} {}", lesson.path.display(), folder.display());
    Some(Problem { path, line: None, message: format!("{difference}\nrebuild it: {cure}") })
}

/// A notebook is for other people, so its outputs must not name the folders of whoever built it.
fn machine_paths(lesson: &Lesson, records: &[Record]) -> Vec<Problem> {
    let own = std::path::absolute(&lesson.path).ok().map(|path| path.with_file_name(""));
    let folders = [own, env::current_dir().ok(), env::home_dir(), Some(env::temp_dir())];
    let folders = folders.iter().flatten().filter(|folder| folder.parent().is_some());
    let prefixes: Vec<String> = folders.map(|f| f.join("").display().to_string()).collect();
    let leak = |(cell, record): (&Cell, &Record)| {
        let stored = serde_json::Value::from(outputs::to_json(record, 0)).to_string();
        let path = prefixes.iter().find(|p| stored.contains(*p) && !cell.code.contains(*p))?;
        Some(lesson.problem(cell, format!("this cell's output names a local folder, {path}")))
    };
    lesson.cells().zip(records).filter_map(leak).collect()
}
