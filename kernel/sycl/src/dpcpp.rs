//! Intel's DPC++: where it is, how it is called, and what its programs need to run.

pub mod quick;

use crate::tool::run_tool;
use crate::{Program, interrupted};
use clbook_process::supervisor;
use clbook_report::{Code, Diagnostic, Interrupt, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Follows the learner's code in every program.
pub const EPILOGUE: &str = include_str!("dpcpp/epilogue.hpp");

const SETTING: &str = "CLBOOK_SYCL_CXX";
/// The checker needs the kernels' names and lines and the host's lines, and an optimiser would delete
/// the evidence of mistakes. With a learner's `-O2`, the driver still optimises the kernels. Only the names
/// of blocks tell `%step` whether a condition held.
pub const FLAGS: &str = "-fsycl -O0 -Xarch_host -gline-tables-only -Xarch_device -g -fno-sycl-early-optimizations \
    -fno-discard-value-names -iquote. -Wuninitialized -Wno-deprecated-declarations -fno-color-diagnostics";

pub struct Compiler {
    program: PathBuf,
    /// The folder that holds `bin` and `lib`.
    prefix: PathBuf,
    /// Its path and what it says of its version.
    pub identity: String,
}

impl Compiler {
    pub fn find(interrupt: &Interrupt) -> Result<Compiler> {
        let missing = |message: String| {
            Diagnostic::error(Code::NoSycl, message).because("OpenCL and Rust cells work without one").help(format!(
                "run `./install.sh --with-sycl` in clbook's folder, which installs Intel's DPC++ (3.1 GB, proprietary),\n\
                 or set {SETTING} to the path of your own `icpx`"
            ))
        };
        let program = match std::env::var_os(SETTING).filter(|chosen| !chosen.is_empty()) {
            Some(chosen) => which::which(&chosen)
                .map_err(|_| missing(format!("{SETTING} is {chosen:?}, which is not a program")))?,
            None => {
                let installed = || {
                    which::which(
                        std::env::current_exe().ok()?.parent()?.with_file_name("sycl/bin/icpx"),
                    )
                    .ok()
                };
                which::which("icpx")
                    .ok()
                    .or_else(installed)
                    .ok_or_else(|| missing("there is no SYCL compiler here".to_owned()))?
            }
        };
        let (mut command, mut identity) =
            (supervisor::command(&program), format!("{}\n", program.display()));
        command.arg("--version");
        match run_tool(command, interrupt, &mut identity) {
            Ok(true) => {}
            _ if interrupt.is_raised() => return Err(interrupted("the compiler")),
            _ => {
                return Err(missing(format!(
                    "the SYCL compiler {} does not run",
                    program.display()
                )));
            }
        }
        let real = program.canonicalize().unwrap_or(program.clone());
        Ok(Compiler {
            prefix: real.ancestors().nth(2).unwrap_or(&real).to_owned(),
            program,
            identity,
        })
    }

    /// The plain command. The learner's options come last, and so can override `-O0`.
    pub fn command(&self, program: &Program, source: &Path, executable: &Path) -> Command {
        let mut command = supervisor::command(&self.program);
        command.args(FLAGS.split_whitespace());
        command.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(self.prefix.join("lib"));
        // The functions that the epilogue stands in front of.
        let wrapped = EPILOGUE
            .lines()
            .filter_map(|line| line.strip_prefix("CLBOOK_WRAP(")?.split(',').next());
        let constructors = wrapped
            .flat_map(|rest| [1, 2].map(|variant| format!("_ZN4sycl3_V15queueC{variant}{rest}")));
        command.args(
            constructors.chain(["main".to_owned()]).map(|symbol| format!("-Wl,--wrap={symbol}")),
        );

        command.arg(source).arg("-o").arg(executable).args(program.compiler_options());
        command
    }

    pub fn run_command(&self, executable: &Path) -> Command {
        let mut command = supervisor::command(executable);
        // An inherited list of drivers, such as PoCL alone, would leave SYCL with no device.
        let drivers = self.prefix.join("etc/OpenCL/vendors");
        command.envs(drivers.is_dir().then_some(("OCL_ICD_VENDORS", drivers)));
        // A buffer is then a copy, as on a GPU, so the host cannot see a kernel's results in it by luck.
        command.env("SYCL_HOST_UNIFIED_MEMORY", "0");
        // From the runtime's own cache, a program would reach the layer as a binary.
        command.env("SYCL_CACHE_PERSISTENT", "0");
        command
    }

    /// A notebook that is handed on should not name its author's folders.
    pub fn shorten_paths(&self, log: &str) -> String {
        let folders = std::iter::once(self.prefix.clone()).chain(dirs::cache_dir());
        let log = log.replace("bin/compiler/../../", "");
        folders.fold(log, |log, folder| log.replace(&format!("{}/", folder.display()), "…/"))
    }
}
