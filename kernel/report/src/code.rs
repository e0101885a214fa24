//! The registry of diagnostic codes. A new code is a line here and its page,
//! `docs/diagnostics/NAME.md`.

use std::fmt;

macro_rules! codes {
    ($($variant:ident $name:literal $meaning:literal)*) => {
        /// The kind of a diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $(#[doc = $meaning] $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            /// Stable: graders and lessons match on it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }

            /// One sentence of Markdown.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Code::$variant => $meaning,)*
                }
            }
        }
    };
}

codes! {
    AddressSpace "address-space" "A pointer or variable names the wrong kind of memory, or none."
    ArgumentCount "argument-count" "A launch has more or fewer arguments than the kernel has parameters."
    ArgumentType "argument-type" "An argument does not have its parameter's type."
    Arithmetic "arithmetic" "A calculation has no defined result, such as an integer divided by zero."
    BadFile "bad-file" "`load` cannot fill the buffer from that file."
    BadValue "bad-value" "A value does not fit its type or its buffer."
    BarrierDivergence "barrier-divergence" "Only some work-items of a group reach a barrier."
    CompileError "compile-error" "The OpenCL, SYCL or Rust compiler refused the cell."
    CompileWarning "compile-warning" "The compiler accepted code that is probably a slip."
    CudaSyntax "cuda-syntax" "The cell uses CUDA's words."
    DataRace "data-race" "Work-items use the same memory in no fixed order, and one writes it."
    DeviceCrash "device-crash" "A kernel or a build crashed the driver."
    DeviceMismatch "device-mismatch" "The device and the checker computed different values."
    DevicePointer "device-pointer" "Host code reads or writes memory that only the device can reach."
    DirectiveSyntax "directive-syntax" "A directive is not written in its form."
    DriverError "driver-error" "The driver refused a call that should work."
    DynamicMemory "dynamic-memory" "A kernel asks for memory while it runs."
    ExpectationFailed "expectation-failed" "A buffer does not hold what `%expect` says."
    ExportRefused "export-refused" "`%export` has no launch, or would overwrite files."
    HostIo "host-io" "A kernel uses the host's streams, files or headers."
    HostPointer "host-pointer" "A host address is sent to the device."
    InternalError "internal-error" "clbook itself has a bug."
    Interrupted "interrupted" "The cell was stopped from outside."
    LaunchShape "launch-shape" "A launch's dimensions are not those that the kernel asks about."
    LimitExceeded "limit-exceeded" "Something is larger than clbook or the device allows."
    LocalInitializer "local-initializer" "A `local` variable has an initialiser."
    MayHang "may-hang" "Work-items wait for each other in a loop."
    MisalignedAccess "misaligned-access" "A value is read or written at an address that does not suit its type."
    MissingWait "missing-wait" "A result is used, or a program ends, with no wait for the copy or kernel behind it."
    NoDevice "no-device" "No OpenCL driver offers a device."
    NoRust "no-rust" "A Rust cell cannot run, since Rust is missing."
    NoSycl "no-sycl" "A SYCL cell cannot run, since no SYCL compiler was found."
    NoTrace "no-trace" "`%trace`, `%profile` or `%step` lacks the checker, or the checker cannot run the kernel."
    NotChecked "not-checked" "The launch ran, but the checker did not follow all of it."
    OutOfBounds "out-of-bounds" "An index lies outside its buffer or array."
    OutputLimit "output-limit" "The cell printed or displayed more than a cell shows."
    PrintfFormat "printf-format" "A `printf` format does not suit its values."
    PrintfTruncated "printf-truncated" "The device's `printf` buffer filled up, and output was lost."
    PrivateMemory "private-memory" "A work-item's own variables are too large."
    ProgramFailed "program-failed" "A SYCL program crashed, threw an exception or exited with an error."
    Recursion "recursion" "A function calls itself."
    RustCrash "rust-crash" "The process that runs Rust cells ended."
    RustError "rust-error" "A call in a Rust cell failed."
    RustPanic "rust-panic" "A Rust cell panicked."
    SaveRefused "save-refused" "`%save` would overwrite a file, or cannot write that one."
    StaleKernel "stale-kernel" "A launch names a kernel whose latest text did not build."
    SuspiciousInitializer "suspicious-initializer" "An initialiser does not do what it seems to."
    TypographicCharacter "typographic-character" "Copied code holds a look-alike character."
    UndefinedSampling "undefined-sampling" "A sampler's flags do not suit how the image is read."
    UninitializedRead "uninitialized-read" "A value is used before anything set it."
    UnknownName "unknown-name" "No directive, kernel, buffer, type or device has that name."
    Unsupported "unsupported" "The code is valid OpenCL C, but this device lacks what it needs."
    VariablesLost "variables-lost" "Rust variables of earlier cells no longer exist."
    WorkSize "work-size" "The global and local sizes do not fit each other or the device."
    WrongCellType "wrong-cell-type" "OpenCL C or a directive stands in a Rust cell."
}

impl Code {
    pub fn named(name: &str) -> Option<Code> {
        Code::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// The file in docs/diagnostics/ that explains the code.
    pub fn page(self) -> String {
        format!("{self}.md")
    }

    /// A Markdown table of every code and its meaning, with `cell` for the first column.
    pub fn index(cell: impl Fn(Code) -> String) -> String {
        let row = |code: &Code| format!("| {} | {} |\n", cell(*code), code.meaning());
        format!("| code | meaning |\n|---|---|\n{}", String::from_iter(Code::ALL.iter().map(row)))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::Code;
    use std::collections::BTreeSet;
    use std::fs;

    const PAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/diagnostics");

    #[test]
    fn names_are_sorted_and_distinct() {
        assert!(Code::ALL.is_sorted_by(|one, next| one.name() < next.name()));
    }

    #[test]
    fn codes_and_pages_pair_off() {
        let files = fs::read_dir(PAGES).unwrap().map(|entry| entry.unwrap().file_name());
        let found = BTreeSet::from_iter(files.map(|name| name.into_string().unwrap()));
        let pages = Code::ALL.iter().map(|code| code.page());
        assert_eq!(found, pages.chain(["README.md".to_owned()]).collect());
    }

    #[test]
    fn the_manual_has_the_index() {
        let index = Code::index(|code| format!("[`{code}`]({})", code.page()));
        let manual = fs::read_to_string(format!("{PAGES}/README.md")).unwrap();
        assert!(
            manual.contains(&format!("\n\n{index}\n")),
            "README.md's table should be:\n{index}"
        );
    }
}
