//! The folder that `build` writes to, and what it may do to the files there.

use crate::ipynb::{self, Origin};
use crate::{Lesson, shipped};
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// Fails if anything but an earlier build lies where a lesson's notebook would go.
pub fn ensure_free(folder: &Path, lessons: &[Lesson]) -> Result<()> {
    ensure!(folder.is_dir() || !folder.exists(), "{} is not a folder", folder.display());
    lessons.iter().try_for_each(|lesson| is_edited(&folder.join(lesson.notebook_name())).map(drop))
}

/// Replaces earlier builds, and sets aside those that someone has typed in. Returns the path and
/// the new name of each of the latter.
pub fn save(folder: &Path, notebooks: &[(PathBuf, Vec<u8>)]) -> Result<Vec<(PathBuf, PathBuf)>> {
    let absent: Vec<&Path> = folder.ancestors().take_while(|path| !path.exists()).collect();
    // All that can run out of space or rights comes before the first file is touched.
    let drafts = draft_all(folder, notebooks).inspect_err(|_| {
        for made in absent {
            let _ = fs::remove_dir(made);
        }
    })?;
    let mut set_aside = Vec::new();
    for Draft { file, path, displaces_edits } in drafts {
        if displaces_edits {
            set_aside.push((path.clone(), shipped::set_aside(&path)?));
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

fn draft_all(folder: &Path, notebooks: &[(PathBuf, Vec<u8>)]) -> Result<Vec<Draft>> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let draft = |(name, contents): &(PathBuf, Vec<u8>)| {
        let path = folder.join(name);
        // As for any new file, the umask decides who may read it.
        let file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)
            .and_then(|mut file| file.write_all(contents).map(|()| file.into_temp_path()))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Draft { file, displaces_edits: is_edited(&path)?, path })
    };
    notebooks.iter().map(draft).collect()
}

/// Fails for anything that `build` did not make, a lesson's source under another name included.
fn is_edited(path: &Path) -> Result<bool> {
    let unreadable = || format!("cannot read {}", path.display());
    let origin = match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        Err(error) => return Err(error).with_context(unreadable),
        Ok(entry) if entry.is_file() => ipynb::origin(&fs::read(path).with_context(unreadable)?),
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
