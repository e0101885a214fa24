//! Long work in the kernel's own process, which no cell may stall or exhaust.

use crate::running::Running;
use clbook_report::{Code, Diagnostic, Result, STACK_BYTES};
use std::sync::mpsc::{RecvTimeoutError, channel};

/// Any pass over fewer bytes ends long before an interrupt would seem slow.
const LIGHT: usize = 1 << 20;

/// After an interrupt, `work` runs on unseen, and its result is dropped.
pub fn run<T: Send + 'static>(
    running: &Running,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = channel();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    let thread = thread.spawn(move || drop(sender.send(work()))).map_err(|error| {
        Diagnostic::error(Code::LimitExceeded, format!("the system refused a thread: {error}"))
            .help("close other notebooks, or use smaller buffers")
    })?;
    loop {
        match receiver.recv_timeout(clbook_process::TICK) {
            Err(RecvTimeoutError::Timeout) => running.check_interrupt()?,
            result => {
                let _ = thread.join();
                return result.expect("the work does not panic");
            }
        }
    }
}

/// For work that is one pass over so many bytes.
pub fn pass<T: Send + 'static>(
    bytes: usize,
    running: &Running,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    if bytes < LIGHT { work() } else { run(running, work) }
}

/// An allocation that fails would end the kernel, so the system is asked first.
pub fn check_memory(what: &str, bytes: usize) -> Result<()> {
    std::hint::black_box(&mut Vec::<u8>::new())
        .try_reserve_exact(bytes)
        .map_err(|_| Diagnostic::no_memory(what, bytes))
}
