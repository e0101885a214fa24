//! The bracket or quotation mark that has no partner.
//!
//! Counting tells that a brace is missing, and indentation tells which.

use crate::lexer::{Kind, Token};
use clbook_report::{Code, Diagnostic, Span};
use std::ops::Range;

const PAIRS: [(&str, &str); 3] = [("(", ")"), ("[", "]"), ("{", "}")];

/// Each number is a token's index.
#[derive(Debug, PartialEq)]
enum Fault {
    /// With the token that its partner should precede, if that is plain.
    Unclosed(usize, Option<usize>),
    Unopened(usize),
    Mismatched(usize, usize),
}

/// Whether each bracket and quotation mark has its partner.
pub fn are_paired<'a>(texts: impl IntoIterator<Item = &'a str>) -> bool {
    let mut wanted = Vec::new();
    texts.into_iter().all(|text| match PAIRS.iter().find(|pair| pair.0 == text) {
        Some((_, closer)) => {
            wanted.push(*closer);
            true
        }
        None if is_open_quotation(text) => false,
        None => crate::lexer::nesting(text) == 0 || wanted.pop() == Some(text),
    }) && wanted.is_empty()
}

/// The tokens are of `text`. `noticed` is where a compiler or parser first found fault with it.
pub fn unpaired(
    text: &str,
    tokens: &[Token],
    noticed: Option<usize>,
    span: impl Fn(Range<usize>) -> Span,
) -> Option<Diagnostic> {
    let error = |message: String, at: Range<usize>| {
        Diagnostic::error(Code::CompileError, message).at(span(at))
    };
    if let Some(token) = tokens.iter().find(|token| is_open_quotation(token.text)) {
        let mark = &token.text[..1];
        let error = error(format!("this `{mark}` is never closed"), token.start..token.start + 1);
        return Some(error.help(format!("add the closing `{mark}` on the same line")));
    }
    let layout = Layout::new(text, tokens);
    Some(match layout.fault()? {
        Fault::Unclosed(open, before) => {
            let (opener, closer) = PAIRS[kind_of(&tokens[open])?];
            let help = match before.map(|next| span(tokens[next].range()).line()) {
                Some(line) => {
                    format!("by the indentation, its `{closer}` belongs before line {line}")
                }
                None => format!("add a `{closer}` after what it encloses"),
            };
            error(format!("this `{opener}` is never closed"), tokens[open].range()).help(help)
        }
        Fault::Mismatched(open, close) => {
            let ((opener, closer), typed) = (PAIRS[kind_of(&tokens[open])?], tokens[close].text);
            error(format!("this `{opener}` is closed by a `{typed}`"), tokens[open].range())
                .also(span(tokens[close].range()), "closed here")
                .help(format!("write `{closer}` in place of the `{typed}`"))
        }
        Fault::Unopened(close) => {
            let ((opener, closer), at) = (PAIRS[kind_of(&tokens[close])?], tokens[close].range());
            let head = layout.head(close).map(|last| tokens[last].end()..tokens[last].end());
            let earlier = layout.earlier_line(close, noticed).or_else(|| layout.level_line(close));
            let (message, place) = match (head, earlier) {
                (Some(place), _) => (format!("a `{opener}` is missing here"), place),
                (_, Some(place)) => {
                    (format!("a `{opener}` is missing on or near this line"), place)
                }
                _ => {
                    let help = format!("add the `{opener}` that it should close, or remove it");
                    return Some(error(format!("this `{closer}` closes nothing"), at).help(help));
                }
            };
            error(message, place)
                .also(span(at), format!("so this `{closer}` closes nothing"))
                .help(format!("add the `{opener}`, or remove that `{closer}`"))
        }
    })
}

fn is_open_quotation(token: &str) -> bool {
    token.starts_with(['"', '\'']) && {
        let (mark, rest) = token.split_at(1);
        let inner = rest.strip_suffix(mark);
        inner.is_none_or(|inner| (inner.len() - inner.trim_end_matches('\\').len()) % 2 == 1)
    }
}

fn kind_of(token: &Token) -> Option<usize> {
    PAIRS.iter().position(|(opener, closer)| [*opener, *closer].contains(&token.text))
}

struct Layout<'a> {
    tokens: &'a [Token<'a>],
    /// For each token, its line's indentation, and whether it is the first there.
    indents: Vec<usize>,
    firsts: Vec<bool>,
    /// For each kind of bracket, how many more are opened than closed.
    surplus: [isize; 3],
}

/// A bracket that is open.
struct Open {
    index: usize,
    /// The indentation of the statement that holds it, which may have begun on an earlier line.
    outer: usize,
    /// The indentation of the first line inside it.
    inner: Option<usize>,
}

impl<'a> Layout<'a> {
    fn new(text: &str, tokens: &'a [Token<'a>]) -> Self {
        let (mut indents, mut firsts, mut surplus) = (Vec::new(), Vec::new(), [0; 3]);
        let (mut indent, mut end) = (0, 0);
        for token in tokens {
            // Unlike `starts_line`, this sees the lines of a macro.
            let start = text[end..token.start].rfind('\n').map(|newline| end + newline + 1);
            let start = start.or(firsts.is_empty().then_some(0));
            if let Some(start) = start {
                let blanks = text[start..].chars().take_while(|c| matches!(c, ' ' | '\t'));
                indent = blanks.map(|c| if c == '\t' { 4 } else { 1 }).sum();
            }
            if let Some(kind) = kind_of(token) {
                surplus[kind] += token.nesting();
            }
            indents.push(indent);
            firsts.push(start.is_some());
            end = token.end();
        }
        Layout { tokens, indents, firsts, surplus }
    }

    fn fault(&self) -> Option<Fault> {
        let (mut open, mut statement) = (Vec::<Open>::new(), 0);
        for (index, token) in self.tokens.iter().enumerate() {
            let is_in_braces = open.last().is_none_or(|top| self.tokens[top.index].text == "{");
            if self.firsts[index] && is_in_braces {
                statement = self.indents[index];
                if let Some(top) = open.last_mut() {
                    if self.surplus[2] > 0 && self.has_left(top, index) {
                        return Some(Fault::Unclosed(top.index, Some(index)));
                    }
                    top.inner = top.inner.or((!self.is_label(index)).then_some(statement));
                }
            }
            let Some(kind) = kind_of(token) else { continue };
            if token.nesting() > 0 {
                open.push(Open { index, outer: statement, inner: None });
                continue;
            }
            let Some(top) = open.pop() else { return Some(Fault::Unopened(index)) };
            let wanted = kind_of(&self.tokens[top.index])?;
            if wanted != kind {
                return Some(match (self.surplus[wanted] > 0, self.surplus[kind] < 0) {
                    (true, false) => Fault::Unclosed(top.index, None),
                    (false, true) => Fault::Unopened(index),
                    _ => Fault::Mismatched(top.index, index),
                });
            }
            if token.text == "}" && self.surplus[2] < 0 && self.is_early(&top, index) {
                return Some(Fault::Unopened(index));
            }
            statement = top.outer;
        }
        open.pop().map(|top| Fault::Unclosed(top.index, None))
    }

    /// `case 1:` and `public:` may stand as far left as their brace.
    fn is_label(&self, index: usize) -> bool {
        self.tokens[index].text == "case"
            || self.tokens.get(index + 1).is_some_and(|next| next.text == ":")
    }

    fn ends_line(&self, index: usize) -> bool {
        self.firsts.get(index + 1).is_none_or(|first| *first)
    }

    /// Whether the line that begins at `index` is laid out as if the brace were closed.
    fn has_left(&self, brace: &Open, index: usize) -> bool {
        let indent = self.indents[index];
        match brace.inner {
            // An `else` that has lost its `}` keeps the blank between them.
            _ if self.tokens[index].text == "}" => indent + 1 < brace.outer,
            _ if self.is_label(index) => indent < brace.outer,
            Some(inner) => indent < inner && indent <= self.indents[brace.index] + 1,
            None => indent < brace.outer || indent == brace.outer && !self.ends_line(brace.index),
        }
    }

    /// Whether the block is laid out as if it went on after the `}` at `index`.
    fn is_early(&self, brace: &Open, index: usize) -> bool {
        // A brace may end a long heading, whose last line is indented beyond the block.
        let own = Some(self.indents[brace.index]).filter(|own| Some(*own) < brace.inner);
        let margin = own.unwrap_or(0).max(brace.outer);
        let is_inside = |at: usize| brace.inner.is_some() && self.indents[at] > margin;
        if self.firsts[index] {
            return is_inside(index) && self.head(index).is_some_and(|head| head > brace.index);
        }
        let Some(next) =
            brace.inner.and((index + 1..self.tokens.len()).find(|&at| self.firsts[at]))
        else {
            return false;
        };
        is_inside(next) || self.tokens[next].text == "}" && self.indents[next] == brace.outer
    }

    /// The token after which the `{` belongs, for a `}` that stands below an indented block.
    fn head(&self, close: usize) -> Option<usize> {
        if self.tokens[close].text != "}" || !self.firsts[close] {
            return None;
        }
        let margin = self.indents[close];
        let line = (0..close).rfind(|&at| self.firsts[at] && self.indents[at] <= margin)?;
        let may_open = |token: &Token| {
            token.kind == Kind::Name
                || matches!(token.text, ")" | "]" | "=" | "==" | ">" | ">>" | "|" | ";" | "{" | "}")
        };
        let last = (line..close).find(|&at| self.ends_line(at) && may_open(&self.tokens[at]))?;
        let is_head = self.indents[line] == margin
            && self.indents[last + 1] > margin
            && !matches!(self.tokens[last].text, ";" | "{" | "}");
        is_head.then_some(last)
    }

    /// For a `)` or `]` among the closers that begin a line, the start of the line level with it.
    fn level_line(&self, close: usize) -> Option<Range<usize>> {
        let first = (0..=close).rfind(|&at| self.firsts[at])?;
        let margin = self.indents[first];
        let line = (0..first).rfind(|&at| self.firsts[at] && self.indents[at] <= margin)?;
        let is_level = self.tokens[close].text != "}"
            && self.tokens[first..close].iter().all(|token| token.nesting() < 0)
            && self.indents[line] == margin
            && self.indents[first - 1] > margin;
        is_level.then(|| self.tokens[line].range())
    }

    /// The token at `noticed`, if that is on an earlier line of the statement that holds `close`.
    fn earlier_line(&self, close: usize, noticed: Option<usize>) -> Option<Range<usize>> {
        let noticed = noticed.filter(|_| self.tokens[close].text != "}")?;
        let from = self.tokens.partition_point(|token| token.end() < noticed);
        let mut depth = 0;
        let is_one_statement = self.tokens.get(from..close)?.iter().all(|token| {
            depth = (depth + token.nesting()).max(0);
            token.text != ";" || depth > 0
        });
        (is_one_statement && self.firsts[from + 1..=close].contains(&true))
            .then(|| self.tokens[from].range())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexer;
    use clbook_report::Source;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn told(text: &str, noticed: Option<usize>) -> Option<(usize, String)> {
        let (source, tokens) = (Source::new("", text), Vec::from_iter(lexer::tokens(text)));
        let error = unpaired(text, &tokens, noticed, |range| Span::new(&source, range))?;
        Some((error.line()?, error.message.clone()))
    }

    #[test]
    fn indentation_tells_which_brace() {
        let (open, missing) = ("this `{` is never closed", "a `{` is missing here");
        for (text, line, message) in [
            ("f() {\n  if (a) {\n    b;\n  c;\n}", 2, open),
            ("f()\n{\n  if (a)\n  {\n    b;\n}", 4, open),
            ("f() {\n  if (a) {\n    b;\n   else {\n    c;\n  }\n}", 2, open),
            ("f() {\n  switch (a) {\n  case 1:\n    b;\n  case 2:\n    c;\n  }\n", 1, open),
            ("f(a,\n  b) {\n  c;\n\ng() {\n  d;\n}", 2, open),
            ("f() {\nif (a) {\nb;\n}\n", 1, open),
            ("f() {\n  if (a &&\n      b)\n    c;\n  }\n}", 3, missing),
            ("f() {\n  g([=](int i)\n    c;\n  });\n}", 2, missing),
            ("f(a,\n      b) {\n  if (a)\n    c;\n  }\n}", 3, missing),
            ("f() {\n  g[=]() {\n    c;\n  });\n}", 2, "a `(` is missing on or near this line"),
            ("f() {\n  if (a) b; }\n  c;\n}", 2, "this `}` closes nothing"),
            ("f() {\n  a;\n  }\n}", 4, "this `}` closes nothing"),
        ] {
            assert_eq!(told(text, None), Some((line, message.to_owned())), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn only_unpaired_brackets_are_told(text in "[(){}{}\\[\\]aé;:\n\n  ]{0,24}", noticed in 0..30usize) {
            let paired = are_paired(lexer::tokens(&text).map(|token| token.text));
            prop_assert_eq!(told(&text, Some(noticed)).is_none(), paired);
        }
    }
}
