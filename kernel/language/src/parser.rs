//! A cursor over the words of one directive.

use crate::lexer::{self, Kind, Token};
use crate::{Scalar, Scope, brackets, limits, typographic};
use clbook_report::{Code, Diagnostic, Result, Source, Span, words};
use std::ops::Range;
use std::sync::Arc;

pub struct Parser<'a> {
    source: &'a Arc<Source>,
    /// What is left, with the next at the end.
    rest: Vec<Lexeme<'a>>,
    /// Of the last token taken.
    end: usize,
    range: Range<usize>,
    usage: &'a str,
    pub scope: &'a dyn Scope,
    pub(crate) formula: Option<Formula>,
    /// Of the expression being read.
    pub(crate) depth: usize,
    /// The least precise type of float that has been read from a buffer.
    pub(crate) coarsest: Option<Scalar>,
}

#[derive(Clone)]
struct Lexeme<'a> {
    kind: Kind,
    text: &'a str,
    /// For one that a macro made, the macro's use.
    at: Range<usize>,
}

/// The buffer whose values are being read.
pub(crate) struct Formula {
    pub sides: Vec<usize>,
    /// Outside `fill(…)`, in which a loop's variable hides an index of its name.
    pub is_bare: bool,
}

fn tokens_in(source: &Source, range: Range<usize>) -> Vec<Token<'_>> {
    let placed = |token| Token { start: range.start + Token::range(&token).start, ..token };
    let mut tokens: Vec<Token> = lexer::tokens(&source.text[range.clone()]).map(placed).collect();
    // A habit from C that does no harm.
    tokens.pop_if(|token| token.text == ";");
    tokens
}

impl<'a> Parser<'a> {
    /// `usage` is the directive's form, which the help of a syntax error shows.
    pub fn new(
        source: &'a Arc<Source>,
        range: Range<usize>,
        usage: &'a str,
        scope: &'a dyn Scope,
    ) -> Result<Self> {
        let tokens = tokens_in(source, range.clone());
        limits::check_nesting(&tokens, |token| Span::new(source, token.range()))?;
        let rest = tokens
            .iter()
            .rev()
            .map(|it| Lexeme { kind: it.kind, text: it.text, at: it.range() })
            .collect();
        Ok(Parser {
            source,
            rest,
            end: 0,
            range,
            usage,
            scope,
            formula: None,
            depth: 0,
            coarsest: None,
        })
    }

    fn ahead(&self, ahead: usize) -> Option<&Lexeme<'a>> {
        self.rest.iter().nth_back(ahead)
    }

    pub fn peek(&self, ahead: usize) -> &'a str {
        self.ahead(ahead).map_or("", |token| token.text)
    }

    pub fn next_is(&self, kind: Kind) -> bool {
        self.ahead(0).is_some_and(|token| token.kind == kind)
    }

    pub fn at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// The next token, or the place where one is missing.
    pub fn here(&self) -> Span {
        Span::new(
            self.source,
            self.ahead(0).map_or(self.range.end..self.range.end, |it| it.at.clone()),
        )
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: &Span) -> Span {
        Span::new(self.source, start.range.start..self.end)
    }

    pub fn take(&mut self) -> Span {
        let span = self.here();
        self.skip(1);
        span
    }

    pub fn skip(&mut self, tokens: usize) {
        let first = self.rest.len().saturating_sub(tokens);
        self.end = self.rest.drain(first..).next().map_or(self.end, |last| last.at.end);
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        self.skip(found.into());
        found
    }

    /// How many tokens ahead the bracket is that closes the one so many ahead, or else the line's end.
    pub(crate) fn closer_of(&self, opener: usize) -> usize {
        let mut depth = 0;
        let closes = |ahead: &usize| {
            depth += lexer::nesting(self.peek(*ahead));
            depth <= 0
        };
        (opener..self.rest.len()).find(closes).unwrap_or(self.rest.len())
    }

    /// Whether one of the marks stands directly within the bracket so many tokens ahead.
    pub(crate) fn lists_at(&self, opener: usize, marks: &[&str]) -> bool {
        let mut depth = 0;
        (opener..self.closer_of(opener)).map(|ahead| self.peek(ahead)).any(|text| {
            depth += lexer::nesting(text);
            depth == 1 && marks.contains(&text)
        })
    }

    /// Whether it is a number's, a buffer's or a macro's name.
    pub fn knows(&self, name: &str) -> bool {
        let scope = self.scope;
        !name.starts_with(|c: char| c.is_ascii_digit())
            && (scope.number(name).is_some()
                || scope.outline(name).is_some()
                || scope.is_macro(name))
    }

    /// Whether `-D NAME` or `-DNAME` begins so many tokens ahead, and not a subtraction.
    pub fn is_define_at(&self, ahead: usize) -> bool {
        let (Some(sign), Some(word)) = (self.ahead(ahead), self.ahead(ahead + 1)) else {
            return false;
        };
        let is_named = self
            .ahead(ahead + 2)
            .is_some_and(|it| it.kind == Kind::Name && word.text == "D" || it.text == "=");
        sign.text == "-"
            && word.text.starts_with('D')
            && sign.at.end == word.at.start
            && self.source.text[..sign.at.start].ends_with(char::is_whitespace)
            && (is_named || !self.knows(word.text))
    }

    /// Puts a macro's text in place of its name, as C does, so that a kernel and a directive agree.
    pub(crate) fn expand_macro(&mut self) -> Result<()> {
        let is_typed =
            |it: &&Lexeme| it.kind == Kind::Name && self.source.text[it.at.clone()] == *it.text;
        let Some(name) = self.ahead(0).filter(is_typed).filter(|it| self.scope.is_macro(it.text))
        else {
            return Ok(());
        };
        let last = if self.peek(1) == "(" { self.closer_of(1).min(self.rest.len() - 1) } else { 0 };
        let at = name.at.start..self.ahead(last).map_or(name.at.end, |it| it.at.end);
        let text = self
            .scope
            .expand(&self.source.text[at.clone()])
            .map_err(|error| error.at(self.here()))?;
        let made = Vec::from_iter(lexer::tokens(text).map(|it| Lexeme {
            kind: it.kind,
            text: it.text,
            at: at.clone(),
        }));
        self.rest.truncate(self.rest.len() - last - 1);
        self.rest.extend(made.into_iter().rev());
        Ok(())
    }

    /// Cuts each token up to the next `=` into pieces of the lengths that `cut` gives for it.
    pub(crate) fn cut_tokens(&mut self, cut: impl Fn(&Self, &'a str) -> Option<Vec<usize>>) {
        let count = (0..self.rest.len()).take_while(|ahead| self.peek(ahead + 1) != "=").count();
        let mut pieces = Vec::new();
        for token in self.rest.split_off(self.rest.len() - count).into_iter().rev() {
            let lengths = cut(self, token.text).filter(|_| token.at.len() == token.text.len());
            let Some(lengths) = lengths else {
                pieces.push(token);
                continue;
            };
            let mut from = 0;
            for length in lengths.into_iter().filter(|length| *length > 0) {
                let (text, start) = (&token.text[from..from + length], token.at.start + from);
                let kind = lexer::tokens(text).next().map_or(Kind::Stray, |it| it.kind);
                pieces.push(Lexeme { kind, text, at: start..start + length });
                from += length;
            }
        }
        self.rest.extend(pieces.into_iter().rev());
    }

    pub(crate) fn has_read(&mut self, scalar: Scalar) -> Scalar {
        if scalar.is_float() {
            self.coarsest = Some(self.coarsest.map_or(scalar, |known| known.min(scalar)));
        }
        scalar
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn name(&mut self, what: &str) -> Result<Span> {
        if self.next_is(Kind::Name) { Ok(self.take()) } else { Err(self.expected(what)) }
    }

    /// One of a few words, in capitals or not.
    pub fn choice(&mut self, what: &str, choices: &[&'static str]) -> Result<&'static str> {
        let word = self.name(what)?;
        choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(word.text())).ok_or_else(
            || {
                let all = format!("the choices are {}", words::names(choices));
                Diagnostic::unknown(
                    what.trim_start_matches("a "),
                    word.text(),
                    choices.iter().copied(),
                    &all,
                )
                .at(word.clone())
            },
        )
    }

    /// A type's name, with C's longer spellings reduced to OpenCL's: `unsigned int` is `uint`.
    pub fn type_name(&mut self) -> Result<(String, Span)> {
        let start = self.here();
        let mut name = self.name("a type")?.text().to_owned();
        if matches!(name.as_str(), "struct" | "union" | "enum") {
            name = format!("{name} {}", self.name("the type's name")?.text());
        } else if matches!(name.as_str(), "unsigned" | "signed") {
            let base = ["char", "short", "long", "int"].into_iter().find(|base| self.eat(base));
            name =
                format!("{}{}", if name == "unsigned" { "u" } else { "" }, base.unwrap_or("int"));
        }
        Ok((name, self.since(&start)))
    }

    /// The text between double or single quotation marks.
    pub fn string(&mut self, what: &str) -> Result<String> {
        let unquote = |mark: char| self.peek(0).strip_prefix(mark)?.strip_suffix(mark);
        let inner = unquote('"').or_else(|| unquote('\''));
        let inner = inner.ok_or_else(|| self.expected(&format!("{what} in quotation marks")))?;
        self.take();
        Ok(inner.replace("\\\"", "\"").replace("\\\\", "\\"))
    }

    /// All that is left, as it was typed.
    pub fn rest(&mut self) -> Span {
        let start = self.here();
        self.skip(self.rest.len());
        self.since(&start)
    }

    pub fn finish(&self) -> Result<()> {
        if self.at_end() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = words::clip(self.peek(0), 40);
        if let Some(slip) = typographic(&self.here()) {
            return slip;
        }
        if let Some(slip) = self.unpaired() {
            return slip;
        }
        let found =
            if self.at_end() { "the line ends".to_owned() } else { format!("found `{found}`") };
        self.error(format!("expected {what}, but {found}"), self.here())
    }

    /// Reading may fail far from a missing bracket: at the end, or on a later line.
    fn unpaired(&self) -> Option<Diagnostic> {
        let (here, span) = (self.here(), |range| Span::new(self.source, range));
        if !self.at_end() && here.line() == self.source.line_of(self.range.start) {
            return None;
        }
        let mut slip = brackets::unpaired(
            &self.source.text,
            &tokens_in(self.source, self.range.clone()),
            None,
            span,
        )?;
        slip.code = Code::DirectiveSyntax;
        (slip.line() <= Some(here.line())).then_some(slip)
    }

    pub fn error(&self, message: String, at: Span) -> Diagnostic {
        Diagnostic::error(Code::DirectiveSyntax, message)
            .at(at)
            .help(format!("the form is `{}`", self.usage))
    }
}
