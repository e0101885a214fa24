//! A notebook's state, and what each cell does to it.
//!
//! The state lives here, in the kernel. Workers hold nothing that cannot be rebuilt from it.

mod assist;
mod buffers;
mod completeness;
mod contents;
mod directives;
mod earlier;
mod exercises;
mod folders;
mod hardware;
mod heavy;
mod launch;
mod layouts;
mod names;
mod operands;
mod probe;
mod programs;
mod running;
mod rust_cells;
mod script;
mod settings;
mod shelf;
mod sycl_cells;

pub use clbook_rust::is_being_built as rust_is_being_built;

use buffers::Buffers;
use clbook_checker::Checker;
use clbook_debugger::Debugger;
use clbook_language::Number;
use clbook_language::cell::{self, Cell};
use clbook_report::{
    Bundle, Completeness, Completions, Diagnostic, Frontend, Interrupt, Language, Output, Result,
    Source,
};
use clbook_rust::Rust;
use clbook_source::Piece;
use clbook_sycl::Sycl;
use exercises::Exercises;
use hardware::Hardware;
use launch::{History, Looping};
use programs::{Program, Programs};
use running::Running;
use shelf::Shelf;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

pub struct Notebook {
    bench: Bench,
    rust: Rust,
    texts: rust_cells::Texts,
    sycl: Sycl,
    exercises: Exercises,
    interrupt: Interrupt,
    /// About the settings. The first cell shows them.
    complaints: Vec<Diagnostic>,
}

/// The OpenCL side of a notebook, which directives and Rust cells share.
struct Bench {
    hardware: Hardware,
    checker: Checker,
    debugger: Debugger,
    programs: Programs,
    buffers: Buffers,
    /// Those of `%let`.
    numbers: BTreeMap<String, Number>,
    history: History,
    /// The running cell's, whose macros its directives can name.
    cell_program: Option<Rc<Program>>,
    looping: Option<Looping>,
    /// Their names, by which a misspelt one is told from bad C.
    directives: Vec<&'static str>,
}

/// For a front end to speak to, and for [`Notebook::with_debugger`].
pub fn debugger() -> Debugger {
    Debugger::new(directives::names())
}

impl Notebook {
    /// Returns at once. The device and the checker get ready in the background.
    pub fn new(interrupt: Interrupt) -> Self {
        let (programs, buffers, numbers, history) = Default::default();
        let bench = Bench {
            hardware: Hardware::discover(),
            checker: Checker::start(settings::SETTINGS.buffer_bytes),
            debugger: Debugger::default(),
            programs,
            buffers,
            numbers,
            history,
            cell_program: None,
            looping: None,
            directives: directives::names(),
        };
        let (rust, (texts, sycl, exercises)) =
            (Rust::new(bench.checker.is_present()), Default::default());
        let complaints = settings::SETTINGS.complaints.clone();
        Notebook { bench, rust, texts, sycl, exercises, interrupt, complaints }
    }

    pub fn with_debugger(mut self, debugger: Debugger) -> Self {
        self.bench.debugger = debugger;
        self
    }

    /// For a kernel that someone works in: it reads the notebooks around it, and keeps a record there.
    pub fn with_learner(mut self) -> Self {
        self.exercises = Exercises::on(Shelf::here());
        self
    }

    fn run(&mut self, source: &Arc<Source>, running: &mut Running) -> Result<()> {
        self.complaints.drain(..).for_each(|complaint| running.report(complaint));
        self.bench.checker.begin_cell();
        self.bench.debugger.begin_cell();

        let piece = |code| Piece { source: source.clone(), code };
        let cell = cell::parse(source, &directives::names())
            .inspect_err(|_| self.bench.programs.mark_unread(source))?;
        let (program, mut directives) = match cell {
            Cell::Program { options, body } => {
                (Some(self.bench.define(&piece(body.code), &options, running)?), body.directives)
            }
            Cell::Header { name, body } => {
                let piece = Piece { source: Source::new(&name, &source.text), code: body.code };
                (Some(self.bench.define_header(name, piece, running)?), body.directives)
            }
            Cell::Sycl { options, body } => {
                return sycl_cells::run(self, source, options, body, running);
            }
            Cell::Directives(directives) => (None, directives),
            Cell::Rust => return rust_cells::run(self, source, running),
        };
        directives.retain(|line| {
            program.iter().all(|it| !it.subject.unit.skips(line.span().range.start))
        });
        self.bench.cell_program = program;
        let result = script::run(self, &directives, running);
        self.bench.cell_program = None;
        result
    }
}

impl Language for Notebook {
    fn execute(
        &mut self,
        code: &str,
        count: usize,
        frontend: &mut dyn Frontend,
    ) -> Vec<Diagnostic> {
        let (source, id) = (Source::new(format!("cell [{count}]"), code), frontend.cell_id());
        let mut running = Running::new(frontend, self.interrupt.clone());
        self.exercises.begin(code, id.clone(), &mut running);
        if let Err(error) = self.run(&source, &mut running) {
            running.report(folders::suspect(error));
        }
        clbook_process::give_back_memory();
        let verdict = self.exercises.judge(&source, &mut running);
        let mut diagnostics = running.finish();
        verdict.into_iter().for_each(|line| frontend.emit(Output::Display(Bundle::text(line))));
        earlier::advise(&mut diagnostics, code, id.as_deref(), self.exercises.shelf.as_ref());
        diagnostics
    }

    fn completeness(&self, code: &str) -> Completeness {
        completeness::of(code)
    }

    fn complete(&mut self, code: &str, cursor: usize) -> Completions {
        let none = Completions { replace: cursor..cursor, matches: Vec::new() };
        assist::complete(self, code, cursor).unwrap_or(none)
    }

    fn inspect(&mut self, code: &str, cursor: usize) -> Option<Bundle> {
        assist::inspect(self, code, cursor)
    }
}
