//! Running a program that knows nothing of clbook, so that it too dies with the kernel.

use crate::{Child, Event, frame, link_to_parent};
use clbook_report::{Interrupt, Stream};
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};

/// The argument that makes the `clbook` program call [`main`].
pub const SUBCOMMAND: &str = "supervise";

/// The running program again, by a path that stays good when an upgrade replaces it.
pub fn own_program(subcommand: &str) -> Command {
    let mut command = Command::new("/proc/self/exe");
    command.arg0("clbook").arg(subcommand);
    command
}

/// A command for [`run`]. Arguments and variables added to it reach the program.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = own_program(SUBCOMMAND);
    command.arg("--").arg(program);
    command
}

/// Returns `None` after an interrupt. Whatever the program left running is killed.
pub fn run(
    command: Command,
    interrupt: &Interrupt,
    print: &mut dyn FnMut(Stream, &[u8]),
) -> io::Result<Option<ExitStatus>> {
    let mut child = Child::spawn(command)?;
    while !interrupt.is_raised() {
        if let Some(status) = status(child.wait(&[], print))? {
            return Ok(Some(status));
        }
    }
    Ok(None)
}

/// How the program ended, if this event says so.
pub fn status(event: Event) -> io::Result<Option<ExitStatus>> {
    match event {
        Event::Message(body) => {
            let status: Result<i32, String> = frame::decode(&body)?;
            status.map(|raw| Some(ExitStatus::from_raw(raw))).map_err(io::Error::other)
        }
        Event::Exited(status) => Ok(Some(status)),
        Event::Pending => Ok(None),
    }
}

pub fn main(program: &OsStr, arguments: &[OsString]) -> io::Result<()> {
    let link = link_to_parent()?;
    let status = Command::new(program).args(arguments).stdin(Stdio::null()).status();
    frame::write(&link, &status.map(ExitStatus::into_raw).map_err(|error| error.to_string()))
}
