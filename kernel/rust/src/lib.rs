//! Rust cells: the kernel's side of the Rust host, which is evcxr in a process of its own.

mod errors;
mod evaluation;
mod host;
mod markers;

pub use cl::wire::Message;

use clbook_report::{Bundle, Completion, Completions, Diagnostic, Result, Source, Span, Stream};
use clbook_rust_wire::{Reply, Request};
use host::Host;
use std::sync::Arc;

/// What a running Rust cell needs of the notebook.
pub trait Cell {
    fn print(&mut self, stream: Stream, bytes: &[u8]);
    fn display(&mut self, bundle: Bundle);
    fn value(&mut self, bundle: Bundle);
    fn status(&mut self, line: Option<&str>);
    fn ask(&mut self, prompt: &str, password: bool) -> Option<String>;
    fn is_interrupted(&self) -> bool;
    /// Serves a request of the `cl` library, made at the line `at`.
    fn serve(&mut self, verb: &str, fields: Message, at: Option<Span>) -> Result<Vec<u8>>;
}

/// The host starts with the first cell, so that a notebook without Rust never waits for it.
#[derive(Default)]
pub struct Rust {
    host: Option<Host>,
    variables: Vec<(String, String)>,
}

impl Rust {
    /// Each with its type.
    pub fn variables(&self) -> &[(String, String)] {
        &self.variables
    }

    /// Returns the errors that ended the cell.
    pub fn evaluate(&mut self, source: &Arc<Source>, cell: &mut dyn Cell) -> Vec<Diagnostic> {
        let host = match &mut self.host {
            Some(host) => host,
            None => match Host::start(cell) {
                Ok(host) => self.host.insert(host),
                Err(error) => return vec![error],
            },
        };
        let (errors, variables) = evaluation::run(host, source, cell, &self.variables);
        if variables.is_none() {
            self.host = None;
        }
        self.variables = variables.unwrap_or_default();
        errors
    }

    /// Asks a host that is running already, or starts one.
    fn consult(&mut self, request: &Request, cell: &mut dyn Cell) -> Option<Reply> {
        if self.host.is_none() {
            self.host = Host::start(cell).ok();
        }
        let host = self.host.as_mut()?;
        host.send(request);
        evaluation::wait(host, cell)
    }

    pub fn complete(&mut self, code: &str, cursor: usize, cell: &mut dyn Cell) -> Completions {
        match self.consult(&Request::Complete { code: code.to_owned(), cursor }, cell) {
            Some(Reply::Completions { start, end, matches }) if !matches.is_empty() => {
                let public =
                    matches.into_iter().filter(|(text, ..)| !text.starts_with("cell_eprintln"));
                Completions {
                    replace: start..end,
                    matches: public
                        .map(|(text, kind, signature)| Completion { text, kind, signature })
                        .collect(),
                }
            }
            _ => Completions { replace: cursor..cursor, matches: Vec::new() },
        }
    }

    pub fn describe(&mut self, path: &str, cell: &mut dyn Cell) -> Option<String> {
        match self.consult(&Request::Describe(path.to_owned()), cell)? {
            Reply::Description(text) => text,
            _ => None,
        }
    }
}
