//! One cell's run: its output, its requests, and an interrupt at any stage.

use crate::errors;
use crate::host::Host;
use crate::markers::{self, Part, Scanner};
use crate::{Cell, Message};
use clbook_process::{Event, describe_exit};
use clbook_report::{Bundle, Code, Diagnostic, Source, Span, Stream};
use clbook_rust_wire::{Aftermath, Outcome, PROGRAM, Reply, Request};
use std::collections::BTreeMap;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// After an interrupted request, the cell has this long to end by its `?` and keep its variables.
const GRACE: Duration = Duration::from_millis(500);
/// How a read of stdin that nobody answered describes its error, EIO.
const UNANSWERED_READ: &str = "Input/output error";
/// A loop can drop an error any number of times.
const MOST_REMARKS: usize = 100;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// A wait for the host is explained once it has lasted this long.
const NOTICE: Duration = Duration::from_millis(200);

/// Returns the cell's diagnostics, and what it left, which is `None` if the host has died.
pub fn run(
    host: &mut Host,
    source: &Arc<Source>,
    cell: &mut dyn Cell,
) -> (Vec<Diagnostic>, Option<Aftermath>) {
    host.send(&Request::Evaluate(source.text.clone()));
    let mut evaluation = Evaluation { cell, source: Some(source), state: State::default() };
    let (outcome, aftermath) = match evaluation.follow(host) {
        Ok(Reply::Evaluated(outcome, mut aftermath)) => {
            aftermath.outdated.append(&mut evaluation.state.outdated);
            (outcome, Some(aftermath))
        }
        Ok(_) => (Outcome::Died("it lost track of its requests".to_owned()), None),
        Err(how) => (Outcome::Died(how), None),
    };
    let mut diagnostics = std::mem::take(&mut evaluation.state.remarks);
    diagnostics.extend(evaluation.conclude(outcome, source));
    (diagnostics, aftermath)
}

/// Waits for a reply to something other than a cell. After an interrupt, the host still owes it.
pub fn wait(host: &mut Host, cell: &mut dyn Cell) -> Option<Reply> {
    Evaluation { cell, source: None, state: State::default() }.follow(host).ok()
}

struct Evaluation<'a> {
    cell: &'a mut dyn Cell,
    source: Option<&'a Arc<Source>>,
    state: State,
}

#[derive(Default)]
struct State {
    scanner: Scanner,
    running: bool,
    /// The prompt for the next read of stdin, and whether it asks for a password.
    question: Option<(String, bool)>,
    generated_code: String,
    /// Blocks that follow each other are forms of one display.
    content: BTreeMap<String, String>,
    for_evcxr: Vec<String>,
    panicked: bool,
    panics: Vec<(String, Option<Span>)>,
    returned: Option<String>,
    /// The last one, with the words by which the cell's error for it is known.
    refusal: Option<(Diagnostic, String)>,
    /// About values that the cell dropped.
    remarks: Vec<Diagnostic>,
    /// The variables whose types evcxr itself found changed.
    outdated: Vec<String>,
    spared_until: Option<Instant>,
    killed: bool,
}

impl Evaluation<'_> {
    fn follow(&mut self, host: &mut Host) -> Result<Reply, String> {
        let mut notice_due = self.source.is_none().then(|| Instant::now() + NOTICE);
        let layer = self.source.and(host.watcher.as_ref()).and_then(|it| it.listen().ok());
        loop {
            if notice_due.take_if(|due| *due < Instant::now()).is_some() {
                self.cell.status(Some("Getting Rust ready. That takes a few seconds…"));
            }
            let links =
                Vec::from_iter(layer.iter().map(AsFd::as_fd).chain([host.listener.as_fd()]));
            match host.child.wait(&links, &mut |stream, bytes| self.printed(stream, bytes)) {
                Event::Message(body) => {
                    return serde_json::from_slice(&body).map_err(|error| error.to_string());
                }
                Event::Exited(status) => return Err(format!("it {}", describe_exit(status))),
                Event::Pending => {}
            }
            if let Ok((link, _)) = host.listener.accept() {
                host.child.drain(&mut |stream, bytes| self.printed(stream, bytes));
                // A cell that dies in the middle of a request is reported when the host notices.
                let _ = self.answer(host, link);
            }
            if let Some((report, caller)) = layer.as_ref().and_then(|it| it.accept()) {
                host.child.drain(&mut |stream, bytes| self.printed(stream, bytes));
                self.cell.hear(report, caller);
            }
            if self.cell.is_interrupted()
                && self.state.spared_until.is_none_or(|until| Instant::now() > until)
            {
                if self.source.is_none() {
                    return Err("interrupted".to_owned());
                }
                // Killing cargo only fails the compile, and so keeps the variables.
                // The runtime is killed only once, since evcxr at once starts the next cell's.
                let running = std::mem::take(&mut self.state.running);
                host.child.kill_children(|name| PROGRAM.starts_with(name) == running);
                self.state.killed = true;
            }
        }
    }

    fn printed(&mut self, stream: Stream, bytes: &[u8]) {
        if stream == Stream::Stderr {
            // Until the cell runs, stderr is cargo's progress, and graders fail a cell for any stderr.
            return match (self.state.running, String::from_utf8_lossy(bytes).lines().last()) {
                (false, Some(line)) if self.source.is_some() => self.cell.status(Some(line.trim())),
                (false, _) => {}
                (true, _) => self.cell.print(stream, bytes),
            };
        }
        for part in self.state.scanner.feed(bytes) {
            match part {
                Part::ForEvcxr(line) => self.state.for_evcxr.push(line),
                _ if self.source.is_none() => {}
                Part::Text(text) => {
                    self.show_content();
                    self.cell.print(Stream::Stdout, &text);
                }
                Part::Content { media_type, content } => {
                    if self.state.content.contains_key(&media_type) {
                        self.show_content();
                    }
                    self.state.content.insert(media_type, content);
                }
                Part::Question { prompt, password } => {
                    self.state.question = Some((prompt, password))
                }
            }
        }
    }

    fn ask(&mut self, prompt: &str, password: bool) -> Result<Vec<u8>, Diagnostic> {
        self.show_content();
        let answer = self.cell.ask(prompt, password);
        self.spare();
        answer.map(String::into_bytes).ok_or_else(errors::unanswered)
    }

    fn remark(&mut self, remark: Diagnostic) {
        if self.state.remarks.len() < MOST_REMARKS && !self.state.remarks.contains(&remark) {
            self.state.remarks.push(remark);
        }
    }

    fn spare(&mut self) {
        if self.cell.is_interrupted() {
            self.state.spared_until.get_or_insert(Instant::now() + GRACE);
        }
    }

    fn take_content(&mut self) -> Option<Bundle> {
        let content = std::mem::take(&mut self.state.content);
        let stand_in = format!("[{}]", content.keys().next()?);
        Some(content.iter().fold(Bundle::text(stand_in), |bundle, (media_type, form)| {
            bundle.with(media_type, form)
        }))
    }

    fn show_content(&mut self) {
        if let Some(bundle) = self.take_content() {
            self.cell.display(bundle);
        }
    }

    fn answer(&mut self, host: &Host, mut link: UnixStream) -> std::io::Result<()> {
        link.set_read_timeout(Some(REQUEST_TIMEOUT))?;
        link.set_write_timeout(Some(REQUEST_TIMEOUT))?;
        let mut fields = Message::read(&mut link)?;
        let (verb, line) = (fields.text(), fields.number());
        // evcxr's call to display a value stands on the line below it.
        let line = line.saturating_sub(usize::from(verb == "unlaunched"));
        let at =
            self.source.and_then(|source| errors::locate(&self.state.generated_code, line, source));
        let state = &mut self.state;
        let mut answer = Ok(Vec::new());
        match verb.as_str() {
            "running" => {
                (state.running, state.generated_code) = (true, host.generated_code());
                self.cell.status(None);
            }
            "finished" => {
                state.running = false;
                let changed =
                    |line: &String| Some(line.strip_prefix(markers::CHANGED_TYPE)?.to_owned());
                state.outdated.extend(state.for_evcxr.iter().filter_map(changed));
                state.panicked = state.for_evcxr.iter().any(|line| line == markers::PANICKED);
                if state.for_evcxr.iter().any(|line| line == markers::FAILED) {
                    state.returned.get_or_insert_with(|| "its error is printed above".to_owned());
                }
                answer = Ok(state
                    .for_evcxr
                    .drain(..)
                    .flat_map(|line| (line + "\n").into_bytes())
                    .collect());
            }
            "panic" => state.panics.push((fields.text(), at)),
            "failed" => state.returned = Some(fields.text()),
            "input" => answer = self.ask(&fields.text(), false).map_err(|error| error.at(at)),
            "stdin" => {
                let (prompt, password) = state.question.take().unwrap_or_default();
                answer = self.ask(&prompt, password);
            }
            "unlaunched" => self.remark(errors::never_run().at(at)),
            "dropped-error" => self.remark(errors::dropped_error().at(at)),
            "dropped-refusal" => {
                if let Some((refusal, _)) = state.refusal.clone() {
                    self.remark(
                        refusal
                            .or_at(at)
                            .because("the cell went on, since no `?` follows this call"),
                    );
                }
            }
            _ => {
                self.show_content();
                answer = self.cell.serve(&verb, fields, at);
                self.spare();
            }
        }
        let reply = match answer {
            Ok(bytes) => Message::default().with("ok").with(bytes),
            Err(refusal) => {
                let echo =
                    if verb == "stdin" { UNANSWERED_READ } else { &refusal.message }.to_owned();
                self.state.refusal = Some((refusal, echo.clone()));
                Message::default().with("refused").with(echo)
            }
        };
        reply.write(&mut link)
    }

    fn conclude(mut self, outcome: Outcome, source: &Arc<Source>) -> Vec<Diagnostic> {
        let rest = self.state.scanner.finish();
        self.cell.print(Stream::Stdout, &rest);
        if let Outcome::Done(shown) = &outcome {
            self.state.content.extend(shown.clone());
        }
        if let Some(bundle) = self.take_content().filter(|bundle| *bundle != Bundle::text("()")) {
            self.cell.value(bundle);
        }
        let State { mut panics, panicked, returned, refusal, killed, spared_until, .. } =
            self.state;
        let fatal = panics.pop_if(|_| panicked);
        for (message, _) in panics {
            self.cell.print(Stream::Stderr, format!("a thread panicked: {message}\n").as_bytes());
        }
        // An error of the `cl` library that ends the cell is shown as the diagnostic behind it.
        let explained = |message: &str| {
            refusal.clone().filter(|(_, echo)| message.contains(echo)).map(|(refusal, _)| refusal)
        };
        let error = match (outcome, fatal, returned) {
            (Outcome::Died(_), ..) if killed => errors::interrupted(),
            (Outcome::Died(how), ..) => errors::crashed(&how),
            _ if killed || spared_until.is_some() => refusal
                .map(|(refusal, _)| refusal)
                .filter(|refusal| refusal.code == Code::Interrupted)
                .unwrap_or_else(errors::interrupted),
            (Outcome::Rejected(all), ..) if !all.is_empty() => {
                return all.iter().map(|error| errors::rejected(error, source)).collect();
            }
            (Outcome::Rejected(_), ..) => errors::failed("cargo failed and gave no reason"),
            (Outcome::Failed(complaint), ..) => errors::failed(&complaint),
            (_, Some((message, at)), _) => {
                explained(&message).unwrap_or_else(|| errors::panicked(&message).at(at))
            }
            _ if panicked => errors::panicked("its message is printed above"),
            (_, _, Some(message)) => {
                explained(&message).unwrap_or_else(|| errors::returned_early(&message, source))
            }
            (Outcome::Done(_), None, None) => return Vec::new(),
        };
        vec![error]
    }
}
