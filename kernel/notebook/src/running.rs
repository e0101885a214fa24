//! The cell that is running: its output, within limits, and its diagnostics.

mod rounds;
mod transcript;

pub use rounds::{Gathering, describe};
pub use transcript::Transcript;

use clbook_language::Number;
use clbook_report::{Bundle, Code, Diagnostic, Frontend, Interrupt, Output, Result, Stream, words};
use encoding_rs::{Decoder, UTF_8};

/// As sent, in JSON. Past 3 MB in three seconds, jupyter_server drops messages, errors included.
const MOST_TEXT: usize = 2_500_000;
/// Its other limit is 3,000 messages in three seconds.
const MOST_DISPLAYS: usize = 1000;
const MOST_DIAGNOSTICS: usize = 100;

pub struct Running<'a> {
    frontend: &'a mut dyn Frontend,
    pub interrupt: Interrupt,
    /// Rewrites what is reported for the language of the code that asked.
    pub spelling: Option<fn(Diagnostic) -> Diagnostic>,
    diagnostics: Vec<Diagnostic>,
    /// Warnings that wait for the cell's end, since a launch may find the same mistake.
    held: Vec<Diagnostic>,
    /// For stdout and stderr. A character may be split between two reads.
    decoders: [Decoder; 2],
    room: usize,
    bytes_left_out: usize,
    lines_left_out: usize,
    displays: usize,
    status: Option<String>,
    /// A loop's line of status, which gives way to any other.
    progress: Option<String>,
    /// The variables of the loops that are running, from the outermost.
    pub round: Vec<(String, Number)>,
    rounds: rounds::Rounds,
    /// The rest of the cell is not to run, for an error that has been reported.
    pub is_stopped: bool,
    /// Where stdout is being copied to.
    transcript: Option<Transcript>,
    /// In an exercise, the checks that have passed. They wait until all have.
    pub held_ticks: Option<Vec<String>>,
}

impl<'a> Running<'a> {
    pub fn new(frontend: &'a mut dyn Frontend, interrupt: Interrupt) -> Self {
        Running {
            frontend,
            interrupt,
            spelling: None,
            diagnostics: Vec::new(),
            held: Vec::new(),
            decoders: [(); 2].map(|()| UTF_8.new_decoder_without_bom_handling()),
            room: MOST_TEXT,
            bytes_left_out: 0,
            lines_left_out: 0,
            displays: 0,
            status: None,
            progress: None,
            round: Vec::new(),
            rounds: Default::default(),
            is_stopped: false,
            transcript: None,
            held_ticks: None,
        }
    }

    pub fn print(&mut self, stream: Stream, bytes: &[u8]) {
        if let (Stream::Stdout, Some(transcript)) = (stream, &mut self.transcript) {
            transcript.add(bytes);
        }
        self.decode(stream, bytes, false);
    }

    /// Also gives what `work` prints.
    pub fn transcribe<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Transcript) {
        self.transcript = Some(Transcript::default());
        let result = work(self);
        (result, self.transcript.take().unwrap_or_default())
    }

    pub fn has_failed(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    fn decode(&mut self, stream: Stream, bytes: &[u8], last: bool) {
        let decoder = &mut self.decoders[stream as usize];
        let mut text =
            String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _all_read = decoder.decode_to_string(bytes, &mut text, last);
        let overflows = |c: char| {
            let left = self.room.checked_sub(sent_size(c));
            self.room = left.unwrap_or(0);
            left.is_none()
        };
        if let Some(end) = text.find(overflows) {
            let rest = text.split_off(end);
            self.bytes_left_out += rest.len();
            self.lines_left_out += rest.matches('\n').count();
        }
        if !text.is_empty() {
            self.frontend.emit(Output::Text(stream, text));
        }
    }

    pub fn display(&mut self, bundle: Bundle) {
        self.displays += 1;
        if self.displays <= MOST_DISPLAYS {
            self.frontend.emit(Output::Display(bundle));
        }
    }

    /// A loop says the same thing once.
    pub fn say(&mut self, line: impl Into<String>) {
        let line = line.into();
        if self.round.is_empty() || self.rounds.is_new_line(&line) {
            self.display(Bundle::text(line));
        }
    }

    /// Says that a check has passed.
    pub fn tick(&mut self, claim: &str) {
        match &mut self.held_ticks {
            Some(held) => held.push(claim.to_owned()),
            None => self.say(format!("✓ {claim}")),
        }
    }

    pub fn value(&mut self, mut bundle: Bundle) {
        let (kept, rest) = bundle.plain().split_at(bundle.plain().floor_char_boundary(MOST_TEXT));
        if !rest.is_empty() {
            self.bytes_left_out += rest.len();
            self.lines_left_out += rest.matches('\n').count();
            let shortened = format!("{kept}…");
            bundle = bundle.with("text/plain", shortened);
        }
        self.frontend.emit(Output::Value(bundle));
    }

    pub fn status(&mut self, line: Option<&str>) {
        let line = line.or(self.progress.as_deref());
        if line != self.status.as_deref() {
            self.status = line.map(str::to_owned);
            self.frontend.emit(Output::Status(self.status.clone()));
        }
    }

    pub fn progress(&mut self, line: Option<String>) {
        self.progress = line;
        self.status(None);
    }

    pub fn ask(&mut self, prompt: &str, password: bool) -> Option<String> {
        self.frontend.ask(prompt, password)
    }

    /// Shows a warning or a note now. An error is shown when the cell ends, and does not stop it.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if diagnostic.foretells.is_some() {
            return self.held.push(diagnostic);
        }
        let Some(diagnostic) = self.rounds.admit(diagnostic, &self.round) else { return };
        let diagnostic = self.spelling.unwrap_or(std::convert::identity)(diagnostic);
        let same = |known: &Diagnostic| {
            (known.code, &known.message, &known.span)
                == (diagnostic.code, &diagnostic.message, &diagnostic.span)
        };
        let of_its_kind =
            self.diagnostics.iter().filter(|known| known.severity == diagnostic.severity);
        if self.diagnostics.iter().any(same) || of_its_kind.count() >= MOST_DIAGNOSTICS {
            return;
        }
        if !diagnostic.is_error() {
            self.frontend.emit(Output::Display(clbook_display::diagnostic(&diagnostic)));
        }
        self.diagnostics.push(diagnostic);
    }

    /// Reports them all, and stops the cell if one is an error.
    pub fn report_all(&mut self, mut diagnostics: Vec<Diagnostic>) -> Result<()> {
        let last_error =
            diagnostics.iter().rposition(Diagnostic::is_error).map(|at| diagnostics.remove(at));
        diagnostics.into_iter().for_each(|diagnostic| self.report(diagnostic));
        last_error.map_or(Ok(()), Err)
    }

    pub fn check_interrupt(&self) -> Result<()> {
        if self.interrupt.is_raised() { Err(interrupted("the cell")) } else { Ok(()) }
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.decode(Stream::Stdout, &[], true);
        self.decode(Stream::Stderr, &[], true);
        self.status(None);
        for mut warning in std::mem::take(&mut self.held) {
            let code = warning.foretells.take();
            if !self
                .diagnostics
                .iter()
                .any(|it| Some(it.code) == code && it.marks_line_of(&warning))
            {
                self.report(warning);
            }
        }
        if self.bytes_left_out > 0 {
            let (lines, bytes) = (
                words::count(self.lines_left_out, "more line"),
                words::count(self.bytes_left_out, "byte"),
            );
            let message =
                format!("{lines} ({bytes}) of output left out, since a cell shows 2.5 MB at most");
            self.report(
                Diagnostic::note(Code::OutputLimit, message)
                    .help("print less, or `%show` a buffer"),
            );
        }
        if self.displays > MOST_DISPLAYS {
            let (more, most) = (
                words::count(self.displays - MOST_DISPLAYS, "more display"),
                words::number(MOST_DISPLAYS),
            );
            self.report(
                Diagnostic::note(
                    Code::OutputLimit,
                    format!("{more} left out, since a cell shows {most} at most"),
                )
                .help("display less"),
            );
        }
        self.diagnostics
    }
}

pub fn interrupted(what: &str) -> Diagnostic {
    Diagnostic::error(Code::Interrupted, format!("{what} was interrupted"))
        .help("kernels and buffers are as they were before it")
}

fn sent_size(c: char) -> usize {
    match c {
        '\n' | '\r' | '\t' | '"' | '\\' => 2,
        ..' ' => 6,
        _ => c.len_utf8(),
    }
}
