//! Having clang read a program as a device's own compiler does.

use serde::{Deserialize, Serialize};

/// What the compiler's log and the module call the program.
pub const FILE: &str = "<kernel>";

/// Whether a file in a module is the program itself. The module puts a folder before its name.
pub fn is_program(file: &str) -> bool {
    file.ends_with(FILE)
}

const ALWAYS: &str = "-cc1 -triple spir64 -x cl -finclude-default-header -fdeclare-opencl-builtins -O0 -fgnu89-inline \
    -debug-info-kind=limited -dwarf-version=4 -fno-caret-diagnostics -ferror-limit 20 -disable-free -emit-llvm-bc -o - -";

/// Ways around what llvm-spirv cannot translate.
const BARRIERS: &str = include_str!("detours/barriers.cl");
const EXCHANGES: &str = include_str!("detours/exchanges.cl");

/// A kernel that is not the program's. llvm-spirv 15 crashes on a kernel's sampler parameter if it
/// met the type anywhere else first, as in a function above the kernel.
pub const FIRST_KERNEL: &str = "clbook_first";

/// Options that change nothing for a simulator.
const IDLE: &str = "-cl-opt-disable -cl-mad-enable -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only \
    -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt -cl-kernel-arg-info -cl-strict-aliasing \
    -cl-uniform-work-group-size -cl-no-subgroup-ifp -g";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub text: String,
    /// As for `clBuildProgram`.
    pub options: String,
    pub dialect: Dialect,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Dialect {
    /// The simulator's own, when it is the device: OpenCL C 3.0. Unless the options name a version,
    /// a pointer is not generic, so that a missing `global` is an error as it is on most devices.
    Own,
    /// That of a device which has built the program, so that no complaint is of use.
    Of {
        /// 120, 200 or 300. The options may name another.
        standard: u32,
        has_doubles: bool,
        /// Those of its macros that clang may lack, with their bodies.
        macros: Vec<(String, String)>,
    },
}

impl Source {
    /// Its arguments and its input, or an option that is not known. Whatever can goes in the input,
    /// so that one waiting process suits nearly any program.
    pub(crate) fn for_clang(&self, version: u32) -> Result<(Vec<String>, String), String> {
        let mut arguments: Vec<String> = ALWAYS.split_whitespace().map(str::to_owned).collect();
        arguments.extend((version == 15).then(|| "-no-opaque-pointers".to_owned()));
        // Otherwise a `float3` is read and written as four.
        arguments.extend((version < 20).then(|| "-fpreserve-vec3-type".to_owned()));
        let (mut prelude, mut named) = (BARRIERS.to_owned(), None);
        if version < 19 && ["atomic_float", "atomic_double"].iter().any(|it| self.text.contains(it))
        {
            prelude += EXCHANGES;
        }
        if version == 15 && self.text.contains("sampler_t") {
            prelude += &format!("kernel void {FIRST_KERNEL}(sampler_t sampler) {{}}\n");
        }
        let mut options = shlex::split(&self.options).ok_or(&self.options)?.into_iter();
        while let Some(option) = options.next() {
            let mut value = || {
                if option.len() > 2 {
                    option[2..].to_owned()
                } else {
                    options.next().unwrap_or_default()
                }
            };
            match option.get(..2).unwrap_or_default() {
                "-D" => {
                    let value = value();
                    let (name, body) = value.split_once('=').unwrap_or((&value, "1"));
                    prelude += &format!("#define {name} {body}\n");
                }
                "-U" => prelude += &format!("#undef {}\n", value()),
                "-I" => arguments.extend(["-I".to_owned(), value()]),
                "-W" | "-w" if self.dialect == Dialect::Own => arguments.push(option),
                _ if option.starts_with("-cl-std=") => named = Some(option),
                _ if option == "-cl-single-precision-constant" => arguments.push(option),
                _ if option == "-cl-fast-relaxed-math" => {
                    prelude += "#define __FAST_RELAXED_MATH__ 1\n"
                }
                _ if self.dialect == Dialect::Own
                    && !IDLE.split_whitespace().any(|it| it == option) =>
                {
                    return Err(option);
                }
                _ => {}
            }
        }
        match &self.dialect {
            Dialect::Own => {
                let plain = "-cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue";
                arguments.extend(named.is_none().then(|| plain.to_owned()));
                arguments.push(named.unwrap_or("-cl-std=CL3.0".to_owned()));
                prelude += "#define __OPENCL_VERSION__ 300\n#define __IMAGE_SUPPORT__ 1\n";
                // Later versions define it themselves.
                if version == 14 {
                    prelude += "#define __opencl_c_work_group_collective_functions 1\n";
                }
            }
            Dialect::Of { standard, has_doubles, macros } => {
                arguments.push(named.unwrap_or(format!(
                    "-cl-std=CL{}.{}",
                    standard / 100,
                    standard / 10 % 10
                )));
                arguments.push("-Wno-everything".to_owned());
                arguments.extend(
                    (!has_doubles).then(|| "-cl-ext=-cl_khr_fp64,-__opencl_c_fp64".to_owned()),
                );
                prelude += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
                prelude.extend(macros.iter().map(|(name, body)| {
                    // The rest of clang's own decide which built-ins it declares.
                    match name.ends_with("_VERSION__") {
                        true => format!("#undef {name}\n#define {name} {body}\n"),
                        false => format!("#ifndef {name}\n#define {name} {body}\n#endif\n"),
                    }
                }));
            }
        }
        Ok((
            arguments,
            format!("#line 1 \"<command line>\"\n{prelude}#line 1 \"{FILE}\"\n{}", self.text),
        ))
    }
}
