//! The Jupyter messaging protocol, version 5.4, for any [`Language`].
//!
//! The sockets live on the calling thread. The language has a thread of its own, so that control
//! and heartbeat answer while a cell runs.

// These panic on a closed pipe, which `clbook_report::terminal` does not.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod history;
mod iopub;
mod requests;
mod server;
mod shell;
mod wire;

pub use jupyter_protocol::{ConnectionInfo, LanguageInfo};

use clbook_report::{DebugAdapter, Interrupt, Language};

/// What `kernel_info` tells clients.
pub struct About {
    /// Also the key under which an `execute_reply`'s metadata lists the diagnostics.
    pub implementation: &'static str,
    pub version: &'static str,
    pub banner: String,
    pub language: LanguageInfo,
}

/// Serves until a client asks for shutdown or the launching Jupyter is gone.
pub fn serve<L: Language>(
    connection: &ConnectionInfo,
    about: About,
    debugger: impl DebugAdapter,
    start: impl FnOnce(Interrupt) -> L + Send + 'static,
) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(server::run(connection, about, debugger, start))
}
