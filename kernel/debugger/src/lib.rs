//! The Debug Adapter Protocol, as Jupyter speaks it, for a work-group on the simulator.
//!
//! It runs nothing. The front end's requests come on one thread, and the running cell brings its
//! pauses on another.

mod cells;
mod requests;
mod session;
mod statements;
mod view;

pub use session::Order;
pub use view::Stop;

use clbook_report::{DebugAdapter, DebugEvents, Interrupt, Source};
use serde_json::Value;
use session::Session;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const INTERRUPT_POLL: Duration = Duration::from_millis(20);

/// Its clones are one debugger.
#[derive(Clone, Default)]
pub struct Debugger {
    session: Arc<Mutex<Session>>,
    answered: Arc<Condvar>,
}

/// Where the front end wants a launch to pause.
pub struct Wishes {
    pub has_breakpoints: bool,
    pub at_findings: bool,
    pub at_once: bool,
}

impl Debugger {
    /// With the directives' names, by which a cell is read.
    pub fn new(directives: Vec<&'static str>) -> Self {
        let debugger = Debugger::default();
        debugger.session().cells.directives = directives;
        debugger
    }

    fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin_cell(&self) {
        let mut session = self.session();
        (session.is_dismissed, session.wants_pause) = (false, false);
    }

    /// `None` while the debugger is off.
    pub fn wishes(&self) -> Option<Wishes> {
        let session = self.session();
        session.is_watching().then(|| Wishes {
            has_breakpoints: session.cells.has_breakpoints(),
            at_findings: session.stops_at_findings,
            at_once: session.wants_pause,
        })
    }

    /// The lines of a cell that have one.
    pub fn breakpoints(&self, source: &Source) -> Vec<usize> {
        self.session().cells.breakpoints_in(source)
    }

    /// Shows a pause, and waits for the order to go on. `None` means an interrupt, or that the
    /// debugger was turned off.
    pub fn pause(&self, stop: &Stop, interrupt: &Interrupt) -> Option<Order> {
        let mut session = self.session();
        session.stop(stop);
        while session.view.is_some() && !interrupt.is_raised() {
            let waited = self.answered.wait_timeout(session, INTERRUPT_POLL);
            session = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        session.resume(None);
        session.order.take()
    }
}

impl DebugAdapter for Debugger {
    fn answer(&self, request: &Value, events: DebugEvents) -> Value {
        let mut session = self.session();
        session.events = Some(events);
        self.answered.notify_all();
        requests::answer(&mut session, request)
    }
}
