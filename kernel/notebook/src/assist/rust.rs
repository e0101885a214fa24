//! Rust cells, for which evcxr has the answers.

use super::cursor::{self, Cursor};
use super::line::Line;
use super::{Entry, Known, Offer, directive, names};
use crate::launch;
use clbook_language::{lexer, limits};
use clbook_report::{Bundle, Completions};
use clbook_rust::{Patience, Rust};

/// Inside the string of `cl::launch("…")`, `cl::get::<T>("…")` and the like, the notebook's own names.
pub fn names_in_string(known: Known, cursor: &Cursor) -> Option<Offer> {
    let start = cursor.string_start()?;
    let line = cursor.text[..start].rsplit(['\n', ';']).next()?;
    let entries = if cursor.follows(&["cl", "::", "launch", "("]) {
        let kernels = known.programs.kernels.iter();
        kernels
            .map(|(name, it)| Entry::new(name, "function", launch::signature(it, name), ""))
            .collect()
    } else if cursor.follows(&["cl", "::", "get", "("])
        || cursor.follows(&[">", "("]) && line.contains("cl::get::<")
    {
        known.buffers.all().map(names::buffer).collect()
    } else if cursor.follows(&[".", "define", "("]) {
        let call =
            cursor.before.windows(3).rfind(|it| (it[0].text, it[1].text) == ("launch", "("))?;
        names::macros(known, cursor, call[2].text.trim_matches('"'))
    } else if cursor.follows(&["cl", "::", "show", "("]) {
        const SHOW: &str = "%show ";
        let text = format!("{SHOW}{}", &cursor.text[start..cursor.at]);
        let inner = Cursor::new(&text, text.len());
        let offer = directive::offer(&Line::at(&inner)?, known, &inner)?;
        return Some(Offer { start: start + offer.start - SHOW.len(), ..offer });
    } else {
        return None;
    };
    Some(Offer { start, entries })
}

fn is_command(line: &str) -> bool {
    line.trim_start().starts_with([':', '!']) && !line.trim_start().starts_with("::")
}

/// evcxr carries out the commands in what it is shown, so they are blanked.
pub(super) fn without_commands(text: &str) -> String {
    let shown =
        |line: &str| if is_command(line) { " ".repeat(line.len()) } else { line.to_owned() };
    text.split('\n').map(shown).collect::<Vec<_>>().join("\n")
}

/// Deep nesting would overflow the analyser's stack, and the variables would go with it.
fn is_shallow(text: &str) -> bool {
    let mut depths = lexer::tokens(text).scan(0usize, |depth, token| {
        *depth = depth.saturating_add_signed(token.nesting());
        Some(*depth)
    });
    depths.all(|depth| depth <= limits::NESTING)
}

pub fn complete(
    rust: &mut Rust,
    text: &str,
    at: usize,
    patience: &mut Patience,
) -> Option<Completions> {
    let typed = text[..at].rsplit('\n').next()?.trim_start();
    if is_command(typed) {
        let mut found = rust.complete(":", 1, patience)?;
        found.matches.retain(|command| command.text.starts_with(typed));
        return Some(Completions { replace: at - typed.len()..at, ..found });
    }
    is_shallow(text).then(|| rust.complete(&without_commands(text), at, patience))?
}

/// `end` is the end of a name. evcxr describes what ends a line, so the code up to it becomes one.
pub fn describe(
    rust: &mut Rust,
    text: &str,
    end: usize,
    patience: &mut Patience,
) -> Option<Bundle> {
    let line = text[..end].rsplit('\n').next()?;
    if is_command(line) || !line.ends_with(cursor::is_in_name) || !is_shallow(text) {
        return None;
    }
    let code = without_commands(&text[..end]);
    let mut flat = String::new();
    for token in lexer::tokens(&code) {
        flat.push_str(if code[..token.start].ends_with(char::is_whitespace) { " " } else { "" });
        flat.push_str(&token.text.replace('\n', " "));
    }
    // A method is only known for one by its bracket.
    let path = flat.trim_end_matches(cursor::is_in_name);
    let call = if path.ends_with('.') && text[end..].starts_with(['(', ':']) { "(" } else { "" };
    rust.describe(&format!("{flat}{call}"), patience).map(Bundle::text)
}
