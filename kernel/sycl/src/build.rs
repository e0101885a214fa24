//! From a cell to an executable: out of the cache, by the quick way, or by the plain command.

use crate::dpcpp::{self, Compiler};
use crate::{Cell, Program, cache, diagnosis, interrupted};
use clbook_process::{Scratch, supervisor};
use clbook_report::{Diagnostic, Interrupt, Result};
use std::io;
use std::path::PathBuf;
use std::process::Command;

/// The name by which logs know the cell.
pub const CELL_FILE: &str = "cell";
const LONGEST_LOG: usize = 200_000;

pub struct Built {
    /// `None` if the compiler refused the program.
    pub executable: Option<PathBuf>,
    pub log: String,
    _scratch: Option<Scratch>,
}

/// Runs a tool, adds what it says to `log`, and tells whether it succeeded.
pub fn run_tool(command: Command, interrupt: &Interrupt, log: &mut String) -> io::Result<bool> {
    let mut said = Vec::new();
    let status = supervisor::run(command, interrupt, &mut |_, bytes| {
        said.extend(bytes.iter().take(LONGEST_LOG - said.len()))
    })?;
    log.push_str(&String::from_utf8_lossy(&said));
    status.map(|status| status.success()).ok_or(io::ErrorKind::Interrupted.into())
}

pub fn build(compiler: &Compiler, program: &Program, cell: &mut dyn Cell) -> Result<Built> {
    let text = format!("#line 1 \"{CELL_FILE}\"\n{}\n\n{}", program.code, dpcpp::EPILOGUE);
    let options = program.options.iter().map(String::as_str);
    let key = cache::key([compiler.identity.as_str(), &text].into_iter().chain(options));
    let cacheable = !reads_other_files(program);
    if let Some((executable, log)) = cache::find(&key).filter(|_| cacheable) {
        return Ok(Built { executable: Some(executable), log, _scratch: None });
    }
    let built = compile(compiler, program, &text, cell).map_err(|error| match error.kind() {
        io::ErrorKind::Interrupted => interrupted("the compiler"),
        _ => Diagnostic::error("no-sycl", format!("cannot run the SYCL compiler: {error}"))
            .help("check that it is still installed, and that the temporary folder has room"),
    })?;
    if let Some(executable) = built.executable.as_ref().filter(|_| cacheable) {
        // Without a cache, the cell is only slower next time.
        let _ = cache::store(&key, executable, &built.log);
    }
    Ok(built)
}

/// The cache cannot tell when the learner's own headers or libraries change.
fn reads_other_files(program: &Program) -> bool {
    let is_local_include = |line: &str| {
        let directive = line.trim_start().strip_prefix('#').map(str::trim_start);
        let name = directive.and_then(|it| it.strip_prefix("include")).map(str::trim_start);
        name.is_some_and(|name| !name.starts_with('<') || name[1..].starts_with(['/', '.']))
    };
    // A comma passes anything on, as in `-Wl,libmine.a`.
    let is_plain = |option: &str| {
        ["-D", "-O", "-W", "-f", "-g", "-std"].iter().any(|start| option.starts_with(start))
            && !(option.starts_with("-W") && option.contains(','))
    };
    program.code.lines().any(is_local_include) || !program.compiler_options().all(is_plain)
}

fn compile(
    compiler: &Compiler,
    program: &Program,
    text: &str,
    cell: &mut dyn Cell,
) -> io::Result<Built> {
    let scratch = Scratch::new()?;
    let (source, executable) = (scratch.path().join("cell.cpp"), scratch.path().join("program"));
    std::fs::write(&source, text)?;
    let command = || {
        let mut command = compiler.command(program, &source, &executable);
        command.env("TMPDIR", scratch.path());
        command
    };
    let mut log = String::new();
    let quick = dpcpp::quick::suits(compiler, program)
        .then(|| dpcpp::quick::compile(compiler, command(), scratch.path(), cell, &mut log));
    let succeeded = match quick {
        Some(Ok(true)) => true,
        Some(Ok(false)) if diagnosis::blames_the_cell(&log) => false,
        // Any other trouble may be the quick way's own. After an interrupt, this ends at once too.
        _ => {
            cell.status(Some(if program.is_checked() {
                "Compiling with the memory checker…"
            } else {
                "Compiling…"
            }));
            log.clear();
            run_tool(command(), &cell.interrupt(), &mut log)?
        }
    };
    let log = compiler.shorten_paths(&log.replace(&*scratch.path().to_string_lossy(), "…"));
    Ok(Built {
        executable: (succeeded && executable.is_file()).then_some(executable),
        log,
        _scratch: Some(scratch),
    })
}
