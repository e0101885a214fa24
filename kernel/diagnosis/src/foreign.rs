//! What was written for another language, or for the host. Asked only about a build that failed,
//! so that a program may use these names for its own things.

mod cuda;
mod host;

use crate::Subject;
use clbook_language::{lexer, typographic};
use clbook_report::Diagnostic;
use std::collections::HashSet;

pub fn find(subject: &Subject) -> Vec<Diagnostic> {
    if let Some(slip) = look_alike(subject) {
        return vec![slip];
    }
    let mut found: Vec<Diagnostic> =
        [cuda::find, host::io, host::heap].iter().filter_map(|find| find(subject)).collect();
    found.sort_by_key(|diagnostic| diagnostic.line());
    found
}

/// A string that begins with `"` and ends with `”` swallows its line, so look inside those too.
fn look_alike(subject: &Subject) -> Option<Diagnostic> {
    let strays: HashSet<&str> = subject
        .model
        .words
        .iter()
        .filter(|w| w.kind == lexer::Kind::Stray)
        .map(|w| &*w.text)
        .collect();
    lexer::tokens(subject.unit.text()).find_map(|token| {
        let mark = token.text.chars().next()?;
        let unclosed = matches!(mark, '"' | '\'') && !token.text[1..].ends_with(mark);
        let offset = if unclosed {
            token.text.find(['”', '“', '’', '‘'])?
        } else {
            strays.get(token.text).map(|_| 0)?
        };
        typographic(&subject.span(&(token.start + offset..token.start + offset + 1)))
    })
}

/// Whether the program declares the name itself.
fn is_own(subject: &Subject, name: &str) -> bool {
    let model = &subject.model;
    // `cout << x` never declares `cout`, but `__shared__ int x` may seem to declare anything.
    let declared = model.variables.iter().any(|v| v.name == name && v.ty.is_known());
    let member =
        model.records.iter().flat_map(|record| &record.members).any(|member| member.name == name);
    !name.starts_with("__") && (declared || member || model.function(name).is_some())
}
