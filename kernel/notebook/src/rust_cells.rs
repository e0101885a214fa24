//! Cells with no `%` line, which are Rust.

mod literals;
pub mod mistaken;
mod requests;
mod slips;
mod spelling;

use crate::running::Running;
use crate::{Bench, Notebook, directives};
use clbook_language::{lexer, limits};
use clbook_report::{Bundle, Result, Source, Span, Stream};
use clbook_rust::{Message, Types};
use std::sync::Arc;

pub fn run(notebook: &mut Notebook, source: &Arc<Source>, running: &mut Running) -> Result<()> {
    if lexer::tokens(&source.text).next().is_none() {
        return Ok(());
    }
    mistaken::check(source, &directives::names())
        .inspect_err(|_| notebook.bench.programs.mark_unread(source))?;
    limits::check_source_nesting(source)?;
    let mut cell = RustCell { bench: &mut notebook.bench, running, types: Types::default() };
    let errors = notebook.rust.evaluate(source, &mut cell);
    running.report_all(slips::find(source, &errors).map_or(errors, |slip| vec![slip]))
}

struct RustCell<'a, 'r> {
    bench: &'a mut Bench,
    running: &'a mut Running<'r>,
    types: Types,
}

impl clbook_rust::Cell for RustCell<'_, '_> {
    fn print(&mut self, stream: Stream, bytes: &[u8]) {
        self.running.print(stream, bytes);
    }

    fn display(&mut self, bundle: Bundle) {
        self.running.display(bundle);
    }

    fn value(&mut self, bundle: Bundle) {
        self.running.value(bundle);
    }

    fn status(&mut self, line: Option<&str>) {
        self.running.status(line);
    }

    fn ask(&mut self, prompt: &str, password: bool) -> Option<String> {
        self.running.ask(prompt, password)
    }

    fn is_interrupted(&self) -> bool {
        self.running.interrupt.is_raised()
    }

    fn serve(&mut self, verb: &str, fields: Message, at: Option<Span>) -> Result<Vec<u8>> {
        self.running.spelling = Some(spelling::in_rust);
        let answer = self.running.check_interrupt().and_then(|()| {
            requests::serve(self.bench, &mut self.types, verb, fields, &at, self.running)
        });
        self.running.spelling = None;
        answer.map_err(|error| spelling::in_rust(error.or_at(at))).inspect_err(|error| {
            // A launch that went wrong fails the cell even if its `Err` is dropped.
            if verb == "launch" {
                self.running.report(error.clone());
            }
        })
    }
}
