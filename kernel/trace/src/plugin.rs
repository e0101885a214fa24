//! Building the plug-in. It must match the Oclgrind on this machine, so it cannot be shipped built.

use clbook_process::supervisor;
use clbook_report::{Diagnostic, Interrupt, Result, words};
use sha2::{Digest, Sha256};
use std::ffi::OsString;
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

const SOURCE: &str = include_str!("plugin.cpp");
const OPTIONS: [&str; 6] =
    ["-std=c++17", "-O1", "-shared", "-fPIC", "-fno-rtti", "-fno-access-control"];

/// The settings that make Oclgrind load the plug-in, and run every work-group or only one.
pub fn environment(plugin: &Path, only_group: Option<usize>) -> Vec<(OsString, OsString)> {
    let group = only_group.map(|group| ("CLBOOK_TRACE_GROUP".into(), group.to_string().into()));
    [("OCLGRIND_PLUGINS".into(), plugin.into())].into_iter().chain(group).collect()
}

pub fn missing(why: impl Into<String>) -> Diagnostic {
    Diagnostic::error("no-trace", "`%trace` needs a plug-in for Oclgrind, and cannot have it")
        .because(why)
        .help("run `sudo apt-get install oclgrind liboclgrind-dev opencl-c-headers g++`, and restart the kernel")
}

/// The plug-in for this Oclgrind library, from the user's cache or else compiled into it.
pub fn find_or_build(library: &Path, interrupt: &Interrupt) -> Result<PathBuf> {
    build(library, interrupt).map_err(|error| missing(error.to_string()))
}

fn build(library: &Path, interrupt: &Interrupt) -> io::Result<PathBuf> {
    let identity = format!("{library:?} {:?} {SOURCE}", library.metadata()?.modified()?);
    let folder = dirs::cache_dir().ok_or(io::ErrorKind::NotFound)?.join("clbook/trace");
    let plugin = folder.join(hex::encode(&Sha256::digest(identity)[..16])).with_extension("so");
    if plugin.is_file() {
        return Ok(plugin);
    }
    let unwritable =
        |error| io::Error::other(format!("cannot write to {}: {error}", folder.display()));
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).map_err(unwritable)?;
    let draft = tempfile::tempdir_in(&folder).map_err(unwritable)?;
    fs::write(draft.path().join("plugin.cpp"), SOURCE).map_err(unwritable)?;
    let mut command = supervisor::command("c++");
    command.current_dir(&draft).args(OPTIONS).args(["plugin.cpp", "-o", "plugin.so"]);
    for prefix in library.ancestors().filter(|prefix| prefix.join("include/oclgrind").is_dir()) {
        command.arg("-I").arg(prefix.join("include")).arg("-L").arg(prefix.join("lib"));
    }
    command.arg("-loclgrind");
    let mut said = Vec::new();
    let status = supervisor::run(command, interrupt, &mut |_, bytes| said.extend(bytes))
        .map_err(|error| io::Error::other(format!("cannot run the compiler `c++`: {error}")))?;
    if !status.ok_or(io::ErrorKind::Interrupted)?.success() {
        let said = String::from_utf8_lossy(&said);
        let cause = said.lines().find(|line| line.contains("error")).unwrap_or(&said);
        return Err(io::Error::other(format!("it does not compile: {}", words::clip(cause, 200))));
    }
    // It appears whole or not at all, so kernels can share the folder.
    fs::rename(draft.path().join("plugin.so"), &plugin).map(|()| plugin)
}
