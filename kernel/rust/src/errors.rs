//! The ways in which a Rust cell fails, as diagnostics.

use clbook_report::{Code, Diagnostic, Source, Span, words};
use clbook_rust_wire::{CompileError, Mark, NEVER_RUN};
use std::sync::Arc;

const KEPT: &str = "kernels, buffers and variables are kept";

pub fn rejected(error: &CompileError, source: &Arc<Source>) -> Diagnostic {
    let span = |mark: &Mark| {
        let (line, text) = (source.line_range(mark.line), source.line(mark.line));
        let offset = |column: usize| {
            text.char_indices()
                .nth(column.saturating_sub(1))
                .map_or(line.end, |(at, _)| line.start + at)
        };
        Span::new(source, offset(mark.column)..mark.end_column.map_or(line.end, offset))
    };
    let explained = error
        .code
        .iter()
        .map(|code| format!("rustc calls this {code}; a cell with `:explain` says more"));
    let mut help: Vec<String> = error.help.iter().cloned().chain(explained).collect();
    if help.is_empty() {
        help.push("this cell is Rust; for OpenCL C, make `%%opencl` its first line".to_owned());
    }
    let mut diagnostic =
        Diagnostic::error(Code::CompileError, &error.message).help(help.join("\n"));
    if let Some((first, others)) = error.marks.split_first() {
        diagnostic = diagnostic.at(span(first)).label(&first.label);
        diagnostic.related.extend(others.iter().map(|mark| (span(mark), mark.label.clone())));
    }
    diagnostic
}

pub fn failed(complaint: &str) -> Diagnostic {
    let (first, rest) = complaint
        .trim()
        .split_once('\n')
        .unwrap_or((complaint.trim(), "`:help` lists evcxr's commands"));
    Diagnostic::error(Code::CompileError, first).help(words::clip(rest, 4000))
}

pub fn panicked(message: &str) -> Diagnostic {
    Diagnostic::error(Code::RustPanic, format!("the cell panicked: {}", words::clip(message, 2000)))
        .help("variables from earlier cells are kept; those of this cell are not")
}

/// evcxr does not tell which `?` it was, so the line is known only if there is one candidate.
pub fn returned_early(message: &str, source: &Arc<Source>) -> Diagnostic {
    let mut marks = source
        .text
        .match_indices('?')
        .filter(|(at, _)| source.text[..*at].ends_with(')'))
        .map(|(at, _)| at);
    let only = marks.next().filter(|_| marks.next().is_none());
    Diagnostic::error(
        Code::RustError,
        format!("a `?` ended the cell: {}", words::clip(message, 2000)),
    )
    .at(only.map(|at| Span::new(source, at..at + 1)))
    .help("variables from earlier cells are kept; those of this cell are not")
}

pub fn crashed(how: &str) -> Diagnostic {
    let how = how.rsplit("status: ").next().unwrap_or(how).trim();
    Diagnostic::error(Code::RustCrash, format!("the process that runs Rust cells ended ({how})"))
        .help(KEPT)
}

pub fn unavailable(message: String) -> Diagnostic {
    Diagnostic::error(Code::NoRust, message).because("OpenCL cells work without it")
}

pub fn interrupted() -> Diagnostic {
    Diagnostic::error(Code::Interrupted, "the Rust cell was interrupted").help(KEPT)
}

pub fn unanswered() -> Diagnostic {
    Diagnostic::error(Code::RustError, "nobody answered the prompt")
        .help("run the cell in a front end that can ask for input, such as JupyterLab")
}

pub fn never_run() -> Diagnostic {
    let [message, help] = NEVER_RUN;
    Diagnostic::warning(Code::CompileWarning, message).help(help)
}

pub fn dropped_error() -> Diagnostic {
    Diagnostic::warning(Code::RustError, "this call failed, and nothing looks at its error")
        .help("put `?` after it to see the error, or `let _ =` before it to ignore it")
}

/// The line of the cell that evcxr copied to a line of the file that it compiled.
pub fn locate(generated: &str, line: usize, source: &Arc<Source>) -> Option<Span> {
    let above: Vec<&str> = generated.lines().take(line).map(str::trim).collect();
    let wanted = above.last().filter(|text| !text.is_empty())?;
    let repeats = above.iter().filter(|text| *text == wanted).count();
    // evcxr puts each statement on a line of its own, and wraps the last one.
    let same = |text: &str| text.contains(wanted) || (text.len() > 3 && wanted.contains(text));
    let lines: Vec<usize> =
        (1..=source.line_count()).filter(|&n| same(source.line(n).trim())).collect();
    Some(Span::of_line(source, *lines.get(repeats - 1).or(lines.first())?))
}
