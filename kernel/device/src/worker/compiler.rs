//! Building a program on the driver.

use super::built_ins::{BuiltIns, PROBE};
use super::{Result, during};
use crate::Code;
use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::platform::Platform;
use opencl3::program::{CL_BUILD_SUCCESS, Program};

/// A kernel that is not the learner's.
pub const FILLER: &str = "clbook_filler";
const NAMED_FOR_VERSION: &str = "#define JOINED(a, b) a##b\n#define JOIN(a, b) JOINED(a, b)\n\
    kernel void JOIN(version_, __OPENCL_C_VERSION__)";
const STRICT: &str = "-cl-std=CL1.2";
const LATEST: &str = "-cl-std=CL3.0";
const GENERIC_POINTER: &str = "kernel void generic_pointer(global int *a) { int *p = a; *p = 1; }";

pub struct Compiler {
    built_ins: Option<BuiltIns>,
    /// Whether it takes a pointer of any address space for a plain one, though OpenCL C 1.2 is the
    /// standard's default. NVIDIA's and PoCL 7's do.
    is_lenient: bool,
    /// Whether its cache keeps a program without the log. NVIDIA's does.
    forgets_warnings: bool,
    /// Its `__OPENCL_C_VERSION__` when no option names one.
    version: u32,
}

impl Compiler {
    /// A driver loads its compiler at the first build, which takes PoCL half a second. The text is
    /// new each time, or the driver's cache would answer instead.
    pub fn warmed_up(context: &Context) -> Compiler {
        let (device, new) = (context.default_device(), fastrand::u64(..) >> 1);
        let text = format!("{NAMED_FOR_VERSION}(global long *p) {{ {PROBE} *p = {new} + small; }}");
        let built = as_is(context, &Code { text, options: String::new() }, &mut String::new());
        let name = built.as_ref().ok().and_then(|program| program.get_kernel_names().ok());
        let c_version =
            name.and_then(|it| it.strip_prefix("version_")?.parse().ok()).unwrap_or(120);
        let log = built.ok().and_then(|program| program.get_build_log(device).ok());
        let platform = Device::new(device).platform().ok().map(Platform::new);
        let version = platform.and_then(|it| it.version().ok());
        let built_ins = version.zip(log).and_then(|(it, log)| BuiltIns::find(&it, &log));
        let name = platform.and_then(|it| it.name().ok());
        let forgets_warnings = name.is_some_and(|it| it.contains("NVIDIA"));
        let plain = Compiler { built_ins, is_lenient: false, forgets_warnings, version: c_version };
        let generic = Code { text: GENERIC_POINTER.to_owned(), options: String::new() };
        Compiler { is_lenient: plain.build(context, &generic, &mut String::new()).is_ok(), ..plain }
    }

    /// The version of OpenCL C that a program was read as, given the options that built it in the end.
    pub fn standard(&self, options: &str) -> u32 {
        match self.is_lenient {
            true if options.contains(STRICT) => 120,
            true => 300,
            false => self.version,
        }
    }

    /// A lenient driver keeps its other extras, but not the one that hides a missing `global`.
    pub fn compile(
        &self,
        context: &Context,
        code: &Code,
        failure_log: &mut String,
    ) -> Result<Program> {
        if self.is_lenient && !code.options.contains("-cl-std=") {
            let strict = Code { options: format!("{STRICT} {}", code.options), ..code.clone() };
            let built = self.build(context, &strict, failure_log);
            // NVIDIA links a call of a later version's built-in, and warns that it is unknown.
            let mut log = built.iter().flat_map(|it| it.get_build_log(context.default_device()));
            if log.any(|log| log.contains("implicit declaration")) {
                let later = Code { options: format!("{LATEST} {}", code.options), ..code.clone() };
                return self.build(context, &later, &mut String::new()).or(built);
            }
            let is_of_a_pointer = |error: &str| error.contains("changes address space");
            if built.is_ok()
                || failure_log
                    .lines()
                    .find(|it| it.contains("error: "))
                    .is_some_and(is_of_a_pointer)
            {
                return built;
            }
        }
        self.build(context, code, failure_log)
    }

    fn build(&self, context: &Context, code: &Code, failure_log: &mut String) -> Result<Program> {
        let described =
            Code { options: format!("-cl-kernel-arg-info {}", code.options), ..code.clone() };
        let quick = self.quickly(context, &described, failure_log);
        match quick.unwrap_or_else(|| self.plainly(context, &described, failure_log)) {
            // NVIDIA's assembler chokes on the description of a kernel that has no parameters.
            Err(_) if failure_log.contains("ptxas") => self.plainly(context, code, failure_log),
            result => result,
        }
    }

    /// A new last line keeps a forgetful cache from answering. It is a declaration, since the cache
    /// may ignore comments and macros, and one that cannot complete an unfinished program. Errors
    /// come from the text as it is. The same driver crashes on a program with no kernel, so one follows.
    fn plainly(&self, context: &Context, code: &Code, failure_log: &mut String) -> Result<Program> {
        if self.forgets_warnings {
            let (text, new) = (&code.text, fastrand::u64(..));
            let text = format!(
                "{text}\n\n_Static_assert(1, \"{new}\");\nkernel void {FILLER}(global int *clbook_p) {{ *clbook_p = 0; }}\n"
            );
            let new = Code { text, options: code.options.clone() };
            if let Ok(program) = as_is(context, &new, &mut String::new()) {
                return Ok(program);
            }
        }
        as_is(context, code, failure_log)
    }

    /// `None` where only a plain build is sure to give the right answer.
    fn quickly(
        &self,
        context: &Context,
        code: &Code,
        failure_log: &mut String,
    ) -> Option<Result<Program>> {
        let built_ins = self.built_ins.as_ref()?;
        let mut selection = built_ins.select(code)?;
        for _ in 0..2 {
            let built = as_is(context, &built_ins.shorten(code, &selection), failure_log);
            let log = match &built {
                Ok(program) => &program.get_build_log(context.default_device()).ok()?,
                // With no line named, the cause is the options, the linker or the machine.
                Err(_) => Some(&*failure_log).filter(|log| log.contains(".cl:"))?,
            };
            let wider = built_ins.widen(&selection, log)?;
            if wider == selection {
                return Some(built);
            }
            selection = wider;
        }
        None
    }
}

fn as_is(context: &Context, code: &Code, failure_log: &mut String) -> Result<Program> {
    let mut program = Program::create_from_source(context, &code.text)
        .map_err(during("clCreateProgramWithSource"))?;
    let built = program.build(context.devices(), &code.options);
    // opencl3 also fails a good build that has no kernels to name.
    if let Err(error) = built
        && program.get_build_status(context.default_device()) != Ok(CL_BUILD_SUCCESS)
    {
        *failure_log = program.get_build_log(context.default_device()).unwrap_or_default();
        return Err(during("clBuildProgram")(error));
    }
    Ok(program)
}
