//! Saying that a program is still running, and whether it is doing anything.

use clbook_diagnosis::sycl::Text;
use clbook_process::Child;
use clbook_report::{Diagnostic, Span};
use std::time::{Duration, Instant};

const LONG: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_secs(1);
const STOP: &str = "To stop it, interrupt the kernel (■, or I I): nothing will be lost.";
const CAUSE: &str = "The usual cause is a `host_accessor` that is still alive, since the next command on its buffer waits for it to end";

pub struct Progress {
    due: Instant,
    /// The processor time that the program had used at the last look.
    ticks: Option<u64>,
    is_idle: bool,
    /// The first place where the host takes hold of a buffer.
    accessor: Option<Span>,
}

impl Progress {
    pub fn new(text: &Text) -> Self {
        let is_hosts = |at: &usize| match text.word(*at) {
            "host_accessor" | "get_host_access" => true,
            "get_access" => {
                text.find(*at..text.all().end, &[")"]).is_some_and(|end| text.before(end) == "(")
            }
            _ => false,
        };
        let accessor = text.all().find(is_hosts).map(|at| text.span(at..at + 1));
        Progress { due: Instant::now() + LONG - PAUSE, ticks: None, is_idle: false, accessor }
    }

    /// A new line for the cell's status, when one is due. `program` is `None` while the checker works.
    pub fn look(&mut self, program: Option<&Child>) -> Option<String> {
        if Instant::now() < self.due {
            return None;
        }
        let now = program.map(Child::ticks_of_children);
        let before = self.ticks.replace(now.unwrap_or(0));
        self.due = Instant::now() + PAUSE;
        // DPC++ waits for a `host_accessor` by spinning.
        let spins = || {
            self.accessor.is_some() && program.is_some_and(|it| it.child_spins_in("/libsycl.so"))
        };
        self.is_idle = now.zip(before).is_some_and(|(now, before)| now <= before + 1 || spins());
        before.map(|_| match (now, self.is_idle) {
            (None, _) => format!("The program is still being checked. {STOP}"),
            (_, true) if self.accessor.is_some() => {
                format!("The program is still running, but idle. {CAUSE}. {STOP}")
            }
            (_, true) => format!("The program is still running, but idle. {STOP}"),
            _ => format!("The program is still running. {STOP}"),
        })
    }

    pub fn explain(&self, interrupted: Diagnostic) -> Diagnostic {
        match self.accessor.clone().filter(|_| self.is_idle) {
            Some(accessor) => interrupted
                .at(accessor)
                .because(format!("it was idle. {CAUSE}"))
                .help("put the `host_accessor` and its uses in braces of their own, `{ … }`, that end before the next `submit`"),
            None => interrupted,
        }
    }
}
