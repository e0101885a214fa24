//! Running launches on the simulator, within a cell's budget, whoever made them: a directive, the
//! `cl` library, or a program that the layer watches.

mod budget;
mod notes;
mod seen;

pub use budget::WHOLE;
pub use notes::{ABSENCE, cure_of_absence};
pub use seen::{group_of, touches};

use budget::Budget;
use clbook_device::{Client, Origin, Simulation, Stop, Watch};
use clbook_report::Span;
use clbook_simulator::{Contents, Ending, Execution, Fault, Launch, Waiting};
use clbook_watcher::{Caller, wire};

/// However small a teacher makes the limit on buffers.
const LEAST_ROOM: usize = 256 << 20;
/// Of the launches that the layer sees in one cell. Each costs a little, however short its check.
pub const MOST_SEEN: usize = 2000;

pub struct Checker {
    client: Option<Client>,
    /// The memory that one simulation may take.
    pub room: usize,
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

/// Has a launch observed in some way, as by recording it. Such a run leaves nothing behind.
pub type Adjust<'a> = &'a dyn Fn(&mut Launch);

/// A launch that the layer has reported, and holds back until it gets its answer.
pub struct Seen<'a> {
    pub launch: &'a wire::Launch,
    pub origin: Origin,
    pub local: Vec<usize>,
    pub caller: &'a mut Caller,
}

impl Checker {
    pub fn start(room: usize) -> Self {
        let (has_told_of_absence, budget, noted) = Default::default();
        Checker {
            client: Client::of_checker(),
            room: room.max(LEAST_ROOM),
            has_told_of_absence,
            budget,
            noted,
        }
    }

    pub fn is_present(&self) -> bool {
        self.client.is_some()
    }

    pub fn begin_cell(&mut self) {
        (self.budget, self.noted) = Default::default();
    }

    pub fn begin_loop(&mut self) {
        self.budget.begin_loop();
    }

    /// `wish` is the launch's `check=`.
    pub fn check(
        &mut self,
        mut simulation: Simulation,
        memories: &mut dyn Contents,
        wish: Option<bool>,
        watch: &mut dyn Watch,
    ) -> Check {
        if wish == Some(false) {
            return Err(Excuse::Declined);
        }
        let client = self.client.as_mut().ok_or(Excuse::Absent)?;
        if wish.is_none() {
            simulation.launch.limits.steps = self.budget.allowance(&simulation.kernel);
        }
        simulate(client, simulation, memories, watch)
            .inspect(|it| self.budget.spend(if wish.is_none() { it.steps } else { 0 }))
    }

    pub fn check_seen(
        &mut self,
        seen: &mut Seen,
        wish: Option<bool>,
        adjust: Option<Adjust>,
        watch: &mut dyn Watch,
    ) -> Check {
        let mut launch = match seen::simulated(seen.launch, seen.local.clone()) {
            Ok(launch) => launch,
            Err(what) => return lacking(what),
        };
        (launch.limits.bytes, launch.limits.output) = (self.room, 0);
        adjust.inspect(|adjust| adjust(&mut launch));
        let (origin, kernel) = (seen.origin.clone(), seen.launch.kernel.clone());
        let simulation = Simulation { origin, kernel, launch, keeps_state: adjust.is_none() };
        let check = self.check(simulation, seen.caller, wish, watch);
        if seen.caller.has_failed { check.and(Err(Excuse::Crashed)) } else { check }
    }
}

pub fn simulate(
    client: &mut Client,
    simulation: Simulation,
    memories: &mut dyn Contents,
    watch: &mut dyn Watch,
) -> Check {
    client.simulate(simulation, memories, watch).map_err(|stop| match stop {
        Stop::Cancelled => Excuse::Stopped,
        Stop::Died(_) | Stop::Refused(_) => Excuse::Crashed,
    })
}

/// For a launch that uses what the simulator cannot be given.
pub fn lacking(what: String) -> Check {
    Ok(Execution { ending: Ending::Unsupported(what, None), ..Execution::default() })
}

/// A run that covered the whole launch and found nothing.
pub fn clean(check: &Check) -> Option<&Execution> {
    check.as_ref().ok().filter(|it| it.ending == Ending::Complete && it.findings.is_empty())
}

/// Whether a device may be stuck for good. A loop that nothing could end may be meant to run until
/// it is interrupted.
pub fn stalls(fault: &Fault) -> bool {
    match fault {
        Fault::Waiting(waiting) => !matches!(waiting, Waiting::ForEver { .. }),
        other => matches!(other, Fault::Divergence(_)),
    }
}
