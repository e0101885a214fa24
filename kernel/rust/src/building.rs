//! Why the Rust host is not there. install.sh opens JupyterLab first, and builds the host behind it.
//!
//! That build writes a log beside the programs, holds a lock on it, and removes it when all is well.

use crate::errors::unavailable;
use clbook_report::Diagnostic;
use clbook_rust_wire::PROGRAM;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

pub fn host_program() -> PathBuf {
    std::env::current_exe().unwrap_or_default().with_file_name(PROGRAM)
}

fn log_of(program: &Path) -> PathBuf {
    program.with_file_name("build.log")
}

fn is_locked(log: &Path) -> bool {
    File::open(log).is_ok_and(|it| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Whether Rust cells will work once a build that is under way has ended.
pub fn is_being_built() -> bool {
    let program = host_program();
    !program.is_file() && is_locked(&log_of(&program))
}

pub fn absence(program: &Path) -> Diagnostic {
    let path = log_of(program);
    let Ok(log) = fs::read(&path) else {
        return unavailable(format!("Rust cells need the program {PROGRAM}, which is missing"))
            .help("install clbook again; it must lie beside `clbook`");
    };
    let log = String::from_utf8_lossy(&log);
    let mut lines = log.split(['\r', '\n']);
    if is_locked(&path) {
        let progress = match lines.rev().find_map(progress) {
            Some((done, all)) => format!("{done} of {all} parts are done"),
            None => "it has just begun".to_owned(),
        };
        return unavailable(format!("Rust cells are still being set up: {progress}"))
            .help("go on with the other cells, and run this one again in a few minutes; no restart is needed");
    }
    let cause = lines
        .find(|it| it.starts_with("error"))
        .map_or("it was stopped".to_owned(), |it| format!("it ended with `{}`", it.trim()));
    unavailable("the build that sets up Rust cells did not finish".to_owned()).because(cause).help(
        format!(
            "run `./install.sh` again, which goes on from there, and then this cell; the log is {}",
            path.display()
        ),
    )
}

/// From cargo's `Building [===>   ] 57/301: syn`.
fn progress(line: &str) -> Option<(u32, u32)> {
    let (done, rest) =
        line.trim_start().strip_prefix("Building [")?.split_once("] ")?.1.split_once('/')?;
    Some((done.trim().parse().ok()?, rest.split([':', ' ']).next()?.parse().ok()?))
}
