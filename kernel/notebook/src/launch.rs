//! The one path of every launch, whether a directive or a Rust cell asked for it: it is prepared,
//! run, judged and committed.

mod arguments;

mod failure;
mod mismatch;
mod prepared;
mod printf;
mod record;
mod runs;
mod time_limit;
mod timing;
mod trace;
mod verdict;
mod watch;

pub use arguments::parameters;
pub use arguments::{layout, signature};
pub use record::History;
pub use trace::Traced;

use crate::Bench;
use crate::running::Running;
use clbook_language::launch::Launch;
use clbook_report::Result;
use record::Record;
use verdict::Verdict;

impl Bench {
    pub fn launch(&mut self, launch: &Launch, running: &mut Running) -> Result<()> {
        let prepared = self.prepare(launch, running)?;
        let Verdict { buffers, diagnostics } = time_limit::within(running, |running| {
            let runs = self.run_both(&prepared, running)?;
            self.judge(&prepared, runs, running)
        })?;
        diagnostics.into_iter().for_each(|diagnostic| running.report(diagnostic));
        self.history.last = Some(Record::new(prepared, &buffers));
        buffers.into_iter().for_each(|buffer| self.buffers.put(buffer));
        Ok(())
    }
}
