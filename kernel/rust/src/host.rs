//! Starting the Rust host, in a private folder of its own.

use crate::errors::unavailable;
use crate::{building, crates};
use clbook_process::{Child, Scratch};
use clbook_report::Result;
use clbook_rust_wire::{CELLS, Request};
use clbook_watcher::Watcher;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Host {
    pub child: Child,
    /// For requests from running cells.
    pub listener: UnixListener,
    pub watcher: Option<Watcher>,
    /// The socket's address goes through this, since a socket's path must be short.
    _folder: File,
    scratch: Scratch,
    /// It is still starting, or answering a question that nobody waits for any more.
    pub owes_reply: bool,
    pub has_ended: bool,
}

impl Host {
    pub fn start(is_watched: bool) -> Result<Host> {
        let program = building::host_program();
        if !program.is_file() {
            return Err(building::absence(&program));
        }
        let path = search_path();
        if which::which_in_global("cargo", Some(&path))
            .map_or(true, |mut found| found.next().is_none())
        {
            let help = "install Rust with rustup, then run `rustup component add rust-src`";
            return Err(unavailable(
                "this is a Rust cell, and there is no Rust toolchain here".to_owned(),
            )
            .help(help));
        }
        Host::spawn(&program, path, is_watched).map_err(|error| {
            unavailable(format!(
                "cannot set Rust up in {}: {error}",
                std::env::temp_dir().display()
            ))
            .help("make room in that folder, or set TMPDIR to another")
        })
    }

    fn spawn(program: &Path, path: OsString, is_watched: bool) -> io::Result<Host> {
        let scratch = Scratch::new()?;
        let crates = crates::unpack(scratch.path())?;
        let folder = File::open(scratch.path())?;
        let socket = format!("/proc/{}/fd/{}/socket", std::process::id(), folder.as_raw_fd());
        let listener = UnixListener::bind(&socket)?;
        listener.set_nonblocking(true)?;
        let mut command = Command::new(program);
        command.arg(crates).arg(std::env::current_dir()?).current_dir(scratch.path());
        command
            .envs(clbook_system::driver_environment())
            .env("PATH", path)
            .env(cl::wire::SOCKET_VARIABLE, socket);
        command
            .env("EVCXR_TMPDIR", scratch.path().join(CELLS))
            .env("EVCXR_CONFIG_DIR", scratch.path());
        command.env("TMPDIR", scratch.path()).envs(clbook_device::driver_settings());
        let watcher = is_watched.then(Watcher::new).transpose()?;
        command.envs(watcher.iter().flat_map(Watcher::environment));
        Ok(Host {
            child: Child::spawn(command)?,
            watcher,
            listener,
            _folder: folder,
            scratch,
            owes_reply: true,
            has_ended: false,
        })
    }

    pub fn send(&mut self, request: &Request) {
        let mut frame = Vec::new();
        let json = serde_json::to_vec(request).expect("requests are plain data");
        cl::wire::write_frame(&mut frame, &json).expect("a Vec takes any bytes");
        self.child.send(frame);
    }

    /// The file that evcxr last compiled.
    pub fn generated_code(&self) -> String {
        fs::read_to_string(self.scratch.path().join(CELLS).join("src/lib.rs")).unwrap_or_default()
    }
}

/// Jupyter is often started without the shell profile that puts rustup's folder on the path.
fn search_path() -> OsString {
    let cargo_home = std::env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::home_dir()?.join(".cargo")));
    std::env::join_paths(
        clbook_system::search_path().into_iter().chain(cargo_home.map(|home| home.join("bin"))),
    )
    .unwrap_or_default()
}
