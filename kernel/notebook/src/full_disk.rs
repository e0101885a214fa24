//! A full disk makes compilers and drivers fail in ways that never mention it.

use clbook_report::Diagnostic;
use std::env;
use std::path::PathBuf;

/// No build gets by with less.
const LEAST_BYTES: u64 = 1 << 20;
const SYMPTOMS: [&str; 7] = [
    "compile-error",
    "device-crash",
    "driver-error",
    "no-device",
    "no-rust",
    "no-trace",
    "rust-crash",
];

/// Names each full folder, if that may be behind the error.
pub fn suspect(error: Diagnostic) -> Diagnostic {
    if !SYMPTOMS.contains(&error.code) {
        return error;
    }
    let pocl = env::var_os("POCL_CACHE_DIR").map(PathBuf::from);
    let folders = [Some(env::temp_dir()), dirs::cache_dir(), pocl].into_iter().flatten();
    let is_full = |folder: &PathBuf| {
        rustix::fs::statvfs(folder).is_ok_and(|disk| disk.f_bavail * disk.f_frsize < LEAST_BYTES)
    };
    folders.filter(is_full).fold(error, |error, folder| {
        let folder = folder.display();
        error.because(format!(
            "{folder} is full, and compilers write there: make room, then run the cell again"
        ))
    })
}
