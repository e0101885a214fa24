//! Listing the notebooks that come with clbook, and writing them out.

use crate::embedded::{Notebook, notebooks, stem};
use crate::{Help, outputs};
use anyhow::{Context, Result, bail, ensure};
use clbook_report::terminal::say;
use clbook_report::words;
use serde_json::Value;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

pub fn list() -> Result<()> {
    for notebook in notebooks() {
        let json: Value = serde_json::from_slice(notebook.contents())?;
        let opening = outputs::join(&json["cells"][0]["source"]);
        let title = opening.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']);
        let exercises = match Help::in_notebook(notebook.contents()).len() {
            0 => String::new(),
            count => format!(" ({})", words::count(count, "exercise")),
        };
        say(format!("{:<26} {title}{exercises}", stem(notebook)))?;
    }
    Ok(())
}

/// Writes the notebooks that the folder lacks, and says what became of each.
pub fn write(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for notebook in notebooks() {
        let path = folder.join(notebook.path());
        match write_new(&path, notebook.contents()) {
            Ok(()) => say(format!("wrote {}", path.display()))?,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                say(format!("kept  {} (already there)", path.display()))?;
            }
            Err(error) => return Err(error).context(format!("cannot write {}", path.display())),
        }
    }
    Ok(())
}

/// Puts a fresh notebook in place of the learner's, which gets another name.
pub fn restore(lesson: &Path, folder: Option<&Path>) -> Result<()> {
    let notebook = named(&lesson.file_stem().unwrap_or_default().to_string_lossy())?;
    let own = lesson.parent().filter(|parent| !parent.as_os_str().is_empty());
    let folder = folder.or(own).unwrap_or(Path::new("."));
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    let path = folder.join(notebook.path());
    match fs::read(&path) {
        Ok(theirs) if theirs == notebook.contents() => {
            say(format!("kept  {} (it is unchanged)", path.display()))?;
            return Ok(());
        }
        Ok(_) => say(format!("moved your copy to {}", set_aside(&path)?.display()))?,
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => return Err(error).context(format!("cannot read {}", path.display())),
    }
    write_new(&path, notebook.contents())
        .with_context(|| format!("cannot write {}", path.display()))?;
    say(format!("wrote {}", path.display()))?;
    Ok(())
}

/// By its name, that name without the number, or the number alone.
fn named(name: &str) -> Result<Notebook> {
    let name = name.trim().to_lowercase();
    let matches = |notebook: &Notebook| {
        let (number, words) = stem(notebook).split_once('-').unwrap_or(("", stem(notebook)));
        [stem(notebook), words].contains(&name.as_str()) || format!("{name:0>2}") == number
    };
    if let Some(notebook) = notebooks().find(matches).filter(|_| !name.is_empty()) {
        return Ok(notebook);
    }
    match words::nearest(&name, notebooks().map(stem)) {
        Some(near) => bail!("there is no lesson `{name}`; did you mean `{near}`?"),
        None => bail!("there is no lesson `{name}`; `clbook lessons` lists them"),
    }
}

/// Renames `a.ipynb` to the first free name of `a-mine.ipynb`, `a-mine-2.ipynb` and so on.
pub(crate) fn set_aside(path: &Path) -> Result<PathBuf> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let numbers = std::iter::once(String::new()).chain((2..).map(|n: u64| format!("-{n}")));
    let mut names = numbers.map(|number| path.with_file_name(format!("{stem}-mine{number}.ipynb")));
    let free = names.find(|name| name.symlink_metadata().is_err()).expect("the numbers never end");
    fs::rename(path, &free).with_context(|| format!("cannot rename {}", path.display()))?;
    Ok(free)
}

fn write_new(path: &Path, contents: &[u8]) -> io::Result<()> {
    File::create_new(path)?.write_all(contents).inspect_err(|_| {
        // Half a notebook would be kept for ever, as if it were the learner's work.
        let _ = fs::remove_file(path);
    })
}
