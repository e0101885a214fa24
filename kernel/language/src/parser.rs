//! A cursor over the words of one directive.

use crate::lexer::{self, Kind, Token};
use crate::{Number, brackets, limits, typographic};
use clbook_report::{Code, Diagnostic, Result, Source, Span, words};
use std::ops::Range;
use std::sync::Arc;

pub struct Parser<'a> {
    source: &'a Arc<Source>,
    tokens: Vec<Token<'a>>,
    next: usize,
    range: Range<usize>,
    usage: &'a str,
}

impl<'a> Parser<'a> {
    /// `usage` is the directive's form, which the help of a syntax error shows.
    pub fn new(source: &'a Arc<Source>, range: Range<usize>, usage: &'a str) -> Result<Self> {
        let placed = |token: Token<'a>| Token { start: token.start + range.start, ..token };
        let mut tokens: Vec<Token> =
            lexer::tokens(&source.text[range.clone()]).map(placed).collect();
        // A habit from C that does no harm.
        tokens.pop_if(|token| token.text == ";");
        limits::check_nesting(&tokens, |token| Span::new(source, token.range()))?;
        Ok(Parser { source, tokens, next: 0, range, usage })
    }

    pub fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.next + ahead).map_or("", |token| token.text)
    }

    pub fn next_is(&self, kind: Kind) -> bool {
        self.tokens.get(self.next).is_some_and(|token| token.kind == kind)
    }

    pub fn at_end(&self) -> bool {
        self.next == self.tokens.len()
    }

    /// The next token, or the place where one is missing.
    pub fn here(&self) -> Span {
        let end = self.range.end..self.range.end;
        Span::new(self.source, self.tokens.get(self.next).map_or(end, Token::range))
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: &Span) -> Span {
        let end = self.tokens[..self.next].last().map_or(0, Token::end);
        Span::new(self.source, start.range.start..end)
    }

    pub fn take(&mut self) -> Span {
        let span = self.here();
        self.next += usize::from(!self.at_end());
        span
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        self.next += usize::from(found);
        found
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

    pub fn number(&mut self) -> Result<(Number, Span)> {
        let start = self.here();
        let negative = self.eat("-");
        if !negative {
            self.eat("+");
        }
        let number = Number::parse(self.peek(0)).ok_or_else(|| self.expected("a number"))?;
        self.take();
        Ok((if negative { -number } else { number }, self.since(&start)))
    }

    /// A whole number that is not negative. One too large for any use becomes `usize::MAX`.
    pub fn count(&mut self, what: &str) -> Result<usize> {
        let digits = !self.at_end() && self.peek(0).bytes().all(|byte| byte.is_ascii_digit());
        let count = match Number::parse(self.peek(0)) {
            Some(Number::Int(n)) => usize::try_from(n).unwrap_or(usize::MAX),
            Some(Number::Float(_)) if digits => usize::MAX,
            _ => return Err(self.expected(&format!("{what}, as a whole number"))),
        };
        self.take();
        Ok(count)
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
        self.next = self.tokens.len();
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
        let mut slip = brackets::unpaired(&self.source.text, &self.tokens, None, span)?;
        slip.code = Code::DirectiveSyntax;
        (slip.line() <= Some(here.line())).then_some(slip)
    }

    pub fn error(&self, message: String, at: Span) -> Diagnostic {
        Diagnostic::error(Code::DirectiveSyntax, message)
            .at(at)
            .help(format!("the form is `{}`", self.usage))
    }
}
