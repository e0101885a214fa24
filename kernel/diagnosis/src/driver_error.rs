//! OpenCL's error numbers, each with its name, its cause here, and a cure.

use clbook_device::ClFailure;
use clbook_report::{Code, Diagnostic};

pub(crate) const PORTABLE_OPTIONS: &str = "every driver takes `-D NAME=VALUE`, `-I DIR`, `-w`, `-Werror`, `-cl-std=CL1.2` and `-cl-fast-relaxed-math`";

/// The code, the cause and the cure.
fn meaning(name: &str) -> (Code, &'static str, &'static str) {
    match name.trim_start_matches("CL_") {
        "DEVICE_NOT_FOUND"
        | "DEVICE_NOT_AVAILABLE"
        | "INVALID_DEVICE"
        | "INVALID_PLATFORM"
        | "PLATFORM_NOT_FOUND_KHR" => (
            Code::NoDevice,
            "the device has gone, or another program holds it",
            "`%devices` lists the others; `clbook doctor` in a terminal tests the drivers",
        ),
        "COMPILER_NOT_AVAILABLE" | "LINKER_NOT_AVAILABLE" => {
            (Code::NoDevice, "this driver has no compiler", "choose another device with `%device`")
        }
        "MEM_OBJECT_ALLOCATION_FAILURE"
        | "INVALID_BUFFER_SIZE"
        | "OUT_OF_HOST_MEMORY"
        | "INVALID_IMAGE_SIZE" => (
            Code::LimitExceeded,
            "there is no room for a buffer of this size",
            "use smaller buffers; `%who` lists them, and `%buffer char NAME[1]` frees the one of that name",
        ),
        "OUT_OF_RESOURCES" => (
            Code::LimitExceeded,
            "a work-group needs more registers or local memory than the device has",
            "use a smaller `local=` size, or smaller private and local arrays",
        ),
        "BUILD_PROGRAM_FAILURE"
        | "COMPILE_PROGRAM_FAILURE"
        | "LINK_PROGRAM_FAILURE"
        | "INVALID_PROGRAM_EXECUTABLE" => (
            Code::CompileError,
            "the compiler refused the program without naming a line",
            "check that every function called has a body in this cell",
        ),
        "INVALID_BUILD_OPTIONS" | "INVALID_COMPILER_OPTIONS" => (
            Code::CompileError,
            "the compiler does not know one of the options after `%%opencl`",
            PORTABLE_OPTIONS,
        ),
        "INVALID_WORK_GROUP_SIZE" | "INVALID_WORK_ITEM_SIZE" => (
            Code::WorkSize,
            "the device cannot run this kernel in groups of that size",
            "choose a smaller `local=` that divides `global=`, or leave `local=` out",
        ),
        "INVALID_GLOBAL_WORK_SIZE" | "INVALID_WORK_DIMENSION" | "INVALID_GLOBAL_OFFSET" => (
            Code::WorkSize,
            "the device cannot run that many work-items",
            "use a smaller `global=`, and let each work-item loop over several elements",
        ),
        "INVALID_ARG_SIZE" | "INVALID_ARG_VALUE" | "INVALID_MEM_OBJECT" | "INVALID_SAMPLER" => (
            Code::ArgumentType,
            "an argument does not have the size or kind of its parameter",
            "compare the launch with the kernel's parameters; `%layout TYPE` shows a struct's size",
        ),
        "INVALID_KERNEL_ARGS" | "INVALID_ARG_INDEX" => (
            Code::ArgumentCount,
            "the kernel did not get one argument for each parameter",
            "`%who` shows its parameters",
        ),
        "IMAGE_FORMAT_NOT_SUPPORTED"
        | "INVALID_IMAGE_FORMAT_DESCRIPTOR"
        | "INVALID_IMAGE_DESCRIPTOR" => (
            Code::ArgumentType,
            "the device has no images of this element type",
            "use a 2-D buffer of `uchar4` or `float4`",
        ),
        _ => (
            Code::DriverError,
            "the driver refused a call that clbook expects to work",
            "run the cell again; if it persists, try another `%device`, and run `clbook doctor` in a terminal",
        ),
    }
}

pub fn explain(failure: &ClFailure) -> Diagnostic {
    let (code, cause, cure) = meaning(failure.name());
    Diagnostic::error(code, cause).because(report(failure)).help(cure)
}

/// `clFinish returned CL_OUT_OF_RESOURCES (-5)`.
pub fn report(failure: &ClFailure) -> String {
    format!("{} returned {} ({})", failure.call, failure.name(), failure.number)
}
