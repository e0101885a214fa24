//! Reads lessons from the disk.

use crate::Lesson;
use anyhow::{Context, Result, bail, ensure};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The lesson in a file, or the lessons in a folder in the order of their names.
pub fn load(path: &Path) -> Result<Vec<Lesson>> {
    let mut paths = vec![path.to_owned()];
    if path.is_dir() {
        paths = files(path, "md")?;
        paths.retain(|path| !path.ends_with("README.md"));
        ensure!(!paths.is_empty(), "there are no lessons (.md files) in {}", path.display());
    }
    let lessons = paths.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    ensure_unique_exercises(&lessons)?;
    Ok(lessons)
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
    ensure!(
        !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ipynb")),
        "{name} is a notebook, but a lesson's source is Markdown: give its .md file, or run the \
         notebook with `jupyter execute`"
    );
    // A byte order mark chooses UTF-16 instead.
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if let Some(at) = text.find(|c| c == '\0' || malformed && c == char::REPLACEMENT_CHARACTER) {
        let line = text[..at].matches('\n').count() + 1;
        bail!("{name}:{line}: this is not UTF-8 text: save the lesson as UTF-8");
    }
    let lesson = Lesson::parse(path, &text)?;
    ensure!(!lesson.parts.is_empty(), "{name} is empty");
    ensure!(
        lesson.cells().next().is_some(),
        "{name} has no cells, so there is nothing to prove: a cell is a block that opens with \
         ```clbook"
    );
    Ok(lesson)
}

fn ensure_unique_exercises(lessons: &[Lesson]) -> Result<()> {
    let mut places = HashMap::new();
    for lesson in lessons {
        for exercise in lesson.exercises() {
            let (name, cell) = (&exercise.name, &exercise.unsolved);
            let place = format!("{}:{}", lesson.path.display(), cell.line);
            if let Some(first) = places.insert(name, place) {
                bail!(lesson.problem(cell, format!("exercise `{name}` is already at {first}")));
            }
        }
    }
    Ok(())
}
