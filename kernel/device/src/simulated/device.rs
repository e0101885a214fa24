//! The simulator in the part of a driver.

use super::modules::Modules;
use crate::remote::Remote;
use crate::{
    Build, ClFailure, Code, DeviceInfo, DeviceKind, Job, Kernel, Outcome, Parameter, Purpose,
};
use clbook_front_end::{Dialect, FIRST_KERNEL, Failure, Pair, Source};
use clbook_simulator::{Ending, Launch, Limits, Signature, Space, simulate};
use opencl3::error_codes::{
    CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS, CL_OUT_OF_RESOURCES,
};
use std::time::Instant;

const LARGEST_GROUP: usize = 1024;
const TIMED_RUNS: usize = 5;
const EXTENSIONS: &str = "cl_khr_fp16 cl_khr_fp64 cl_khr_subgroups cl_khr_subgroup_shuffle cl_khr_subgroup_ballot \
    cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_3d_image_writes cl_khr_byte_addressable_store";

/// Its limits are those of a usual GPU.
pub fn describe(pair: &Pair) -> DeviceInfo {
    DeviceInfo {
        name: "simulator".to_owned(),
        platform: "clbook".to_owned(),
        driver: format!("with LLVM {}", pair.version),
        kind: DeviceKind::Simulator,
        language: "OpenCL C 3.0".to_owned(),
        extensions: EXTENSIONS.split_whitespace().map(str::to_owned).collect(),
        compute_units: 1,
        max_group_size: LARGEST_GROUP,
        max_item_sizes: vec![LARGEST_GROUP, LARGEST_GROUP, 64],
        global_memory: 4 << 30,
        max_allocation: 2 << 30,
        local_memory: 64 << 10,
        constant_memory: 64 << 10,
        printf_buffer: Limits::default().output,
        max_image: Some(([16384; 2], [2048; 3])),
    }
}

fn own(code: &Code) -> Source {
    Source { text: code.text.clone(), options: code.options.clone(), dialect: Dialect::Own }
}

fn failure(call: &str, number: i32) -> ClFailure {
    ClFailure { call: call.to_owned(), number }
}

pub fn build(modules: &mut Modules, code: &Code) -> Build {
    let (entry, standard) = (modules.compile(own(code)), 300);
    let signatures =
        match entry.module.as_ref().map_err(Ending::clone).and_then(|module| module.signatures()) {
            Ok(signatures) => signatures,
            Err(ending) => {
                let number = if entry.failure == Some(Failure::Options) {
                    CL_INVALID_BUILD_OPTIONS
                } else {
                    CL_BUILD_PROGRAM_FAILURE
                };
                let log = match (ending, entry.failure) {
                    (
                        Ending::Unsupported(what, _) | Ending::Malformed(what),
                        None | Some(Failure::Translator),
                    ) => format!("the program uses {what}"),
                    _ => entry.log.clone(),
                };
                return Build { log, kernels: Err(failure("clBuildProgram", number)), standard };
            }
        };
    let kernel = |Signature { name, parameters, required_group }| Kernel {
        local_memory: entry.program(&name, None).map_or(0, |program| program.local_bytes() as u64),
        parameters: parameters.into_iter().map(parameter).collect(),
        name,
        max_group_size: LARGEST_GROUP,
        required_group,
        takes_ragged_groups: ["-cl-std=CL2", "-cl-std=CL3"]
            .iter()
            .any(|it| code.options.contains(it))
            && !code.options.contains("-cl-uniform-work-group-size"),
    };
    let kernels =
        Ok(signatures.into_iter().filter(|it| it.name != FIRST_KERNEL).map(kernel).collect());
    Build { log: entry.log.clone(), kernels, standard }
}

fn parameter(it: clbook_simulator::Parameter) -> Option<Parameter> {
    let space = match it.points_to {
        Some(Space::Global) => "global",
        Some(Space::Local) => "local",
        Some(Space::Constant) => "constant",
        Some(Space::Private) | None => "private",
    };
    let type_name =
        it.type_name.replace("unsigned ", "u") + if it.points_to.is_some() { "*" } else { "" };
    (!it.type_name.is_empty()).then(|| Parameter {
        name: it.name,
        type_name,
        space: space.to_owned(),
        is_read_only: it.is_read_only,
    })
}

/// For clbook's own small kernels, and for timing. A learner's launch is a [`crate::Simulation`].
pub fn run(modules: &mut Modules, job: &Job, remote: Remote) -> Result<Outcome, ClFailure> {
    let program = modules
        .compile(own(&job.code))
        .program(&job.kernel, None)
        .map_err(|_| failure("clBuildProgram", CL_BUILD_PROGRAM_FAILURE))?;
    let contents = Vec::from_iter(
        job.memories.iter().enumerate().map(|(index, it)| remote.whole(index, it.bytes)),
    );
    let memories = Vec::from_iter(contents.iter().map(Vec::as_slice));
    let launch = Launch {
        global: job.global.clone(),
        local: job.local.clone().unwrap_or(vec![1; job.global.len()]),
        arguments: job.arguments.clone(),
        memories: memories.iter().map(|bytes| bytes.len()).collect(),
        ..Launch::default()
    };
    let mut outcome = Outcome::default();
    for _ in 0..if job.purpose == Purpose::Time { TIMED_RUNS } else { 1 } {
        let (start, execution) =
            (Instant::now(), simulate(program, &launch, &mut memories.as_slice()));
        if execution.ending != Ending::Complete {
            return Err(failure("clEnqueueNDRangeKernel", CL_OUT_OF_RESOURCES));
        }
        match job.purpose {
            Purpose::Time => outcome.nanoseconds.push(start.elapsed().as_nanos() as u64),
            Purpose::Run => outcome = Outcome::of(&execution, &memories),
        }
    }
    Ok(outcome)
}
