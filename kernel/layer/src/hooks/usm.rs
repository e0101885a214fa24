//! Intel's unified shared memory, whose functions a program asks a platform for by name.

use super::{buffers, kernels};
use crate::driver::{list, one};
use crate::host::{Request, host};
use clbook_layer_wire::{Actor, Argument, Kind, Usm};
use opencl_sys::*;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

/// The platform's own function behind each hook.
macro_rules! theirs {
    ($($name:ident: $ty:ty,)*) => {
        #[allow(non_upper_case_globals)]
        mod theirs {
            $(pub static $name: super::OnceLock<super::Function<$ty>> = super::OnceLock::new();)*
            use opencl_sys::*;
        }

        /// The hook for a function, and whether it calls this one and not another platform's.
        unsafe fn hook(name: &str, function: *mut c_void) -> Option<(*mut c_void, bool)> {
            $(if name == stringify!($name) {
                // SAFETY: the platform gave it under this name.
                let new = || Function(function as usize, unsafe { std::mem::transmute::<*mut c_void, $ty>(function) });
                return Some(($name as *mut c_void, theirs::$name.get_or_init(new).0 == function as usize));
            })*
            None
        }
    };
}

struct Function<F>(usize, F);

theirs! {
    clDeviceMemAllocINTEL: clDeviceMemAllocINTEL_t,
    clSharedMemAllocINTEL: clSharedMemAllocINTEL_t,
    clHostMemAllocINTEL: clHostMemAllocINTEL_t,
    clMemBlockingFreeINTEL: clMemBlockingFreeINTEL_t,
    clMemFreeINTEL: clMemFreeINTEL_t,
    clSetKernelArgMemPointerINTEL: clSetKernelArgMemPointerINTEL_t,
    clEnqueueMemcpyINTEL: clEnqueueMemcpyINTEL_t,
    clEnqueueMemFillINTEL: clEnqueueMemFillINTEL_t,
    clCreateBufferWithPropertiesINTEL: clCreateBufferWithPropertiesINTEL_t,
}

macro_rules! their {
    ($name:ident($($argument:expr),*)) => {
        theirs::$name.get().and_then(|it| it.1).expect("a hook is given out afterwards")($($argument),*)
    };
}

hooks! {
    fn clGetExtensionFunctionAddressForPlatform(platform: cl_platform_id, name: *const c_char) -> *mut c_void {
        let function = next!(clGetExtensionFunctionAddressForPlatform(platform, name));
        if function.is_null() {
            return function;
        }
        let name = CStr::from_ptr(name).to_string_lossy();
        match hook(&name, function) {
            Some((hook, true)) => return hook,
            Some(_) => host().withdraw("USM on two platforms"),
            None if name.starts_with("clEnqueue") => host().withdraw(&format!("`{name}`")),
            None => {}
        }
        function
    }

    /// A driver may free the context's memory with it.
    fn clReleaseContext(context: cl_context) -> cl_int {
        host().release_context(context as usize);
        next!(clReleaseContext(context))
    }
}

extensions! {
    fn clDeviceMemAllocINTEL(
        context: cl_context, device: cl_device_id, properties: *const cl_mem_properties_intel, size: usize,
        alignment: cl_uint, status: *mut cl_int,
    ) -> *mut c_void {
        allocate(context, Usm::Device, size, alignment, |size| {
            their!(clDeviceMemAllocINTEL(context, device, properties, size, alignment, status))
        })
    }

    fn clSharedMemAllocINTEL(
        context: cl_context, device: cl_device_id, properties: *const cl_mem_properties_intel, size: usize,
        alignment: cl_uint, status: *mut cl_int,
    ) -> *mut c_void {
        allocate(context, Usm::Shared, size, alignment, |size| {
            their!(clSharedMemAllocINTEL(context, device, properties, size, alignment, status))
        })
    }

    fn clHostMemAllocINTEL(
        context: cl_context, properties: *const cl_mem_properties_intel, size: usize, alignment: cl_uint, status: *mut cl_int,
    ) -> *mut c_void {
        allocate(context, Usm::Host, size, alignment, |size| {
            their!(clHostMemAllocINTEL(context, properties, size, alignment, status))
        })
    }

    fn clMemBlockingFreeINTEL(context: cl_context, pointer: *mut c_void) -> cl_int {
        free(context, pointer, |context, pointer| their!(clMemBlockingFreeINTEL(context, pointer)))
    }

    fn clMemFreeINTEL(context: cl_context, pointer: *mut c_void) -> cl_int {
        free(context, pointer, |context, pointer| their!(clMemFreeINTEL(context, pointer)))
    }

    fn clSetKernelArgMemPointerINTEL(kernel: cl_kernel, position: cl_uint, pointer: *const c_void) -> cl_int {
        kernels::bind(kernel, their!(clSetKernelArgMemPointerINTEL(kernel, position, pointer)), |it| {
            it.arguments.insert(position, Argument::Address(pointer as u64));
        })
    }

    fn clEnqueueMemcpyINTEL(
        queue: cl_command_queue, blocks: cl_bool, to: *mut c_void, from: *const c_void, size: usize,
        count: cl_uint, waits: *const cl_event, event: *mut cl_event,
    ) -> cl_int {
        let request = Request::new(queue, count, waits, event).blocking(blocks);
        let request = request.moving(Actor::Copy, size, &[(Kind::Read, from as u64), (Kind::Write, to as u64)]);
        request.run(|event| their!(clEnqueueMemcpyINTEL(queue, blocks, to, from, size, count, waits, event)))
    }

    fn clEnqueueMemFillINTEL(
        queue: cl_command_queue, to: *mut c_void, pattern: *const c_void, pattern_size: usize, size: usize,
        count: cl_uint, waits: *const cl_event, event: *mut cl_event,
    ) -> cl_int {
        let request = Request::new(queue, count, waits, event).moving(Actor::Fill, size, &[(Kind::Write, to as u64)]);
        request.run(|event| their!(clEnqueueMemFillINTEL(queue, to, pattern, pattern_size, size, count, waits, event)))
    }

    fn clCreateBufferWithPropertiesINTEL(
        context: cl_context, properties: *const cl_mem_properties_intel, flags: cl_mem_flags, size: usize,
        host: *mut c_void, status: *mut cl_int,
    ) -> cl_mem {
        buffers::create(context, size, host, |size| {
            their!(clCreateBufferWithPropertiesINTEL(context, properties, flags, size, host, status))
        })
    }
}

/// # Safety
/// `make` gives null, or so many bytes of USM in the context.
unsafe fn allocate(
    context: cl_context,
    usm: Usm,
    size: usize,
    alignment: cl_uint,
    make: impl Fn(usize) -> *mut c_void,
) -> *mut c_void {
    // SAFETY: these only ask. A CPU's memory is the host's own, which it can fill and protect.
    unsafe {
        let devices: Vec<cl_device_id> = ask!(clGetContextInfo(context, CL_CONTEXT_DEVICES));
        let is_cpu =
            |device| one(ask!(clGetDeviceInfo(device, CL_DEVICE_TYPE))) == Some(CL_DEVICE_TYPE_CPU);
        let is_own = devices.into_iter().all(is_cpu);
        host().allocate(context as usize, usm, size, alignment as usize, is_own, |size| {
            make(size) as u64
        }) as *mut c_void
    }
}

fn free(
    context: cl_context,
    pointer: *mut c_void,
    free: impl Fn(cl_context, *mut c_void) -> cl_int,
) -> cl_int {
    let due = host().free(pointer as u64).unwrap_or(vec![(context as usize, pointer as u64)]);
    let statuses =
        due.into_iter().map(|(context, block)| free(context as cl_context, block as *mut c_void));
    statuses.min().unwrap_or(CL_SUCCESS)
}

/// # Safety
/// So many bytes at `address` are USM of the queue's context, and the host can reach them if `is_own`.
pub unsafe fn read(queue: cl_command_queue, address: u64, is_own: bool, into: &mut [u8]) -> cl_int {
    let (to, from) = (into.as_mut_ptr().cast(), address as *const c_void);
    // SAFETY: the caller vouches for it.
    unsafe {
        if is_own {
            into.copy_from_slice(list(from.cast(), into.len()));
            return CL_SUCCESS;
        }
        let copy = theirs::clEnqueueMemcpyINTEL.get().and_then(|it| it.1);
        copy.map_or(CL_INVALID_OPERATION, |copy| {
            copy(queue, CL_TRUE, to, from, into.len(), 0, null(), null_mut())
        })
    }
}
