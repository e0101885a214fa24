//! `sizeof` of a pointer, taken for the size of what it points to. Old compilers do not warn of it.

use crate::Subject;
use clbook_report::{Code, Diagnostic};
use clbook_source::{CType, Place, Variable};

pub fn check(subject: &Subject) -> Vec<Diagnostic> {
    let words = &subject.model.words;
    let is = |at: usize, text: &str| words.get(at).is_some_and(|word| &*word.text == text);
    let divided = |at: usize| {
        let end = at + if is(at + 1, "(") { 4 } else { 2 };
        (is(at, "sizeof") && is(end, "/") && is(end + 1, "sizeof")).then(|| of(subject, at))?
    };
    (0..words.len()).filter_map(divided).collect()
}

/// For the `sizeof` before a place that a compiler doubts.
pub fn before(subject: &Subject, at: &Place) -> Option<Diagnostic> {
    of(
        subject,
        subject
            .model
            .words
            .iter()
            .rposition(|word| &*word.text == "sizeof" && word.at.start <= at.start)?,
    )
}

fn of(subject: &Subject, keyword: usize) -> Option<Diagnostic> {
    let model = &subject.model;
    let (word, last) = match model.words.get(keyword + 1..)? {
        [open, word, close, ..] if &*open.text == "(" && &*close.text == ")" => (word, close),
        [word, ..] => (word, word),
        [] => return None,
    };
    let function = model.functions.iter().rposition(|it| it.at.start < word.at.start)?;
    let mut named = model
        .variables_in(function)
        .filter(|it| it.name == *word.text && it.at.start < word.at.start);
    // With two of one name, it is not plain which is meant.
    let is_pointer = |it: &&Variable| {
        matches!(it.ty, CType::Pointer(..)) || (it.is_parameter && it.ty.target().is_some())
    };
    let name = &named.next().filter(is_pointer).filter(|_| named.next().is_none())?.name;
    let (start, owner) = (model.words[keyword].at.start, &model.functions[function].name);
    let diagnostic = Diagnostic::warning(
        Code::CompileWarning,
        format!("`{name}` is a pointer, so this is the size of an address, not of what lies there"),
    )
    .at(subject.span(&(start..last.at.end.max(start))))
    .because("a pointer does not know how many elements it leads to")
    .help(format!("pass their number to `{owner}` as a parameter of its own, such as `int count`"));
    Some(diagnostic)
}
