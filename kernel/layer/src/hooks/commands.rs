//! Commands that touch no USM. They count because others are ordered through them.

use crate::host::{Request, Role};
use opencl_sys::*;
use std::ffi::c_void;

type Sides = *const usize;

/// Each has a queue before the parameters that are listed, and its events after. Then comes whether
/// it blocks.
macro_rules! commands {
    ($($name:ident($($parameter:ident: $ty:ty),*) $blocks:expr;)*) => {
        hooks! {
            $(fn $name(
                queue: cl_command_queue, $($parameter: $ty,)* count: cl_uint, waits: *const cl_event, event: *mut cl_event,
            ) -> cl_int {
                let request = Request::new(queue, count, waits, event).blocking($blocks);
                request.run(|event| next!($name(queue, $($parameter,)* count, waits, event)))
            })*

            fn clEnqueueMapBuffer(
                queue: cl_command_queue, buffer: cl_mem, blocks: cl_bool, flags: cl_map_flags, offset: usize, size: usize,
                count: cl_uint, waits: *const cl_event, event: *mut cl_event, status: *mut cl_int,
            ) -> *mut c_void {
                let (mut mapped, request) = (std::ptr::null_mut(), Request::new(queue, count, waits, event));
                let result = request.blocking(blocks).run(|event| {
                    let mut result = CL_SUCCESS;
                    mapped = next!(clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, count, waits, event, &mut result));
                    result
                });
                crate::driver::give(status, result);
                mapped
            }

            fn clEnqueueMarkerWithWaitList(queue: cl_command_queue, count: cl_uint, waits: *const cl_event, event: *mut cl_event) -> cl_int {
                let request = Request { role: Role::Marker, ..Request::new(queue, count, waits, event) };
                request.run(|event| next!(clEnqueueMarkerWithWaitList(queue, count, waits, event)))
            }

            fn clEnqueueBarrierWithWaitList(queue: cl_command_queue, count: cl_uint, waits: *const cl_event, event: *mut cl_event) -> cl_int {
                let request = Request { role: Role::Barrier, ..Request::new(queue, count, waits, event) };
                request.run(|event| next!(clEnqueueBarrierWithWaitList(queue, count, waits, event)))
            }
        }
    };
}

commands! {
    clEnqueueReadBuffer(buffer: cl_mem, blocks: cl_bool, offset: usize, size: usize,
        to: *mut c_void) blocks;
    clEnqueueWriteBuffer(buffer: cl_mem, blocks: cl_bool, offset: usize, size: usize,
        from: *const c_void) blocks;
    clEnqueueCopyBuffer(from: cl_mem, to: cl_mem, from_offset: usize, to_offset: usize, size: usize)
        CL_FALSE;
    clEnqueueFillBuffer(buffer: cl_mem, pattern: *const c_void, pattern_size: usize, offset: usize,
        size: usize) CL_FALSE;
    clEnqueueReadBufferRect(buffer: cl_mem, blocks: cl_bool, a: Sides, b: Sides, c: Sides, d: usize,
        e: usize, f: usize, g: usize, to: *mut c_void) blocks;
    clEnqueueWriteBufferRect(buffer: cl_mem, blocks: cl_bool, a: Sides, b: Sides, c: Sides,
        d: usize, e: usize, f: usize, g: usize, from: *const c_void) blocks;
    clEnqueueCopyBufferRect(from: cl_mem, to: cl_mem, a: Sides, b: Sides, c: Sides, d: usize,
        e: usize, f: usize, g: usize) CL_FALSE;
    clEnqueueReadImage(image: cl_mem, blocks: cl_bool, origin: Sides, region: Sides, row: usize,
        slice: usize, to: *mut c_void) blocks;
    clEnqueueWriteImage(image: cl_mem, blocks: cl_bool, origin: Sides, region: Sides, row: usize,
        slice: usize, from: *const c_void) blocks;
    clEnqueueCopyImage(from: cl_mem, to: cl_mem, from_origin: Sides, to_origin: Sides,
        region: Sides) CL_FALSE;
    clEnqueueUnmapMemObject(memory: cl_mem, mapped: *mut c_void) CL_FALSE;
}
