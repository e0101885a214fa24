//! A file that gets its name only when all of it is written.

use crate::{Saved, quote, refusal};
use clbook_report::{Code, Diagnostic, Interrupt, Result};
use rustix::fs::Access;
use std::fs::{self, Permissions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::{Builder, NamedTempFile};

/// Linux follows as many.
const MOST_LINKS: usize = 40;
/// An interrupt is noticed between two pieces.
const PIECE: usize = 1 << 16;

pub struct Draft<'a> {
    file: NamedTempFile,
    /// As it was typed, and where its links lead.
    path: &'a Path,
    place: PathBuf,
    overwrite: bool,
    interrupt: &'a Interrupt,
}

pub type Out<'a> = BufWriter<Draft<'a>>;

impl<'a> Draft<'a> {
    pub fn begin(path: &'a Path, overwrite: bool, interrupt: &'a Interrupt) -> Result<Self> {
        let failed = |error| failure(path, error);
        let old = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            facts => Some(facts.map_err(failed)?),
        };
        if let Some(old) = old.as_ref().filter(|old| !old.is_file()) {
            let what = if old.is_dir() { "a folder" } else { "not an ordinary file" };
            return Err(refusal(format!("{} is {what}", quote(path))).help("choose another name"));
        } else if !overwrite && path.symlink_metadata().is_ok() {
            return Err(failed(ErrorKind::AlreadyExists.into()));
        }
        let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let links = std::iter::successors(Some(path.to_owned()), next);
        let place = links.take(MOST_LINKS + 1).last().unwrap_or_default();
        let folder = place.parent().unwrap_or(&place);
        // The umask narrows these, as it does for any new file.
        let file = Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder);
        let file = file.map_err(|error| match error.kind() {
            ErrorKind::NotFound => refusal(format!("there is no folder {}", quote(folder)))
                .because(
                    "a path starts from the notebook's folder, on the machine that runs Jupyter",
                )
                .help("make the folder first, as JupyterLab's file browser can"),
            _ => failed(error),
        })?;
        if let Some(old) = old {
            // Renaming would replace even a file that is protected.
            rustix::fs::access(path, Access::WRITE_OK).map_err(|error| failed(error.into()))?;
            if file.as_file().metadata().map_err(failed)?.permissions() != old.permissions() {
                file.as_file().set_permissions(old.permissions()).map_err(failed)?;
            }
        }
        Ok(Draft { file, path, place, overwrite, interrupt })
    }

    /// `write` gives its remarks.
    pub fn finish(self, write: impl FnOnce(&mut Out) -> io::Result<Vec<String>>) -> Result<Saved> {
        let (path, interrupt) = (self.path, self.interrupt);
        let mut out = BufWriter::with_capacity(PIECE, self);
        let saved = write(&mut out).and_then(|remarks| {
            let Draft { file, place, overwrite, .. } = out.into_inner()?;
            // Some file systems tell of a full disk only now.
            file.as_file().sync_all()?;
            let size = file.as_file().metadata()?.len();
            if overwrite { file.persist(place) } else { file.persist_noclobber(place) }?;
            Ok(Saved { size, remarks })
        });
        saved.map_err(|error| match interrupt.is_raised() {
            true => Diagnostic::error(Code::Interrupted, "`%save` was interrupted")
                .help("nothing was written"),
            false => failure(path, error),
        })
    }
}

impl Write for Draft<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.interrupt.is_raised() {
            // Writers try again after `ErrorKind::Interrupted`.
            return Err(ErrorKind::Other.into());
        }
        self.file.as_file().write(&bytes[..bytes.len().min(PIECE)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn failure(path: &Path, error: io::Error) -> Diagnostic {
    // The error's own words would name the draft.
    let cannot = format!("{} cannot be written: {}", quote(path), error.kind());
    let (message, help) = match error.kind() {
        ErrorKind::AlreadyExists => (
            format!("{} exists already", quote(path)),
            "choose another name, or add `overwrite` to the line to replace it",
        ),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            (cannot, "make room on the disk, or save a slice")
        }
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            (cannot, "choose another name, in a folder that you may write to")
        }
        _ => (format!("{} cannot be written: {error}", quote(path)), "choose another name"),
    };
    refusal(message).because("nothing was written").help(help)
}
