//! Timing a launch. The time of a faulty kernel means nothing, so it is checked first: beside the
//! timed runs, the checker would take a core from them.

use super::prepared::Prepared;
use super::time_limit;
use super::watch::DeviceWatch;
use crate::Bench;
use crate::running::Running;
use clbook_device::{Purpose, Stop};
use clbook_display::timing::Moved;
use clbook_language::launch::Launch;
use clbook_report::Result;
use clbook_simulator::{Ending, Execution, Traffic};

/// About a tenth of a second on the checker. A sweep's rounds differ, and each needs its own count
/// of bytes, so they do not share the budget of a loop.
const STEPS_OF_A_ROUND: u64 = 200_000_000;

pub struct Timed {
    /// Of each run.
    pub nanoseconds: Vec<u64>,
    pub moved: Option<Moved>,
}

impl Bench {
    /// The runs print nothing and change no buffer.
    pub fn time(&mut self, launch: &Launch, running: &mut Running) -> Result<Timed> {
        let prepared = self.prepare(launch, running)?;
        let (mut simulation, mut wish) = (prepared.simulation(&self.checker), launch.check);
        if wish.is_none() && !running.round.is_empty() {
            (simulation.launch.limits.steps, wish) = (STEPS_OF_A_ROUND, Some(true));
        }
        let check = time_limit::within(running, |running| {
            self.simulate(&prepared, simulation, wish, running)
        })?;
        if running.interrupt.is_wished() {
            return Err(prepared.failure(Stop::Cancelled, running));
        }
        let findings = check.iter().flat_map(|execution| prepared.findings(execution));
        running.report_all(findings.chain(self.note(&prepared, &check)).collect())?;
        let (_, client) = self.hardware.device(running)?;
        let outcome = time_limit::within(running, |running| {
            let mut watch = DeviceWatch::new(running, &launch.kernel);
            let result = client.run(prepared.job(Purpose::Time), &prepared.memories(), &mut watch);
            running.status(None);
            result.map_err(|stop| prepared.failure(stop, running))
        })?;
        if let Some(stray) = outcome.stray {
            return Err(prepared.stray(stray));
        }
        let moved = check.ok().and_then(|execution| moved(&prepared, &execution));
        Ok(Timed { nanoseconds: outcome.nanoseconds, moved })
    }
}

/// A cache could serve all but the first access to a byte, so no count exceeds its buffer's size.
fn moved(prepared: &Prepared, execution: &Execution) -> Option<Moved> {
    let (ran, all) = execution.groups;
    let is_fair = ran > 0
        && matches!(execution.ending, Ending::Complete | Ending::OutOfSteps | Ending::OutOfMemory);
    let each = |(traffic, memory): (&Traffic, &[u8])| {
        let whole =
            |bytes: u64| (u128::from(bytes) * all as u128 / ran as u128).min(memory.len() as u128);
        (whole(traffic.read) + whole(traffic.written)) as u64
    };
    is_fair.then(|| Moved {
        bytes: std::iter::zip(&execution.traffic, prepared.memories()).map(each).sum(),
        is_estimate: ran < all,
    })
}
