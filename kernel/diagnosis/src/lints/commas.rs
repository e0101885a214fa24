//! Commas that C takes for its operator, which drops what stands before it: `(x, y)` and `a[y, x]`.

use crate::Subject;
use clbook_language::lexer::{Kind, nesting};
use clbook_report::{Code, Diagnostic, words};
use clbook_source::{CType, Place, Word};

/// Brackets around a list, as indices into the program's words.
struct List {
    open: usize,
    commas: Vec<usize>,
    close: usize,
}

/// Such a list as a vector's value. An old compiler says nothing if the values are calls.
pub fn check(subject: &Subject) -> Vec<Diagnostic> {
    const MOST_LISTS: usize = 100;
    let all = &subject.model.words;
    let opens = (2..all.len()).filter(|at| (&*all[at - 2].text, &*all[at - 1].text) == ("=", "("));
    let has_no_effect = |list: &List| {
        let is_whole = all.get(list.close + 1).is_some_and(|it| matches!(&*it.text, ";" | ","));
        is_whole
            && !all[list.open..list.close]
                .iter()
                .any(|it| it.text.ends_with('=') || matches!(&*it.text, "++" | "--"))
    };
    let lists =
        opens.filter_map(|first| list_around(all, first)).filter(has_no_effect).take(MOST_LISTS);
    let vectors = lists.filter(|list| matches!(wanted(subject, list), Some(CType::Vector(_, lanes)) if lanes == list.commas.len() + 1));
    let warning = || Diagnostic::warning(Code::CompileWarning, "");
    vectors.filter_map(|list| cure(warning(), subject, &all[list.open + 1].at)).collect()
}

/// `at` is the value that is dropped. `None` if it is not in such a list.
pub fn cure(mut diagnostic: Diagnostic, subject: &Subject, at: &Place) -> Option<Diagnostic> {
    let all = &subject.model.words;
    let list = list_around(all, all.iter().position(|word| word.at.end > at.start)?)?;
    let between =
        |first: usize, last: usize| all[first].at.start..all[last].at.end.max(all[first].at.end);
    let quote = |first, last| words::clip(&subject.quote(&between(first, last)), 80);
    let (whole, count) = (quote(list.open, list.close), list.commas.len() + 1);
    let last = quote(list.commas[count - 2] + 1, list.close - 1);
    diagnostic.message =
        format!("`{whole}` is just `{last}`: these commas drop all but the last value");
    let help = match (&*all[list.open].text, wanted(subject, &list)) {
        ("[", _) => "C takes one index in a pair of brackets: write `a[row][column]` for an array of arrays, and `a[row * width + column]` for a buffer".to_owned(),
        (_, Some(CType::Scalar(_) | CType::Size { .. })) => "one number is wanted here: is a function's name missing before the `(`, or an operator in place of the comma?".to_owned(),
        (_, Some(ty @ CType::Vector(_, lanes))) if lanes >= count => {
            format!("a vector's values need its type before them: write `({}){whole}`", subject.model.spell(&ty))
        }
        _ => format!("a vector's values need its type before them, as in `(float{0})(…)` or `(int{0})(…)`", if count == 3 { 3 } else { count.next_power_of_two().min(16) }),
    };
    Some(diagnostic.at(subject.span(&between(list.open, list.close))).help(help))
}

fn list_around(all: &[Word], inside: usize) -> Option<List> {
    let mut depth = 0;
    // A compiler marks `a[2]` at its `]`.
    let end = inside + usize::from(nesting(&all[inside].text) < 0);
    let open = (0..end).rev().find(|&at| {
        depth += nesting(&all[at].text);
        depth > 0
    })?;
    let before = all.get(open.checked_sub(1)?)?;
    // After a name, a parenthesis belongs to a call, an `if` or a `for`.
    let is_plain =
        &*all[open].text == "(" && (before.kind != Kind::Name || &*before.text == "return");
    let (mut commas, mut depth) = (Vec::new(), 0);
    let close = (open..all.len()).find(|&at| {
        depth += nesting(&all[at].text);
        commas.extend((depth == 1 && &*all[at].text == ",").then_some(at));
        depth == 0
    })?;
    let is_list = commas.last().is_some_and(|&comma| inside < comma && comma + 1 < close);
    (is_list && (is_plain || &*all[open].text == "[")).then_some(List { open, commas, close })
}

/// The type of what receives the list, if the list is all that it is given.
fn wanted(subject: &Subject, list: &List) -> Option<CType> {
    let model = &subject.model;
    let (start, before) = (model.words[list.open].at.start, &model.words[list.open - 1]);
    let declared = model
        .variables
        .iter()
        .find(|it| it.initializer.as_ref().is_some_and(|it| it.at.start == start));
    let passed = || {
        model.calls.iter().find_map(|call| {
            let position = call.arguments.iter().position(|argument| argument.at.start == start)?;
            Some(
                &model.variables
                    [*model.functions[model.function(&call.name)?].parameters.get(position)?],
            )
        })
    };
    if let Some(variable) = declared.or_else(passed) {
        return Some(variable.ty.clone());
    }
    if &*before.text == "return" {
        let name = subject.model.function_at(&before.at)?.at.start;
        return CType::builtin(&model.words.iter().rfind(|word| word.at.start < name)?.text);
    }
    let target = &model.words[list.open.checked_sub(2)?];
    let used = model
        .uses
        .iter()
        .find(|used| used.at.end == target.at.end && before.text.ends_with('='))?;
    let name = used
        .members
        .last()
        .map_or(&model.variables[used.variable].name, |it| &model.member(*it).name);
    let ty =
        used.members.last().map_or(&model.variables[used.variable].ty, |it| &model.member(*it).ty);
    // Any other name picks some of a vector's lanes.
    (target.kind != Kind::Name || *target.text == **name).then(|| ty.innermost().clone())
}
