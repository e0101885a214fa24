//! A running cell's outputs and questions, as Jupyter messages.

use super::Links;
use crate::requests::Execute;
use crate::wire::Incoming;
use clbook_report::{Bundle, Frontend, Output};
use jupyter_protocol::InputRequest;
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;

const INTERRUPT_POLL: Duration = Duration::from_millis(20);

pub struct Execution<'a> {
    links: &'a Links,
    request: &'a Arc<Incoming>,
    silent: bool,
    allow_stdin: bool,
    count: usize,
    /// The display that holds the current status line.
    status_id: Option<String>,
    /// The cell's value, for the history.
    pub value: Option<String>,
}

impl<'a> Execution<'a> {
    pub fn new(links: &'a Links, request: &'a Arc<Incoming>, cell: &Execute, count: usize) -> Self {
        let (silent, allow_stdin) = (cell.silent, cell.allow_stdin);
        Execution { links, request, silent, allow_stdin, count, status_id: None, value: None }
    }

    pub fn publish(&self, kind: &str, content: Value) {
        if !self.silent {
            self.links.iopub.send(self.request.child(kind, content));
        }
    }

    fn status(&mut self, line: Option<String>) {
        let (kind, id) = match (self.status_id.take(), &line) {
            (Some(id), _) => ("update_display_data", id),
            (None, Some(_)) => ("display_data", format!("{:032x}", fastrand::u128(..))),
            (None, None) => return,
        };
        let data = Bundle::text(line.as_deref().unwrap_or_default()).to_json();
        self.publish(
            kind,
            json!({ "data": data, "metadata": {}, "transient": { "display_id": id } }),
        );
        self.status_id = line.and(Some(id));
    }
}

impl Frontend for Execution<'_> {
    fn emit(&mut self, output: Output) {
        match output {
            _ if self.silent => {}
            Output::Text(stream, text) => self.links.iopub.text(self.request, stream, text),
            Output::Display(bundle) => {
                self.publish("display_data", json!({ "data": bundle.to_json(), "metadata": {} }));
            }
            Output::Value(bundle) => {
                self.value = Some(bundle.plain().to_owned());
                let content = json!({ "data": bundle.to_json(), "metadata": {}, "execution_count": self.count });
                self.publish("execute_result", content);
            }
            Output::Status(line) => self.status(line),
        }
    }

    fn cell_id(&self) -> Option<String> {
        self.request.metadata["cellId"].as_str().map(str::to_owned)
    }

    fn ask(&mut self, prompt: &str, password: bool) -> Option<String> {
        if !self.allow_stdin {
            return None;
        }
        // An answer to a question that was interrupted must not answer this one.
        while self.links.answers.try_recv().is_ok() {}
        // The question has a socket of its own, and would overtake the text that leads up to it.
        self.links.iopub.flush();
        let question = InputRequest { prompt: prompt.to_owned(), password };
        self.links.stdin.send(self.request.child("input_request", question)).ok()?;
        while !self.links.interrupt.is_raised() {
            if let Ok(answer) = self.links.answers.recv_timeout(INTERRUPT_POLL) {
                let content: Value = serde_json::from_slice(&answer.content).unwrap_or_default();
                return content["value"].as_str().map(str::to_owned);
            }
        }
        None
    }
}
