//! Rust cells: the kernel's side of the Rust host, which is evcxr in a process of its own.

mod crates;
mod errors;
mod evaluation;
mod host;
mod markers;
mod patience;

pub use cl::wire::Message;
pub use patience::Patience;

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
        let host = match ready(&mut self.host, &source.text, cell) {
            Ok(host) => host,
            Err(error) => {
                self.variables.retain(|_| self.host.is_some());
                return vec![error];
            }
        };
        let (errors, variables) = evaluation::run(host, source, cell, &self.variables);
        if variables.is_none() {
            self.host = None;
        }
        self.variables = variables.unwrap_or_default();
        errors
    }

    /// An answer that comes too late is dropped before the next request.
    fn consult(&mut self, request: &Request, cell: &mut dyn Cell) -> Option<Reply> {
        let host = ready(&mut self.host, "", cell).ok()?;
        host.send(request);
        let reply = evaluation::wait(host, cell);
        host.owes_reply = reply.is_none() && cell.is_interrupted();
        reply
    }

    pub fn complete(
        &mut self,
        code: &str,
        cursor: usize,
        cell: &mut dyn Cell,
    ) -> Option<Completions> {
        let request = Request::Complete { code: code.to_owned(), cursor };
        let Reply::Completions { start, end, matches } = self.consult(&request, cell)? else {
            return None;
        };
        let public = matches.into_iter().filter(|(text, ..)| !text.starts_with("cell_eprintln"));
        let matches = Vec::from_iter(public.map(|(text, kind, signature)| Completion {
            text,
            kind,
            signature,
        }));
        (!matches.is_empty()).then_some(Completions { replace: start..end, matches })
    }

    pub fn describe(&mut self, path: &str, cell: &mut dyn Cell) -> Option<String> {
        match self.consult(&Request::Describe(path.to_owned()), cell)? {
            Reply::Description(text) => text,
            _ => None,
        }
    }
}

/// A host that can take `code`. One that is interrupted as it gets there goes on doing so.
fn ready<'a>(slot: &'a mut Option<Host>, code: &str, cell: &mut dyn Cell) -> Result<&'a mut Host> {
    let mut host = slot.take().map_or_else(Host::start, Ok)?;
    let prepared = host.catch_up(cell).and_then(|()| host.prepare(code, cell));
    cell.status(None);
    match prepared {
        Ok(()) => Ok(slot.insert(host)),
        Err(error) => {
            *slot = cell.is_interrupted().then_some(host);
            Err(error)
        }
    }
}
