//! The one path of every launch, whether a directive or a Rust cell asked for it: it is prepared,
//! run, judged and committed.

mod arguments;

mod blame;
mod debugging;
mod failure;
mod mismatch;
mod prepared;
mod printf;
pub mod profile;
mod record;
mod residence;
mod runs;
pub mod step;
mod time_limit;
mod timing;
mod trace;
mod verdict;
mod watch;

pub use arguments::parameters;
pub use arguments::{layout, signature};
pub use record::{History, Record};
pub use residence::Looping;
pub use trace::Traced;

use crate::Bench;
use crate::running::Running;
use clbook_language::launch::Launch;
use clbook_report::{Code, Result, Severity};
use prepared::Prepared;
use residence::CHECKED_ONE_IN;
use verdict::Verdict;

impl Bench {
    pub fn launch(&mut self, launch: &Launch, running: &mut Running) -> Result<()> {
        self.history.printed = None;
        self.debug(launch, running)?;
        let likeness = self.likeness(launch);
        let is_bare = self.may_run_bare(likeness.as_ref());
        let prepared = self.place(launch, is_bare, running)?;
        self.history.last.take_if(|it| !it.is_small());
        let verdict = time_limit::within(running, |running| {
            let (runs, printed) = running.transcribe(|running| self.run_both(&prepared, running));
            let verdict = self.judge(&prepared, runs?, running)?;
            self.history.printed = Some(printed);
            Ok(verdict)
        });
        let Verdict { buffers, mut diagnostics, is_checked, has_strayed } =
            verdict.inspect_err(|_| self.lose_launch())?;
        if let Some(likeness) = likeness.filter(|_| !prepared.is_bare) {
            let may_go_bare = !is_checked
                && !has_strayed
                && diagnostics.iter().all(|it| it.severity == Severity::Note);
            self.allow_bare(likeness, may_go_bare);
            for note in diagnostics
                .iter_mut()
                .filter(|it| may_go_bare && it.code == Code::NotChecked && launch.check.is_none())
            {
                note.message +=
                    &format!("; a loop checks so large a launch once in {CHECKED_ONE_IN} times");
            }
        }
        // Each further round would cost a new worker, and compute on what the stray write left.
        let cause = diagnostics
            .iter_mut()
            .find(|it| it.is_error())
            .filter(|_| has_strayed && self.looping.is_some());
        running.is_stopped |= cause
            .map(|it| it.notes.push("a write out of bounds ends the loop, and the cell".to_owned()))
            .is_some();
        diagnostics.into_iter().for_each(|diagnostic| running.report(diagnostic));
        self.store(&prepared, &buffers);
        if !prepared.is_bare {
            self.history.add(Record::new(prepared, &buffers));
        }
        Ok(())
    }

    /// Prepares a launch, and gives its buffers their places on the device.
    fn place<'a>(
        &mut self,
        launch: &'a Launch,
        is_bare: bool,
        running: &mut Running,
    ) -> Result<Prepared<'a>> {
        let mut prepared = if is_bare {
            self.prepare_with_stale(launch, running)
        } else {
            self.prepare(launch, running)
        }?;
        prepared.is_bare = is_bare;
        let Some(kept) = self.places(&prepared) else { return self.place(launch, false, running) };
        prepared.kept = kept;
        Ok(prepared)
    }
}
