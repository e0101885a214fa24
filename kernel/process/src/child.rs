//! A child with a socket for messages as its stdin, and pipes for its stdout and stderr.

use crate::frame::PREFIX;
use crate::outlet::Outlet;
use clbook_report::Stream;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::time::Duration;

/// The longest that [`Child::wait`] blocks, and so the delay in noticing an interrupt.
pub const TICK: Duration = Duration::from_millis(20);

pub enum Event {
    /// A whole frame's body. Whatever the child printed before sending it has been delivered, and
    /// so may be what it printed afterwards, unless it waits for an answer.
    Message(Vec<u8>),
    Exited(ExitStatus),
    /// Nothing to report yet: time to look at the clock and for an interrupt.
    Pending,
}

/// Dropping it kills the child and all that it started.
pub struct Child {
    process: std::process::Child,
    link: UnixStream,
    outlets: [(Stream, Outlet); 2],
    unsent: io::Cursor<Vec<u8>>,
    received: Vec<u8>,
    exit: Option<ExitStatus>,
}

impl Child {
    /// The child leads a process group of its own, out of reach of a terminal's Ctrl-C.
    pub fn spawn(command: Command) -> io::Result<Self> {
        Self::start(command, Outlet::pipe()?)
    }

    /// For a child that prints only while it is waited for, from many threads, in large pieces.
    pub fn spawn_with_whole_writes(command: Command) -> io::Result<Self> {
        Self::start(command, Outlet::file()?)
    }

    fn start(mut command: Command, (stdout, their_stdout): (Outlet, OwnedFd)) -> io::Result<Self> {
        let ((link, their_link), (stderr, their_stderr)) = (UnixStream::pair()?, Outlet::pipe()?);
        link.set_nonblocking(true)?;
        command.stdin(OwnedFd::from(their_link)).stdout(their_stdout).stderr(their_stderr);
        let process = command.process_group(0).spawn()?;
        let (outlets, (unsent, received)) =
            ([(Stream::Stdout, stdout), (Stream::Stderr, stderr)], Default::default());
        Ok(Child { process, link, outlets, unsent, received, exit: None })
    }

    /// Queues bytes for the child; `wait` sends them. A busy child can thus never block the kernel.
    pub fn send(&mut self, bytes: Vec<u8>) {
        match self.unsent.get_ref().is_empty() {
            true => self.unsent = io::Cursor::new(bytes),
            false => self.unsent.get_mut().extend(bytes),
        }
        self.transmit();
    }

    /// Waits a [`TICK`] at most, or until one of `others` can be read, and passes on what is printed.
    pub fn wait(&mut self, others: &[BorrowedFd], print: &mut dyn FnMut(Stream, &[u8])) -> Event {
        if self.frame_length().is_none() && self.exit.is_none() {
            self.poll(others);
        }
        self.transmit();
        let hung_up = match self.link.read_to_end(&mut self.received) {
            Err(error) => error.kind() != ErrorKind::WouldBlock,
            Ok(_) => true,
        };
        if hung_up {
            self.kill();
        }
        self.drain(print);
        if let Some(length) = self.frame_length() {
            let rest = self.received.split_off(PREFIX + length);
            let mut body = std::mem::replace(&mut self.received, rest);
            body.drain(..PREFIX);
            return Event::Message(body);
        }
        self.exit.map_or(Event::Pending, Event::Exited)
    }

    /// Passes on all that the child has printed so far.
    pub fn drain(&mut self, print: &mut dyn FnMut(Stream, &[u8])) {
        for (stream, outlet) in &mut self.outlets {
            outlet.drain(&mut |bytes| print(*stream, bytes));
        }
    }

    /// False once the child has died, even if nobody was waiting for it then.
    pub fn is_alive(&self) -> bool {
        let mut link = [PollFd::new(&self.link, PollFlags::RDHUP)];
        self.exit.is_none() && poll(&mut link, Some(&Timespec::default())) != Ok(1)
    }

    /// Kills the processes that the child started and `chosen` picks, with all that they started.
    pub fn kill_children(&self, chosen: impl Fn(&str) -> bool) {
        crate::tree::kill_below(Pid::from_child(&self.process), chosen);
    }

    /// The processor time that the child's own children have used, in the system's ticks.
    pub fn ticks_of_children(&self) -> u64 {
        crate::tree::ticks_below(Pid::from_child(&self.process))
    }

    /// Whether the child's own child waits by spinning in a library whose path holds this text.
    pub fn child_spins_in(&self, library: &str) -> bool {
        crate::tree::spins_below(Pid::from_child(&self.process), library)
    }

    fn kill(&mut self) {
        if self.exit.is_none() {
            // The group is killed before its leader is reaped, so its number cannot have been reused.
            let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
            self.exit = Some(self.process.wait().unwrap_or_default());
        }
    }

    fn poll(&self, others: &[BorrowedFd]) {
        let writing =
            if self.unsent.get_ref().is_empty() { PollFlags::empty() } else { PollFlags::OUT };
        let readable = self
            .outlets
            .iter()
            .filter_map(|(_, outlet)| outlet.pollable())
            .chain(others.iter().copied());
        let mut fds: Vec<PollFd> =
            readable.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        fds.push(PollFd::new(&self.link, PollFlags::IN | writing));
        let _ = poll(&mut fds, Timespec::try_from(TICK).ok().as_ref());
    }

    fn transmit(&mut self) {
        let sent = self.unsent.position() as usize;
        let rest = &self.unsent.get_ref()[sent..];
        match self.link.write(rest) {
            Ok(n) if n < rest.len() => self.unsent.set_position((sent + n) as u64),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            // All is sent, or the child has died, which reading reports.
            _ => self.unsent = io::Cursor::default(),
        }
    }

    fn frame_length(&self) -> Option<usize> {
        let (prefix, body) = self.received.split_first_chunk::<PREFIX>()?;
        Some(u64::from_le_bytes(*prefix) as usize).filter(|&length| body.len() >= length)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Child {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        Child::spawn(command).unwrap()
    }

    fn next(child: &mut Child, printed: &mut Vec<u8>) -> Event {
        loop {
            match child.wait(&[], &mut |_, bytes| printed.extend(bytes)) {
                Event::Pending => {}
                event => return event,
            }
        }
    }

    #[test]
    fn output_comes_before_the_message_that_followed_it() {
        let mut child = shell("printf unfinished; cat >&0");
        let big = vec![7u8; 3 << 20];
        child.send(crate::frame::encode(&big));
        let mut printed = Vec::new();
        let Event::Message(body) = next(&mut child, &mut printed) else { panic!("no message") };
        assert_eq!(printed, b"unfinished");
        assert_eq!(crate::frame::decode::<Vec<u8>>(&body).unwrap(), big);
    }

    #[test]
    fn an_exit_keeps_its_status_and_last_words() {
        let mut child = shell("printf bye; exit 3");
        let mut printed = Vec::new();
        let Event::Exited(status) = next(&mut child, &mut printed) else { panic!("no exit") };
        assert_eq!((status.code(), &printed[..]), (Some(3), &b"bye"[..]));
        assert!(!child.is_alive());
    }
}
