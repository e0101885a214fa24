//! Putting a project's files into a folder: all of them, or none.

use crate::File;
use clbook_report::{Code, Diagnostic, Result, words};
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::Builder;

pub fn write(folder: &Path, files: &[File], overwrite: bool) -> Result<()> {
    let shown = words::clip(&folder.to_string_lossy(), 200);
    // A link counts as a file, even one that leads nowhere. It is replaced, never followed.
    let existing = |file: &File| folder.join(&file.path).symlink_metadata().ok();
    if let Some(file) = files.iter().find(|file| existing(file).is_some_and(|it| it.is_dir())) {
        return Err(refusal(format!(
            "`{}` in `{shown}` is a folder, where a file must go",
            file.path
        ))
        .help("export to another folder"));
    }
    let taken: Vec<&str> =
        files.iter().filter(|file| existing(file).is_some()).map(|file| &*file.path).collect();
    if !taken.is_empty() && !overwrite {
        return Err(refusal(format!("`{shown}` already holds {}", words::names(taken)))
            .because("nothing was written")
            .help("export to another folder, or add `overwrite` to the line to replace them"));
    }
    let mut made = Vec::new();
    place(folder, files, overwrite, &mut made).map_err(|error| {
        made.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
        refusal(format!("cannot write to `{shown}`: {error}")).help("export to another folder")
    })
}

fn refusal(message: String) -> Diagnostic {
    Diagnostic::error(Code::ExportRefused, message)
}

/// No file gets its name until all are written, so a full disk spoils nothing.
fn place(
    folder: &Path,
    files: &[File],
    overwrite: bool,
    made: &mut Vec<PathBuf>,
) -> io::Result<()> {
    let mut drafts = Vec::new();
    for file in files {
        let path = folder.join(&file.path);
        let parent = path.parent().unwrap_or(folder);
        let missing: Vec<&Path> = parent.ancestors().take_while(|above| !above.exists()).collect();
        made.extend(missing.into_iter().rev().map(Path::to_owned));
        fs::create_dir_all(parent).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists | io::ErrorKind::NotADirectory => {
                io::Error::other("a file stands where a folder must go")
            }
            _ => error,
        })?;
        let mut draft =
            Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(parent)?;
        draft.write_all(&file.bytes)?;
        drafts.push((draft, path));
    }
    for (draft, path) in drafts {
        if overwrite { draft.persist(path) } else { draft.persist_noclobber(path) }?;
    }
    Ok(())
}
