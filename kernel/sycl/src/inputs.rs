//! What a build depends on besides the cell, so that the cache never serves a stale program.

use crate::Program;
use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

/// They change which file a name means.
const SEARCH_PATHS: [&str; 3] = ["CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"];
/// These use a file, its absence or the clock, and leave no trace in the list of headers.
const UNLISTED: [&str; 6] =
    ["__has_include", "embed", "incbin", "__DATE__", "__TIME__", "__TIMESTAMP__"];

/// The state of each folder that the environment adds to the search, where a new file could hide
/// one that a build used.
pub fn search_paths() -> String {
    let stamps = |paths: OsString| -> Vec<_> {
        // An empty entry means the working folder.
        let folders = env::split_paths(&paths).map(|folder| Path::new(".").join(folder));
        folders.map(|folder| folder.metadata().ok().as_ref().map(stamp)).collect()
    };
    format!("{:?}", SEARCH_PATHS.map(|name| env::var_os(name).map(stamps)))
}

/// Whether the headers that a build reads are all that could make the next one differ.
pub fn are_only_headers(program: &Program) -> bool {
    // A name in quotes means another file once the notebook's folder has one of that name.
    let may_be_local = |line: &str| {
        let directive = line.split_once('#').map(|(_, rest)| rest.trim_start());
        let name = directive.and_then(|it| it.strip_prefix("include"));
        name.is_some_and(|name| !name.trim_start().starts_with('<'))
    };
    // A value may name a file, as in `-Wl,libmine.a` or `-fplugin=mine.so`.
    let is_plain = |option: &str| {
        let starts = |starts: &[&str]| starts.iter().any(|start| option.starts_with(start));
        starts(&["-D", "-O", "-std"]) || starts(&["-W", "-f", "-g"]) && !option.contains([',', '='])
    };
    program.compiler_options().all(is_plain)
        && !program.code.lines().any(may_be_local)
        && !program.options.iter().chain([&program.code]).any(|text| has_unlisted(text))
}

fn has_unlisted(text: &str) -> bool {
    UNLISTED.iter().any(|word| text.contains(word))
}

/// Has each pass of the compiler add the headers that it reads to `list`.
pub fn list_headers(command: &mut Command, list: &Path) {
    command.args(["-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang"]);
    command.arg(list);
}

/// A line for each header in `list` that is not in one of clbook's `own` folders. `None` if one has
/// changed since `source` was written, or was found from the notebook's folder, and so would be
/// another file for another notebook.
pub fn record(list: &Path, source: &Path, own: &[&Path]) -> Option<String> {
    let (list, start) = (fs::read_to_string(list).ok()?, changed(&source.metadata().ok()?));
    let headers: BTreeSet<&Path> = list.lines().map(Path::new).collect();
    let line = |header: &Path| {
        let file = header.metadata().ok()?;
        (header.is_absolute() && changed(&file) < start)
            .then(|| format!("{} {}\n", stamp(&file), header.display()))
    };
    headers.into_iter().filter(|it| !own.iter().any(|own| it.starts_with(own))).map(line).collect()
}

pub fn are_unchanged(record: &str) -> bool {
    record.lines().all(|line| {
        line.split_once(' ')
            .is_some_and(|(then, header)| fs::metadata(header).is_ok_and(|now| stamp(&now) == then))
    })
}

/// Unlike the time of modification, no program can set this back.
fn changed(file: &Metadata) -> (i64, i64) {
    (file.ctime(), file.ctime_nsec())
}

fn stamp(file: &Metadata) -> String {
    let (seconds, nanoseconds) = changed(file);
    format!("{}:{}:{seconds}.{nanoseconds}", file.ino(), file.len())
}
