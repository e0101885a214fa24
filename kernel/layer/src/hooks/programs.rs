//! Programs that are made from SPIR-V. A driver can be asked for the text of the others.

use crate::driver::list;
use crate::objects::{Module, Object, module, objects, remember};
use opencl_sys::*;
use std::ffi::{CStr, CString, c_char, c_void};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

type Notify = Option<unsafe extern "C" fn(cl_program, *mut c_void)>;

hooks! {
    fn clCreateProgramWithIL(context: cl_context, code: *const c_void, size: usize, status: *mut cl_int) -> cl_program {
        let bytes = list(code.cast::<u8>(), size);
        let plain = without_debugging(bytes);
        let given = plain.as_ref().map_or((code, size), |words| (words.as_ptr().cast(), size_of_val(&words[..])));
        let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes);
        let module = Module { bytes: bytes.into(), digest, constants: Vec::new() };
        remember(next!(clCreateProgramWithIL(context, given.0, given.1, status)), Object::Program(Some(module)))
    }

    fn clCreateProgramWithBinary(
        context: cl_context, count: cl_uint, devices: *const cl_device_id, sizes: *const usize,
        binaries: *mut *const u8, statuses: *mut cl_int, status: *mut cl_int,
    ) -> cl_program {
        let program = next!(clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, status));
        remember(program, Object::Program(None))
    }

    fn clSetProgramSpecializationConstant(program: cl_program, number: cl_uint, size: usize, value: *const c_void) -> cl_int {
        let status = next!(clSetProgramSpecializationConstant(program, number, size, value));
        if let (CL_SUCCESS, Some(Object::Program(Some(module)))) = (status, objects().all.get_mut(&(program as usize))) {
            module.constants.push((number, list(value.cast(), size).to_vec()));
        }
        status
    }

    fn clBuildProgram(
        program: cl_program, count: cl_uint, devices: *const cl_device_id, options: *const c_char,
        notify: Notify, data: *mut c_void,
    ) -> cl_int {
        let plain = module(program).filter(|_| !options.is_null()).and_then(|_| {
            let words = CStr::from_ptr(options).to_str().ok()?.split(' ').filter(|word| *word != "-g");
            CString::new(Vec::from_iter(words).join(" ")).ok()
        });
        next!(clBuildProgram(program, count, devices, plain.as_deref().map_or(options, CStr::as_ptr), notify, data))
    }

    /// The kernels are in the first part. What it takes from the rest, the simulator names as lacking.
    fn clLinkProgram(
        context: cl_context, count: cl_uint, devices: *const cl_device_id, options: *const c_char,
        part_count: cl_uint, parts: *const cl_program, notify: Notify, data: *mut c_void, status: *mut cl_int,
    ) -> cl_program {
        let program = next!(clLinkProgram(context, count, devices, options, part_count, parts, notify, data, status));
        let first = list(parts, part_count as usize).first().and_then(|part| module(*part));
        remember(program, Object::Program(first))
    }
}

/// A module without the instructions that describe its source. They are there for the checker, and
/// would slow the driver's build and the kernel.
fn without_debugging(module: &[u8]) -> Option<Vec<u32>> {
    const IMPORT: u32 = 11;
    const EXTENDED: u32 = 12;
    let words = Vec::from_iter(module.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)));
    let (header, mut rest) = words.split_at_checked(5)?;
    let (mut kept, mut set) = (header.to_vec(), None);
    while let Some(first) = rest.first() {
        let instruction = rest.split_off(..(first >> 16).max(1) as usize)?;
        let name =
            || Vec::from_iter(instruction.iter().skip(2).flat_map(|word| word.to_le_bytes()));
        match first & 0xffff {
            IMPORT if name().starts_with(b"NonSemantic.Shader.DebugInfo") => {
                set = instruction.get(1)
            }
            EXTENDED if instruction.get(3) == set => {}
            _ => kept.extend(instruction),
        }
    }
    set.map(|_| kept)
}
