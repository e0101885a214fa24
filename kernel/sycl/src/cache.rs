//! The user's cache of precompiled headers and built programs, which kernels share.

use crate::inputs;
use clbook_report::Interrupt;
use sha2::{Digest, Sha256};
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

const KEPT_PROGRAMS: usize = 200;

pub fn key<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let digest = parts
        .into_iter()
        .fold(Sha256::new(), |digest, part| digest.chain_update(part).chain_update([0]));
    hex::encode(&digest.finalize()[..16])
}

pub fn root() -> io::Result<PathBuf> {
    Ok(dirs::cache_dir().ok_or(io::ErrorKind::NotFound)?.join("clbook/sycl"))
}

pub fn folder(name: &str) -> io::Result<PathBuf> {
    let folder = root()?.join(name);
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).map(|()| folder)
}

/// Held until the file is dropped or its process dies.
pub fn lock(folder: &Path, interrupt: &Interrupt) -> io::Result<File> {
    let file = File::create(folder.join("lock"))?;
    while !interrupt.is_raised() {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => std::thread::sleep(clbook_process::TICK),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Err(io::ErrorKind::Interrupted.into())
}

/// An earlier build's executable and log. One whose headers have changed is removed.
pub fn find(key: &str) -> Option<(PathBuf, String)> {
    let entry = folder("programs").ok()?.join(key);
    let log = fs::read_to_string(entry.join("log")).ok()?;
    if !fs::read_to_string(entry.join("headers")).is_ok_and(|it| inputs::are_unchanged(&it)) {
        let _ = fs::remove_dir_all(&entry);
        return None;
    }
    // Marks it as recently used.
    File::open(&entry).and_then(|entry| entry.set_modified(std::time::SystemTime::now())).ok()?;
    Some((entry.join("program"), log)).filter(|(executable, _)| executable.is_file())
}

/// An entry appears whole or not at all, by a rename.
pub fn store(key: &str, executable: &Path, log: &str, headers: &str) -> io::Result<()> {
    let programs = folder("programs")?;
    let draft = programs.join(format!("draft-{}", std::process::id()));
    fs::create_dir_all(&draft)?;
    fs::copy(executable, draft.join("program"))?;
    fs::write(draft.join("log"), log)?;
    fs::write(draft.join("headers"), headers)?;
    if fs::rename(&draft, programs.join(key)).is_err() {
        fs::remove_dir_all(&draft)?;
    }
    let dated = |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
    let mut entries: Vec<_> = fs::read_dir(&programs)?.flatten().filter_map(dated).collect();
    entries.sort();
    entries.iter().rev().skip(KEPT_PROGRAMS).try_for_each(|(_, old)| fs::remove_dir_all(old))
}
