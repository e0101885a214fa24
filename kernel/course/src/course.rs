//! Reads lessons from the disk.

use crate::identity::{self, Origin};
use crate::lesson::{is_named_as_source, is_notebook, place};
use crate::{Lesson, authored};
use anyhow::{Context, Result, bail, ensure};
use clbook_report::terminal::complain;
use serde_json::Value;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The lesson in a file, or the lessons in a folder in the order of their names.
pub fn load(path: &Path) -> Result<Vec<Lesson>> {
    let mut paths = vec![path.to_owned()];
    if path.is_dir() {
        paths = sources(path)?;
        ensure!(
            !paths.is_empty(),
            "there are no lessons (.md or .lesson.ipynb files) in {}",
            path.display()
        );
    }
    let lessons = paths.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    ensure_unique_notebooks(&lessons)?;
    ensure_unique_exercises(&lessons)?;
    Ok(lessons)
}

/// Beside the sources may lie built notebooks, copies of those, and a teacher's experiments.
fn sources(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = files(folder, "md")?;
    paths.retain(|path| !path.ends_with("README.md"));
    let mut plain = Vec::new();
    for path in files(folder, "ipynb")? {
        if paths.contains(&path.with_extension("md")) || !path.is_file() {
            continue;
        }
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let json: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        match (identity::origin(&bytes), json["cells"].as_array()) {
            _ if is_named_as_source(&path) => paths.push(path),
            (Origin::Built | Origin::Edited, _) => {}
            (_, Some(cells)) if authored::makes_claims(cells) => paths.push(path),
            _ => plain.push(path),
        }
    }
    if paths.is_empty() {
        return Ok(plain);
    }
    for path in plain {
        complain(format!(
            "{}: passed over: if it is a lesson, end its name with .lesson.ipynb",
            path.display()
        ));
    }
    paths.sort();
    Ok(paths)
}

/// The files in a folder that have this extension and are not hidden, sorted.
pub fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let unreadable = || format!("cannot read {}", folder.display());
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).with_context(unreadable)? {
        let entry = entry.with_context(unreadable)?;
        let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !hidden && entry.path().extension().is_some_and(|e| e == extension) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

fn read(path: &Path) -> Result<Lesson> {
    let name = path.display();
    let bytes = fs::read(path).with_context(|| format!("cannot read {name}"))?;
    // A byte order mark chooses UTF-16 instead.
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if let Some(at) = text.find(|c| c == '\0' || malformed && c == char::REPLACEMENT_CHARACTER) {
        let line = text[..at].matches('\n').count() + 1;
        bail!("{name}:{line}: this is not UTF-8 text: save the lesson as UTF-8");
    }
    let lesson =
        if is_notebook(path) { from_notebook(path, &text)? } else { Lesson::parse(path, &text)? };
    ensure!(!lesson.parts.is_empty(), "{name} is empty");
    ensure!(
        lesson.cells().next().is_some(),
        "{name} has no cells, so there is nothing to prove: a cell is a notebook's code cell, or a \
         block that opens with ```clbook"
    );
    Ok(lesson)
}

fn from_notebook(path: &Path, text: &str) -> Result<Lesson> {
    let name = path.display();
    let json: Value =
        serde_json::from_str(text).with_context(|| format!("{name} is no notebook"))?;
    let cells = json["cells"]
        .as_array()
        .with_context(|| format!("{name} is no notebook: it has no list of cells"))?;
    ensure!(
        is_named_as_source(path) || identity::origin(text.as_bytes()) == Origin::Foreign,
        "{name} was built from a lesson: give that lesson's source, or end this notebook's name \
         with .lesson.ipynb to make it one"
    );
    Ok(Lesson::of(path, authored::pieces(cells))?)
}

fn ensure_unique_notebooks(lessons: &[Lesson]) -> Result<()> {
    let mut sources = HashMap::new();
    for lesson in lessons {
        if let Some(first) = sources.insert(lesson.notebook_name(), &lesson.path) {
            let (first, second) = (first.display(), lesson.path.display());
            bail!("{first} and {second} would build the same notebook: rename one");
        }
    }
    Ok(())
}

fn ensure_unique_exercises(lessons: &[Lesson]) -> Result<()> {
    let mut places = HashMap::new();
    for lesson in lessons {
        for exercise in lesson.exercises() {
            let (name, cell) = (&exercise.name, &exercise.unsolved);
            let place = place(&lesson.path, Some(cell.line));
            if let Some(first) = places.insert(name, place) {
                bail!(lesson.problem(cell, format!("exercise `{name}` is already at {first}")));
            }
        }
    }
    Ok(())
}
