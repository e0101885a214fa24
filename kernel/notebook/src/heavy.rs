//! Work on large buffers in the kernel's own process, which no cell may stall or exhaust.

use crate::running::Running;
use clbook_report::{Diagnostic, Result, words};
use std::sync::mpsc::{RecvTimeoutError, channel};

/// Any pass over fewer bytes ends long before an interrupt would seem slow.
const LIGHT: usize = 1 << 20;

/// Does `work` on so many bytes. After an interrupt it runs on unseen, and its result is dropped.
pub fn run<T: Send + 'static>(
    bytes: usize,
    running: &Running,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    if bytes < LIGHT {
        return work();
    }
    let (sender, receiver) = channel();
    std::thread::spawn(move || drop(sender.send(work())));
    loop {
        match receiver.recv_timeout(clbook_process::TICK) {
            Err(RecvTimeoutError::Timeout) => running.check_interrupt()?,
            result => return result.expect("the work does not panic"),
        }
    }
}

/// An allocation that fails would end the kernel, so the system is asked first.
pub fn check_memory(what: &str, bytes: usize) -> Result<()> {
    std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).map_err(|_| {
        let size = words::bytes(bytes as u64);
        Diagnostic::error("limit-exceeded", format!("there is no {size} of memory for {what}"))
            .help("use smaller buffers; `%who` lists them, and `%reset` frees them")
    })
}
