//! The source of the standard library, as evcxr's rust-analyzer is to see it.
//!
//! rust-analyzer takes seconds to read it, and reads it again when a dependency is added. So the
//! folder is empty while evcxr starts, and is filled before `cl` is added. It never gets the
//! library's manifest, whose dependencies cargo would try to download.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const VARIABLE: &str = "RUST_SRC_PATH";

pub struct StandardLibrary {
    real: PathBuf,
    shown: PathBuf,
}

impl StandardLibrary {
    /// `None` leaves the search to rust-analyzer.
    ///
    /// # Safety
    /// It sets a variable, so the process must have one thread.
    pub unsafe fn hide(scratch: &Path) -> Option<StandardLibrary> {
        let real = env::var_os(VARIABLE).map(PathBuf::from).or_else(|| {
            let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output().ok()?.stdout;
            Some(
                Path::new(str::from_utf8(&sysroot).ok()?.trim())
                    .join("lib/rustlib/src/rust/library"),
            )
        });
        let (real, shown) = (real.filter(|it| it.join("core").is_dir())?, scratch.join("library"));
        fs::create_dir_all(shown.join("core")).ok()?;
        // SAFETY: the caller's promise.
        unsafe { env::set_var(VARIABLE, &shown) };
        Some(StandardLibrary { real, shown })
    }

    pub fn show(self) -> io::Result<()> {
        fs::remove_dir(self.shown.join("core"))?;
        for entry in fs::read_dir(self.real)?.flatten().filter(|entry| entry.path().is_dir()) {
            std::os::unix::fs::symlink(entry.path(), self.shown.join(entry.file_name()))?;
        }
        Ok(())
    }
}
