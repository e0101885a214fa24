//! Following a launch on the device: its output, its running time, and an interrupt.

use crate::running::Running;
use clbook_device::Watch;
use clbook_diagnosis::launch::Printed;
use clbook_report::Stream;
use std::time::{Duration, Instant};

const LONG: Duration = Duration::from_secs(3);

pub struct DeviceWatch<'a, 'r> {
    running: &'a mut Running<'r>,
    kernel: &'a str,
    shows_output: bool,
    /// When to say that the launch is still running, unless that has been said.
    notice_due: Option<Instant>,
    pub printed: Printed,
}

impl<'a, 'r> DeviceWatch<'a, 'r> {
    pub fn new(running: &'a mut Running<'r>, kernel: &'a str, shows_output: bool) -> Self {
        DeviceWatch {
            running,
            kernel,
            shows_output,
            notice_due: Some(Instant::now() + LONG),
            printed: Printed::default(),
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
    pub fn wait_for<T>(&mut self, result: &std::sync::mpsc::Receiver<T>) -> T {
        loop {
            match result.recv_timeout(LONG / 10) {
                Err(std::sync::mpsc::RecvTimeoutError::Timeout) => {
                    self.notice("running on the checker")
                }
                result => return result.expect("the checker's thread does not panic"),
            }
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
        self.notice("running");
        !self.running.interrupt.is_raised()
    }
}
