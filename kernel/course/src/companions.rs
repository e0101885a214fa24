//! The data files, headers and pictures that a lesson names, which go wherever its notebook goes.

use crate::{Cell, Lesson, Part, markdown, reading};
use anyhow::{Context, Result, ensure};
use clbook_report::terminal::complain;
use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

/// The name and contents of each that `folder` lacks. One that differs there needs `overwrite`.
pub fn to_copy(
    lessons: &[Lesson],
    folder: &Path,
    solutions: bool,
    overwrite: bool,
) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut files = BTreeMap::new();
    for lesson in lessons {
        let home = lesson.path.with_file_name("");
        let is_source = |name: &Path| lessons.iter().any(|it| it.path == home.join(name));
        for (name, contents) in named_by(lesson, &home, solutions)? {
            let (from, to) = (home.join(&name), folder.join(&name));
            let there = fs::read(&to);
            if is_source(&name) || there.as_ref().is_ok_and(|there| *there == contents) {
                continue;
            }
            if !name.components().all(|part| matches!(part, Component::Normal(_))) {
                complain(format!(
                    "{}: warning: {} is outside the lesson's folder, and is not copied: move it in",
                    lesson.path.display(),
                    name.display()
                ));
                continue;
            }
            ensure!(
                there.map_or_else(|error| error.kind() == ErrorKind::NotFound, |_| overwrite),
                "{} is in the way of {}: move it, or replace a file with --overwrite-files",
                to.display(),
                from.display()
            );
            files.insert(name, contents);
        }
    }
    Ok(files.into_iter().collect())
}

fn named_by(lesson: &Lesson, home: &Path, solutions: bool) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let solved = lesson.exercises().map(|exercise| &exercise.solution).filter(|_| solutions);
    let cells: Vec<&Cell> = lesson.cells().chain(solved).collect();
    let codes = || cells.iter().map(|cell| cell.code.as_str());
    let saved: Vec<&str> = codes().flat_map(reading::saved).collect();
    let folders: Vec<&str> = codes().flat_map(reading::include_folders).chain([""]).collect();
    let places = |name: &str| folders.iter().map(|it| Path::new(it).join(name)).collect::<Vec<_>>();

    let named = codes().flat_map(|code| reading::quoted(code).chain(reading::includes(code)));
    let mut pending: Vec<PathBuf> =
        named.filter(|it| !saved.contains(it)).flat_map(places).collect();
    for part in &lesson.parts {
        if let Part::Prose(text) = part {
            pending.extend(markdown::pictures(text).map(PathBuf::from));
        }
    }
    let mut found = BTreeMap::new();
    while let Some(name) = pending.pop() {
        let (path, name) = (home.join(&name), tidy(&name));
        if found.contains_key(&name) || !path.is_file() {
            continue;
        }
        let contents =
            fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        for header in reading::includes(&String::from_utf8_lossy(&contents)) {
            pending.extend(places(header).into_iter().chain([name.with_file_name(header)]));
        }
        found.insert(name, contents);
    }
    Ok(found)
}

/// Without `.`, and with `..` only at its start.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}
