//! `clbook lessons`.

use crate::ipynb::Form;
use crate::proof::Proof;
use crate::run::Record;
use crate::{
    Cell, Factory, Lesson, Problem, companions, compare, course, destination, handout, ipynb,
    outputs, proof, shipped,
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
    /// Replace the notebooks of an earlier release; one that you edited is renamed to NAME-mine.ipynb
    Renew {
        #[arg(value_name = "DIR", default_value = ".")]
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
        #[command(flatten)]
        job: Job,
        /// Also check that the notebooks in this folder match the lessons
        #[arg(long, value_name = "DIR")]
        notebooks: Option<PathBuf>,
    },
    /// Prove lessons and save them as notebooks with their files, replacing earlier builds
    Build {
        #[command(flatten)]
        job: Job,
        /// The folder for the notebooks
        #[arg(value_name = "DEST")]
        destination: PathBuf,
        /// Replace data files and headers in DEST that differ from the lessons' own
        #[arg(long)]
        overwrite_files: bool,
    },
}

#[derive(Debug, Default, clap::Args)]
pub struct Job {
    /// A folder of lessons, or one lesson in Markdown or as a notebook
    #[arg(value_name = "SRC")]
    pub(crate) source: PathBuf,
    /// Fail if a cell does not work alone, or again after Run All
    #[arg(long)]
    pub(crate) strict: bool,
    #[command(flatten)]
    pub(crate) form: Form,
}

impl Command {
    pub fn run(self, factory: Factory) -> Result<()> {
        let problems = match self {
            Command::List => return shipped::list(),
            Command::Restore { lesson, folder } => {
                return handout::restore(&lesson, folder.as_deref());
            }
            Command::Write { folder } => return handout::write(&folder),
            Command::Renew { folder } => return handout::renew(&folder),
            Command::Check { job, notebooks } => check(&job, notebooks.as_deref(), factory)?,
            Command::Build { job, destination, overwrite_files } => {
                build(&job, &destination, overwrite_files, factory)?
            }
        };
        ensure!(problems == 0, "found {}", count(problems, "problem"));
        Ok(())
    }
}

/// Returns the number of problems, as `build` does.
fn check(job: &Job, notebooks: Option<&Path>, factory: Factory) -> Result<usize> {
    let &Job { ref source, strict, form } = job;
    let lessons = course::load(source)?;
    let mut found = 0;
    for lesson in &lessons {
        let mut problems = prove_in_its_folder(lesson, strict, factory)?.problems;
        problems.extend(notebooks.and_then(|folder| stale(lesson, folder, form)));
        found += report(lesson, &problems)?;
    }
    if let Some(folder) = notebooks.filter(|folder| folder.is_dir() && source.is_dir()) {
        for path in course::files(folder, "ipynb")? {
            let belongs = |lesson: &Lesson| {
                path.ends_with(lesson.notebook_name())
                    || path.file_name() == lesson.path.file_name()
            };
            if !lessons.iter().any(belongs) {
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
fn build(job: &Job, folder: &Path, overwrite: bool, factory: Factory) -> Result<usize> {
    let &Job { ref source, strict, form } = job;
    let lessons = course::load(source)?;
    destination::ensure_free(folder, &lessons)?;
    let files = companions::to_copy(&lessons, folder, !form.no_solutions, overwrite)?;
    let (mut notebooks, mut found) = (Vec::new(), 0);
    for lesson in &lessons {
        let Proof { records, mut problems, .. } = prove_in_its_folder(lesson, strict, factory)?;
        let contents = ipynb::to_bytes(&ipynb::notebook(lesson, &records, form))?;
        notebooks.push((lesson.notebook_name(), contents));
        if problems.is_empty() && !form.no_outputs {
            problems = machine_paths(lesson, &records);
        }
        found += report(lesson, &problems)?;
    }
    if found > 0 {
        complain("no notebook was written");
        return Ok(found);
    }
    for (path, kept) in destination::save(folder, &notebooks, &files)? {
        say(format!("{} was edited by hand, and is now {}", path.display(), kept.display()))?;
    }
    for (name, _) in &files {
        say(format!("copied {}", folder.join(name).display()))?;
    }
    Ok(0)
}

/// Its cells find their headers and data beside it, as they will beside its notebook.
fn prove_in_its_folder(lesson: &Lesson, strict: bool, factory: Factory) -> Result<Proof> {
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

fn stale(lesson: &Lesson, folder: &Path, form: Form) -> Option<Problem> {
    let path = folder.join(lesson.notebook_name());
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(&path)?)?);
    let difference = match read() {
        Ok(stored) => compare::difference(lesson, &stored, form)?,
        Err(error) => format!("cannot read it: {error}"),
    };
    let mut cure = format!("clbook lessons build {} {}", lesson.path.display(), folder.display());
    cure.extend(form.no_solutions.then_some(" --no-solutions"));
    cure.extend(form.no_outputs.then_some(" --no-outputs"));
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
