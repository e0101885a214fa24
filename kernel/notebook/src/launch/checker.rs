//! Running a launch on the checker, and saying when that was not done to the end.

use super::budget::Budget;
use super::prepared::Prepared;
use clbook_device::{Client, Simulation, Stop};
use clbook_front_end::CHOICE;
use clbook_report::{Code, Diagnostic, Interrupt, Span, words};
use clbook_simulator::{Ending, Execution};

pub struct Checker {
    client: Option<Client>,
    has_told_of_absence: bool,
    /// These two are the running cell's.
    budget: Budget,
    noted: Vec<Option<Span>>,
}

/// Why the checker has nothing to say of a launch.
#[derive(Clone, Copy, PartialEq)]
pub enum Excuse {
    Absent,
    Declined,
    Stopped,
    Crashed,
}

pub type Check = Result<Execution, Excuse>;

pub const ABSENCE: &str = "clang and llvm-spirv are not installed";
pub const INSTALL: &str = "run `./install.sh` again, or install the two at one version, as in `sudo apt-get install clang-15 llvm-spirv-15`; then restart the kernel";

impl Checker {
    pub fn start() -> Self {
        Checker {
            client: Client::of_checker(),
            has_told_of_absence: false,
            budget: Budget::default(),
            noted: Vec::new(),
        }
    }

    pub fn begin_cell(&mut self) {
        (self.budget, self.noted) = Default::default();
    }

    /// `wish` is the launch's `check=`.
    pub(super) fn check(
        &mut self,
        mut simulation: Simulation,
        memories: &[&[u8]],
        wish: Option<bool>,
        interrupt: &Interrupt,
    ) -> Check {
        if wish == Some(false) {
            return Err(Excuse::Declined);
        }
        let client = self.client.as_mut().ok_or(Excuse::Absent)?;
        if wish.is_none() {
            simulation.launch.limits.steps = self.budget.allowance(&simulation.kernel);
        }
        simulate(client, simulation, memories, interrupt)
            .inspect(|it| self.budget.spend(if wish.is_none() { it.steps } else { 0 }))
    }

    /// The note that keeps silence from standing for "checked". A loop gets it once.
    pub(super) fn note(&mut self, prepared: &Prepared, check: &Check) -> Option<Diagnostic> {
        let (whole, result) =
            ("add `check=on` to wait for all of it", "the result is the device's");
        let (message, help) = match check.as_ref().map(|it| (&it.ending, it.groups)) {
            Ok((Ending::Complete | Ending::Halted | Ending::RecordFull, _)) => return None,
            Err(Excuse::Absent) if std::mem::replace(&mut self.has_told_of_absence, true) => {
                return None;
            }
            Err(Excuse::Absent) => (
                format!(
                    "launches in this notebook are not checked, since {ABSENCE} or {CHOICE} turns the checker off"
                ),
                INSTALL,
            ),
            Err(Excuse::Declined) => ("not checked".to_owned(), "remove `check=off` to check it"),
            Err(Excuse::Stopped) => (
                "not checked: the checker ran into the limit on a launch's time".to_owned(),
                "check a smaller launch",
            ),
            Err(Excuse::Crashed) | Ok((Ending::Malformed(_), _)) => {
                ("not checked to the end: the checker itself failed".to_owned(), result)
            }
            Ok((Ending::Unsupported(what, _), _)) => (
                format!("not checked to the end: this kernel uses {what}, which the checker lacks"),
                result,
            ),
            Ok((Ending::OutOfSteps, (0, _))) => (
                "not checked to the end: the checker's budget ran out within one work-group"
                    .to_owned(),
                whole,
            ),
            Ok((Ending::OutOfSteps, groups)) => {
                (format!("checked in part: {}, the corners and edges first", share(groups)), whole)
            }
            Ok((Ending::OutOfMemory, groups)) => (
                format!("checked in part: the checker's memory was full after {}", share(groups)),
                "check a smaller launch",
            ),
        };
        let at = &prepared.launch.call_span;
        let is_new = !self.noted.contains(at);
        self.noted.extend(is_new.then(|| at.clone()));
        let there = check.as_ref().ok().and_then(|it| match &it.ending {
            Ending::Unsupported(_, Some(site)) => prepared.run(it).span(site),
            _ => None,
        });
        is_new.then(|| {
            Diagnostic::note(Code::NotChecked, message)
                .at(at.clone())
                .also(there, "here")
                .help(help)
        })
    }
}

fn share((run, all): (usize, usize)) -> String {
    format!("{} of {}", words::number(run), words::count(all, "work-group"))
}

pub fn simulate(
    client: &mut Client,
    simulation: Simulation,
    memories: &[&[u8]],
    interrupt: &Interrupt,
) -> Check {
    client.simulate(simulation, memories, &mut || !interrupt.is_raised()).map_err(|stop| match stop
    {
        Stop::Cancelled => Excuse::Stopped,
        Stop::Died(_) | Stop::Refused(_) => Excuse::Crashed,
    })
}

/// A run that covered the whole launch and found nothing.
pub fn clean(check: &Check) -> Option<&Execution> {
    check.as_ref().ok().filter(|it| it.ending == Ending::Complete && it.findings.is_empty())
}
