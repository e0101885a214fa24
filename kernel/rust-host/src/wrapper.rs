//! This program as cargo's wrapper around rustc, for the crate that holds the cells.

use crate::SOURCE;
use std::os::unix::process::CommandExt;
use std::process::Command;

const VARIABLE: &str = "CLBOOK_WRAPS_RUSTC";

/// The evcxr commands that put the wrapper in place.
pub fn commands() -> std::io::Result<String> {
    let program = std::env::current_exe()?;
    Ok(format!(":build_env RUSTC_WORKSPACE_WRAPPER={}\n:build_env {VARIABLE}=1", program.display()))
}

/// Returns only if this process is not the wrapper, or rustc cannot be run.
pub fn hook(arguments: &[String]) -> std::io::Result<()> {
    let (Some(_), [rustc, options @ ..]) = (std::env::var_os(VARIABLE), arguments) else {
        return Ok(());
    };
    // cargo gives the crate a new identity whenever a dependency is added. Its types would then count
    // as new ones, and evcxr would drop every variable of a struct that the notebook defines.
    let pinned = options
        .iter()
        .map(|option| if option.starts_with("metadata=") { "metadata=clbook" } else { option });
    let mut rustc = Command::new(rustc);
    rustc.args(pinned);
    if !options.iter().any(|option| option == SOURCE) {
        return Err(rustc.exec());
    }
    if uses_cl(&std::fs::read_to_string(SOURCE)?) {
        // The kernel reads the layouts of types from this. Other cells compile sooner without it.
        rustc.args(["-Cdebuginfo=2", "-Cstrip=none", "-Csplit-debuginfo=off"]);
    }
    std::process::exit(crate::unused::compile(rustc)?)
}

/// The prelude names it once. The file also spells the type of every variable.
fn uses_cl(source: &str) -> bool {
    let words = source.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| *word == "cl").count() > 1
}
