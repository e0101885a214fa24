//! SYCL cells: whole programs, compiled by a real SYCL compiler and run in a process of their own.
//!
//! The commands, headers and tracer of Intel's DPC++ are in [`dpcpp`].

mod build;
mod cache;
mod diagnosis;
mod dpcpp;
mod execution;
mod inputs;
mod tool;

use clbook_report::{Code, Diagnostic, Interrupt, Result, Source, Span, Stream};
use dpcpp::Compiler;
use std::sync::Arc;

/// What a running SYCL cell needs of the notebook.
pub trait Cell {
    fn print(&mut self, stream: Stream, bytes: &[u8]);
    fn status(&mut self, line: Option<&str>);
    fn report(&mut self, diagnostic: Diagnostic);
    /// Shows a long text folded away.
    fn log(&mut self, title: &str, text: &str);
    fn interrupt(&self) -> Interrupt;
}

pub struct Program {
    pub source: Arc<Source>,
    /// The cell with its `%%sycl` line blanked.
    pub code: String,
    pub options: Vec<String>,
}

/// The name by which logs know the cell.
const CELL_FILE: &str = "cell";

/// clbook's own option, which the compiler does not see.
const CHECK: [&str; 2] = ["--check", "check=on"];

impl Program {
    fn is_checked(&self) -> bool {
        self.options.iter().any(|option| CHECK.contains(&option.as_str()))
    }

    fn compiler_options(&self) -> impl Iterator<Item = &str> {
        self.options.iter().map(String::as_str).filter(|option| !CHECK.contains(option))
    }

    fn line(&self, number: usize) -> Span {
        Span::of_line(&self.source, number)
    }
}

#[derive(Default)]
pub struct Sycl {
    /// Looked for again at each cell until there is one.
    compiler: Option<Compiler>,
}

impl Sycl {
    /// Reports errors and warnings to `cell`, but returns those that have no line of their own.
    pub fn run(&mut self, program: &Program, cell: &mut dyn Cell) -> Result<()> {
        let compiler = match &mut self.compiler {
            Some(compiler) => compiler,
            None => self.compiler.insert(Compiler::find(&cell.interrupt())?),
        };
        let built = build::build(compiler, program, cell);
        cell.status(None);
        let built = built?;
        diagnosis::compiled(program, &built.log, built.executable.is_some())
            .into_iter()
            .for_each(|found| cell.report(found));
        match &built.executable {
            Some(executable) => execution::run(compiler, program, executable, cell),
            None => {
                cell.log("The compiler's full log", &built.log);
                Ok(())
            }
        }
    }
}

fn interrupted(what: &str) -> Diagnostic {
    Diagnostic::error(Code::Interrupted, format!("{what} was interrupted"))
        .help("the rest of the notebook is as it was")
}
