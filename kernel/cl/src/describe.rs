//! How the kernel learns the layout of a Rust type: from the debugging information of the cell's
//! library, which gives the type argument of each copy of a generic function.

use crate::wire::Message;
use std::ffi::{CStr, c_char, c_int, c_void};

/// The C library's `Dl_info`.
#[repr(C)]
struct Place {
    library: *const c_char,
    base: usize,
    symbol: [usize; 2],
}

unsafe extern "C" {
    fn dladdr(address: *const c_void, place: *mut Place) -> c_int;
}

/// What it returns keeps the optimiser from merging the copies for different types.
#[inline(never)]
fn marker<T>() -> (&'static str, usize) {
    (std::any::type_name::<T>(), size_of::<T>())
}

/// The library that holds the marker for `T`, and the marker's address in it.
pub(crate) fn describe<T>() -> Message {
    let address = marker::<T> as *const c_void;
    let mut place = Place { library: c"".as_ptr(), base: 0, symbol: [0; 2] };
    // SAFETY: `place` is laid out as `dladdr` expects. The name is a C string before and after the
    // call, and lives as long as this library.
    let library = unsafe {
        dladdr(address, &mut place);
        CStr::from_ptr(place.library)
    };
    Message::default().with(library.to_bytes()).with((address as usize - place.base).to_string())
}
