//! Following a launch: the device's output, the checker's end, the time, and an interrupt.

use crate::running::Running;
use clbook_checker::{Check, stalls};
use clbook_device::Watch;
use clbook_diagnosis::printing::Printed;
use clbook_report::Stream;
use clbook_simulator::Fault;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

const LONG: Duration = Duration::from_secs(3);

pub struct DeviceWatch<'a, 'r> {
    running: &'a mut Running<'r>,
    kernel: &'a str,
    shows_output: bool,
    /// When to say that the launch is still running, unless that has been said.
    notice_due: Option<Instant>,
    printed: Printed,
    /// The checker's run, until it has ended.
    checking: Option<Receiver<Check>>,
    check: Option<Check>,
    /// When to give up on a device that is stuck at a barrier, or waiting for a work-item that cannot run.
    hopeless_after: Option<Instant>,
}

impl<'a, 'r> DeviceWatch<'a, 'r> {
    /// For a launch that is being timed, whose output is dropped.
    pub fn new(running: &'a mut Running<'r>, kernel: &'a str) -> Self {
        let (printed, checking, check, hopeless_after) = Default::default();
        DeviceWatch {
            running,
            kernel,
            shows_output: false,
            notice_due: Some(Instant::now() + LONG),
            printed,
            checking,
            check,
            hopeless_after,
        }
    }

    /// For a launch with no check.
    pub fn alone<T>(
        running: &'a mut Running<'r>,
        kernel: &'a str,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (T, Printed) {
        let mut watch = DeviceWatch { shows_output: true, ..DeviceWatch::new(running, kernel) };
        let result = work(&mut watch);
        watch.running.status(None);
        (result, watch.printed)
    }

    /// Does `work` while `check` runs in a thread, and then waits for that, which watches for an
    /// interrupt by itself.
    pub fn beside<T>(
        running: &'a mut Running<'r>,
        kernel: &'a str,
        check: impl FnOnce() -> Check + Send,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (T, Printed, Check) {
        std::thread::scope(|scope| {
            let (sender, checked) = std::sync::mpsc::channel();
            scope.spawn(move || drop(sender.send(check())));
            let mut watch = DeviceWatch {
                shows_output: true,
                checking: Some(checked),
                ..DeviceWatch::new(running, kernel)
            };
            let result = work(&mut watch);
            loop {
                watch.receive(LONG / 10);
                let Some(check) = watch.check.take() else {
                    watch.notice("running on the simulator");
                    continue;
                };
                watch.running.status(None);
                return (result, watch.printed, check);
            }
        })
    }

    fn has_found(&self, wanted: fn(&Fault) -> bool) -> bool {
        self.check.iter().flatten().flat_map(|it| &it.findings).any(|it| wanted(&it.fault))
    }

    fn notice(&mut self, doing: &str) {
        if self.notice_due.take_if(|due| *due < Instant::now()).is_some() {
            let hint = if self.has_found(|it| matches!(it, Fault::Waiting(_))) {
                ", in a loop that may never end"
            } else {
                ""
            };
            let line = format!(
                "`{}` is still {doing}{hint}. To stop it, interrupt the kernel (■, or I I): nothing will be lost.",
                self.kernel
            );
            self.running.status(Some(&line));
        }
    }

    fn receive(&mut self, patience: Duration) {
        let Some(received) = self.checking.as_ref().map(|checking| checking.recv_timeout(patience))
        else {
            return;
        };
        if !matches!(received, Err(RecvTimeoutError::Timeout)) {
            (self.checking, self.check) =
                (None, Some(received.expect("the checker's thread does not panic")));
            self.hopeless_after = self.has_found(stalls).then(|| Instant::now() + LONG);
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

    fn keep_waiting(&mut self) -> bool {
        self.receive(Duration::ZERO);
        if self.hopeless_after.is_none() {
            self.notice("running");
        }
        !self.running.interrupt.is_raised()
            && self.hopeless_after.is_none_or(|end| Instant::now() < end)
    }
}
