//! Whether a cell still has its exercise's checks.

use clbook_language::cell;
use clbook_language::lexer::{self, Token};
use clbook_report::{Source, words};
use std::sync::Arc;

/// Why a cell that passed, with so many ticks, is no answer to the exercise that `model` answers.
pub fn lack(source: &Arc<Source>, ticks: usize, model: Option<&str>) -> Option<String> {
    let (mut own, wanted) = (checks(source), checks(&Source::new("", model?)));
    for check in &wanted {
        let Some(place) = own.iter().position(|it| spelling(it) == spelling(check)) else {
            let check = Vec::from_iter(check.split_whitespace()).join(" ");
            let check = words::clip(&check, 200);
            return Some(format!("a check of its own is missing or changed; put back `{check}`"));
        };
        own.swap_remove(place);
    }
    (ticks < wanted.iter().filter(|check| check.starts_with('%')).count())
        .then(|| "one of its `%expect` lines was skipped; let each of them run".to_owned())
}

/// The text of each `%expect`, and of each call of `assert`, `assert_eq!` and the like.
fn checks(source: &Arc<Source>) -> Vec<String> {
    let lines = cell::body(source, 0, &["expect"]).directives;
    let expectations = lines.iter().map(|line| line.span().text().to_owned());
    let tokens = Vec::from_iter(lexer::tokens(&source.text));
    let assertions = (0..tokens.len()).filter_map(|at| {
        let call = assertion(&tokens[at..])?;
        Some(source.text[call[0].start..call[call.len() - 1].end()].to_owned())
    });
    expectations.chain(assertions).collect()
}

fn assertion<'a>(tokens: &'a [Token<'a>]) -> Option<&'a [Token<'a>]> {
    let opener = match tokens {
        [name, ..] if !["assert", "assert_eq", "assert_ne"].contains(&name.text) => return None,
        [_, mark, ..] if mark.text == "!" => 2,
        _ => 1,
    };
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += token.nesting();
        depth <= 0
    };
    let length = tokens.get(opener..)?.iter().position(closes).filter(|length| *length > 0)?;
    Some(&tokens[..=opener + length])
}

/// Without what a formatter may change: blanks, comments, and a last comma or semicolon.
fn spelling(check: &str) -> String {
    let tokens = Vec::from_iter(lexer::tokens(check));
    let is_idle = |at: usize| {
        [",", ";"].contains(&tokens[at].text)
            && tokens.get(at + 1).is_none_or(|it| it.nesting() < 0)
    };
    (0..tokens.len()).filter(|at| !is_idle(*at)).map(|at| tokens[at].text).collect()
}
