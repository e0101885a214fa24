//! Timing a launch. The time of a faulty kernel means nothing, so it is checked first: beside the
//! timed runs, the checker would take a core from them.

use super::time_limit;
use super::watch::DeviceWatch;
use crate::Bench;
use crate::running::Running;
use clbook_device::{Purpose, Stop};
use clbook_language::launch::Launch;
use clbook_report::Result;

impl Bench {
    /// The durations of several runs, in nanoseconds. They print nothing and change no buffer.
    pub fn time(&mut self, launch: &Launch, running: &mut Running) -> Result<Vec<u64>> {
        let prepared = self.prepare(launch, running)?;
        let check = time_limit::within(running, |running| {
            self.simulate(&prepared, prepared.simulation(&self.checker), launch.check, running)
        })?;
        if running.interrupt.is_wished() {
            return Err(prepared.failure(Stop::Cancelled, running));
        }
        let findings = check.iter().flat_map(|execution| prepared.findings(execution));
        running.report_all(findings.chain(self.note(&prepared, &check)).collect())?;
        let (_, client) = self.hardware.device(running)?;
        let outcome = time_limit::within(running, |running| {
            let result = client
                .run(prepared.job(Purpose::Time), &mut DeviceWatch::new(running, &launch.kernel));
            running.status(None);
            result.map_err(|stop| prepared.failure(stop, running))
        })?;
        outcome.stray.map_or(Ok(outcome.nanoseconds), |stray| Err(prepared.stray(stray)))
    }
}
