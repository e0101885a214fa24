//! The options that end a directive: how one is declared, and reading those that are given.

use crate::lexer::Kind;
use crate::{Number, Parser, Scalar, Type, sizes};
use clbook_report::{Diagnostic, Result, Span, words};

/// A word that can be typed, and a sentence or two on what it means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word(pub &'static str, pub &'static str);

/// One option.
#[derive(Debug, PartialEq)]
pub struct Setting {
    /// As it is typed, with its `=` if it has one: `global=`, `as`, `-f`.
    pub word: Word,
    pub takes: Takes,
    /// What it is, for the error when it is left out. `None` if it may be.
    pub required: Option<&'static str>,
}

/// What follows an option's name. The texts stand for the value in the usage line.
#[derive(Debug, PartialEq)]
pub enum Takes {
    Nothing,
    Size(&'static str),
    Number(&'static str),
    /// A number, which may be a percentage.
    Tolerance,
    /// `NAME=EXPRESSION`. It may be given for several names.
    Macro,
    /// What the words are, as in "a kind of display", and the words.
    Choice(&'static str, &'static [Word]),
}

impl Setting {
    pub const fn new(name: &'static str, takes: Takes, about: &'static str) -> Setting {
        Setting { word: Word(name, about), takes, required: None }
    }

    pub const fn required(self, what: &'static str) -> Setting {
        Setting { required: Some(what), ..self }
    }

    /// Without its `=`.
    pub fn name(&self) -> &'static str {
        self.word.0.trim_end_matches('=')
    }

    pub fn has_sign(&self) -> bool {
        self.word.0.ends_with('=')
    }

    pub fn choices(&self) -> &'static [Word] {
        match self.takes {
            Takes::Choice(_, words) => words,
            _ => &[],
        }
    }

    /// `local=L`, `as rust|c`.
    pub fn form(&self) -> String {
        let value = match self.takes {
            Takes::Nothing => return self.word.0.to_owned(),
            Takes::Size(text) | Takes::Number(text) => text.to_owned(),
            Takes::Tolerance => "TOLERANCE".to_owned(),
            Takes::Macro => "NAME=EXPRESSION".to_owned(),
            Takes::Choice(_, words) => Vec::from_iter(words.iter().map(|word| word.0)).join("|"),
        };
        format!("{}{}{value}", self.word.0, if self.has_sign() { "" } else { " " })
    }

    /// How many of these tokens its name takes up, if they begin with it.
    pub fn name_in(&self, first: &str, second: &str) -> Option<usize> {
        match self.name().strip_prefix('-') {
            Some(letters) => (first == "-" && second == letters).then_some(2),
            None => (first == self.name()).then_some(1),
        }
    }
}

/// A macro to build with.
#[derive(Clone, Debug, PartialEq)]
pub struct Define {
    pub name: String,
    pub body: String,
    pub at: Option<Span>,
}

#[derive(Debug)]
enum Given {
    Nothing,
    Size(Vec<usize>),
    Number(f64),
    Percentage(f64),
    Macro(Define),
    Choice(&'static str),
}

/// The options of one line.
#[derive(Debug)]
pub struct Options {
    /// Each with the place of its value.
    given: Vec<(&'static str, Given, Span)>,
    /// All of them.
    pub span: Span,
}

impl Options {
    /// Reads to the end of the line. They may come in any order.
    pub fn parse(parser: &mut Parser, declared: &[Setting]) -> Result<Options> {
        let (start, mut given) = (parser.here(), Vec::<(&str, Given, Span)>::new());
        while !parser.at_end() {
            let at = parser.here();
            let setting = setting(parser, declared)?;
            if setting.takes != Takes::Macro
                && given.iter().any(|(name, ..)| *name == setting.name())
            {
                return Err(parser.error(format!("`{}` is given twice", setting.word.0), at));
            }
            if setting.has_sign() {
                parser.expect("=")?;
            }
            let at = parser.here();
            given.push((setting.name(), value(parser, &setting.takes)?, parser.since(&at)));
            parser.eat(",");
        }
        let options = Options { given, span: parser.since(&start) };
        let mut missing = declared.iter().filter(|setting| !options.has(setting));
        match missing.find_map(|setting| Some((setting.word.0, setting.required?))) {
            Some((name, what)) => Err(parser.expected(&format!("`{name}`, {what}"))),
            None => Ok(options),
        }
    }

    fn get(&self, setting: &Setting) -> Option<(&Given, &Span)> {
        let (_, value, span) = self.given.iter().find(|(name, ..)| *name == setting.name())?;
        Some((value, span))
    }

    pub fn has(&self, setting: &Setting) -> bool {
        self.get(setting).is_some()
    }

    pub fn size(&self, setting: &Setting) -> Option<Vec<usize>> {
        let (Given::Size(sides), _) = self.get(setting)? else { return None };
        Some(sides.clone())
    }

    pub fn number(&self, setting: &Setting) -> Option<(f64, Span)> {
        let (Given::Number(number), span) = self.get(setting)? else { return None };
        Some((*number, span.clone()))
    }

    pub fn percentage(&self, setting: &Setting) -> Option<(f64, Span)> {
        let (Given::Percentage(number), span) = self.get(setting)? else { return None };
        Some((*number, span.clone()))
    }

    pub fn defines(&self) -> Vec<Define> {
        let define = |(_, given, _): &(_, Given, _)| {
            if let Given::Macro(it) = given { Some(it.clone()) } else { None }
        };
        self.given.iter().filter_map(define).collect()
    }

    pub fn choice(&self, setting: &Setting) -> Option<&'static str> {
        let (Given::Choice(word), _) = self.get(setting)? else { return None };
        Some(word)
    }
}

/// Whether the next word is one of the options, or a slip for one.
pub fn seems_next(parser: &Parser, declared: &[Setting]) -> bool {
    words::nearest(parser.peek(0), declared.iter().map(Setting::name)).is_some()
        || is_next(parser, declared)
}

pub fn is_next(parser: &Parser, declared: &[Setting]) -> bool {
    // A buffer may be called `min`.
    let is_meant = |setting: &&Setting| {
        !setting.has_sign() || parser.peek(1) == "=" || !parser.knows(parser.peek(0))
    };
    declared
        .iter()
        .filter(is_meant)
        .any(|setting| setting.name_in(parser.peek(0), parser.peek(1)).is_some())
}

fn setting<'a>(parser: &mut Parser, declared: &'a [Setting]) -> Result<&'a Setting> {
    if let Some(setting) =
        declared.iter().find(|it| it.takes == Takes::Macro && parser.is_define_at(0))
    {
        parser.take();
        return Ok(setting);
    }
    let named = |it: &'a Setting| Some((it, it.name_in(parser.peek(0), parser.peek(1))?));
    if let Some((setting, tokens)) =
        declared.iter().filter(|it| it.takes != Takes::Macro).find_map(named)
    {
        parser.skip(tokens);
        return Ok(setting);
    }
    let all = || declared.iter().map(|setting| setting.word.0);
    let is_meant = parser.peek(1) == "=" && !declared.is_empty() || seems_next(parser, declared);
    if parser.next_is(Kind::Name) && is_meant {
        let (names, otherwise) = (declared.iter().map(Setting::name), words::names(all()));
        let otherwise = format!("the choices are {otherwise}");
        return Err(
            Diagnostic::unknown("option", parser.peek(0), names, &otherwise).at(parser.here())
        );
    }
    let all = Vec::from_iter(all().map(|name| format!("`{name}`"))).join(", ");
    let or = if all.is_empty() { "" } else { " or " };
    Err(parser.expected(&format!("{all}{or}the end of the line")))
}

fn value(parser: &mut Parser, takes: &Takes) -> Result<Given> {
    Ok(match takes {
        Takes::Nothing => Given::Nothing,
        Takes::Size(_) => Given::Size(sizes::read(parser)?),
        Takes::Number(_) | Takes::Tolerance => match parser.number("a number")?.0.as_f64() {
            number if *takes == Takes::Tolerance && parser.eat("%") => Given::Percentage(number),
            number => Given::Number(number),
        },
        Takes::Macro => Given::Macro(define(parser)?),
        Takes::Choice(what, words) => {
            Given::Choice(parser.choice(what, &Vec::from_iter(words.iter().map(|word| word.0)))?)
        }
    })
}

/// What follows the `-` of `-D NAME=4`, `-DNAME=float` or `-D NAME`.
fn define(parser: &mut Parser) -> Result<Define> {
    let is_joined = !parser.eat("D");
    let at = parser.name("a macro's name")?;
    let name = at.text()[usize::from(is_joined)..].to_owned();
    let body = if !parser.eat("=") {
        "1".to_owned()
    } else if Type::named(parser.peek(0)).is_some() {
        parser.take().text().to_owned()
    } else {
        match parser.number("the macro's value")? {
            // Its suffix may matter.
            (_, span)
                if span.text().starts_with(char::is_numeric)
                    && Number::parse(span.text()).is_some() =>
            {
                span.text().to_owned()
            }
            (Number::Float(x), _) if x.is_finite() => format!("{x:?}"),
            (number, _) => Scalar::Double.format(number).to_uppercase().replace("INF", "INFINITY"),
        }
    };
    Ok(Define { name, body, at: Some(at) })
}
