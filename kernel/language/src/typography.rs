//! Characters that only look like the ones C wants.

use clbook_report::{Code, Diagnostic, Span, words};

/// The error for a character that a word processor or web page put in place of a plain one.
pub fn typographic(at: &Span) -> Option<Diagnostic> {
    let plain = |c: char| match c {
        '“' | '”' | '„' | '‟' | '″' | '«' | '»' => Some("\"".to_owned()),
        '‘' | '’' | '‚' | '′' | '´' => Some("'".to_owned()),
        '‐'..='―' | '−' => Some("-".to_owned()),
        '×' | '∗' | '·' => Some("*".to_owned()),
        '÷' => Some("/".to_owned()),
        '≤' => Some("<=".to_owned()),
        '≥' => Some(">=".to_owned()),
        '≠' => Some("!=".to_owned()),
        '…' => Some("...".to_owned()),
        '\u{37e}' => Some(";".to_owned()),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => Some(String::new()),
        // The full-width forms of East Asian keyboards.
        '！'..='～' => char::from_u32(c as u32 - 0xfee0).map(String::from),
        _ => None,
    };
    let found = at.text().chars().next()?;
    let (meant, point) = (plain(found)?, format!("U+{:04X}", found as u32));
    let message = match meant.as_str() {
        "" => format!("there is an invisible character ({point}) here"),
        _ => format!("`{found}` ({point}) looks like `{meant}`, but is another character"),
    };
    let mended: String =
        at.source.line(at.line()).chars().map(|c| plain(c).unwrap_or(c.into())).collect();
    Some(
        Diagnostic::error(Code::TypographicCharacter, message)
            .at(at.clone())
            .because("word processors, slides and web pages put such characters into copied code")
            .help(format!(
                "type the line again with plain characters: `{}`",
                words::clip(mended.trim(), 100)
            )),
    )
}
