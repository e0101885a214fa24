//! Running a built program, and what its end says.

use crate::dpcpp::Compiler;
use crate::lines::Lines;
use crate::watching::Watching;
use crate::{CELL_FILE, Cell, Program, diagnosis, interrupted};
use clbook_checker::Checker;
use clbook_diagnosis::sycl::{Scene, Text, refused_size, unawaited_copy};
use clbook_process::{Child, describe_exit, supervisor};
use clbook_report::{Code, Diagnostic, Result, Stream, words};
use clbook_watcher::{Listener, Watcher, wire};
use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Instant;

const KEPT_STDERR: usize = 1 << 20;

pub fn run(
    compiler: &Compiler,
    program: &Program,
    executable: &Path,
    checker: &mut Checker,
    cell: &mut dyn Cell,
) -> Result<()> {
    let bytes = std::fs::read(executable).unwrap_or_default();
    let lines = Lines::new(&bytes);
    let scene = Scene {
        text: Text::new(&program.source, &program.code),
        locate: Box::new(|calls| lines.locate(calls)),
    };
    let mut command = compiler.run_command(executable);
    // Without the layer the program runs as it is, and gets a note.
    let watcher = (checker.is_present() && program.wish() != Some(false))
        .then(Watcher::new)
        .and_then(io::Result::ok);
    let layer = watcher.as_ref().and_then(|it| it.listen().ok());
    if let Some(watcher) = watcher.as_ref().filter(|_| layer.is_some()) {
        command.envs(watcher.environment()).env(wire::PADDING_VARIABLE, "1");
    }
    let (mut watching, mut stderr) = (Watching::new(program, &scene, checker), Vec::new());
    let ended = Child::spawn(command)
        .and_then(|child| follow(child, layer, &mut watching, &mut stderr, cell));
    cell.status(None);
    let status =
        ended.map_err(|error| failed(format!("the program could not be started: {error}")))?;
    let (stderr, is_interrupted) =
        (String::from_utf8_lossy(&stderr), status.is_none() && cell.interrupt().is_raised());
    let refusal = watching
        .refused
        .as_ref()
        .zip(exception(&stderr))
        .and_then(|(launch, what)| refused_size(&scene, launch, &what));
    let stopped = watching.progress.explain(interrupted("the program"));
    let mut found = watching.conclude(is_interrupted);
    if let Some(copy) = unawaited_copy(&scene.text).filter(|_| program.wish() != Some(false)) {
        // The layer may have met the same copy: at this use, or later, as the memory is freed.
        found.retain(|it| it.is_error() || it.related != copy.related);
        if !found.iter().any(|it| it.is_error() && it.line() == copy.line()) {
            found.push(copy);
        }
    }
    let is_explained = found.iter().any(Diagnostic::is_error);
    found.into_iter().for_each(|it| cell.report(it));
    match status {
        None if is_interrupted => Err(stopped),
        Some(status) if !status.success() && !is_explained => {
            Err(refusal.unwrap_or_else(|| explain_end(program, status, &stderr)))
        }
        _ => {
            diagnosis::missing_wait(program).into_iter().for_each(|it| cell.report(it));
            Ok(())
        }
    }
}

/// `None` if the program had to be stopped.
fn follow(
    mut child: Child,
    layer: Option<Listener>,
    watching: &mut Watching,
    stderr: &mut Vec<u8>,
    cell: &mut dyn Cell,
) -> io::Result<Option<ExitStatus>> {
    let (interrupt, links) = (cell.interrupt(), Vec::from_iter(layer.iter().map(AsFd::as_fd)));
    let mut print = |cell: &mut dyn Cell, stream, bytes: &[u8]| {
        if stream == Stream::Stderr {
            stderr.extend(bytes.iter().take(KEPT_STDERR - stderr.len()));
        }
        cell.print(stream, bytes);
    };
    while !interrupt.is_raised() && watching.hopeless_after.is_none_or(|end| Instant::now() < end) {
        if let Some(status) =
            supervisor::status(child.wait(&links, &mut |stream, bytes| print(cell, stream, bytes)))?
        {
            return Ok(Some(status));
        }
        if let Some((report, caller)) = layer.as_ref().and_then(Listener::accept) {
            child.drain(&mut |stream, bytes| print(cell, stream, bytes));
            watching.hear(report, caller, cell);
        }
        watching.progress.look(Some(&child)).inspect(|line| cell.status(Some(line)));
    }
    Ok(None)
}

fn exception(stderr: &str) -> Option<String> {
    stderr.rsplit_once("what():").map(|(_, what)| words::clip(what.trim(), 500))
}

fn failed(message: String) -> Diagnostic {
    Diagnostic::error(Code::ProgramFailed, message)
        .help("only this cell has failed; what it printed is above")
}

/// The line and the condition in the C library's `program: cell:25: int main(): Assertion `x' failed.`
fn failed_assertion(stderr: &str) -> Option<(usize, &str)> {
    let (place, condition) = stderr.lines().find_map(|line| line.split_once("Assertion `"))?;
    let line = place.split_once(&format!("{CELL_FILE}:"))?.1.split(':').next()?.parse().ok()?;
    Some((line, condition.rsplit_once(" failed")?.0.trim_end_matches(['\'', '`'])))
}

fn explain_end(program: &Program, status: ExitStatus, stderr: &str) -> Diagnostic {
    if let Some((line, condition)) = failed_assertion(stderr) {
        return failed(format!("the assertion `{condition}` does not hold")).at(program.line(line));
    }
    match (status.code(), exception(stderr)) {
        (None, Some(what)) if what.contains("No device of requested type") => Diagnostic::error(
            Code::NoDevice,
            "SYCL has no device of the kind that this program asks for",
        )
        .help("write `sycl::queue q;`, which takes the best device there is"),
        (None, Some(what)) => {
            failed(format!("the program threw an exception that nothing caught: {what}"))
        }
        (Some(code), _) => failed(format!("the program ended with status {code}")),
        (None, None) => failed(format!("the program {}", describe_exit(status))),
    }
}
