//! Running one program of a compiler.

use clbook_process::supervisor;
use clbook_report::Interrupt;
use std::io;
use std::process::Command;

const LONGEST_LOG: usize = 200_000;

/// Runs a tool, adds what it says to `log`, and tells whether it succeeded.
pub fn run_tool(command: Command, interrupt: &Interrupt, log: &mut String) -> io::Result<bool> {
    let mut said = Vec::new();
    let status = supervisor::run(command, interrupt, &mut |_, bytes| {
        said.extend(bytes.iter().take(LONGEST_LOG - said.len()))
    })?;
    log.push_str(&String::from_utf8_lossy(&said));
    status.map(|status| status.success()).ok_or(io::ErrorKind::Interrupted.into())
}
