//! Calling whatever lies behind the layer.

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::OnceLock;

struct Table(cl_icd_dispatch);

// SAFETY: it holds only the addresses of functions.
unsafe impl Send for Table {}
// SAFETY: likewise.
unsafe impl Sync for Table {}

static NEXT: OnceLock<Table> = OnceLock::new();

/// False if there is one already.
pub fn adopt(table: cl_icd_dispatch) -> bool {
    NEXT.set(Table(table)).is_ok()
}

pub fn table() -> &'static cl_icd_dispatch {
    &NEXT.get().expect("hooks are installed afterwards").0
}

macro_rules! next {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::table().$name.expect("a loader fills its table")($($argument),*)
    };
}

/// What one of the `clGet…Info` functions answers, as a list. It is empty if the call fails.
macro_rules! ask {
    ($name:ident($($argument:expr),*)) => {
        $crate::driver::answer(|room, value, size| next!($name($($argument),*, room, value, size)))
    };
}

/// # Safety
/// `T` is a number or a handle, and `ask` writes no more than it is given room for.
pub unsafe fn answer<T: Copy>(ask: impl Fn(usize, *mut c_void, *mut usize) -> cl_int) -> Vec<T> {
    let mut size = 0;
    ask(0, null_mut(), &mut size);
    // SAFETY: zeros are a `T`.
    let mut all: Vec<T> = vec![unsafe { std::mem::zeroed() }; size.div_ceil(size_of::<T>())];
    if size == 0 || ask(size, all.as_mut_ptr().cast(), null_mut()) == CL_SUCCESS {
        all
    } else {
        Vec::new()
    }
}

pub fn one<T: Copy>(answer: Vec<T>) -> Option<T> {
    answer.first().copied()
}

pub fn text(answer: Vec<u8>) -> String {
    String::from_utf8_lossy(&answer).trim_end_matches('\0').to_owned()
}

/// # Safety
/// `place` is null or can be written.
pub unsafe fn give<T>(place: *mut T, value: T) {
    if !place.is_null() {
        // SAFETY: the caller vouches for it.
        unsafe { place.write(value) }
    }
}

/// # Safety
/// `first` is null or leads to `count` values that outlive the result.
pub unsafe fn list<'a, T>(first: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller vouches for it.
    if first.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(first, count) } }
}
