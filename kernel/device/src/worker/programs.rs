//! Building programs, and keeping the recent ones.

use super::{Result, during, info};
use crate::{Build, Code};
use opencl3::context::Context;
use opencl3::kernel::{Kernel, create_program_kernels};
use opencl3::program::Program;
use std::collections::VecDeque;

/// An older program is built again if it is launched again.
const KEPT: usize = 32;

#[derive(Default)]
pub struct Programs(VecDeque<(Code, Program)>);

impl Programs {
    pub fn build(&mut self, context: &Context, code: &Code) -> Build {
        let (device, mut log) = (context.default_device(), String::new());
        let kernels = self.get(context, code, &mut log).and_then(|program| {
            log = program.get_build_log(device).unwrap_or_default();
            if program.get_num_kernels() == Ok(0) {
                return Ok(Vec::new());
            }
            let kernels =
                create_program_kernels(program).map_err(during("clCreateKernelsInProgram"))?;
            kernels
                .iter()
                .map(|kernel| info::signature(kernel, device).map_err(during("clGetKernelArgInfo")))
                .collect()
        });
        Build { log, kernels }
    }

    pub fn kernel(&mut self, context: &Context, code: &Code, name: &str) -> Result<Kernel> {
        Kernel::create(self.get(context, code, &mut String::new())?, name)
            .map_err(during("clCreateKernel"))
    }

    fn get(
        &mut self,
        context: &Context,
        code: &Code,
        failure_log: &mut String,
    ) -> Result<&Program> {
        let known =
            self.0.iter().position(|(known, _)| known == code).and_then(|at| self.0.remove(at));
        let entry = match known {
            Some(entry) => entry,
            None => (code.clone(), compile(context, code, failure_log)?),
        };
        self.0.truncate(KEPT - 1);
        self.0.push_front(entry);
        Ok(&self.0[0].1)
    }
}

fn compile(context: &Context, code: &Code, failure_log: &mut String) -> Result<Program> {
    let described =
        Code { options: format!("-cl-kernel-arg-info {}", code.options), ..code.clone() };
    match compile_as_is(context, &described, failure_log) {
        // NVIDIA's assembler chokes on the description of a kernel that has no parameters.
        Err(_) if failure_log.contains("ptxas") => compile_as_is(context, code, failure_log),
        result => result,
    }
}

fn compile_as_is(context: &Context, code: &Code, failure_log: &mut String) -> Result<Program> {
    let mut program = Program::create_from_source(context, &code.text)
        .map_err(during("clCreateProgramWithSource"))?;
    let built = program.build(context.devices(), &code.options);
    // opencl3 also fails a good build that has no kernels to name.
    if let Err(error) = built
        && program.get_build_status(context.default_device())
            != Ok(opencl3::program::CL_BUILD_SUCCESS)
    {
        *failure_log = program.get_build_log(context.default_device()).unwrap_or_default();
        return Err(during("clBuildProgram")(error));
    }
    Ok(program)
}

/// A driver loads its compiler at the first build, which takes PoCL half a second. The text is
/// new each time, or the driver's cache would answer instead.
pub fn warm_up(context: &Context) {
    let text = format!("kernel void warm_up(global long *p) {{ *p = {}; }}", std::process::id());
    let _ = compile(context, &Code { text, options: String::new() }, &mut String::new());
}
