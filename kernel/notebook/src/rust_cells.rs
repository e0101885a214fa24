//! Cells with no `%` line, which are Rust.

mod literals;
pub mod mistaken;
mod opencl3;
mod requests;
mod showing;
mod slips;
mod spelling;
mod texts;

pub use texts::Texts;

use crate::running::Running;
use crate::{Notebook, directives};
use clbook_language::{lexer, limits};
use clbook_report::{Bundle, Code, Result, Source, Span, Stream};
use clbook_rust::{Message, Rust, Types};
use clbook_watcher::{Caller, wire::Report};
use opencl3::Launches;
use showing::Shows;
use std::mem;
use std::sync::Arc;

pub fn run(notebook: &mut Notebook, source: &Arc<Source>, running: &mut Running) -> Result<()> {
    if lexer::tokens(&source.text).next().is_none() {
        return Ok(());
    }
    mistaken::check(source, &directives::names())
        .inspect_err(|_| notebook.bench.programs.mark_unread(source))?;
    limits::check_source_nesting(source)?;
    notebook.texts.remember(source);
    // These are lent out, so that the cell can run `%show` on the rest of the notebook.
    let idle = Rust::new(notebook.bench.checker.is_present());
    let (mut rust, mut texts) =
        (mem::replace(&mut notebook.rust, idle), mem::take(&mut notebook.texts));
    let launches = Launches::new(&mut texts, source);
    let mut cell =
        RustCell { notebook, running, types: Types::default(), launches, shows: Shows::default() };
    let (errors, found) = (rust.evaluate(source, &mut cell), cell.launches.found);
    (notebook.rust, notebook.texts) = (rust, texts);
    running.end_loop();
    let mut all = slips::find(source, &errors).map_or(errors, |slip| vec![slip]);
    // A cell's error is named for the first, and a failed `assert!` is the outcome that the cell tests.
    let at = all.iter().position(|it| it.code == Code::RustPanic).map_or(0, |at| at + 1);
    all.splice(at..at, found);
    running.report_all(all)
}

struct RustCell<'a, 'r> {
    notebook: &'a mut Notebook,
    running: &'a mut Running<'r>,
    types: Types,
    launches: Launches<'a>,
    shows: Shows,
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
        self.launches.hear(report, caller, &mut self.notebook.bench, self.running);
    }

    fn serve(&mut self, verb: &str, mut fields: Message, at: Option<Span>) -> Result<Vec<u8>> {
        self.running.spelling = Some(spelling::in_rust);
        let answer = self.running.check_interrupt().and_then(|()| match verb {
            "show" => self
                .shows
                .show(self.notebook, &fields.text(), &at, self.running)
                .map(|()| Vec::new()),
            _ => requests::serve(
                &mut self.notebook.bench,
                &mut self.types,
                verb,
                fields,
                &at,
                self.running,
            ),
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
