//! This program as cargo's wrapper around rustc, for the crate that holds the cells.
//!
//! cargo gives that crate a new identity whenever a dependency is added. Its types would then count
//! as new ones, and evcxr would drop every variable of a struct that the notebook defines.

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
    let pinned = options
        .iter()
        .map(|option| if option.starts_with("metadata=") { "metadata=clbook" } else { option });
    Err(Command::new(rustc).args(pinned).exec())
}
