//! `%%sycl` cells, which share nothing with the rest of the notebook but its outputs.

use crate::running::Running;
use clbook_report::{Diagnostic, Interrupt, Span, Stream};

pub struct SyclCell<'a, 'r> {
    pub running: &'a mut Running<'r>,
    /// For a diagnostic that names no line of the program.
    pub first_line: Span,
}

impl clbook_sycl::Cell for SyclCell<'_, '_> {
    fn print(&mut self, stream: Stream, bytes: &[u8]) {
        self.running.print(stream, bytes);
    }

    fn status(&mut self, line: Option<&str>) {
        self.running.status(line);
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.running.report(diagnostic.or_at(self.first_line.clone()));
    }

    fn log(&mut self, title: &str, text: &str) {
        self.running.display(clbook_display::folded(title, text));
    }

    fn interrupt(&self) -> Interrupt {
        self.running.interrupt.clone()
    }
}
