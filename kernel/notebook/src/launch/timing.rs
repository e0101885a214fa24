//! Timing a launch. The time of a faulty kernel means nothing, so it is checked first.

use super::watch::DeviceWatch;
use super::{Prepared, time_limit};
use crate::Bench;
use crate::running::Running;
use clbook_device::{Purpose, Stop};
use clbook_language::launch::Launch;
use clbook_report::Result;

impl Bench {
    /// The durations of several runs, in nanoseconds. They print nothing and change no buffer.
    pub fn time(&mut self, launch: &Launch, running: &mut Running) -> Result<Vec<u64>> {
        let prepared = self.prepare(launch, running)?;
        time_limit::within(running, |running| self.check_alone(&prepared, running))?;
        let (_, client) = self.hardware.device(running)?;
        let outcome = time_limit::within(running, |running| {
            let mut watch = DeviceWatch::new(running, &launch.kernel, None);
            let result = client.run(prepared.job(Purpose::Time), &mut watch);
            running.status(None);
            result.map_err(|stop| prepared.failure(stop, running))
        })?;
        outcome.stray.map_or(Ok(outcome.nanoseconds), |stray| Err(prepared.stray(stray)))
    }

    /// Beside the timed runs, the checker would take a core from them.
    fn check_alone(&mut self, prepared: &Prepared, running: &mut Running) -> Result<()> {
        let (launch, interrupt) = (prepared.launch, running.interrupt.clone());
        let (checker, job, wish) = (&mut self.checker, prepared.job(Purpose::Check), launch.check);
        let check = std::thread::scope(|scope| {
            let (sender, checked) = std::sync::mpsc::channel();
            scope.spawn(move || drop(sender.send(checker.check(job, wish, &interrupt))));
            DeviceWatch::new(running, &launch.kernel, Some(checked)).into_check()
        });
        running.status(None);
        if running.interrupt.is_wished() {
            return Err(prepared.failure(Stop::Cancelled, running));
        }
        running.report_all(prepared.findings(&check))?;
        if let Some(note) = check.outcome.err().and_then(|excuse| self.checker.note(excuse)) {
            running.report(note.at(launch.call_span.clone()));
        }
        Ok(())
    }
}
