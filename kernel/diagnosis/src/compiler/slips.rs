//! Slips of the fingers, which a compiler notices late or takes for something else.

use super::keywords;
use super::log::Entry;
use crate::Subject;
use clbook_language::brackets;
use clbook_language::lexer::{self, Token};
use clbook_report::{Code, Diagnostic, words};

const PREPROCESSOR: &str =
    "define undef include if ifdef ifndef elif else endif pragma error warning line";
/// After these, the text that the compiler read is not the text that the brackets are counted in.
const DERAILED: [&str; 3] = ["unterminated /*", "unterminated conditional", "file not found"];

/// The slip behind a build's errors.
pub fn find(subject: &Subject, errors: &[Entry]) -> Option<Diagnostic> {
    let first = errors.iter().find(|entry| entry.is_in_program())?;
    let says = |part: &str| errors.iter().any(|entry| entry.message.contains(part));
    if (says("invalid preprocessing directive") || says("unterminated conditional"))
        && let Some(slip) = preprocessor_word(subject)
    {
        return Some(slip);
    }
    if DERAILED.into_iter().any(says) {
        return None;
    }
    let lines = subject.unit.written_lines();
    bracket(subject, &lines, first, says("unterminated function-like macro"))
        .or_else(|| keywords::misspelt(subject, &lines, first))
}

fn preprocessor_word(subject: &Subject) -> Option<Diagnostic> {
    let tokens: Vec<Token> = lexer::tokens(subject.unit.text()).collect();
    tokens.windows(2).find_map(|pair| {
        let (sign, name) = (pair[0], pair[1]);
        let is_directive = sign.starts_line && sign.text == "#" && !name.starts_line;
        if !is_directive || PREPROCESSOR.split(' ').any(|known| known == name.text) {
            return None;
        }
        let meant = words::nearest(name.text, PREPROCESSOR.split(' '))?;
        let error = Diagnostic::error(
            Code::CompileError,
            format!("the preprocessor has no `#{}`", name.text),
        );
        Some(error.at(subject.span(&name.range())).help(format!("did you mean `#{meant}`?")))
    })
}

/// A macro may hold half of a pair on purpose, so the expanded program says whether one is missing.
fn bracket(
    subject: &Subject,
    lines: &[Vec<Token>],
    first: &Entry,
    is_in_macro_call: bool,
) -> Option<Diagnostic> {
    let words = &subject.model.words;
    if !is_in_macro_call && brackets::are_paired(words.iter().map(|word| &*word.text)) {
        return None;
    }
    let noticed = subject.unit.place_at(first.line, first.column).start;
    let unpaired = |tokens: &[Token]| {
        brackets::unpaired(subject.unit.text(), tokens, Some(noticed), |at| subject.span(&at))
    };
    let code = Vec::from_iter(lines.iter().filter(|line| line[0].text != "#").flatten().copied());
    let mut macros =
        lines.iter().filter(|it| it.len() > 2 && [it[0].text, it[1].text] == ["#", "define"]);
    match (unpaired(&code), macros.find_map(|line| unpaired(line))) {
        (Some(slip), None) | (None, Some(slip)) => Some(slip),
        _ => None,
    }
}
