//! Runs cells and keeps what they produce.

use crate::{Cell, Factory};
use clbook_report::{Diagnostic, Frontend, Output};

/// What one cell produced.
#[derive(Default)]
pub struct Record {
    pub outputs: Vec<Output>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Runs the cells in order in a fresh notebook, going on past failures as Run All does.
pub fn run<'a>(cells: impl Iterator<Item = &'a Cell>, factory: Factory) -> Vec<Record> {
    let mut notebook = factory();
    let record = |(cell, count): (&Cell, usize)| {
        let mut record = Record::default();
        record.diagnostics = notebook.execute(&cell.code, count, &mut record);
        record
    };
    cells.zip(1..).map(record).collect()
}

impl Record {
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error())
    }
}

impl Frontend for Record {
    fn emit(&mut self, output: Output) {
        match (self.outputs.last_mut(), output) {
            (_, Output::Status(_)) => {}
            // Where a stream is cut depends on timing, and must not show in a notebook's diff.
            (Some(Output::Text(last, text)), Output::Text(stream, more)) if *last == stream => {
                text.push_str(&more);
            }
            (_, output) => self.outputs.push(output),
        }
    }

    fn ask(&mut self, _prompt: &str, _password: bool) -> Option<String> {
        None
    }
}
