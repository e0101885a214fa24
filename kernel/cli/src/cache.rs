//! The folder in which PoCL and clbook keep what they have compiled.

use clbook_process::{Scratch, ensure_writable};
use clbook_report::terminal::complain;
use std::io;
use std::path::PathBuf;

/// Any one of them may belong to root, after a run with `sudo`.
const PARTS: [&str; 3] = ["pocl/kcache", "clbook/rust", "clbook/sycl"];

/// Tells this process and its children where the cache is. PoCL offers no device without one, so a
/// temporary folder stands in for one that cannot be written, for as long as the result is kept.
///
/// # Safety
/// It sets a variable, so the process must have one thread.
pub unsafe fn settle() -> Option<Scratch> {
    let (folder, stand_in) = match users_own() {
        Ok(folder) => (folder, None),
        Err(cause) => {
            // With no temporary folder either, each cell that needs one says so.
            let scratch = Scratch::new().ok()?;
            complain(format!("clbook: {cause}, so what is compiled is not kept for next time"));
            (scratch.path().to_owned(), Some(scratch))
        }
    };
    // SAFETY: the caller has started no thread.
    unsafe { std::env::set_var("XDG_CACHE_HOME", folder) };
    stand_in
}

fn users_own() -> io::Result<PathBuf> {
    let folder = dirs::cache_dir().ok_or_else(|| io::Error::other("there is no home folder"))?;
    PARTS.iter().try_for_each(|part| ensure_writable(&folder.join(part)))?;
    Ok(folder)
}
