//! The `clbook` command.

// These panic on a closed pipe, which `clbook_report::terminal` does not.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod cache;
mod doctor;
mod editor;
mod kernelspec;

use anyhow::Context;
use clap::{Parser, Subcommand};
use clbook_course::Command::{Build, Check};
use clbook_notebook::Notebook;
use clbook_process::supervisor;
use clbook_protocol::{About, LanguageInfo};
use clbook_report::terminal::complain;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// A Jupyter kernel for learning OpenCL.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Register this program with Jupyter, as the kernel `clbook`
    Install(kernelspec::Place),
    /// Remove that registration
    Uninstall(kernelspec::Place),
    /// Try each part, and say how to mend what does not work
    Doctor,
    /// List the course, write or restore its notebooks, or prove and build lessons
    Lessons {
        #[command(subcommand)]
        command: Option<clbook_course::Command>,
    },
    /// Serve a notebook; Jupyter runs this
    Kernel { connection_file: PathBuf },
    #[command(name = clbook_device::worker::SUBCOMMAND, hide = true)]
    Worker,
    #[command(name = clbook_device::simulated::SUBCOMMAND, hide = true)]
    Simulator,
    #[command(name = supervisor::SUBCOMMAND, hide = true)]
    Supervise { program: OsString, arguments: Vec<OsString> },
}

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    let _cache = match command {
        Command::Install(_)
        | Command::Doctor
        | Command::Kernel { .. }
        | Command::Lessons { command: Some(Check { .. } | Build { .. }) } => {
            // SAFETY: no thread has been started yet.
            unsafe { cache::settle() }
        }
        _ => None,
    };
    let result = match command {
        Command::Install(place) => kernelspec::install(&place),
        Command::Uninstall(place) => kernelspec::uninstall(&place),
        Command::Doctor => doctor::run(),
        Command::Lessons { command } => {
            command.unwrap_or_default().run(&|| Box::new(Notebook::new(Default::default())))
        }
        Command::Kernel { connection_file } => serve(&connection_file),
        Command::Supervise { program, arguments } => {
            supervisor::main(&program, &arguments).map_err(Into::into)
        }
        Command::Simulator => clbook_device::simulated::main().map_err(Into::into),
        Command::Worker => clbook_device::worker::main().map_err(Into::into),
    };
    if let Err(error) = &result {
        complain(format!("clbook: {error:#}"));
    }
    ExitCode::from(u8::from(result.is_err()))
}

fn serve(connection_file: &Path) -> anyhow::Result<()> {
    let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(connection_file)?)?);
    let connection = read().with_context(|| {
        format!("cannot read the connection file {}", connection_file.display())
    })?;
    let version = env!("CARGO_PKG_VERSION");
    let language: LanguageInfo = serde_json::from_value(serde_json::json!({
        "name": kernelspec::LANGUAGE, "version": env!("CARGO_PKG_RUST_VERSION"), "mimetype": "text/rust",
        "file_extension": ".rs", "pygments_lexer": "rust", "codemirror_mode": "rust",
    }))?;
    let banner = format!("clbook {version}: OpenCL, SYCL and Rust cells. `%help` tells more.");
    let debugger = clbook_notebook::debugger();
    clbook_protocol::serve(
        &connection,
        About { implementation: "clbook", version, banner, language },
        debugger.clone(),
        |interrupt| Notebook::new(interrupt).with_debugger(debugger).with_learner(),
    )
}
