//! SYCL cells: whole programs, compiled by a real SYCL compiler and run in a process of their own.
//!
//! The commands and headers of Intel's DPC++ are in [`dpcpp`].

mod build;
mod cache;
mod diagnosis;
mod dpcpp;
mod execution;
mod inputs;
mod lines;
mod progress;
mod tool;
mod watching;

pub use watching::Marked;

use clbook_checker::Checker;

use clbook_report::{Code, Diagnostic, Interrupt, Result, Source, Span, Stream};
use dpcpp::Compiler;
use std::sync::Arc;

const CELL_FILE: &str = clbook_device::Origin::CELL;

/// What a running SYCL cell needs of the notebook.
pub trait Cell {
    fn print(&mut self, stream: Stream, bytes: &[u8]);
    fn status(&mut self, line: Option<&str>);
    fn report(&mut self, diagnostic: Diagnostic);
    /// Shows a long text folded away.
    fn log(&mut self, title: &str, text: &str);
    fn interrupt(&self) -> Interrupt;
    /// Does what one of the program's marks asks for, with the launch that it marks.
    fn observe(&mut self, mark: usize, launch: Marked) -> Result<()>;
}

pub struct Program {
    pub source: Arc<Source>,
    /// The cell with its `%` lines blanked.
    pub code: String,
    pub options: Vec<String>,
    /// The directives that stand in it.
    pub marks: Vec<Span>,
}

/// clbook's own options, which the compiler does not see.
const CHECKS: [(&str, bool); 3] = [("--check", true), ("check=on", true), ("check=off", false)];

fn as_check(option: &str) -> Option<bool> {
    CHECKS.iter().find(|(name, _)| *name == option).map(|(_, wish)| *wish)
}

impl Program {
    /// `None` checks within the budget.
    fn wish(&self) -> Option<bool> {
        self.options.iter().rev().find_map(|it| as_check(it))
    }

    fn compiler_options(&self) -> impl Iterator<Item = &str> {
        self.options.iter().map(String::as_str).filter(|it| as_check(it).is_none())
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
    pub fn run(
        &mut self,
        program: &Program,
        checker: &mut Checker,
        cell: &mut dyn Cell,
    ) -> Result<()> {
        let compiler = match &mut self.compiler {
            Some(compiler) => compiler,
            None => self.compiler.insert(Compiler::find(&cell.interrupt())?),
        };
        let built = build::build(compiler, program, cell);
        cell.status(None);
        let built = built?;
        for found in diagnosis::compiled(program, &built.log, built.executable.is_some()) {
            let code = found.code;
            cell.report(if code == Code::UninitializedRead {
                found.foretelling(code)
            } else {
                found
            });
        }
        match &built.executable {
            Some(executable) => execution::run(compiler, program, executable, checker, cell),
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
