//! Building a program on the driver.

use super::built_ins::{BuiltIns, PROBE};
use super::during;
use super::quirks::{self, Driver, LATEST, STRICT};
use crate::{ClFailure, Code};
use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::platform::Platform;
use opencl3::program::{CL_BUILD_SUCCESS, Program};

const NAMED_FOR_VERSION: &str = "#define JOINED(a, b) a##b\n#define JOIN(a, b) JOINED(a, b)\n\
    kernel void JOIN(version_, __OPENCL_C_VERSION__)";
const GENERIC_POINTER: &str = "kernel void generic_pointer(global int *a) { int *p = a; *p = 1; }";

pub type Attempt = quirks::Attempt<Program, ClFailure>;

pub struct Compiler {
    built_ins: Option<BuiltIns>,
    driver: Driver,
    /// Its `__OPENCL_C_VERSION__` when no option names one.
    version: u32,
}

impl Compiler {
    /// A driver loads its compiler at the first build, which takes PoCL half a second. The text is
    /// new each time, or the driver's cache would answer instead.
    pub fn warmed_up(context: &Context) -> Compiler {
        let new = fastrand::u64(..) >> 1;
        let text = format!("{NAMED_FOR_VERSION}(global long *p) {{ {PROBE} *p = {new} + small; }}");
        let Attempt { program, log } = as_is(context, &Code { text, options: String::new() });
        let name = program.as_ref().ok().and_then(|program| program.get_kernel_names().ok());
        let version = name.and_then(|it| it.strip_prefix("version_")?.parse().ok()).unwrap_or(120);
        let platform = Device::new(context.default_device()).platform().ok().map(Platform::new);
        let release = platform.and_then(|it| it.version().ok()).filter(|_| program.is_ok());
        let is_nvidia =
            platform.and_then(|it| it.name().ok()).is_some_and(|it| it.contains("NVIDIA"));
        let lacks_old_wait =
            release.as_ref().is_some_and(|it| it.contains("PoCL 5.") || it.contains("PoCL 6."));
        let mut compiler = Compiler {
            built_ins: release.and_then(|it| BuiltIns::find(&it, &log)),
            driver: Driver { is_lenient: false, is_nvidia, lacks_old_wait },
            version,
        };
        let generic = Code { text: GENERIC_POINTER.to_owned(), options: String::new() };
        compiler.driver.is_lenient = compiler.compile(context, &generic).program.is_ok();
        compiler
    }

    /// The version of OpenCL C that a program was read as, given the options that built it in the end.
    pub fn standard(&self, options: &str) -> u32 {
        match self.driver.is_lenient {
            true if options.contains(STRICT) => 120,
            true => 300,
            false if options.contains(LATEST) => 300,
            false => self.version,
        }
    }

    pub fn compile(&self, context: &Context, code: &Code) -> Attempt {
        let attempt =
            &mut |code: &Code| self.quickly(context, code).unwrap_or_else(|| as_is(context, code));
        quirks::build(self.driver, code, attempt)
    }

    /// `None` where only a plain build is sure to give the right answer.
    fn quickly(&self, context: &Context, code: &Code) -> Option<Attempt> {
        let built_ins = self.built_ins.as_ref()?;
        let mut selection = built_ins.select(code)?;
        for _ in 0..2 {
            // With no line named, the cause of a failure is the options, the linker or the machine.
            let attempt = Some(as_is(context, &built_ins.shorten(code, &selection)))
                .filter(|it| it.program.is_ok() || it.log.contains(".cl:"))?;
            let wider = built_ins.widen(&selection, &attempt.log)?;
            if wider == selection {
                return Some(attempt);
            }
            selection = wider;
        }
        None
    }
}

fn as_is(context: &Context, code: &Code) -> Attempt {
    let (device, mut log) = (context.default_device(), String::new());
    let program = Program::create_from_source(context, &code.text)
        .map_err(during("clCreateProgramWithSource"));
    let program = program.and_then(|mut program| {
        let built = program.build(context.devices(), &code.options);
        log = program.get_build_log(device).unwrap_or_default();
        match built {
            // opencl3 also fails a good build that has no kernels to name.
            Err(error) if program.get_build_status(device) != Ok(CL_BUILD_SUCCESS) => {
                Err(during("clBuildProgram")(error))
            }
            _ => Ok(program),
        }
    });
    Attempt { program, log }
}
