//! A cell's stdin, which asks the user for a line whenever it is read.
//!
//! Nothing tells the other end of a descriptor that somebody waits on it. So this program has a
//! `read` of its own, which the cells' standard library finds before the C library's.

use cl::wire::Message;
use std::collections::VecDeque;
use std::ffi::{c_int, c_void};
use std::io::Read;
use std::sync::{Mutex, OnceLock, PoisonError};

/// What Jupyter's front ends send for the end of the input.
const END: &[u8] = b"\x04";

/// Flushes the cells' stdout. It is set once this process runs cells.
static FLUSH: OnceLock<extern "C" fn()> = OnceLock::new();
static UNREAD: Mutex<VecDeque<u8>> = Mutex::new(VecDeque::new());

pub fn ask_the_user(flush: extern "C" fn()) {
    FLUSH.get_or_init(|| flush);
}

/// # Safety
/// As for the C library's: `buffer` has room for `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn read(descriptor: c_int, buffer: *mut c_void, length: usize) -> isize {
    let Some(flush) = FLUSH.get().filter(|_| descriptor == 0 && length > 0) else {
        // SAFETY: the caller's promise.
        return unsafe { libc::syscall(libc::SYS_read, descriptor, buffer, length) as isize };
    };
    let mut unread = UNREAD.lock().unwrap_or_else(PoisonError::into_inner);
    if unread.is_empty() {
        flush();
        match Message::request_from("stdin", None).ask().map(|mut answer| answer.bytes()) {
            Ok(line) if line == END => return 0,
            Ok(line) => unread.extend(line.into_iter().chain([b'\n'])),
            Err(_) => {
                // SAFETY: the address is that of this thread's `errno`.
                unsafe { *libc::__errno_location() = libc::EIO };
                return -1;
            }
        }
    }
    // SAFETY: the caller's promise.
    let buffer = unsafe { std::slice::from_raw_parts_mut(buffer.cast(), length) };
    unread.read(buffer).unwrap_or(0) as isize
}
