//! Protecting pages, and going on after one is touched.
//!
//! The handler takes locks and allocates. It may, since it does so only for a fault in a guarded
//! page, and neither the C library's allocator nor the layer, while it holds a lock here, touches one.

use clbook_layer_wire::Kind;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::Mutex;

#[derive(Clone, Copy, PartialEq)]
pub enum Protection {
    Open,
    ReadOnly,
    Closed,
}

/// Takes the address, the kind of access and the instruction.
type Listener = fn(u64, Kind, Option<u64>);

struct Pages {
    /// By its start, each stretch's end and protection.
    guarded: BTreeMap<u64, (u64, Protection)>,
    /// The stretches that a fault has opened since the last command.
    opened: Vec<u64>,
    /// Then a fault is the driver's, or the layer's own.
    is_in_command: bool,
    listener: Option<Listener>,
    /// The handler that was there before.
    displaced: Option<libc::sigaction>,
}

static PAGES: Mutex<Pages> = Mutex::new(Pages {
    guarded: BTreeMap::new(),
    opened: Vec::new(),
    is_in_command: false,
    listener: None,
    displaced: None,
});

pub fn size() -> usize {
    // SAFETY: it takes no pointers.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// # Safety
/// They are whole pages, which hold nothing but the program's data until they are released.
pub unsafe fn guard(bytes: Range<u64>, listener: Listener) {
    let mut pages = crate::lock(&PAGES);
    pages.guarded.insert(bytes.start, (bytes.end, Protection::Open));
    pages.listener = Some(listener);
}

pub fn release(start: u64) {
    protect(start, Protection::Open);
    crate::lock(&PAGES).guarded.remove(&start);
}

/// Does nothing to memory that is not guarded.
pub fn protect(start: u64, protection: Protection) {
    crate::lock(&PAGES).protect(start, protection);
}

pub fn begin_command() {
    let mut pages = crate::lock(&PAGES);
    pages.is_in_command = true;
    // A driver that has just built a program may have put in a handler of its own.
    if pages.displaced.is_some() {
        pages.take_signal();
    }
}

/// Gives the stretches that are to be protected again.
pub fn end_command() -> Vec<u64> {
    let mut pages = crate::lock(&PAGES);
    pages.is_in_command = false;
    std::mem::take(&mut pages.opened)
}

impl Pages {
    fn protect(&mut self, start: u64, protection: Protection) {
        let Some((end, now)) = self.guarded.get_mut(&start).filter(|(_, now)| *now != protection)
        else {
            return;
        };
        let (size, flags) = (
            (*end - start) as usize,
            match protection {
                Protection::Open => libc::PROT_READ | libc::PROT_WRITE,
                Protection::ReadOnly => libc::PROT_READ,
                Protection::Closed => libc::PROT_NONE,
            },
        );
        *now = protection;
        if protection != Protection::Open {
            self.take_signal();
        }
        // SAFETY: `guard`'s caller vouched for the pages, and the handler opens them when they are touched.
        unsafe { libc::mprotect(start as *mut c_void, size, flags) };
    }

    fn take_signal(&mut self) {
        // SAFETY: zeros are an empty `sigaction`, and the handler has the form that its flag says.
        unsafe {
            let [mut ours, mut before]: [libc::sigaction; 2] = std::mem::zeroed();
            (ours.sa_sigaction, ours.sa_flags) = (on_fault as *const () as usize, libc::SA_SIGINFO);
            libc::sigaction(libc::SIGSEGV, &ours, &mut before);
            self.displaced.get_or_insert(before);
        }
    }
}

unsafe extern "C" fn on_fault(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the system describes the fault.
    let (address, (kind, instruction)) =
        unsafe { ((*info).si_addr() as u64, describe(&*context.cast())) };
    let mut pages = crate::lock(&PAGES);
    let stretch =
        pages.guarded.range(..=address).next_back().filter(|(_, (end, _))| address < *end);
    let Some((&start, &(_, protection))) = stretch else {
        if let Some(before) = &pages.displaced {
            // SAFETY: this was the handler before. The instruction faults again, and goes there.
            unsafe { libc::sigaction(signal, before, std::ptr::null_mut()) };
        }
        // One that was sent, and not caused, would be lost.
        // SAFETY: as above.
        unsafe { ((*info).si_code <= 0).then(|| libc::raise(signal)) };
        return;
    };
    pages.protect(start, Protection::Open);
    pages.opened.push(start);
    let listener =
        pages.listener.filter(|_| !pages.is_in_command && protection != Protection::Open);
    drop(pages);
    listener.inspect(|it| it(address, kind, instruction));
}

#[cfg(target_arch = "x86_64")]
fn describe(context: &libc::ucontext_t) -> (Kind, Option<u64>) {
    const WRITING: i64 = 2;
    let register = |number: c_int| context.uc_mcontext.gregs[number as usize];
    (
        if register(libc::REG_ERR) & WRITING == 0 { Kind::Read } else { Kind::Write },
        Some(register(libc::REG_RIP) as u64),
    )
}

#[cfg(not(target_arch = "x86_64"))]
fn describe(_: &libc::ucontext_t) -> (Kind, Option<u64>) {
    (Kind::Read, None)
}
