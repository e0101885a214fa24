//! opencl3 as cargo last compiled it for this user, kept as an archive of the target folder.
//!
//! cargo judges for itself whether what it finds there is fresh, so no failure here matters.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Compiled {
    archive: PathBuf,
    target: PathBuf,
}

impl Compiled {
    pub fn new(crates: &Path, cells: &Path) -> Compiled {
        Compiled { archive: crates.join("compiled.tar"), target: cells.join("target") }
    }

    /// Runs `build` with the archive unpacked, and renews the archive if opencl3 was compiled.
    pub fn around<T, E>(&self, build: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        if self.libraries().is_empty() {
            self.tar("--extract", &self.archive, &[]);
        }
        let before = self.libraries();
        build().inspect(|_| {
            if self.libraries() != before {
                self.store();
            }
        })
    }

    fn store(&self) {
        let draft = self.archive.with_extension(std::process::id().to_string());
        let notebooks_own = ["--exclude=incremental", "--exclude=*ctx*", "--exclude=libcode_*"];
        // The POSIX format keeps the nanoseconds of the times that cargo compares.
        if self.tar("--create", &draft, &[&["--format=posix"], &notebooks_own[..], &["."]].concat())
        {
            let _ = fs::rename(&draft, &self.archive);
        }
        let _ = fs::remove_file(draft);
    }

    fn tar(&self, action: &str, archive: &Path, arguments: &[&str]) -> bool {
        let mut tar = Command::new("tar");
        tar.args([action, "--file"]).arg(archive).args(arguments).current_dir(&self.target);
        tar.stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
    }

    /// Each compiled form of opencl3, with its time.
    fn libraries(&self) -> Vec<(PathBuf, std::time::SystemTime)> {
        let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        entries(self.target.clone())
            .flat_map(|platform| entries(platform.path().join("debug/deps")))
            .filter(|file| file.file_name().to_string_lossy().starts_with("libopencl3-"))
            .filter_map(|file| Some((file.path(), file.metadata().ok()?.modified().ok()?)))
            .collect()
    }
}
