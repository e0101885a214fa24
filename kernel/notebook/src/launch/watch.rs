//! Following a launch on the device: its output, its running time, and an interrupt.

use super::checker::Check;
use crate::running::Running;
use clbook_device::Watch;
use clbook_diagnosis::printing::Printed;
use clbook_report::Stream;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

pub const LONG: Duration = Duration::from_secs(3);

pub struct DeviceWatch<'a, 'r> {
    running: &'a mut Running<'r>,
    kernel: &'a str,
    shows_output: bool,
    /// When to say that the launch is still running, unless that has been said.
    notice_due: Option<Instant>,
    pub printed: Printed,
    /// The checker's run, until it has ended.
    checking: Option<Receiver<Check>>,
    check: Option<Check>,
    /// When to give up on a device that is stuck at a barrier.
    hopeless_after: Option<Instant>,
}

impl<'a, 'r> DeviceWatch<'a, 'r> {
    /// A launch with no checker beside it is being timed, and its output is dropped.
    pub fn new(
        running: &'a mut Running<'r>,
        kernel: &'a str,
        checking: Option<Receiver<Check>>,
    ) -> Self {
        DeviceWatch {
            running,
            kernel,
            shows_output: checking.is_some(),
            notice_due: Some(Instant::now() + LONG),
            printed: Printed::default(),
            checking,
            check: None,
            hopeless_after: None,
        }
    }

    fn notice(&mut self, doing: &str) {
        if self.notice_due.take_if(|due| *due < Instant::now()).is_some() {
            let line = format!(
                "`{}` is still {doing}. To stop it, interrupt the kernel (■, or I I): nothing will be lost.",
                self.kernel
            );
            self.running.status(Some(&line));
        }
    }

    /// Waits for the checker, which watches for an interrupt by itself.
    pub fn into_check(mut self) -> Check {
        loop {
            self.receive(LONG / 10);
            match self.check.take() {
                Some(check) => return check,
                None => self.notice("running on the checker"),
            }
        }
    }

    fn receive(&mut self, patience: Duration) {
        let Some(received) = self.checking.as_ref().map(|checking| checking.recv_timeout(patience))
        else {
            return;
        };
        if !matches!(received, Err(RecvTimeoutError::Timeout)) {
            let check = received.expect("the checker's thread does not panic");
            self.hopeless_after = check.log.has_divergence().then(|| Instant::now() + LONG);
            (self.checking, self.check) = (None, Some(check));
        }
    }
}

impl Watch for DeviceWatch<'_, '_> {
    fn print(&mut self, stream: Stream, bytes: &[u8]) {
        // A worker's stderr is the driver's own chatter.
        if stream == Stream::Stdout && self.shows_output {
            self.printed.add(bytes);
            self.running.print(stream, bytes);
        }
    }

    fn keep_waiting(&mut self, _: &dyn Fn() -> Duration) -> bool {
        self.receive(Duration::ZERO);
        if self.hopeless_after.is_none() {
            self.notice("running");
        }
        !self.running.interrupt.is_raised()
            && self.hopeless_after.is_none_or(|end| Instant::now() < end)
    }
}
