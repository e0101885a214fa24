//! A program's own function or variable whose name is a built-in's.

use super::keywords;
use super::log::Entry;
use crate::Subject;
use clbook_language::lexer::Kind;
use clbook_report::{Code, Diagnostic};
use clbook_source::Place;

/// What compilers say of a second declaration.
const CLASHES: [&str; 6] = [
    "conflicting types",
    "redefinition of",
    "redeclaration of",
    "'overloadable' attribute",
    "static declaration of",
    "cannot be overloaded",
];

/// Drivers differ in their built-ins, so no list is kept: a name that clashes where the program
/// first uses it, or that has several forms, must be the driver's.
pub fn clash(subject: &Subject, entry: &Entry, at: &Place) -> Option<Diagnostic> {
    let (model, says) = (&subject.model, |part: &str| entry.message.contains(part));
    let word = model.words.iter().find(|word| word.at.contains(&at.start))?;
    let word = Some(word)
        .filter(|word| word.kind == Kind::Name && subject.quote(&word.at) == *word.text)?;
    let first = model.words.iter().find(|first| first.text == word.text)?;
    let (name, is_first) = (&*word.text, first.at == word.at);
    let is_own = model.function(name).is_some();
    // `as_float` and `M_PI` are macros, which leave the compiler with nonsense.
    let is_macro = (says("expected identifier") || says("macro invocation"))
        && (is_own || model.variables.iter().any(|variable| variable.at == word.at))
        && !keywords::is_reserved(name);
    let is_conversion = is_own && name.strip_prefix("as_").is_some_and(keywords::is_reserved);
    let is_declared_twice =
        is_first && (CLASHES.into_iter().any(says) || is_macro || is_conversion);
    let is_overloaded = is_own
        && (says("is ambiguous") || says("no matching function"))
        && !model.words.iter().any(|word| word.text.contains("overloadable"));
    let message = format!("a built-in already has the name `{name}`");
    (entry.is_in_program() && (is_declared_twice || is_overloaded)).then(|| {
        let own = model.function(name).map_or(&first.at, |index| &model.functions[index].at);
        Diagnostic::error(Code::CompileError, message)
            .at(subject.span(if is_declared_twice { &word.at } else { own }))
            .also(
                is_overloaded.then(|| subject.span(at)),
                "so this call has several to choose from",
            )
            .help(format!("give yours another name, such as `my_{name}`"))
    })
}
