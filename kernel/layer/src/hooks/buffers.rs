//! New buffers, images and samplers.

use crate::driver::one;
use crate::host::{MOST_FILLED, PADDING};
use crate::objects::{Object, remember};
use clbook_layer_wire::{PADDING_VARIABLE, UNSET};
use opencl_sys::*;
use std::ffi::c_void;
use std::ptr::{null, null_mut};

hooks! {
    fn clCreateBuffer(context: cl_context, flags: cl_mem_flags, size: usize, host: *mut c_void, status: *mut cl_int) -> cl_mem {
        create(context, size, host, |size| next!(clCreateBuffer(context, flags, size, host, status)))
    }

    fn clCreateBufferWithProperties(
        context: cl_context, properties: *const cl_mem_properties, flags: cl_mem_flags, size: usize,
        host: *mut c_void, status: *mut cl_int,
    ) -> cl_mem {
        create(context, size, host, |size| next!(clCreateBufferWithProperties(context, properties, flags, size, host, status)))
    }

    fn clCreateSubBuffer(whole: cl_mem, flags: cl_mem_flags, kind: cl_uint, part: *const c_void, status: *mut cl_int) -> cl_mem {
        remember(next!(clCreateSubBuffer(whole, flags, kind, part, status)), Object::Memory(None))
    }

    fn clCreateImage(
        context: cl_context, flags: cl_mem_flags, format: *const cl_image_format, shape: *const cl_image_desc,
        host: *mut c_void, status: *mut cl_int,
    ) -> cl_mem {
        remember(next!(clCreateImage(context, flags, format, shape, host, status)), Object::Memory(None))
    }

    fn clCreateImageWithProperties(
        context: cl_context, properties: *const cl_mem_properties, flags: cl_mem_flags, format: *const cl_image_format,
        shape: *const cl_image_desc, host: *mut c_void, status: *mut cl_int,
    ) -> cl_mem {
        let image = next!(clCreateImageWithProperties(context, properties, flags, format, shape, host, status));
        remember(image, Object::Memory(None))
    }

    fn clCreateSampler(context: cl_context, normalized: cl_bool, addressing: cl_uint, filter: cl_uint, status: *mut cl_int) -> cl_sampler {
        remember(next!(clCreateSampler(context, normalized, addressing, filter, status)), Object::Sampler)
    }

    fn clCreateSamplerWithProperties(context: cl_context, properties: *const cl_sampler_properties, status: *mut cl_int) -> cl_sampler {
        remember(next!(clCreateSamplerWithProperties(context, properties, status)), Object::Sampler)
    }
}

/// # Safety
/// `make` gives null, or a buffer of that size in the context.
pub unsafe fn create(
    context: cl_context,
    size: usize,
    host: *mut c_void,
    make: impl Fn(usize) -> cl_mem,
) -> cl_mem {
    let is_new = host.is_null() && (1..=MOST_FILLED).contains(&size);
    let is_padded = is_new && std::env::var_os(PADDING_VARIABLE).is_some();
    let buffer = make(size + if is_padded { PADDING } else { 0 });
    if is_new && !buffer.is_null() && size >= size_of_val(&UNSET) {
        // SAFETY: the fill stays inside the buffer, and is over before its queue is given back.
        unsafe {
            let device =
                one(ask!(clGetContextInfo(context, CL_CONTEXT_DEVICES))).unwrap_or(null_mut());
            let queue = next!(clCreateCommandQueue(context, device, 0, null_mut()));
            let (pattern, word) = (std::ptr::from_ref(&UNSET).cast(), size_of_val(&UNSET));
            next!(clEnqueueFillBuffer(
                queue,
                buffer,
                pattern,
                word,
                0,
                size / word * word,
                0,
                null(),
                null_mut()
            ));
            next!(clFinish(queue));
            next!(clReleaseCommandQueue(queue));
        }
    }
    remember(buffer, Object::Memory(is_padded.then_some(size)))
}
