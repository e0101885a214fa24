//! How long an editor's question may keep the kernel waiting for Rust.

use crate::{Cell, Message};
use clbook_report::{Bundle, Code, Diagnostic, Interrupt, Result, Span, Stream};
use std::time::{Duration, Instant};

/// Enough for Rust to start, as a rule. If not, it goes on starting, and a later question is answered.
const LONGEST: Duration = Duration::from_secs(10);

/// Stands in for a cell. It shows nothing, and counts as interrupted once its time is up.
pub struct Patience(Interrupt);

impl Patience {
    pub fn new(interrupt: &Interrupt) -> Self {
        Patience(interrupt.until(Some(Instant::now() + LONGEST)))
    }
}

impl Cell for Patience {
    fn print(&mut self, _: Stream, _: &[u8]) {}
    fn display(&mut self, _: Bundle) {}
    fn value(&mut self, _: Bundle) {}
    fn status(&mut self, _: Option<&str>) {}

    fn ask(&mut self, _: &str, _: bool) -> Option<String> {
        None
    }

    fn is_interrupted(&self) -> bool {
        self.0.is_raised()
    }

    /// Only a thread that an earlier cell left running can ask.
    fn serve(&mut self, _: &str, _: Message, _: Option<Span>) -> Result<Vec<u8>> {
        Err(Diagnostic::error(Code::RustError, "no cell is running"))
    }
}
