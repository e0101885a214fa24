//! The process in which cells run, in place of evcxr's own.
//!
//! evcxr reads its child's stdout by lines and finds its markers there, so a line with no newline
//! or with invalid UTF-8 would hang or derail it. Here a cell's descriptors 1 and 2 are the kernel's
//! pipes. The kernel picks the markers out, and hands them back when the cell has finished.

use cl::wire::Message;
use std::ffi::{CStr, CString, c_void};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::process::Command;

pub const ARGUMENT: &str = "--runtime";

/// The command for evcxr to start, which passes on this process's stdout and stderr.
pub fn command() -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    // SAFETY: `dup` takes no pointers. Its copies stay open across `exec`, and for good.
    let inherited = [1, 2].map(|descriptor| unsafe { libc::dup(descriptor) }.to_string());
    command.arg(ARGUMENT).args(inherited);
    Ok(command)
}

pub fn main(descriptors: &[String]) -> io::Result<()> {
    let orders = BufReader::new(File::from(io::stdin().as_fd().try_clone_to_owned()?));
    let mut evcxr = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    for (inherited, standard) in descriptors.iter().zip(1..) {
        redirect(inherited.parse().map_err(io::Error::other)?, standard);
    }
    // Reads of it reach the user through `crate::stdin`. Programs that a cell starts find it empty.
    redirect(File::open("/dev/null")?.as_raw_fd(), 0);
    let mut variables = std::ptr::null_mut();
    for order in orders.lines() {
        let order = order?;
        let parts = order.strip_prefix("LOAD_AND_RUN ").and_then(|rest| rest.rsplit_once(' '));
        let (library, function) =
            parts.ok_or_else(|| io::Error::other(format!("unknown order: {order}")))?;
        Message::request("running").ask().map_err(io::Error::other)?;
        variables = run(&CString::new(library)?, &CString::new(function)?, variables)?;
        let markers = Message::request("finished").ask().map_err(io::Error::other)?.text();
        writeln!(evcxr, "{markers}EVCXR_EXECUTION_COMPLETE")?;
    }
    Ok(())
}

fn redirect(from: RawFd, to: RawFd) {
    // SAFETY: only the standard descriptors are replaced, which no Rust value owns.
    unsafe { libc::dup2(from, to) };
}

/// The library is never unloaded: variables may point into it.
fn run(library: &CStr, function: &CStr, variables: *mut c_void) -> io::Result<*mut c_void> {
    type Cell = extern "C" fn(*mut c_void) -> *mut c_void;
    // SAFETY: evcxr has just built the library, with a `Cell` of that name. The hooks are `cl`'s.
    // A null symbol becomes `None`, and a null stream asks for every C stream to be flushed.
    unsafe {
        let handle = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY);
        if handle.is_null() {
            return Err(io::Error::other(CStr::from_ptr(libc::dlerror()).to_string_lossy()));
        }
        let symbol = |name: &CStr| libc::dlsym(handle, name.as_ptr());
        let hook = |name| std::mem::transmute::<*mut c_void, Option<extern "C" fn()>>(symbol(name));
        let cell = std::mem::transmute::<*mut c_void, Option<Cell>>(symbol(function));
        let flush = hook(c"clbook_flush").inspect(|flush| crate::stdin::ask_the_user(*flush));
        hook(c"clbook_enter_cell").inspect(|enter| enter());
        let variables = cell.map_or(variables, |cell| cell(variables));
        flush.inspect(|flush| flush());
        libc::fflush(std::ptr::null_mut());
        Ok(variables)
    }
}
