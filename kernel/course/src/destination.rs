//! The folder that notebooks are written to, and what may be done to the files there.

use crate::Lesson;
use crate::identity::{self, Origin};
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// A name within the folder, and contents.
type File = (PathBuf, Vec<u8>);

/// Fails if anything but an earlier build lies where a lesson's notebook would go.
pub fn ensure_free(folder: &Path, lessons: &[Lesson]) -> Result<()> {
    ensure!(folder.is_dir() || !folder.exists(), "{} is not a folder", folder.display());
    let sources: Vec<PathBuf> = lessons.iter().flat_map(|it| it.path.canonicalize()).collect();
    for lesson in lessons {
        let path = folder.join(lesson.notebook_name());
        ensure!(
            !path.canonicalize().is_ok_and(|real| sources.contains(&real)),
            "{} is in the way, and is a lesson's source: build into another folder, or end its \
             name with .lesson.ipynb",
            path.display()
        );
        is_edited(&path)?;
    }
    Ok(())
}

/// Replaces earlier builds, and sets aside those that someone has typed in. Returns the path and
/// the new name of each of the latter. `others` replace what is there.
pub fn save(folder: &Path, notebooks: &[File], others: &[File]) -> Result<Vec<(PathBuf, PathBuf)>> {
    let absent: Vec<&Path> = folder.ancestors().take_while(|path| !path.exists()).collect();
    // All that can run out of space or rights comes before the first file is touched.
    let drafts = draft_all(folder, notebooks, others).inspect_err(|_| {
        for made in absent {
            let _ = fs::remove_dir(made);
        }
    })?;
    let mut set_aside = Vec::new();
    for Draft { file, path, displaces_edits } in drafts {
        if displaces_edits {
            set_aside.push((path.clone(), self::set_aside(&path)?));
        }
        file.persist(&path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(set_aside)
}

struct Draft {
    file: TempPath,
    path: PathBuf,
    displaces_edits: bool,
}

fn draft_all(folder: &Path, notebooks: &[File], others: &[File]) -> Result<Vec<Draft>> {
    let draft = |(name, contents): &File, is_notebook: bool| {
        let path = folder.join(name);
        let folder = path.parent().unwrap_or(folder);
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        // As for any new file, the umask decides who may read it.
        let file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)
            .and_then(|mut file| file.write_all(contents).map(|()| file.into_temp_path()))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Draft { file, displaces_edits: is_notebook && is_edited(&path)?, path })
    };
    let notebooks = notebooks.iter().map(|file| draft(file, true));
    notebooks.chain(others.iter().map(|file| draft(file, false))).collect()
}

/// Fails for anything that `build` did not make, a lesson's source under another name included.
fn is_edited(path: &Path) -> Result<bool> {
    let unreadable = || format!("cannot read {}", path.display());
    let origin = match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        Err(error) => return Err(error).with_context(unreadable),
        Ok(entry) if entry.is_file() => identity::origin(&fs::read(path).with_context(unreadable)?),
        Ok(_) => Origin::Foreign,
    };
    match origin {
        Origin::Built => Ok(false),
        Origin::Edited => Ok(true),
        Origin::Foreign => bail!(
            "{} is in the way, and is not an earlier build: move it, or build into another folder",
            path.display()
        ),
    }
}

/// Renames `a.ipynb` to the first free name of `a-mine.ipynb`, `a-mine-2.ipynb` and so on.
pub fn set_aside(path: &Path) -> Result<PathBuf> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let numbers = std::iter::once(String::new()).chain((2..).map(|n: u64| format!("-{n}")));
    let mut names = numbers.map(|number| path.with_file_name(format!("{stem}-mine{number}.ipynb")));
    let free = names.find(|name| name.symlink_metadata().is_err()).expect("the numbers never end");
    fs::rename(path, &free).with_context(|| format!("cannot rename {}", path.display()))?;
    Ok(free)
}
