//! The recently built programs.

use super::compiler::Compiler;
use super::quirks::FILLER;
use super::{Result, during, info};
use crate::{Build, Code};
use opencl3::context::Context;
use opencl3::kernel::{Kernel, create_program_kernels};
use opencl3::program::Program;
use std::collections::VecDeque;

/// An older program is built again if it is launched again.
const KEPT: usize = 32;

pub struct Programs {
    compiler: Compiler,
    recent: VecDeque<(Code, Program)>,
}

impl Programs {
    pub fn new(context: &Context) -> Self {
        Programs { compiler: Compiler::warmed_up(context), recent: VecDeque::new() }
    }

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
                .filter(|kernel| kernel.function_name().as_deref() != Ok(FILLER))
                .map(|kernel| {
                    info::signature(kernel, device, &code.text)
                        .map_err(during("clGetKernelArgInfo"))
                })
                .collect()
        });
        let built = self.recent.front().filter(|_| kernels.is_ok());
        let options = built.and_then(|(_, program)| program.get_build_options(device).ok());
        Build { log, kernels, standard: self.compiler.standard(&options.unwrap_or_default()) }
    }

    pub fn kernel(&mut self, context: &Context, code: &Code, name: &str) -> Result<Kernel> {
        let program = self.get(context, code, &mut String::new())?;
        Kernel::create(program, name)
            .or_else(|_| Kernel::create(program, &format!("{}{name}", info::RENAMED)))
            .map_err(during("clCreateKernel"))
    }

    fn get(
        &mut self,
        context: &Context,
        code: &Code,
        failure_log: &mut String,
    ) -> Result<&Program> {
        let known = self
            .recent
            .iter()
            .position(|(known, _)| known == code)
            .and_then(|at| self.recent.remove(at));
        let entry = match known {
            Some(entry) => entry,
            None => {
                let attempt = self.compiler.compile(context, code);
                *failure_log = attempt.log;
                (code.clone(), attempt.program?)
            }
        };
        self.recent.truncate(KEPT - 1);
        self.recent.push_front(entry);
        Ok(&self.recent[0].1)
    }
}
