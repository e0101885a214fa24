//! A file's or folder's name, which needs quotation marks only if it has a blank.

use clbook_language::options::{self, Setting};
use clbook_language::{Parser, expand_home, typographic};
use clbook_report::Result;
use std::path::PathBuf;

/// Text in quotation marks, or all up to the next blank.
pub fn read(parser: &mut Parser, options: &[Setting], noun: &str) -> Result<PathBuf> {
    let (start, what) = (parser.here(), &format!("a {noun}'s name"));
    let text = if start.text().starts_with(['"', '\'']) {
        parser.string(what)?
    } else {
        let rest = &start.source.text[start.range.start..];
        let word = rest.split(char::is_whitespace).next().unwrap_or_default();
        let is_option = options.iter().any(|option| option.name() == word);
        if parser.at_end() || is_option || typographic(&start).is_some() {
            return Err(parser.expected(what));
        }
        while !parser.at_end() && parser.here().range.start < start.range.start + word.len() {
            parser.take();
        }
        // C's comments and quotes hide the end of the name.
        let taken = parser.since(&start);
        if taken.text() != word.strip_suffix(';').unwrap_or(word) {
            return Err(parser.error(format!("this {noun}'s name needs quotation marks"), taken));
        }
        taken.text().to_owned()
    };
    if text.trim().is_empty() {
        return Err(parser.error(format!("the {noun}'s name is empty"), start));
    }
    if !parser.at_end() && !options::seems_next(parser, options) {
        return Err(parser
            .expected("an option or the end of the line")
            .because(format!("{what} needs quotation marks if it has a space")));
    }
    Ok(expand_home(&text))
}
