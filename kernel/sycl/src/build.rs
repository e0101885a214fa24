//! From a cell to an executable: out of the cache, by the quick way, or by the plain command.

use crate::dpcpp::{self, Compiler};
use crate::tool::run_tool;
use crate::{CELL_FILE, Cell, Program, cache, diagnosis, inputs, interrupted};
use clbook_process::Scratch;
use clbook_report::{Code, Diagnostic, Result};
use std::io;
use std::path::{Path, PathBuf};

const SOURCE: &str = "cell.cpp";
const HEADERS: &str = "headers.txt";

pub struct Built {
    /// `None` if the compiler refused the program.
    pub executable: Option<PathBuf>,
    pub log: String,
    _scratch: Option<Scratch>,
}

pub fn build(compiler: &Compiler, program: &Program, cell: &mut dyn Cell) -> Result<Built> {
    let text = format!("#line 1 \"{CELL_FILE}\"\n{}\n\n{}", program.code, dpcpp::EPILOGUE);

    let paths = inputs::search_paths();
    let key = cache::key(
        [compiler.identity.as_str(), dpcpp::FLAGS, &paths, &text]
            .into_iter()
            .chain(program.compiler_options()),
    );
    if let Some((executable, log)) = cache::find(&key) {
        return Ok(Built { executable: Some(executable), log, _scratch: None });
    }
    let scratch = Scratch::new().map_err(no_folder)?;
    let folder = scratch.path();
    let (executable, log) =
        compile(compiler, program, &text, folder, cell).map_err(|error| match error.kind() {
            io::ErrorKind::Interrupted => interrupted("the compiler"),
            _ => Diagnostic::error(Code::NoSycl, format!("cannot run the SYCL compiler: {error}"))
                .help("check that it is still installed, and that the temporary folder has room"),
        })?;
    if let Some(executable) = executable.as_ref().filter(|_| inputs::are_only_headers(program))
        && let Ok(root) = cache::root()
        && let Some(headers) =
            inputs::record(&folder.join(HEADERS), &folder.join(SOURCE), &[folder, &root])
    {
        // Without a cache, the cell is only slower next time.
        let _ = cache::store(&key, executable, &log, &headers);
    }
    Ok(Built { executable, log, _scratch: Some(scratch) })
}

fn no_folder(error: io::Error) -> Diagnostic {
    let (folder, cause) = (std::env::temp_dir(), error.kind());
    let message = format!(
        "SYCL cells are compiled in {}, which cannot be written ({cause})",
        folder.display()
    );
    Diagnostic::error(Code::NoSycl, message).help(
        "make that folder writable and run the cell again, or start Jupyter with TMPDIR set to one that is",
    )
}

/// The executable, unless the compiler refused the program, and the log.
fn compile(
    compiler: &Compiler,
    program: &Program,
    text: &str,
    scratch: &Path,
    cell: &mut dyn Cell,
) -> io::Result<(Option<PathBuf>, String)> {
    let (source, executable) = (scratch.join(SOURCE), scratch.join("program"));
    std::fs::write(&source, text)?;
    let command = || {
        let mut command = compiler.command(program, &source, &executable);
        command.env("TMPDIR", scratch);
        inputs::list_headers(&mut command, &scratch.join(HEADERS));
        command
    };
    let mut log = String::new();
    let quick = dpcpp::quick::suits(compiler, program)
        .then(|| dpcpp::quick::compile(compiler, command(), scratch, cell, &mut log));
    let succeeded = match quick {
        Some(Ok(true)) => true,
        Some(Ok(false)) if diagnosis::blames_the_cell(&log) => false,
        // Any other trouble may be the quick way's own. After an interrupt, this ends at once too.
        _ => {
            cell.status(Some("Compiling…"));
            log.clear();
            run_tool(command(), &cell.interrupt(), &mut log)?
        }
    };
    let log = compiler.shorten_paths(&log.replace(&*scratch.to_string_lossy(), "…"));
    Ok(((succeeded && executable.is_file()).then_some(executable), log))
}
