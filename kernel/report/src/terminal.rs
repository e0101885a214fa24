//! Lines for whoever ran the command. `println!` would panic once they stop reading, and the
//! default action of SIGPIPE would leave the command's work half done.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

/// Writes a line to stdout. A reader that has left, as `head` does, is no error; a full disk is.
pub fn say(line: impl Display) -> io::Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(io::Error::new(error.kind(), format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to stderr. If that fails, there is nowhere left to say so.
pub fn complain(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}
