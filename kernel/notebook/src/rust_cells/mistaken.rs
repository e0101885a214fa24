//! A cell that lacks its `%%` line, and so would be taken for Rust.

use super::literals;
use clbook_language::cell;
use clbook_language::lexer::{self, Token};
use clbook_report::{Code, Diagnostic, Result, Source, Span};
use std::sync::Arc;

/// Runs of tokens that no Rust has.
const SYCL: [&[&str]; 4] =
    [&["<", "sycl", "/"], &["CL", "/", "sycl"], &["sycl", "::", "queue"], &["namespace", "sycl"]];
const OPENCL: [&[&str]; 8] = [
    &["kernel", "void"],
    &["__kernel", "void"],
    &["kernel", "__attribute__"],
    &["__kernel", "__attribute__"],
    &["__global__", "void"],
    &["typedef", "struct"],
    &["#", "define"],
    &["#", "pragma", "OPENCL"],
];

pub fn check(source: &Arc<Source>, directives: &[&str]) -> Result<()> {
    let tokens: Vec<Token> = lexer::tokens(&source.text).collect();
    // Rust's strings can span lines and hold a whole kernel, so only what precedes the first counts.
    let first_string =
        tokens.iter().position(|token| token.kind == lexer::Kind::String).unwrap_or(tokens.len());
    let texts: Vec<&str> = tokens[..first_string].iter().map(|token| token.text).collect();
    let has = |runs: &[&[&str]]| {
        runs.iter().any(|run| texts.windows(run.len()).any(|window| window == *run))
    };
    let code = literals::blank(&source.text);
    let mut percent_lines = (code.split('\n').zip(1..))
        .filter(|(line, _)| line.trim_start().starts_with('%'))
        .map(|(_, number)| Span::of_line(source, number));
    if let Some(line) = percent_lines.clone().find(|line| line.text().starts_with("%%")) {
        return Err(cell::not_a_directive(&line, directives));
    }
    let is_directive = |line: &Span| {
        lexer::tokens(&line.text()[1..])
            .next()
            .is_some_and(|word| word.start == 0 && directives.contains(&word.text))
    };
    let (language, magic) = match (has(&SYCL), has(&OPENCL), percent_lines.find(is_directive)) {
        (true, ..) => ("SYCL", "%%sycl"),
        (_, true, _) => ("OpenCL C", "%%opencl"),
        (_, _, Some(line)) => {
            return Err(Diagnostic::error(Code::WrongCellType, "a Rust cell cannot hold a directive")
                .at(line)
                .help("put the directive in a cell of its own, where it sees the buffers that `cl::buffer` made"));
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::error(
        Code::WrongCellType,
        format!("this looks like {language}, but a cell with no `%%` line is Rust"),
    )
    .at(cell::first_line(source))
    .help(format!("add `{magic}` as the cell's first line")))
}
