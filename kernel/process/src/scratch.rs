//! A private temporary folder that goes away even when its owner is killed.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Scratch {
    path: PathBuf,
    /// Waits for its stdin to close, which the system sees to, and then removes the folder.
    janitor: std::process::Child,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        Self::inside(&std::env::temp_dir())
    }

    pub fn inside(parent: &Path) -> io::Result<Self> {
        let private = std::fs::Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix("clbook-").permissions(private).tempdir_in(parent)?;
        // The second try is for what a dying child wrote during the first.
        let janitor = Command::new("/bin/sh")
            .args([
                "-c",
                r#"read -r _; PATH=/usr/bin:/bin:$PATH; rm -rf -- "$0" || rm -rf -- "$0""#,
            ])
            .arg(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Scratch { path: folder.keep(), janitor })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes the janitor's stdin first.
        let _ = self.janitor.wait();
    }
}
