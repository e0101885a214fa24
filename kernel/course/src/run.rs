//! Runs cells and keeps what they produce.

use crate::{Cell, Factory, reading};
use clbook_report::{Diagnostic, Frontend, Language, Output};
use std::fs;
use std::path::PathBuf;

/// What one cell produced.
#[derive(Default)]
pub struct Record {
    pub outputs: Vec<Output>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A notebook that takes away the files which its cells make.
pub struct Session<'a> {
    factory: Factory<'a>,
    notebook: Box<dyn Language>,
    count: usize,
    /// `%reset` does not undo this.
    device_chosen: bool,
    made: Vec<PathBuf>,
}

impl<'a> Session<'a> {
    pub fn new(factory: Factory<'a>) -> Self {
        Session { factory, notebook: factory(), count: 0, device_chosen: false, made: Vec::new() }
    }

    pub fn run(&mut self, cell: &Cell) -> Record {
        let is_absent = |path: &PathBuf| path.symlink_metadata().is_err();
        let absent: Vec<_> = files(cell).filter(is_absent).collect();
        self.device_chosen |= reading::operands(&cell.code, "%device").next().is_some();
        let record = self.execute(&cell.code);
        self.made.extend(absent.into_iter().filter(|path| !is_absent(path)));
        record
    }

    /// Puts the notebook back in its starting state.
    pub fn reset(&mut self) {
        if self.device_chosen {
            *self = Session::new(self.factory);
        } else {
            self.execute("%reset");
            self.remove(|_| true);
        }
    }

    /// Lets a cell that saves a file be run again.
    pub fn remove_files_saved_by(&mut self, cell: &Cell) {
        self.remove(|path| reading::saved(&cell.code).any(|name| path.as_os_str() == name));
    }

    fn remove(&mut self, chosen: impl Fn(&PathBuf) -> bool) {
        for path in self.made.extract_if(.., |path| chosen(path)) {
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
    }

    fn execute(&mut self, code: &str) -> Record {
        self.count += 1;
        let mut record = Record::default();
        record.diagnostics = self.notebook.execute(code, self.count, &mut record);
        record
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.remove(|_| true);
    }
}

fn files(cell: &Cell) -> impl Iterator<Item = PathBuf> {
    reading::quoted(&cell.code).chain(reading::saved(&cell.code)).map(PathBuf::from)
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
