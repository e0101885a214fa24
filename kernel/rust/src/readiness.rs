//! Bringing the host to where it can take a cell.

use crate::errors::unavailable;
use crate::host::Host;
use crate::{Cell, errors, evaluation};
use clbook_report::{Result, words};
use clbook_rust_wire::{Reply, Request};

impl Host {
    /// Waits for the reply that the host owes, if it owes one.
    pub fn catch_up(&mut self, cell: &mut dyn Cell) -> Result<()> {
        if !self.owes_reply {
            return Ok(());
        }
        let reply = evaluation::wait(self, cell);
        let cause = match reply {
            Some(Reply::Ready(Err(cause))) => cause,
            Some(_) => {
                self.owes_reply = false;
                return Ok(());
            }
            None if cell.is_interrupted() => return Err(errors::interrupted()),
            None => "it ended at once".to_owned(),
        };
        Err(unavailable(format!("Rust did not start: {}", words::clip(cause.trim(), 1500))).help(
            "run `rustup component add rust-src`; `clbook doctor` in a terminal tests the rest",
        ))
    }

    /// Has the crates that `code` needs added.
    pub fn prepare(&mut self, code: &str, cell: &mut dyn Cell) -> Result<()> {
        self.send(&Request::Prepare(code.to_owned()));
        let is_silent = evaluation::wait(self, cell).is_none();
        self.owes_reply = is_silent && cell.is_interrupted();
        self.has_ended = is_silent && !self.owes_reply;
        if self.owes_reply { Err(errors::interrupted()) } else { Ok(()) }
    }
}
