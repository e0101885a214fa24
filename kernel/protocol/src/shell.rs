//! The shell channel: one request at a time, each between `busy` and `idle`, each with a reply.

mod execution;

use crate::history::History;
use crate::iopub::Publisher;
use crate::requests;
use crate::wire::{Incoming, Outgoing};
use clbook_report::{Code, Completeness, Diagnostic, Interrupt, Language};
use execution::Execution;
use jupyter_protocol::CommClose;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;
use tokio::sync::mpsc::UnboundedSender;

/// A cell can fail sooner than the rest of a Run All arrives. Requests that follow each other
/// this closely belong to the queue that the failure aborts.
const BURST_GAP: Duration = Duration::from_millis(10);

pub struct Links {
    pub requests: Receiver<Incoming>,
    pub replies: UnboundedSender<Outgoing>,
    pub stdin: UnboundedSender<Outgoing>,
    pub answers: Receiver<Incoming>,
    pub iopub: Publisher,
    pub interrupt: Interrupt,
}

pub struct Shell<L> {
    language: L,
    links: Links,
    name: &'static str,
    info: Value,
    count: usize,
    history: History,
    /// The requests that were waiting when a cell failed.
    behind_failure: VecDeque<Incoming>,
}

impl<L: Language> Shell<L> {
    pub fn new(language: L, links: Links, name: &'static str, info: Value) -> Self {
        let (history, behind_failure) = Default::default();
        Shell { language, links, name, info, count: 0, history, behind_failure }
    }

    pub fn run(mut self) {
        loop {
            let aborted = !self.behind_failure.is_empty();
            let next = self.behind_failure.pop_front().or_else(|| self.links.requests.recv().ok());
            let Some(request) = next.map(Arc::new) else { return };
            self.links.interrupt.clear();
            self.links.iopub.status(&request, "busy");
            if request.is_request() {
                let reply = catch_unwind(AssertUnwindSafe(|| self.answer(&request, aborted)))
                    .unwrap_or_else(|_| Ok(request.refuse("the kernel met a fault of its own")))
                    .unwrap_or_else(|cause| request.refuse(cause));
                let _ = self.links.replies.send(reply);
            } else if request.kind() == "comm_open" {
                self.close_comm(&request);
            }
            self.links.iopub.status(&request, "idle");
        }
    }

    /// There are no comm targets, and the client would otherwise take its comm to be open.
    fn close_comm(&self, open: &Incoming) {
        if let Ok(requests::CommOpen { comm_id }) = content(open) {
            self.links
                .iopub
                .send(open.child("comm_close", CommClose { comm_id, data: Map::new() }));
        }
    }

    fn answer(&mut self, request: &Arc<Incoming>, aborted: bool) -> serde_json::Result<Outgoing> {
        Ok(match request.kind() {
            "execute_request" if aborted => {
                request.reply(json!({ "status": "aborted", "execution_count": self.count }))
            }
            "execute_request" => self.execute(request, content(request)?),
            "kernel_info_request" => request.reply(&self.info),
            "complete_request" => request.reply(self.complete(&content(request)?)),
            "inspect_request" => request.reply(self.inspect(&content(request)?)),
            "is_complete_request" => request.reply(self.is_complete(&content(request)?)),
            "history_request" => request.reply(
                json!({ "status": "ok", "history": self.history.answer(&content(request)?) }),
            ),
            "comm_info_request" => request.reply(json!({ "status": "ok", "comms": {} })),
            _ => request.refuse("the shell channel has no such request"),
        })
    }

    fn execute(&mut self, request: &Arc<Incoming>, cell: requests::Execute) -> Outgoing {
        let stored = cell.store_history && !cell.silent;
        self.count += usize::from(stored);
        let mut execution = Execution::new(&self.links, request, &cell, self.count);
        execution
            .publish("execute_input", json!({ "code": cell.code, "execution_count": self.count }));
        let run = || self.language.execute(&cell.code, self.count, &mut execution);
        let diagnostics = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
            vec![
                Diagnostic::error(
                    Code::InternalError,
                    "the kernel met a fault of its own in this cell",
                )
                .help(
                    "your notebook's state is kept; please report the cell to the kernel's authors",
                ),
            ]
        });
        let failure = Diagnostic::failure(&diagnostics);
        // An interrupt is meant for the cells behind this one too, even if it came too late for
        // this one, or this one is allowed to fail. They are set aside before the error is out, so
        // that a cell sent in answer to it is not among them.
        let stops = failure.is_some() && cell.stop_on_error || self.links.interrupt.is_raised();
        if stops && !cell.silent {
            let waiting = std::iter::from_fn(|| self.links.requests.recv_timeout(BURST_GAP).ok());
            self.behind_failure.extend(waiting);
        }
        let mut content = match failure {
            Some(mut failure) => {
                execution.publish("error", failure.clone());
                failure["status"] = "error".into();
                failure
            }
            None => {
                json!({ "status": "ok", "payload": [], "user_expressions": unevaluated(&cell) })
            }
        };
        content["execution_count"] = self.count.into();
        if stored {
            self.history.record(self.count, cell.code, execution.value);
        }
        let mut reply = request.reply(content);
        let diagnostics: Vec<Value> = diagnostics.iter().map(Diagnostic::to_json).collect();
        reply.metadata = json!({ self.name: { "diagnostics": diagnostics } });
        reply
    }

    fn complete(&mut self, at: &requests::Code) -> Value {
        let found = self.language.complete(&at.code, at.cursor());
        let (start, end) = (at.code_points(found.replace.start), at.code_points(found.replace.end));
        let texts: Vec<&str> = found.matches.iter().map(|m| m.text.as_str()).collect();
        let typed = found.matches.iter().map(|m| {
            json!({ "start": start, "end": end, "text": m.text, "type": m.kind, "signature": m.signature })
        });
        json!({
            "status": "ok", "matches": texts, "cursor_start": start, "cursor_end": end,
            "metadata": { "_jupyter_types_experimental": typed.collect::<Vec<_>>() },
        })
    }

    fn inspect(&mut self, at: &requests::Code) -> Value {
        let found = self.language.inspect(&at.code, at.cursor());
        let data = found.as_ref().map_or(json!({}), |bundle| bundle.to_json());
        json!({ "status": "ok", "found": found.is_some(), "data": data, "metadata": {} })
    }

    fn is_complete(&self, cell: &requests::Code) -> Value {
        match self.language.completeness(&cell.code) {
            Completeness::Complete => json!({ "status": "complete" }),
            Completeness::Incomplete => json!({ "status": "incomplete", "indent": "    " }),
            Completeness::Invalid => json!({ "status": "invalid" }),
        }
    }
}

fn content<T: DeserializeOwned>(request: &Incoming) -> serde_json::Result<T> {
    serde_json::from_slice(&request.content)
}

fn unevaluated(cell: &requests::Execute) -> Map<String, Value> {
    let refusal = json!({
        "status": "error", "ename": "bad-request", "traceback": [],
        "evalue": "this kernel does not evaluate user_expressions",
    });
    cell.user_expressions
        .iter()
        .flatten()
        .map(|(name, _)| (name.clone(), refusal.clone()))
        .collect()
}
