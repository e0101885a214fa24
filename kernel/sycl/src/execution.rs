//! Running a built program, and what its end says.

use crate::CELL_FILE;
use crate::dpcpp::{self, Compiler, tracer};
use crate::{Cell, Program, diagnosis, interrupted};
use clbook_process::{describe_exit, supervisor};
use clbook_report::{Code, Diagnostic, Result, Stream, words};
use std::path::Path;
use std::process::ExitStatus;

const KEPT_STDERR: usize = 1 << 20;

pub fn run(
    compiler: &Compiler,
    program: &Program,
    executable: &Path,
    cell: &mut dyn Cell,
) -> Result<()> {
    let (mut filter, mut stderr) = (tracer::Filter::default(), Vec::<u8>::new());
    let ended = supervisor::run(
        compiler.run_command(executable, program),
        &cell.interrupt(),
        &mut |stream, bytes| {
            if stream == Stream::Stdout {
                return cell.print(stream, &filter.feed(bytes));
            }
            stderr.extend(bytes.iter().take(KEPT_STDERR - stderr.len()));
            // The sanitizer writes here too, so under it the program's own lines are shown at the end.
            if !program.is_checked() {
                cell.print(stream, bytes);
            }
        },
    );
    let ((rest, host_pointers), stderr) = (filter.finish(), String::from_utf8_lossy(&stderr));
    cell.print(Stream::Stdout, &rest);
    if program.is_checked() {
        cell.print(Stream::Stderr, dpcpp::without_sanitizer(&stderr).as_bytes());
    }
    let status =
        ended.map_err(|error| failed(format!("the program could not be started: {error}")))?;
    let status = status.ok_or_else(|| interrupted("the program"))?;
    let mut found: Vec<Diagnostic> =
        host_pointers.into_iter().map(|line| diagnosis::host_pointer(program, line)).collect();
    found.extend(
        dpcpp::uninitialized_at(&stderr).map(|line| diagnosis::uninitialized(program, line)),
    );
    let explained = !found.is_empty();
    found
        .into_iter()
        .chain(diagnosis::missing_wait(program))
        .for_each(|diagnostic| cell.report(diagnostic));
    if status.success() || explained { Ok(()) } else { Err(explain_end(program, status, &stderr)) }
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
    let what = stderr.rsplit_once("what():").map(|(_, what)| words::clip(what.trim(), 500));
    match (status.code(), what) {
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
