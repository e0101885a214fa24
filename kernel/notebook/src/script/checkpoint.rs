//! The state after a whole round, to which a loop that is cut short goes back.

use crate::Bench;
use crate::buffers::Buffers;
use crate::launch::Record;
use crate::running::{Running, describe};
use clbook_language::Number;
use clbook_report::{Code, Result};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// Buffers that stay on the device are fetched this often, unless that would take a twentieth of the time.
const INTERVAL: Duration = Duration::from_secs(1);

pub struct Checkpoint {
    buffers: Buffers,
    numbers: BTreeMap<String, Number>,
    last_launch: Option<Rc<Record>>,
    /// The outermost loop's variable, as in `t = 4`. `None` before its first round has ended.
    round: Option<String>,
    due: Instant,
}

impl Checkpoint {
    fn of(bench: &Bench, round: Option<String>, interval: Duration) -> Self {
        // A large record would double the memory that the loop holds.
        let last_launch = bench.history.last.clone().filter(|it| it.is_small());
        Checkpoint {
            buffers: bench.buffers.clone(),
            numbers: bench.numbers.clone(),
            last_launch,
            round,
            due: Instant::now() + interval,
        }
    }

    pub fn begin(bench: &mut Bench) -> Self {
        bench.begin_loop();
        Self::of(bench, None, INTERVAL)
    }

    /// At the end of an outermost round.
    pub fn advance(&mut self, bench: &mut Bench, running: &mut Running) -> Result<()> {
        let (start, stale) = (Instant::now(), bench.buffers.stale());
        if stale.is_empty() || start >= self.due {
            bench.fetch(stale, running)?;
            *self =
                Self::of(bench, Some(describe(&running.round)), INTERVAL.max(20 * start.elapsed()));
        }
        Ok(())
    }

    /// After a refused directive or a failed `%expect`, the buffers stay as it found them, to be looked at.
    pub fn end(self, result: Result<()>, bench: &mut Bench, running: &mut Running) -> Result<()> {
        let is_interrupted = result.as_ref().is_err_and(|error| error.code == Code::Interrupted);
        let fetched = (!is_interrupted && !bench.has_lost_a_launch())
            .then(|| bench.fetch(bench.buffers.stale(), running));
        let is_whole = matches!(fetched, Some(Ok(())));
        if !is_whole {
            (bench.buffers, bench.numbers, bench.history.last) =
                (self.buffers, self.numbers, self.last_launch);
        }
        bench.end_loop();
        result.and(fetched.unwrap_or(Ok(()))).map_err(|mut error| {
            if error.code == Code::Interrupted {
                error.message = "the loop was interrupted".to_owned();
                error.help =
                    "to go on from there, run the loop alone, over the rounds that are left"
                        .to_owned();
            } else if !running.round.is_empty() {
                error.message += &format!(", in the round {}", describe(&running.round));
            }
            if !is_whole {
                let when = self
                    .round
                    .map_or("before the loop".to_owned(), |it| format!("after the round {it}"));
                error.message += &format!("; the buffers are as they were {when}");
            }
            error
        })
    }
}
