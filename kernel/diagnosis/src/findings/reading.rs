//! The statements around an access, so that a cure can be put in the learner's own words.

use super::context::Run;
use clbook_source::{Access, Call, Place, Use, Word, closure};

const MOST_FOLLOWED: usize = 32;

/// `target OPERATOR value`. `++` has no value.
pub struct Assignment<'a> {
    pub operator: &'a str,
    pub value: Place,
    pub whole: Place,
}

/// An `if` or a loop.
pub struct Branch<'a> {
    pub keyword: &'a str,
    /// From the keyword to the closing bracket.
    pub head: Place,
    pub test: Place,
    pub body: Place,
    /// The `return`, `break` or `continue` with which the body leaves.
    pub exit: Option<&'a Word>,
}

fn nesting(word: &Word) -> isize {
    match &*word.text {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

/// The first word at which `ends` holds outside all brackets, or that closes an outer one.
fn end_of(words: &[Word], ends: impl Fn(&str) -> bool) -> Option<usize> {
    let mut depth = 0;
    words.iter().position(|word| {
        depth += nesting(word);
        depth < 0 || depth == 0 && ends(&word.text)
    })
}

fn extent(words: &[Word]) -> Place {
    words.first().zip(words.last()).map_or(0..0, |(first, last)| first.at.start..last.at.end)
}

fn branch(words: &[Word]) -> Option<Branch<'_>> {
    let (keyword, rest) = (&*words[0].text, words.get(2..)?);
    if !["if", "for", "while"].contains(&keyword) {
        return None;
    }
    let (inside, after) = rest.split_at(end_of(rest, |_| false)?);
    let test = inside.split(|it| &*it.text == ";").nth(usize::from(keyword == "for"))?;
    let body = &after[1..=1 + end_of(&after[1..], |it| [";", "}"].contains(&it))?];
    let is_exit = |text: &str| ["return", "break", "continue"].contains(&text);
    let statements = &body[usize::from(&*body[0].text == "{")..];
    Some(Branch {
        keyword,
        head: words[0].at.start..after[0].at.end,
        test: extent(test),
        body: extent(body),
        exit: end_of(statements, is_exit).map(|at| &statements[at]).filter(|it| is_exit(&it.text)),
    })
}

pub fn squeezed(text: &str) -> String {
    text.replace(' ', "")
}

/// Splits at the last of some operators that stands outside all brackets.
pub fn split<'t>(text: &'t str, operators: &str) -> Option<(&'t str, char, &'t str)> {
    let mut depth = 0;
    let (at, operator) = text.char_indices().rfind(|&(at, c)| {
        depth += i32::from(")]".contains(c)) - i32::from("([".contains(c));
        let is_binary =
            text[..at].trim_end().ends_with(|c: char| c.is_alphanumeric() || "_)]".contains(c));
        depth == 0 && operators.contains(c) && is_binary && !text[at..].starts_with("->")
    })?;
    Some((text[..at].trim(), operator, text[at + 1..].trim()))
}

impl<'a> Run<'a> {
    pub(super) fn quote(&self, place: &Place) -> String {
        self.subject().quote(place)
    }

    pub(super) fn uses_of(&self, variable: usize) -> impl Iterator<Item = &'a Use> + use<'a> {
        self.subject().model.uses.iter().filter(move |used| used.variable == variable)
    }

    pub(super) fn line_at(&self, place: &Place) -> usize {
        self.subject().span(place).line()
    }

    pub(super) fn assignment(&self, target: &Use) -> Option<Assignment<'a>> {
        let words = &self.subject().model.words;
        let mut from = words.iter().position(|word| word.at.start >= target.at.start)?;
        let mut to = words.iter().position(|word| word.at.start >= target.at.end)?;
        let text = |at: usize| words.get(at).map_or("", |word| &*word.text);
        if (text(from.wrapping_sub(1)), text(to)) == ("(", ")") {
            (from, to) = (from - 1, to + 1);
        }
        let is_step = |at: usize| ["++", "--"].contains(&text(at));
        let (operator, value, whole) = match text(to) {
            _ if is_step(to) => (to, 0..0, from..to + 1),
            _ if is_step(from.wrapping_sub(1)) => (from - 1, 0..0, from - 1..to),
            it if it.ends_with('=') && !["==", "!=", "<=", ">="].contains(&it) => {
                let end = to + end_of(&words[to..], |it| [";", ","].contains(&it))?;
                (to, to + 1..end, from..end)
            }
            _ => return None,
        };
        let [value, whole] = [value, whole].map(|range| words.get(range).map_or(0..0, extent));
        Some(Assignment { operator: text(operator), value, whole })
    }

    /// The bracket that begins right after a place, with all that it holds.
    pub(super) fn bracket_after(&self, place: &Place) -> Option<Place> {
        let words = &self.subject().model.words;
        let after = &words[words.iter().position(|word| word.at.start >= place.end)?..];
        (&*after[0].text == "(").then_some(extent(&after[..=end_of(after, |_| true)?]))
    }

    pub(super) fn branches(&self) -> impl DoubleEndedIterator<Item = Branch<'a>> {
        let words = &self.subject().model.words;
        (0..words.len()).filter_map(|at| branch(&words[at..]))
    }

    /// Those that a use stands in, or that leave before it in its function, the nearest first.
    pub(super) fn guards(&self, used: &Use) -> Vec<Branch<'a>> {
        let start = used.function.map_or(0, |it| self.subject().model.functions[it].at.start);
        let guards = |it: &Branch| {
            it.body.contains(&used.at.start)
                || it.exit.is_some() && (start..=used.at.start).contains(&it.body.end)
        };
        self.branches().rev().filter(guards).collect()
    }

    /// Whether a test such as `get_local_id(0) == 0` stands around a use.
    pub(super) fn is_for_one_of_a_group(&self, used: &Use) -> bool {
        self.guards(used).iter().any(|it| {
            let test = squeezed(&self.quote(&it.test));
            let picks_one = test.contains("==") || test.starts_with('!') || test.ends_with("<1");
            it.exit.is_none()
                && picks_one
                && !test.contains('%')
                && self.asks(&it.test, "get_local_id")
        })
    }

    /// The uses that give an expression its value, which those in its subscripts do not.
    pub(super) fn operands(&self, place: &Place) -> Vec<&'a Use> {
        let uses = self.subject().model.uses.iter();
        let within = Vec::from_iter(uses.filter(|it| place.contains(&it.at.start)));
        let is_outer = |it: &&Use| !in_subscript(&within, &it.at);
        within.iter().copied().filter(is_outer).collect()
    }

    /// An expression, and those that its plain variables get their values from, and so on.
    pub(super) fn sources(&self, place: &Place) -> Vec<Place> {
        let values = |used: &Use| {
            let writes = self.uses_of(used.variable);
            let assigned = writes.filter(|it| it.access == Access::Write);
            let first = self.variable(used).initializer.as_ref().map(|it| it.at.clone());
            Vec::from_iter(assigned.filter_map(|it| Some(self.assignment(it)?.value)).chain(first))
        };
        nearest([place.clone()], |place| {
            let plain = self.operands(place).into_iter().filter(|it| !it.is_part);
            Vec::from_iter(plain.flat_map(values))
        })
    }

    /// Some reads, and those of the plain variables that their values go into, and so on.
    pub(super) fn sinks(&self, reads: &[&Use]) -> Vec<Place> {
        let model = &self.subject().model;
        nearest(reads.iter().map(|it| it.at.clone()), |read| {
            let holds = |it: &Place| it.contains(&read.start);
            let declared = model
                .variables
                .iter()
                .position(|it| it.initializer.as_ref().is_some_and(|it| holds(&it.at)));
            let mut later = model.uses.iter().skip_while(|it| it.at != *read);
            let target = later
                .find(|it| it.access == Access::Write)
                .filter(|it| !it.is_part && self.assignment(it).is_some_and(|it| holds(&it.value)));
            let variable = declared.or(target.map(|it| it.variable));
            Vec::from_iter(
                variable.into_iter().flat_map(|it| self.uses_of(it)).map(|it| it.at.clone()),
            )
        })
    }

    /// The calls that an expression is worked out from.
    pub(super) fn calls_behind(&self, place: &Place) -> Vec<&'a Call> {
        let sources =
            Vec::from_iter(self.sources(place).into_iter().map(|it| (self.operands(&it), it)));
        let is_behind = |call: &&Call| {
            sources
                .iter()
                .any(|(uses, it)| it.contains(&call.at.start) && !in_subscript(uses, &call.at))
        };
        self.text.calls().filter(is_behind).collect()
    }

    pub(super) fn asks(&self, place: &Place, function: &str) -> bool {
        self.calls_behind(place).iter().any(|call| call.name == function)
    }

    /// Whether an index is worked out from the ids of two dimensions.
    pub(super) fn is_flattened(&self, index: &Place) -> bool {
        let calls = self.calls_behind(index);
        let ids = Vec::from_iter(calls.into_iter().filter_map(|call| self.dimension_of(call)));
        ids.iter().any(|it| *it != ids[0])
    }

    /// That in which a call asks for an id.
    pub(super) fn dimension_of(&self, call: &Call) -> Option<String> {
        let is_id = call.name.starts_with("get_") && call.name.ends_with("_id");
        Some(self.quote(&call.arguments.first().filter(|_| is_id)?.at))
    }
}

/// Each step searches the whole program, and a cure speaks only of what is near.
fn nearest(
    start: impl IntoIterator<Item = Place>,
    next: impl Fn(&Place) -> Vec<Place>,
) -> Vec<Place> {
    let mut steps = 0..MOST_FOLLOWED;
    let mut found = closure(start, |place| steps.next().map(|_| next(place)).unwrap_or_default());
    found.truncate(MOST_FOLLOWED);
    found
}

fn in_subscript(uses: &[&Use], place: &Place) -> bool {
    uses.iter().flat_map(|it| &it.indices).any(|index| index.contains(&place.start))
}
