//! The limit on a launch's time, which acts as an interrupt of that launch alone.

use crate::running::{Running, interrupted};
use crate::settings::{LAUNCH_SECONDS, SETTINGS};
use clbook_report::{Code, Diagnostic};
use std::time::Instant;

pub fn within<T>(running: &mut Running, work: impl FnOnce(&mut Running) -> T) -> T {
    let deadline = SETTINGS.launch_time.map(|limit| Instant::now() + limit);
    running.interrupt = running.interrupt.until(deadline);
    let result = work(running);
    running.interrupt = running.interrupt.until(None);
    result
}

/// Why work `within` the limit was cancelled.
pub fn halted(what: &str, running: &Running) -> Diagnostic {
    let Some(limit) = SETTINGS.launch_time.filter(|_| running.interrupt.is_overdue()) else {
        return interrupted(what);
    };
    Diagnostic::error(
        Code::LimitExceeded,
        format!("{what} was stopped after {} s", limit.as_secs_f64()),
    )
    .because(format!("{LAUNCH_SECONDS} sets that limit; no buffer was changed"))
    .help("look for a loop that never ends, or launch fewer work-items")
}
