//! What a cell produces, as plain data, and the traits that join a language to a front end.

mod code;
mod diagnostic;
mod interrupt;
mod output;
mod render;
mod source;
pub mod terminal;
pub mod words;

pub use code::Code;
pub use diagnostic::{Diagnostic, Result, Severity};
pub use interrupt::Interrupt;
pub use output::{Bundle, Output, Stream};
pub use source::{Source, Span};

/// For a thread that runs cells. Walking a deeply nested program recurses, and untouched stack
/// costs no memory.
pub const STACK_BYTES: usize = 256 << 20;

/// Where a running cell's outputs go.
pub trait Frontend {
    fn emit(&mut self, output: Output);

    /// Asks the user for a line. `None` means that nobody can answer, or an interrupt.
    fn ask(&mut self, prompt: &str, password: bool) -> Option<String>;

    /// The running cell's id in its notebook, if the front end tells it.
    fn cell_id(&self) -> Option<String> {
        None
    }
}

/// What runs cells.
pub trait Language {
    /// Runs a cell and returns every diagnostic. Warnings and notes have been displayed by then;
    /// errors have not. `count` is the number in the cell's prompt.
    fn execute(&mut self, code: &str, count: usize, frontend: &mut dyn Frontend)
    -> Vec<Diagnostic>;

    fn completeness(&self, code: &str) -> Completeness;

    /// `cursor` is a byte offset on a character boundary, here and in `inspect`.
    fn complete(&mut self, code: &str, cursor: usize) -> Completions;

    fn inspect(&mut self, code: &str, cursor: usize) -> Option<Bundle>;
}

/// What answers a front end's debugger, from another thread than the one that runs cells.
pub trait DebugAdapter: Send {
    /// Must not wait for a cell. `events` may be kept, and called at any time.
    fn answer(&self, request: &serde_json::Value, events: DebugEvents) -> serde_json::Value;
}

pub type DebugEvents = Box<dyn Fn(serde_json::Value) + Send>;

/// Whether a console should run the text or wait for more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    Complete,
    Incomplete,
    Invalid,
}

/// Candidates to put in place of the bytes `replace`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    pub replace: std::ops::Range<usize>,
    pub matches: Vec<Completion>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub text: String,
    pub kind: String,
    pub signature: String,
}
