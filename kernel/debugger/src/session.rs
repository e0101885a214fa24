//! What the front end has asked for, and the pause that it is looking at.

use crate::cells::Cells;
use crate::view::{Stop, View};
use clbook_report::DebugEvents;
use serde_json::{Value, json};

/// A work-group goes in lock-step, so it is one thread.
pub const THREAD: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Continue,
    StepIn,
    StepOver,
    StepOut,
}

#[derive(Default)]
pub struct Session {
    pub is_started: bool,
    /// JupyterLab's Terminate turns the debugger off and on, and means the running cell to end.
    pub is_dismissed: bool,
    pub stops_at_findings: bool,
    pub wants_pause: bool,
    pub cells: Cells,
    pub view: Option<View>,
    pub order: Option<Order>,
    pub events: Option<DebugEvents>,
    /// JupyterLab keeps what it has read under a reference, so no two pauses share one.
    references: usize,
    messages: usize,
}

impl Session {
    pub fn is_watching(&self) -> bool {
        self.is_started && !self.is_dismissed
    }

    pub fn next_message(&mut self) -> usize {
        self.messages += 1;
        self.messages
    }

    pub fn tell(&mut self, event: &str, body: Value) {
        let seq = self.next_message();
        if let Some(events) = &self.events {
            events(json!({ "seq": seq, "type": "event", "event": event, "body": body }));
        }
    }

    pub fn stop(&mut self, stop: &Stop) {
        if !self.is_watching() {
            return;
        }
        let view = View::new(stop, self.references + 1, |source| self.cells.path_of(source));
        let reason = match (&stop.finding, stop.is_at_breakpoint, self.wants_pause) {
            (Some(_), ..) => "exception",
            (_, true, _) => "breakpoint",
            (_, _, true) => "pause",
            _ => "step",
        };
        (self.references, self.wants_pause) = (view.last_reference(), false);
        self.view = Some(view);
        let mut body = json!({ "reason": reason, "threadId": THREAD, "allThreadsStopped": true });
        if let Some(finding) = &stop.finding {
            body["text"] = finding.as_str().into();
        }
        self.tell("stopped", body);
    }

    /// Does nothing unless there is a pause.
    pub fn resume(&mut self, order: Option<Order>) {
        if self.view.take().is_some() {
            self.order = order;
            self.tell("continued", json!({ "threadId": THREAD, "allThreadsContinued": true }));
        }
    }

    pub fn end(&mut self) {
        self.resume(None);
        (self.is_started, self.is_dismissed, self.stops_at_findings) = (false, true, false);
        self.cells.breakpoints.clear();
    }
}
