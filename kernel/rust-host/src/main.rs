//! evcxr in a process of its own, started by a notebook's first Rust cell.
//!
//! Its arguments are the folder of the crates that cells have, and the notebook's working folder. Its stdin is a
//! socket to the kernel.

mod compiled;
mod definitions;
mod evaluator;
mod runtime;
mod standard_library;
mod stdin;
mod syntax;
mod unused;
mod wrapper;

use cl::wire::{read_frame, write_frame};
use clbook_rust_wire::{Reply, Request};
use evaluator::Evaluator;
use standard_library::StandardLibrary;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

/// Where evcxr puts all cells' code.
const SOURCE: &str = "src/lib.rs";

fn main() -> std::io::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let Some(descriptors) = arguments.strip_prefix(&[runtime::ARGUMENT.to_owned()]) {
        return runtime::main(descriptors);
    }
    // evcxr may also start this program as a wrapper around rustc.
    evcxr::runtime_hook();
    wrapper::hook(&arguments)?;
    let [crates, folder] = arguments.as_slice() else {
        return Err(std::io::Error::other("this program is started by the clbook kernel"));
    };
    let mut link = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    // SAFETY: no thread has been started yet.
    let library = unsafe { StandardLibrary::hide(&std::env::current_dir()?) };
    std::thread::spawn(die_with_the_kernel);
    let mut evaluator = match Evaluator::new(Path::new(crates), Path::new(folder)) {
        Ok(evaluator) => evaluator,
        Err(error) => return send(&mut link, &Reply::Ready(Err(error.to_string()))),
    };
    library.map(StandardLibrary::show).transpose()?;
    send(&mut link, &Reply::Ready(Ok(())))?;
    loop {
        let reply = match serde_json::from_slice(&read_frame(&mut link)?)? {
            Request::Prepare(code) => {
                // The cell meets any failure again, and reports it.
                let _ = evaluator.prepare(&code);
                Reply::Ready(Ok(()))
            }
            Request::Evaluate(code) => evaluator.evaluate(&code),
            Request::Complete { code, cursor } => evaluator.complete(&code, cursor),
            Request::Describe(code) => Reply::Description(evaluator.describe(&code)),
        };
        send(&mut link, &reply)?;
    }
}

fn send(link: &mut UnixStream, reply: &Reply) -> std::io::Result<()> {
    write_frame(link, &serde_json::to_vec(reply)?)
}

/// Takes the whole process group along: cargo, rustc and the running cell.
fn die_with_the_kernel() {
    let mut stdin = libc::pollfd { fd: 0, events: libc::POLLRDHUP, revents: 0 };
    // SAFETY: `stdin` is one valid pollfd, and `kill` takes no pointers.
    unsafe {
        while libc::poll(&mut stdin, 1, -1) < 1 {}
        libc::kill(0, libc::SIGKILL);
    }
}
