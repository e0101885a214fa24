//! The little of a C++ program that a diagnostic quotes. It goes by tokens, and gives `None` when unsure.

use clbook_language::lexer::{self, Kind, Token};
use clbook_report::{Source, Span};
use std::ops::Range;
use std::sync::Arc;

/// Places in it are tokens' numbers.
pub struct Text<'a> {
    source: &'a Arc<Source>,
    code: &'a str,
    tokens: Vec<Token<'a>>,
    /// For each bracket, the other of its pair.
    partners: Vec<Option<usize>>,
}

/// `tile[i][j].x`, `*sum` or `p->count`.
pub struct Element {
    pub whole: Range<usize>,
    pub name: usize,
    pub indices: Vec<Range<usize>>,
}

const NO_TYPES: [&str; 7] = ["return", "else", "do", "case", "new", "delete", "sizeof"];

impl<'a> Text<'a> {
    /// `code` is the cell with all but its C++ blanked.
    pub fn new(source: &'a Arc<Source>, code: &'a str) -> Self {
        let tokens = Vec::from_iter(lexer::tokens(code));
        let (mut partners, mut open) = (vec![None; tokens.len()], Vec::new());
        for (at, token) in tokens.iter().enumerate() {
            if token.nesting() > 0 {
                open.push(at);
            } else if token.nesting() < 0
                && let Some(opener) = open.pop()
            {
                (partners[at], partners[opener]) = (Some(opener), Some(at));
            }
        }
        Text { source, code, tokens, partners }
    }

    /// Empty outside the text.
    pub fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |it| it.text)
    }

    pub fn before(&self, at: usize) -> &'a str {
        self.word(at.wrapping_sub(1))
    }

    pub fn is_name(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|it| it.kind == Kind::Name && !NO_TYPES.contains(&it.text))
    }

    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    pub fn find(&self, within: Range<usize>, words: &[&str]) -> Option<usize> {
        within.into_iter().find(|at| words.contains(&self.word(*at)))
    }

    pub fn partner(&self, at: usize) -> Option<usize> {
        *self.partners.get(at)?
    }

    /// The token at a line and a column, or the first after it. A column of 0 is the line's start.
    pub fn at(&self, line: usize, column: usize) -> usize {
        let offset = self.source.line_range(line).start + column.saturating_sub(1);
        self.tokens.partition_point(|it| it.end() <= offset)
    }

    fn bytes(&self, range: Range<usize>) -> Range<usize> {
        let start = self.tokens.get(range.start).map_or(self.code.len(), |it| it.start);
        start..self.tokens.get(range).and_then(<[_]>::last).map_or(start, Token::end)
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.source, self.bytes(range))
    }

    pub fn line(&self, at: usize) -> usize {
        self.span(at..at).line()
    }

    pub fn quote(&self, range: Range<usize>) -> String {
        Vec::from_iter(self.code[self.bytes(range)].split_whitespace()).join(" ")
    }

    /// The brackets around a place, innermost first.
    pub fn around(&self, at: usize) -> impl Iterator<Item = Range<usize>> {
        (0..at).rev().filter_map(move |opener| {
            self.partner(opener).filter(|it| *it >= at).map(|closer| opener..closer + 1)
        })
    }

    /// The first of `stops` from here on that is in no further bracket, or the closing bracket.
    pub fn until(&self, mut at: usize, stops: &[&str]) -> usize {
        while at < self.tokens.len()
            && !stops.contains(&self.word(at))
            && self.tokens[at].nesting() >= 0
        {
            at = self.partner(at).unwrap_or(at) + 1;
        }
        at
    }

    /// The statement that holds a place, without its semicolon and any `if (…)` before it.
    pub fn statement(&self, at: usize) -> Range<usize> {
        let mut start = at;
        while !["", ";", "{", "}", "else"].contains(&self.before(start)) {
            let opener = self.partner(start - 1).filter(|it| *it < start).unwrap_or(start - 1);
            if ["if", "for", "while"].contains(&self.before(opener)) && self.word(opener) == "(" {
                break;
            }
            start = opener;
        }
        start..self.until(start, &[";"])
    }

    /// `q.submit`, for a place at either name.
    pub fn callee(&self, at: usize) -> Range<usize> {
        let (mut start, mut end) = (at, at + 1);
        while ["::", ".", "->"].contains(&self.before(start)) && self.is_name(start.wrapping_sub(2))
        {
            start -= 2;
        }
        while self.word(end) == "::" && self.is_name(end + 1) {
            end += 2;
        }
        start..end
    }

    fn element_from(&self, start: usize) -> Option<Element> {
        let name = start + usize::from(self.word(start) == "*");
        let (mut end, mut indices) = (name + 1, Vec::new());
        loop {
            match self.word(end) {
                "[" => {
                    indices.push(end + 1..self.partner(end)?);
                    end = self.partner(end)? + 1;
                }
                "." | "->" if self.is_name(end + 1) && self.word(end + 2) != "(" => end += 2,
                _ => break,
            }
        }
        (self.is_name(name) && !["(", "::"].contains(&self.word(end))).then_some(Element {
            whole: start..end,
            name,
            indices,
        })
    }

    /// Of the element whose last token, or one of whose members, is at this place.
    fn start_of(&self, mut at: usize) -> Option<usize> {
        loop {
            at = match (self.word(at), self.before(at)) {
                ("]", _) => self.partner(at)?.checked_sub(1)?,
                (_, "." | "->") => at.checked_sub(2)?,
                (_, "*")
                    if !self.is_name(at.wrapping_sub(2))
                        && !["]"].contains(&self.before(at - 1))
                        && self.word(at + 1) != "["
                        && self.tokens.get(at.wrapping_sub(2))?.kind != Kind::Number =>
                {
                    return Some(at - 1);
                }
                _ => return Some(at),
            };
        }
    }

    /// What an access at this place touches. A compiler places a write at its operator.
    pub fn element(&self, at: usize) -> Option<Element> {
        match self.word(at) {
            "++" | "--" if self.is_name(at + 1) || self.word(at + 1) == "*" => {
                self.element_from(at + 1)
            }
            "++" | "--" => self.element_from(self.start_of(at.checked_sub(1)?)?),
            word if is_assignment(word) => self.element_from(self.start_of(at.checked_sub(1)?)?),
            "*" => self.element_from(at),
            _ if [".", "->"].contains(&self.before(at)) => self.element_from(self.start_of(at)?),
            _ => self.element_from(at),
        }
    }

    /// The last place before `at` that seems to declare a name, or else the first after it.
    pub fn declaration(&self, name: &str, at: usize) -> Option<usize> {
        let declares = |it: &usize| {
            let ty = (0..*it).rev().find(|ty| !["*", "&"].contains(&self.word(*ty))).unwrap_or(0);
            let is_typed = (self.is_name(ty) || self.word(ty) == ">")
                && !["[", "=", "+", "-"].contains(&self.before(ty));
            let is_listed = self.word(ty) == "," && self.word(it + 1) == "=";
            self.word(*it) == name
                && (is_typed && ["=", "(", "{", "[", ";", ",", ")"].contains(&self.word(it + 1))
                    || is_listed)
        };
        (0..at).rev().chain(at..self.tokens.len()).find(declares)
    }

    /// What follows `=` or stands in brackets, where a name is declared.
    pub fn initializer(&self, declared: usize) -> Option<Range<usize>> {
        match self.word(declared + 1) {
            "=" => Some(declared + 2..self.until(declared + 2, &[",", ";"])),
            "(" | "{" => Some(declared + 2..self.partner(declared + 1)?),
            _ => None,
        }
    }

    /// The name of the nearest variable before `at` that has one of these types.
    pub fn variable_of(&self, types: &[&str], at: usize) -> Option<usize> {
        let name = |ty: usize| {
            let end = if self.word(ty + 1) == "<" { self.find(ty..ty + 12, &[">"])? } else { ty };
            Some(end + 1 + usize::from(self.word(end + 1) == "&")).filter(|it| self.is_name(*it))
        };
        (0..at)
            .rev()
            .chain(at..self.tokens.len())
            .filter(|it| types.contains(&self.word(*it)))
            .find_map(name)
    }

    /// Whether a call at `call` comes under a directive that stands just before `mark`: it follows in the
    /// same block, or it submits the command group that holds the mark.
    pub fn is_marked(&self, mark: usize, call: usize) -> bool {
        let block = self.around(mark).next().map_or(self.tokens.len(), |it| it.end);
        let submits = |it: Range<usize>| it.start == call + 1 && self.word(call) == "submit";
        mark == self.tokens.len() || (mark..block).contains(&call) || self.around(mark).any(submits)
    }
}

pub fn is_assignment(word: &str) -> bool {
    word.ends_with('=') && !["==", "<=", ">=", "!="].contains(&word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn an_element_is_found_from_its_operator_its_name_or_its_member() {
        for (marked, element) in [
            ("if (i < n) a[i + b[j]][2] @+= 1;", "a[i + b[j]][2]"),
            ("x = 2 * @a[i];", "a[i]"),
            ("; *sum @= 1;", "*sum"),
            ("y = p[i].@x * 2;", "p[i].x"),
            ("@++counts[k];", "counts[k]"),
            ("y = *s.@factor;", "*s.factor"),
        ] {
            let source = Source::new("cell", &marked.replace('@', ""));
            let text = Text::new(&source, &source.text);
            let found = text.element(text.at(1, marked.find('@').unwrap() + 1)).unwrap();
            assert_eq!(text.quote(found.whole), element);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_place_of_any_text_can_be_asked_about(code in r"([\[\](){}*&=.,;<>é\n]|a |if|1 |::|->){0,16}") {
            let source = Source::new("cell", &code);
            let text = Text::new(&source, &code);
            for at in 0..text.all().end + 1 {
                let ranges = [text.element(at).map(|it| it.whole), text.initializer(at), Some(text.statement(at)), Some(text.callee(at))];
                for range in ranges.into_iter().flatten() {
                    prop_assert!(code.contains(text.span(range.clone()).text()) && text.quote(range).len() <= code.len());
                }
                prop_assert!(text.declaration("a", at).is_none_or(|it| text.word(it) == "a"));
                prop_assert!(text.variable_of(&["a"], at).is_none_or(|it| text.is_name(it)));
            }
        }
    }
}
