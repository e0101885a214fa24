//! Whether a console should run what has been typed.

use clbook_language::lexer;
use clbook_report::Completeness;

pub fn of(code: &str) -> Completeness {
    // The C lexer would take a Rust lifetime for an open character literal.
    let without_lifetimes =
        code.replace("&'", "& ").replace("<'", "< ").replace(", 'static", ", static");
    let (mut open, mut last, mut loops) = (Vec::new(), "", 0);
    for token in lexer::tokens(&without_lifetimes) {
        if token.nesting() > 0 {
            open.push(token.text);
        } else if token.nesting() < 0
            && !matches!(
                (open.pop(), token.text),
                (Some("("), ")") | (Some("["), "]") | (Some("{"), "}")
            )
        {
            return Completeness::Invalid;
        }
        if token.starts_line && token.text == "%" {
            let mut rest =
                without_lifetimes[token.end()..].split(|c: char| !c.is_alphanumeric() && c != '_');
            match rest.next() {
                Some("for") => loops += 1,
                Some("end") => loops -= 1,
                _ => {}
            }
        }
        last = token.text;
    }
    let only_first_line = code.trim().starts_with("%%") && !code.trim().contains('\n');
    let dangling = matches!(last, "=" | "==" | "," | "+" | "-" | "." | "::" | "&&" | "||" | "->")
        && !code.trim().starts_with(':');
    if !open.is_empty() || loops > 0 || only_first_line || dangling {
        Completeness::Incomplete
    } else {
        Completeness::Complete
    }
}
