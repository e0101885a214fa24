//! Cells with no `%` line, which are Rust.

mod literals;
pub mod mistaken;
mod opencl3;
mod requests;
mod slips;
mod spelling;
mod texts;

pub use texts::Texts;

use crate::running::Running;
use crate::{Bench, Notebook, directives};
use clbook_language::{lexer, limits};
use clbook_report::{Bundle, Code, Result, Source, Span, Stream};
use clbook_rust::{Message, Types};
use clbook_watcher::{Caller, wire::Report};
use opencl3::Launches;
use std::sync::Arc;

pub fn run(notebook: &mut Notebook, source: &Arc<Source>, running: &mut Running) -> Result<()> {
    if lexer::tokens(&source.text).next().is_none() {
        return Ok(());
    }
    mistaken::check(source, &directives::names())
        .inspect_err(|_| notebook.bench.programs.mark_unread(source))?;
    limits::check_source_nesting(source)?;
    notebook.texts.remember(source);
    let launches = Launches::new(&mut notebook.texts, source);
    let mut cell =
        RustCell { bench: &mut notebook.bench, running, types: Types::default(), launches };
    let errors = notebook.rust.evaluate(source, &mut cell);
    let (mut all, found) =
        (slips::find(source, &errors).map_or(errors, |slip| vec![slip]), cell.launches.found);
    // A cell's error is named for the first, and a failed `assert!` is the outcome that the cell tests.
    let at = all.iter().position(|it| it.code == Code::RustPanic).map_or(0, |at| at + 1);
    all.splice(at..at, found);
    running.report_all(all)
}

struct RustCell<'a, 'r> {
    bench: &'a mut Bench,
    running: &'a mut Running<'r>,
    types: Types,
    launches: Launches<'a>,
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

    fn hear(&mut self, report: Report, caller: Caller) {
        self.launches.hear(report, caller, self.bench, self.running);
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
