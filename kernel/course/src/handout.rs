//! Puts the shipped notebooks in a learner's folder, with no outputs to give the answers away.

use crate::embedded::{Notebook, notebooks};
use crate::{destination, identity, ipynb, shipped};
use anyhow::{Context, Result, ensure};
use clbook_report::terminal::say;
use serde_json::Value;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// Writes the notebooks that the folder lacks, and says what became of each.
pub fn write(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let mut any_earlier = false;
    for notebook in notebooks() {
        let (path, fresh) = (folder.join(notebook.path()), copy(notebook)?);
        match write_new(&path, &ipynb::to_bytes(&fresh)?) {
            Ok(()) => say(format!("wrote {}", path.display()))?,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                let earlier = is_earlier(&path, &fresh);
                any_earlier |= earlier;
                let why = if earlier { "of an earlier release" } else { "already there" };
                say(format!("kept  {} ({why})", path.display()))?;
            }
            Err(error) => return Err(error).context(format!("cannot write {}", path.display())),
        }
    }
    if any_earlier {
        // As it was called, since it may not be on the PATH.
        let program = std::env::args_os().next().unwrap_or("clbook".into());
        let folder = std::path::absolute(folder)?;
        say(format!(
            "To renew those of an earlier release, close them and run this. Any that you have \
             edited is kept as NAME-mine.ipynb.\n    {} lessons renew {}",
            shlex::try_quote(&program.to_string_lossy())?,
            shlex::try_quote(&folder.to_string_lossy())?
        ))?;
    }
    Ok(())
}

/// Replaces the notebooks of an earlier release, and adds those that are missing.
pub fn renew(folder: &Path) -> Result<()> {
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    ensure!(
        notebooks().any(|notebook| folder.join(notebook.path()).exists()),
        "{} has none of the course's notebooks: name their folder, or use `clbook lessons write`",
        folder.display()
    );
    let mut due = Vec::new();
    for notebook in notebooks() {
        let (path, fresh) = (folder.join(notebook.path()), copy(notebook)?);
        if path.symlink_metadata().is_err() || is_earlier(&path, &fresh) {
            due.push((notebook.path().to_owned(), ipynb::to_bytes(&fresh)?));
        }
    }
    for (_, kept) in destination::save(folder, &due, &[])? {
        say(format!("moved your copy to {}", kept.display()))?;
    }
    for (name, _) in &due {
        say(format!("wrote {}", folder.join(name).display()))?;
    }
    if due.is_empty() {
        say(format!("The notebooks in {} are of this release.", folder.display()))?;
    }
    Ok(())
}

/// Puts a fresh notebook in place of the learner's, which gets another name.
pub fn restore(lesson: &Path, folder: Option<&Path>) -> Result<()> {
    let notebook = shipped::named(&lesson.file_stem().unwrap_or_default().to_string_lossy())?;
    let own = lesson.parent().filter(|parent| !parent.as_os_str().is_empty());
    let folder = folder.or(own).unwrap_or(Path::new("."));
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    let (path, fresh) = (folder.join(notebook.path()), ipynb::to_bytes(&copy(notebook)?)?);
    match fs::read(&path) {
        Ok(theirs) if theirs == fresh => {
            say(format!("kept  {} (it is unchanged)", path.display()))?;
            return Ok(());
        }
        Ok(_) => say(format!("moved your copy to {}", destination::set_aside(&path)?.display()))?,
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => return Err(error).context(format!("cannot read {}", path.display())),
    }
    write_new(&path, &fresh).with_context(|| format!("cannot write {}", path.display()))?;
    say(format!("wrote {}", path.display()))?;
    Ok(())
}

fn copy(notebook: Notebook) -> Result<Value> {
    let mut json = serde_json::from_slice(notebook.contents())?;
    ipynb::clear_outputs(&mut json);
    Ok(json)
}

fn is_earlier(path: &Path, fresh: &Value) -> bool {
    path.symlink_metadata().is_ok_and(|entry| entry.is_file())
        && fs::read(path).is_ok_and(|theirs| identity::is_other_build(&theirs, fresh))
}

fn write_new(path: &Path, contents: &[u8]) -> io::Result<()> {
    File::create_new(path)?.write_all(contents).inspect_err(|_| {
        // Half a notebook would be kept for ever, as if it were the learner's work.
        let _ = fs::remove_file(path);
    })
}
