//! An OpenCL layer, which the loader puts between a SYCL program or a Rust cell and its driver.
//!
//! It shows each launch to the kernel, which has it simulated, and then hands it to the driver. It
//! also finds the host's mistakes with USM. Whenever the kernel cannot be reached, calls pass through.

// A hook has the name and the parameters of the function that it stands for.
#![allow(non_snake_case, clippy::too_many_arguments)]

#[macro_use]
mod driver;
mod hooks;
mod host;
mod link;
mod objects;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_layer::{CL_LAYER_API_VERSION, CL_LAYER_API_VERSION_100};
use opencl_sys::*;
use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// # Safety
/// The pointers are null or as `CL/cl_layer.h` describes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetLayerInfo(
    name: cl_uint,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> cl_int {
    if name != CL_LAYER_API_VERSION || !value.is_null() && room < size_of::<cl_uint>() {
        return CL_INVALID_VALUE;
    }
    // SAFETY: there is room for the answer.
    unsafe {
        driver::give(value.cast(), CL_LAYER_API_VERSION_100);
        driver::give(size, size_of::<cl_uint>());
    }
    CL_SUCCESS
}

/// # Safety
/// `target` has `count` entries, and the other pointers can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clInitLayer(
    count: cl_uint,
    target: *const cl_icd_dispatch,
    own_count: *mut cl_uint,
    own: *mut *const cl_icd_dispatch,
) -> cl_int {
    let count = (count as usize).min(size_of::<cl_icd_dispatch>() / size_of::<usize>());
    // SAFETY: every entry is a pointer that may be null, and only those that exist are copied.
    unsafe {
        let mut table: cl_icd_dispatch = std::mem::zeroed();
        std::ptr::copy(target.cast::<usize>(), (&raw mut table).cast(), count);
        // A process with two loaders has one layer, which can stand in front of only one.
        if driver::adopt(table) {
            hooks::install(&mut table);
            link::tell(&clbook_layer_wire::Report::Present);
        }
        driver::give(own, Box::leak(Box::new(table)));
        driver::give(own_count, count as cl_uint);
    }
    CL_SUCCESS
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
