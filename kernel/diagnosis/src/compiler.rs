//! A build log as diagnostics at the cell's own lines.

mod advice;
mod built_ins;
mod keywords;
mod lacking;
pub mod log;
mod overloads;
mod slips;
mod warnings;

use crate::{Known, Subject, driver_error};
use clbook_device::Build;
use clbook_language::{cell, lexer};
use clbook_report::{Code, Diagnostic, Severity, Span, words};
use clbook_source::{Place, Space};
use log::Entry;

const MOST_SHOWN: usize = 5;

/// A failed build's errors, or another's warnings.
fn complaints(build: &Build) -> Vec<Entry> {
    let mut entries = log::parse(&build.log);
    let severity = if build.kernels.is_err() { Severity::Error } else { Severity::Warning };
    // NVIDIA only warns of a call to an unknown function, and then fails to link it.
    for entry in entries.iter_mut().filter(|it| it.message.starts_with("implicit declaration")) {
        entry.severity = severity;
    }
    entries.retain(|entry| {
        entry.severity == severity && (entry.is_in_program() || severity == Severity::Error)
    });
    // `#pragma unroll` is a hint, and an optimiser that passes it over has found no fault.
    entries.retain(|entry| !entry.message.starts_with("loop not unrolled"));
    entries
}

/// A missing bracket or a misspelt keyword in a program that failed to build.
pub fn slip(subject: &Subject, build: &Build, known: &Known) -> Option<Diagnostic> {
    let errors = complaints(build);
    let directive = errors.first().and_then(|first| stray_directive(subject, first, known));
    let lacking = |first: &Entry| lacking::refused(subject, first, &place(subject, first), known);
    directive.or_else(|| {
        slips::find(subject, &errors).filter(|_| errors.first().and_then(lacking).is_none())
    })
}

pub fn diagnose(subject: &Subject, build: &Build, known: &Known) -> Vec<Diagnostic> {
    let mut found: Vec<Diagnostic> = Vec::new();
    for entry in &complaints(build) {
        let diagnostic = translate(subject, entry, known);
        let is_lacking = diagnostic.code == Code::Unsupported;
        if !found.iter().any(|earlier| follows(earlier, &diagnostic, entry)) {
            found.push(diagnostic);
        }
        // After a slip in the grammar or a feature that it lacks, the compiler is guessing.
        if found.len() == MOST_SHOWN
            || is_lacking
            || (entry.severity == Severity::Error && entry.is_syntax())
        {
            break;
        }
    }
    if let (Err(failure), []) = (&build.kernels, found.as_slice()) {
        let known_cause = lacking::unlinked(subject, &build.log, known)
            .or_else(|| lacking::version(&build.log, known))
            .or_else(|| unlinked(subject, &build.log))
            .or_else(|| too_much_local(subject, &build.log));
        found.push(known_cause.unwrap_or_else(|| {
            let mut diagnostic = driver_error::explain(failure);
            if failure.name().ends_with("OPTIONS") || build.log.contains("command line argument") {
                let options = words::clip(known.options, 200);
                diagnostic.message =
                    format!("the compiler does not accept the options `{options}`");
                diagnostic = diagnostic.help(driver_error::PORTABLE_OPTIONS);
            }
            match build.log.trim() {
                "" => diagnostic,
                log => diagnostic.because(format!("the compiler says: {}", words::clip(log, 2000))),
            }
        }));
    }
    found
}

fn translate(subject: &Subject, entry: &Entry, known: &Known) -> Diagnostic {
    if let Some(directive) = stray_directive(subject, entry, known) {
        return directive;
    }
    let (at, is_error) = (place(subject, entry), entry.severity == Severity::Error);
    if is_error
        && entry.is_in_program()
        && let Some(lack) = lacking::refused(subject, entry, &at, known)
    {
        return lack;
    }
    if is_error && let Some(clash) = built_ins::clash(subject, entry, &at) {
        return clash;
    }
    let code = if is_error { Code::CompileError } else { Code::CompileWarning };
    let span = entry.is_in_program().then(|| subject.span(&at));
    let plain = Diagnostic::new(entry.severity, code, &entry.message).at(span);
    let cured =
        entry.is_in_program().then(|| warnings::cure(&plain, subject, entry, &at)).flatten();
    cured.unwrap_or_else(|| advice::improve(plain, subject, entry, known))
}

/// An error at the end of the text belongs to the last of the C, not to the directives below it.
fn place(subject: &Subject, entry: &Entry) -> Place {
    let (at, end) =
        (subject.unit.place_at(entry.line, entry.column), subject.unit.text().trim_end().len());
    if at.start > end { end..end } else { at }
}

/// A line that was meant for a directive, and that the compiler was given as C.
fn stray_directive(subject: &Subject, entry: &Entry, known: &Known) -> Option<Diagnostic> {
    let line = subject.unit.place_at(entry.line, 0);
    let rest = subject.unit.text()[line.clone()].strip_prefix('%')?;
    let is_meant = rest.starts_with(|c: char| c.is_alphabetic() || c == '%')
        || known.directives.iter().any(|name| rest.trim_start().starts_with(name));
    let at = subject.span(&line);
    (is_meant && entry.is_in_program() && entry.is_syntax())
        .then(|| cell::not_a_directive(&Span::of_line(&at.source, at.line()), known.directives))
}

/// Whether a diagnostic only repeats an earlier one, or comes of it.
fn follows(earlier: &Diagnostic, later: &Diagnostic, entry: &Entry) -> bool {
    let on_earlier_line = |name: &str| {
        earlier.span.as_ref().is_some_and(|at| {
            lexer::tokens(at.source.line(at.line())).any(|token| token.text == name)
        })
    };
    let line = |it: &Diagnostic| it.span.as_ref().map(|at| (at.source.name.clone(), at.line()));
    let lost_declaration = entry.message.contains("undeclared identifier")
        && entry.quoted().next().is_some_and(on_earlier_line);
    lost_declaration
        || line(earlier) == line(later)
        || (earlier.is_error() && earlier.message == later.message)
}

/// A function that is declared and called, but has no body. Linkers name no line.
fn unlinked(subject: &Subject, log: &str) -> Option<Diagnostic> {
    let words: Vec<&str> = log.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let missing = |name: &str| words.contains(&name) && subject.model.function(name).is_none();
    let call = subject.model.calls.iter().find(|call| missing(&call.name))?;
    let diagnostic = Diagnostic::error(
        Code::CompileError,
        format!("`{}` is called, but this program has no body for it", call.name),
    )
    .at(subject.span(&call.at))
    .because("each `%%opencl` cell is a program of its own")
    .help("define it in this cell, or in a `%%opencl --header NAME.h` cell that this one includes");
    Some(diagnostic)
}

/// NVIDIA's assembler refuses at the build what other drivers refuse at the launch.
fn too_much_local(subject: &Subject, log: &str) -> Option<Diagnostic> {
    let (_, figures) = log.split_once("uses too much shared data (")?;
    let hex = |word: &str| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok();
    let mut sizes = figures.split_whitespace().filter_map(hex).map(words::bytes);
    let (size, most) = (sizes.next()?, sizes.next()?);
    let locals = subject.model.variables.iter().filter(|variable| variable.space == Space::Local);
    let largest = locals.max_by_key(|variable| subject.model.least_size(&variable.ty));
    let message =
        format!("a work-group's local memory takes {size}, and this compiler allows {most}");
    let diagnostic = Diagnostic::error(Code::LimitExceeded, message)
        .at(largest.map(|variable| subject.span(&variable.declarator)))
        .help("use smaller tiles, or a buffer in global memory; `%devices` shows how much a launch may have");
    Some(diagnostic)
}
