//! Running a launch on the checker, within its budget.

use crate::settings::SETTINGS;
use clbook_device::checker::Oclgrind;
use clbook_device::{Client, Job, Outcome, Stop, Watch};
use clbook_diagnosis::checker::Log;
use clbook_diagnosis::printing::Printed;
use clbook_diagnosis::work_size;
use clbook_report::{Diagnostic, Interrupt, Stream, words};
use std::time::{Duration, Instant};

/// Of processor time, so that a busy machine checks the same launches as an idle one.
const BUDGET: Duration = Duration::from_millis(450);
/// By the clock, for a machine too busy to give even that.
const PATIENCE: Duration = Duration::from_secs(10);
/// Even an empty kernel would overrun the budget with more.
const MOST_ITEMS: usize = 1 << 17;
/// The search for races keeps about 50 bytes for each byte of the buffers.
const MOST_BYTES: usize = 4 << 20;
const KEPT_OUTPUT: usize = 1 << 20;

/// Even with `check=on`. The search then takes about as much memory as the buffers may.
fn most_bytes_on_request() -> usize {
    (SETTINGS.buffer_bytes / 32).max(MOST_BYTES)
}

pub struct Checker {
    oclgrind: Option<(Oclgrind, Client)>,
    has_told_of_absence: bool,
}

/// Why a launch was not checked to its end.
#[derive(Clone, Copy)]
pub enum Excuse {
    Absent,
    Declined,
    TooBig,
    TooMuchMemory,
    TooSlow,
    Overdue,
    Unsupported,
    Crashed,
}

pub struct Check {
    pub log: Log,
    /// The log of a second run that ignored writes of equal values.
    pub unequal: Option<Log>,
    pub printed: Printed,
    /// The start of what the run printed.
    pub text: Vec<u8>,
    pub outcome: Result<Outcome, Excuse>,
}

impl Check {
    fn skipped(excuse: Excuse) -> Check {
        Check {
            log: Log::default(),
            unequal: None,
            printed: Printed::default(),
            text: Vec::new(),
            outcome: Err(excuse),
        }
    }
}

impl Checker {
    pub fn start() -> Self {
        Checker {
            oclgrind: Oclgrind::find().map(|found| (found.clone(), found.connect(true))),
            has_told_of_absence: false,
        }
    }

    pub fn oclgrind(&self) -> Option<&Oclgrind> {
        self.oclgrind.as_ref().map(|(oclgrind, _)| oclgrind)
    }

    /// `wish` is the launch's `check=`.
    pub fn check(&mut self, job: Job, wish: Option<bool>, interrupt: &Interrupt) -> Check {
        let bytes: usize = job.memories.iter().map(|memory| memory.bytes.len()).sum();
        let (oclgrind, client) = match (&mut self.oclgrind, wish) {
            (_, Some(false)) => return Check::skipped(Excuse::Declined),
            (None, _) => return Check::skipped(Excuse::Absent),
            _ if bytes > most_bytes_on_request() => return Check::skipped(Excuse::TooMuchMemory),
            (_, None) if bytes > MOST_BYTES || work_size::total(&job.global) > MOST_ITEMS => {
                return Check::skipped(Excuse::TooBig);
            }
            (Some(found), _) => found,
        };
        let budgeted = wish.is_none();
        let mut check = run(client, job.clone(), budgeted, interrupt);
        if check.log.has_write_races() {
            let second = run(&mut oclgrind.connect(false), job, budgeted, interrupt);
            // If it was cut short, a race that it did not log may still be a harmful one.
            check.outcome = check.outcome.and_then(|first| second.outcome.map(|_| first));
            check.unequal = Some(second.log);
        }
        check
    }

    /// The note that keeps silence from standing for "not checked".
    pub fn note(&mut self, excuse: Excuse) -> Option<Diagnostic> {
        let most = words::bytes(most_bytes_on_request() as u64);
        let too_much = format!("not checked: the checker takes {most} of buffers at most");
        let (message, help) = match excuse {
            Excuse::Absent if std::mem::replace(&mut self.has_told_of_absence, true) => {
                return None;
            }
            Excuse::Absent => (
                "launches in this notebook are not checked, since Oclgrind is not installed or CLBOOK_OCLGRIND turns it off",
                "to have mistakes found, run `sudo apt-get install oclgrind` and restart the kernel",
            ),
            Excuse::Declined => ("not checked", "remove `check=off` to check it"),
            Excuse::TooBig => (
                "not checked: this launch is too big for the checker's half second",
                "add `check=on` to wait for it",
            ),
            Excuse::TooSlow => (
                "not checked to the end: the checker's half second ran out",
                "add `check=on` to wait for it",
            ),
            Excuse::Overdue => (
                "not checked to the end: the checker ran into the limit on a launch's time",
                "check a smaller launch",
            ),
            Excuse::TooMuchMemory => (&*too_much, "try the kernel on smaller ones"),
            Excuse::Unsupported => (
                "not checked: this kernel uses something that the checker lacks",
                "the result is the device's",
            ),
            Excuse::Crashed => {
                ("not checked to the end: the checker itself failed", "the result is the device's")
            }
        };
        Some(Diagnostic::note("not-checked", message).help(help))
    }
}

fn run(client: &mut Client, job: Job, budgeted: bool, interrupt: &Interrupt) -> Check {
    let deadline = budgeted.then(|| Instant::now() + PATIENCE);
    let mut watch = CheckWatch { check: Check::skipped(Excuse::Crashed), deadline, interrupt };
    let result = client.run(job, &mut watch);
    let outcome = match result {
        _ if watch.check.log.gave_up => Err(Excuse::Unsupported),
        Ok(outcome) => Ok(outcome),
        Err(Stop::Cancelled) if interrupt.is_overdue() => Err(Excuse::Overdue),
        Err(Stop::Cancelled) => Err(Excuse::TooSlow),
        Err(Stop::Refused(_)) => Err(Excuse::Unsupported),
        Err(Stop::Died(_)) => Err(Excuse::Crashed),
    };
    Check { outcome, ..watch.check }
}

struct CheckWatch<'a> {
    check: Check,
    deadline: Option<Instant>,
    interrupt: &'a Interrupt,
}

impl Watch for CheckWatch<'_> {
    fn print(&mut self, stream: Stream, bytes: &[u8]) {
        if stream == Stream::Stderr {
            return self.check.log.feed(bytes);
        }
        self.check.printed.add(bytes);
        self.check.text.extend(bytes.iter().take(KEPT_OUTPUT - self.check.text.len()));
    }

    fn starting(&mut self, addresses: Vec<u64>) {
        self.check.log.addresses = addresses;
    }

    fn keep_waiting(&mut self, cpu_time: &dyn Fn() -> Duration) -> bool {
        let in_budget =
            self.deadline.is_none_or(|deadline| Instant::now() < deadline && cpu_time() < BUDGET);
        in_budget && !self.interrupt.is_raised() && !self.check.log.gave_up
    }
}
