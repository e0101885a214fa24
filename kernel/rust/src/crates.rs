//! The sources of `cl` and opencl3, which build.rs gathers.

use include_dir::{Dir, include_dir};
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

static CRATES: Dir = include_dir!("$OUT_DIR/crates");

/// A folder that holds each crate. It is in the user's cache, since what cargo has compiled serves
/// again only if the sources stay where they were. Without a cache it is in `scratch`.
pub fn unpack(scratch: &Path) -> io::Result<PathBuf> {
    let cached = dirs::cache_dir().and_then(|cache| unpack_in(&cache.join("clbook/rust")).ok());
    cached.map_or_else(|| unpack_in(scratch), Ok)
}

fn unpack_in(parent: &Path) -> io::Result<PathBuf> {
    let folder = parent.join(env!("CRATES_IDENTITY"));
    if !is_whole(&CRATES, &folder) {
        DirBuilder::new().recursive(true).mode(0o700).create(parent)?;
        let draft = tempfile::tempdir_in(parent)?;
        CRATES.extract(&draft)?;
        // It appears whole or not at all, and another kernel may have got there first.
        if !is_whole(&CRATES, &folder) {
            let _ = fs::remove_dir_all(&folder);
            fs::rename(&draft, &folder)
                .or_else(|error| folder.metadata().map(drop).or(Err(error)))?;
        }
    }
    Ok(folder)
}

/// Programs that tidy caches remove single files.
fn is_whole(sources: &Dir, folder: &Path) -> bool {
    sources.files().all(|file| folder.join(file.path()).is_file())
        && sources.dirs().all(|inner| is_whole(inner, folder))
}
