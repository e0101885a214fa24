//! Rust cells: the kernel's side of the Rust host, which is evcxr in a process of its own.

mod building;
mod crates;
mod errors;
mod evaluation;
mod host;
mod losses;
mod markers;
mod patience;
mod readiness;
mod types;

pub use building::is_being_built;
pub use cl::wire::Message;
pub use patience::Patience;
pub use types::Types;

use clbook_report::{Bundle, Completion, Completions, Diagnostic, Result, Source, Span, Stream};
use clbook_rust_wire::{Reply, Request};
use clbook_watcher::{Caller, wire::Report};
use host::Host;
use losses::Losses;
use std::mem::take;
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
    /// Hears the layer's report of a launch that went straight to a driver.
    fn hear(&mut self, _report: Report, _caller: Caller) {}
}

/// The host starts with the first cell, so that a notebook without Rust never waits for it.
#[derive(Default)]
pub struct Rust {
    host: Option<Host>,
    /// Whether its cells get the layer.
    is_watched: bool,
    variables: Vec<(String, String)>,
    losses: Losses,
    /// A host ended between two cells, and the next one has yet to say so.
    has_lost_host: bool,
}

impl Rust {
    pub fn new(is_watched: bool) -> Self {
        Rust { is_watched, ..Rust::default() }
    }

    /// Each with its type.
    pub fn variables(&self) -> &[(String, String)] {
        &self.variables
    }

    /// Returns the errors that ended the cell, and its warnings.
    pub fn evaluate(&mut self, source: &Arc<Source>, cell: &mut dyn Cell) -> Vec<Diagnostic> {
        let run = self.ready(&source.text, cell).map(|host| evaluation::run(host, source, cell));
        let (mut diagnostics, aftermath) = match run {
            Ok(run) => run,
            Err(error) if self.host.is_some() => return vec![error],
            Err(error) => (vec![error], None),
        };
        if aftermath.is_none() {
            self.host = None;
        }
        let (aftermath, has_lost_host) =
            (aftermath.unwrap_or_default(), take(&mut self.has_lost_host));
        let mut before = take(&mut self.variables);
        if has_lost_host || aftermath.restarted {
            diagnostics.splice(..0, self.losses.while_idle(&take(&mut before), has_lost_host));
        }
        self.losses.account(&before, &aftermath, &mut diagnostics);
        self.variables = aftermath.variables;
        diagnostics
    }

    /// A host that can take `code`. One that is interrupted as it gets there goes on doing so.
    fn ready(&mut self, code: &str, cell: &mut dyn Cell) -> Result<&mut Host> {
        let is_new = self.host.is_none();
        let mut host = self.host.take().map_or_else(|| Host::start(self.is_watched), Ok)?;
        let prepared = host.catch_up(cell).and_then(|()| host.prepare(code, cell));
        cell.status(None);
        match prepared {
            Ok(()) if host.has_ended && !is_new => {
                self.has_lost_host = true;
                self.ready(code, cell)
            }
            Ok(()) => Ok(self.host.insert(host)),
            Err(error) => {
                self.host = cell.is_interrupted().then_some(host);
                self.has_lost_host |= self.host.is_none() && !self.variables.is_empty();
                Err(error)
            }
        }
    }

    /// An answer that comes too late is dropped before the next request.
    fn consult(&mut self, request: &Request, cell: &mut dyn Cell) -> Option<Reply> {
        let host = self.ready("", cell).ok()?;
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
