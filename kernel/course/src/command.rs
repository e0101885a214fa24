//! `clbook lessons`.

use crate::run::Record;
use crate::{Cell, Factory, Lesson, Problem, compare, course, ipynb, outputs, proof, shipped};
use anyhow::{Context, Result, ensure};
use clbook_report::words::count;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Write the course's notebooks to a folder, keeping any that are already there
    Write {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Run lessons and prove that each cell does what its lesson says
    Check {
        /// A folder of lessons in Markdown, or one lesson
        #[arg(value_name = "SRC")]
        source: PathBuf,
        /// Also check that the notebooks in this folder match the lessons
        #[arg(long, value_name = "DIR")]
        notebooks: Option<PathBuf>,
    },
    /// Prove lessons and save them as notebooks with their outputs, replacing the old ones
    Build {
        /// A folder of lessons in Markdown, or one lesson
        #[arg(value_name = "SRC")]
        source: PathBuf,
        /// The folder for the notebooks
        #[arg(value_name = "DEST")]
        destination: PathBuf,
    },
}

impl Command {
    pub fn run(self, factory: Factory) -> Result<()> {
        let problems = match self {
            Command::Write { folder } => return shipped::write(&folder),
            Command::Check { source, notebooks } => check(&source, notebooks.as_deref(), factory)?,
            Command::Build { source, destination } => build(&source, &destination, factory)?,
        };
        ensure!(problems == 0, "found {}", count(problems, "problem"));
        Ok(())
    }
}

/// Returns the number of problems, as `build` does.
fn check(source: &Path, notebooks: Option<&Path>, factory: Factory) -> Result<usize> {
    let lessons = course::load(source)?;
    let mut found = 0;
    for lesson in &lessons {
        let mut problems = proof::prove(lesson, factory).err().unwrap_or_default();
        problems.extend(notebooks.and_then(|folder| stale(lesson, folder)));
        found += report(lesson, &problems);
    }
    if let Some(folder) = notebooks.filter(|folder| folder.is_dir() && source.is_dir()) {
        for path in course::files(folder, "ipynb")? {
            if !lessons.iter().any(|lesson| path.ends_with(lesson.notebook_name())) {
                eprintln!("{}: no lesson in {} builds this", path.display(), source.display());
                found += 1;
            }
        }
    }
    Ok(found)
}

fn build(source: &Path, folder: &Path, factory: Factory) -> Result<usize> {
    let lessons = course::load(source)?;
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let mut found = 0;
    for lesson in &lessons {
        let (records, problems) = match proof::prove(lesson, factory) {
            Ok(records) => {
                let problems = machine_paths(lesson, &records);
                (records, problems)
            }
            Err(problems) => (Vec::new(), problems),
        };
        if problems.is_empty() {
            let path = folder.join(lesson.notebook_name());
            fs::write(&path, ipynb::to_bytes(&ipynb::notebook(lesson, &records))?)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        found += report(lesson, &problems);
    }
    Ok(found)
}

fn report(lesson: &Lesson, problems: &[Problem]) -> usize {
    for problem in problems {
        eprintln!("{problem}\n");
    }
    let verdict = if problems.is_empty() { "ok    " } else { "FAILED" };
    let cells = count(lesson.cells().count(), "cell");
    let exercises = count(lesson.exercises().count(), "exercise");
    println!("{verdict} {} ({cells}, {exercises})", lesson.path.display());
    problems.len()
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
    let folders = [env::current_dir().ok(), env::home_dir(), Some(env::temp_dir())];
    let folders = folders.iter().flatten().filter(|folder| folder.parent().is_some());
    let prefixes: Vec<String> = folders.map(|f| f.join("").display().to_string()).collect();
    let leak = |(cell, record): (&Cell, &Record)| {
        let stored = serde_json::Value::from(outputs::to_json(record, 0)).to_string();
        let path = prefixes.iter().find(|p| stored.contains(*p) && !cell.code.contains(*p))?;
        Some(lesson.problem(cell, format!("this cell's output names a local folder, {path}")))
    };
    lesson.cells().zip(records).filter_map(leak).collect()
}
