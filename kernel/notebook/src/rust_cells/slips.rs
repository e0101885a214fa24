//! Slips that rustc notices late: a missing bracket, and a misspelt keyword before a block.

use super::literals;
use clbook_language::brackets;
use clbook_language::lexer::{self, Token};
use clbook_report::{Code, Diagnostic, Source, Span, words};
use std::sync::Arc;

/// The slip behind a cell's errors.
pub fn find(source: &Arc<Source>, errors: &[Diagnostic]) -> Option<Diagnostic> {
    let first = errors.iter().find(|error| error.code == Code::CompileError)?;
    if errors.iter().any(|error| error.message.contains("unterminated")) {
        return None;
    }
    let characters = "()[]{}".chars().map(|bracket| format!("'{bracket}'"));
    let code = characters
        .fold(literals::blank(&source.text), |code, character| code.replace(&character, "___"))
        .replace(['"', '\''], "_");
    let tokens = Vec::from_iter(lexer::tokens(&code));
    let noticed = first.span.as_ref().map(|span| span.range.start);
    brackets::unpaired(&source.text, &tokens, noticed, |range| Span::new(source, range))
        .or_else(|| keyword(source, &tokens, first))
}

/// rustc takes `ellse {` for the start of a struct, and finds fault with its fields.
fn keyword(source: &Arc<Source>, tokens: &[Token], error: &Diagnostic) -> Option<Diagnostic> {
    let noticed = error.span.as_ref().filter(|_| error.message.starts_with("expected"))?;
    let before = &tokens[..tokens.partition_point(|token| token.start < noticed.range.start)];
    let (word, earlier) = before[..before.iter().rposition(|it| it.text == "{")?].split_last()?;
    let is_meant = |keyword: &&str| words::differ_by_a_slip(word.text, keyword);
    let meant = words::nearest(word.text, ["else", "loop", "unsafe"].into_iter().filter(is_meant))?;
    let is_new = word.text.starts_with(char::is_lowercase)
        && earlier.iter().all(|token| token.text != word.text)
        && earlier.last().is_none_or(|token| matches!(token.text, ";" | "{" | "}" | "=" | "("));
    is_new.then(|| {
        Diagnostic::error(Code::CompileError, format!("`{}` is not a keyword of Rust", word.text))
            .at(Span::new(source, word.range()))
            .help(format!("did you mean `{meant}`?"))
    })
}
