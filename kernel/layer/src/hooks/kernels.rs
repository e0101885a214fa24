//! Kernels and their arguments.

use crate::driver::{give, list};
use crate::objects::{Bindings, Object, find, objects, remember};
use clbook_layer_wire::Argument;
use opencl_sys::*;
use std::ffi::{c_char, c_void};

hooks! {
    fn clCreateKernel(program: cl_program, name: *const c_char, status: *mut cl_int) -> cl_kernel {
        remember(next!(clCreateKernel(program, name, status)), Object::Kernel(Bindings::default()))
    }

    fn clCreateKernelsInProgram(program: cl_program, room: cl_uint, kernels: *mut cl_kernel, made: *mut cl_uint) -> cl_int {
        let mut count = 0;
        let status = next!(clCreateKernelsInProgram(program, room, kernels, &mut count));
        if status == CL_SUCCESS {
            give(made, count);
            for kernel in list(kernels, count as usize) {
                remember(*kernel, Object::Kernel(Bindings::default()));
            }
        }
        status
    }

    fn clCloneKernel(kernel: cl_kernel, status: *mut cl_int) -> cl_kernel {
        remember(next!(clCloneKernel(kernel, status)), find(kernel).unwrap_or(Object::Kernel(Bindings::default())))
    }

    fn clSetKernelArg(kernel: cl_kernel, position: cl_uint, size: usize, value: *const c_void) -> cl_int {
        bind(kernel, next!(clSetKernelArg(kernel, position, size, value)), |it| {
            let argument = if value.is_null() { Argument::Local(size) } else { Argument::Value(list(value.cast(), size).to_vec()) };
            it.arguments.insert(position, argument);
        })
    }

    fn clSetKernelArgSVMPointer(kernel: cl_kernel, position: cl_uint, pointer: *const c_void) -> cl_int {
        bind(kernel, next!(clSetKernelArgSVMPointer(kernel, position, pointer)), |it| it.uses_svm = true)
    }

    fn clSetKernelExecInfo(kernel: cl_kernel, name: cl_uint, size: usize, value: *const c_void) -> cl_int {
        bind(kernel, next!(clSetKernelExecInfo(kernel, name, size, value)), |it| {
            it.uses_svm |= [CL_KERNEL_EXEC_INFO_SVM_PTRS, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM].contains(&name)
        })
    }
}

/// Follows a call that the driver took, and passes its status on.
pub fn bind(kernel: cl_kernel, status: cl_int, change: impl FnOnce(&mut Bindings)) -> cl_int {
    if let (CL_SUCCESS, Some(Object::Kernel(bindings))) =
        (status, objects().all.get_mut(&(kernel as usize)))
    {
        change(bindings);
    }
    status
}
