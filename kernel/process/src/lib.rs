//! Child processes that can be watched, interrupted and killed at any moment, and that never
//! outlive the kernel.

mod child;
pub mod frame;
mod outlet;
mod scratch;
pub mod supervisor;
mod tree;
mod writable;

pub use child::{Child, Event, TICK};
pub use scratch::Scratch;
pub use writable::ensure_writable;

use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

/// In a process started by [`Child::spawn`]: the link to the kernel. From now on this process and
/// its group die when the kernel does, whatever they are busy with.
pub fn link_to_parent() -> std::io::Result<UnixStream> {
    use rustix::event::{PollFd, PollFlags, poll};
    let link = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    // `top` would otherwise call it `exe`, after the path by which it was started.
    let _ = std::fs::write("/proc/self/comm", "clbook-worker");
    let watched = link.try_clone()?;
    std::thread::spawn(move || {
        while poll(&mut [PollFd::new(&watched, PollFlags::RDHUP)], None).is_err() {}
        let _ = rustix::process::kill_current_process_group(rustix::process::Signal::KILL);
    });
    Ok(link)
}

/// Waits that long at most, and says whether the kernel has still sent nothing.
pub fn stays_quiet(link: &UnixStream, time: std::time::Duration) -> bool {
    use rustix::event::{PollFd, PollFlags, poll};
    poll(&mut [PollFd::new(link, PollFlags::IN)], time.try_into().ok().as_ref()) == Ok(0)
}

/// Otherwise each piece of a buffer would get fresh pages from the system, and give them back.
pub fn keep_spare_memory() {
    for setting in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: it touches no memory that is in use.
        unsafe { libc::mallopt(setting, 4 << 20) };
    }
}

/// A build, a large run or a picture leaves many free pages, which an idle notebook would keep.
pub fn give_back_memory() {
    // SAFETY: it touches no memory that is in use.
    unsafe { libc::malloc_trim(0) };
}

/// How a process ended, to follow "it": `was stopped by a segmentation fault`.
pub fn describe_exit(status: ExitStatus) -> String {
    use rustix::process::Signal;
    let cause = match status.signal().and_then(Signal::from_named_raw) {
        Some(Signal::SEGV) => "was stopped by a segmentation fault (a bad memory address)",
        Some(Signal::BUS) => "was stopped by a bus error (a bad memory address)",
        Some(Signal::FPE) => "was stopped by an arithmetic fault, such as a division by zero",
        Some(Signal::ILL | Signal::TRAP) => "was stopped by an illegal instruction",
        Some(Signal::ABORT) => "aborted",
        Some(Signal::KILL) => "was killed from outside, perhaps for want of memory",
        _ => return format!("ended with {status}"),
    };
    cause.to_owned()
}
