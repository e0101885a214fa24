//! Speaking to the kernel.

use clbook_layer_wire::{Answer, Calls, Report, SOCKET_VARIABLE, Touch};
use clbook_process::frame;
use std::ffi::{c_int, c_void};
use std::io;
use std::ops::Range;
use std::os::unix::net::UnixStream;
use std::sync::LazyLock;

const MOST_CALLS: usize = 128;

pub fn tell(report: &Report) {
    consult(report, |_, _| Vec::new());
}

/// `None` if the layer is to withdraw.
pub fn consult(
    report: &Report,
    mut read: impl FnMut(usize, Range<usize>) -> Vec<u8>,
) -> Option<Vec<Touch>> {
    let mut talk = || -> io::Result<_> {
        let link = UnixStream::connect(std::env::var_os(SOCKET_VARIABLE).unwrap_or_default())?;
        frame::write(&link, report)?;
        loop {
            match frame::decode(&frame::read(&link)?)? {
                Answer::Read { memory, bytes } => {
                    frame::write(&link, &serde_bytes::Bytes::new(&read(memory, bytes)))?
                }
                Answer::Done(touches) => return Ok(Some(touches)),
                Answer::Withdraw => return Ok(None),
            }
        }
    };
    talk().unwrap_or(Some(Vec::new()))
}

/// What is added to the executable's own addresses, and the greatest of those.
static EXECUTABLE: LazyLock<(u64, u64)> = LazyLock::new(|| {
    unsafe extern "C" fn first(it: *mut libc::dl_phdr_info, _: usize, found: *mut c_void) -> c_int {
        // SAFETY: the C library describes the executable first, and `found` is the pair below.
        unsafe {
            let parts = crate::driver::list((*it).dlpi_phdr, (*it).dlpi_phnum.into());
            let end = parts.iter().map(|part| part.p_vaddr + part.p_memsz).max();
            found.cast::<(u64, u64)>().write(((*it).dlpi_addr, end.unwrap_or(0)));
        }
        1
    }
    let mut found = (0, 0);
    // SAFETY: `first` is given what it expects.
    unsafe { libc::dl_iterate_phdr(Some(first), (&raw mut found).cast()) };
    found
});

/// `stopped` is an instruction that faulted. Every other address on the stack follows its call.
pub fn calls(stopped: Option<u64>) -> Calls {
    let mut stack = [std::ptr::null_mut(); MOST_CALLS];
    // SAFETY: there is room for so many.
    let count = unsafe { libc::backtrace(stack.as_mut_ptr(), MOST_CALLS as c_int) } as usize;
    let ((base, end), addresses) = (*EXECUTABLE, stack[..count].iter().map(|it| *it as u64));
    let own = addresses.map(|it| it.wrapping_sub(base + u64::from(Some(it) != stopped)));
    own.filter(|it| *it < end).collect()
}
