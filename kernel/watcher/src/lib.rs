//! The kernel's side of the OpenCL layer: loading it into a program, and hearing its reports.

pub use clbook_layer_wire as wire;

use clbook_process::{Scratch, frame};
use clbook_simulator::Contents;
use rustix::fs::{MemfdFlags, memfd_create};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::Duration;
use wire::{Answer, Report};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/layer.so"));
const LAYERS: &str = "OPENCL_LAYERS";
/// For a layer that has stopped in the middle of a report.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Watcher {
    /// A file in memory, which loads even where no temporary folder may hold programs.
    library: File,
    /// The socket's address goes through this, since a socket's path must be short.
    folder: File,
    _scratch: Scratch,
}

/// The socket exists only while a cell runs, so a thread that launches between cells is not held up.
pub struct Listener {
    socket: UnixListener,
    address: String,
}

/// A layer that waits for the answer to its report.
pub struct Caller {
    link: UnixStream,
    /// Some of the memory could not be read, so a simulation ran on wrong data.
    pub has_failed: bool,
}

fn path_of(file: &File) -> String {
    format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd())
}

impl Watcher {
    pub fn new() -> io::Result<Watcher> {
        let (mut library, scratch) =
            (File::from(memfd_create("clbook-layer", MemfdFlags::CLOEXEC)?), Scratch::new()?);
        library.write_all(LIBRARY)?;
        Ok(Watcher { library, folder: File::open(scratch.path())?, _scratch: scratch })
    }

    fn address(&self) -> String {
        format!("{}/socket", path_of(&self.folder))
    }

    /// For a program that is to be watched. The user's own layers stay.
    pub fn environment(&self) -> Vec<(&'static str, OsString)> {
        let mut layers = OsString::from(path_of(&self.library));
        layers.extend(std::env::var_os(LAYERS).into_iter().flat_map(|theirs| [":".into(), theirs]));
        vec![(LAYERS, layers), (wire::SOCKET_VARIABLE, self.address().into())]
    }

    pub fn listen(&self) -> io::Result<Listener> {
        let listener =
            Listener { socket: UnixListener::bind(self.address())?, address: self.address() };
        listener.socket.set_nonblocking(true).map(|()| listener)
    }
}

impl Listener {
    /// The next report, if one is waiting.
    pub fn accept(&self) -> Option<(Report, Caller)> {
        let (link, _) = self.socket.accept().ok()?;
        link.set_read_timeout(Some(PATIENCE)).ok()?;
        let report = frame::decode(&frame::read(&link).ok()?).ok()?;
        Some((report, Caller { link, has_failed: false }))
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.address);
    }
}

impl Caller {
    /// A caller that is dropped goes on as well, and learns nothing.
    pub fn answer(self, answer: &Answer) {
        let _ = frame::write(&self.link, answer);
    }
}

impl Contents for Caller {
    fn read(&mut self, memory: usize, offset: usize, into: &mut [u8]) {
        let fetch = || {
            frame::write(&self.link, &Answer::Read { memory, bytes: offset..offset + into.len() })
                .ok()?;
            frame::decode::<serde_bytes::ByteBuf>(&frame::read(&self.link).ok()?).ok()
        };
        match (!self.has_failed).then(fetch).flatten().filter(|bytes| bytes.len() == into.len()) {
            Some(bytes) => into.copy_from_slice(&bytes),
            None => self.has_failed = true,
        }
    }
}
