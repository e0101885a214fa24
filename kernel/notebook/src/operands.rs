//! The kinds of operand that a directive can declare, and how each is read.

mod numbers;
mod path;

pub use numbers::{Binding, Range};

use clbook_language::claim::Claim;
use clbook_language::launch::Call;
use clbook_language::options::{self, Setting, Word};
use clbook_language::shape::MOST_SIDES;
use clbook_language::{Contents, Parser, Shape, View};
use clbook_report::{Result, Span};
use std::path::PathBuf;

/// What completion goes by.
#[derive(Clone, Copy)]
pub enum Kind {
    Type,
    Declarator,
    Call,
    Buffer,
    View,
    Views,
    Claim,
    Binding,
    Range,
    Folder,
    File,
    /// The rest of the line, which may be one of these words.
    Text(&'static [Word]),
    /// The rest of the line, which names a page of `%help`.
    Topic,
}

pub struct Operand<T> {
    kind: Kind,
    /// What stands for it in the usage line.
    usage: &'static str,
    /// It is given the options that may follow.
    read: fn(&mut Parser, &[Setting]) -> Result<T>,
}

/// A directive's operands: `()`, one [`Operand`], or a pair of either.
pub trait Operands {
    type Values;

    fn kinds(&self) -> Vec<(Kind, &'static str)>;

    fn read(&self, parser: &mut Parser, options: &[Setting]) -> Result<Self::Values>;
}

impl Operands for () {
    type Values = ();

    fn kinds(&self) -> Vec<(Kind, &'static str)> {
        Vec::new()
    }

    fn read(&self, _: &mut Parser, _: &[Setting]) -> Result<()> {
        Ok(())
    }
}

impl<T> Operands for Operand<T> {
    type Values = T;

    fn kinds(&self) -> Vec<(Kind, &'static str)> {
        vec![(self.kind, self.usage)]
    }

    fn read(&self, parser: &mut Parser, options: &[Setting]) -> Result<T> {
        (self.read)(parser, options)
    }
}

impl<A: Operands, B: Operands> Operands for (A, B) {
    type Values = (A::Values, B::Values);

    fn kinds(&self) -> Vec<(Kind, &'static str)> {
        [self.0.kinds(), self.1.kinds()].concat()
    }

    fn read(&self, parser: &mut Parser, options: &[Setting]) -> Result<Self::Values> {
        Ok((self.0.read(parser, options)?, self.1.read(parser, options)?))
    }
}

pub const TYPE: Operand<(String, Span)> =
    Operand { kind: Kind::Type, usage: "TYPE", read: |parser, _| parser.type_name() };

pub const DECLARATOR: Operand<Declarator> =
    Operand { kind: Kind::Declarator, usage: "NAME[N] = VALUES", read: declarator };

pub const CALL: Operand<Call> =
    Operand { kind: Kind::Call, usage: "KERNEL(ARGUMENTS)", read: |parser, _| Call::parse(parser) };

/// The name of one that exists.
pub const BUFFER: Operand<Span> = Operand { kind: Kind::Buffer, usage: "NAME", read: buffer };

pub const VIEW: Operand<(View, Span)> =
    Operand { kind: Kind::View, usage: "NAME", read: |parser, _| view(parser) };

/// One part of a buffer or more.
pub const VIEWS: Operand<Vec<(View, Span)>> =
    Operand { kind: Kind::Views, usage: "NAME", read: views };

pub const CLAIM: Operand<Claim> =
    Operand { kind: Kind::Claim, usage: "LEFT == RIGHT", read: |parser, _| Claim::parse(parser) };

pub const BINDING: Operand<Binding> = Operand {
    kind: Kind::Binding,
    usage: "NAME = EXPRESSION",
    read: |parser, _| Binding::parse(parser),
};

pub const RANGE: Operand<Range> =
    Operand { kind: Kind::Range, usage: "NAME in A..B", read: |parser, _| Range::parse(parser) };

pub const FILE: Operand<PathBuf> = Operand {
    kind: Kind::File,
    usage: "\"FILE\"",
    read: |parser, options| path::read(parser, options, "file"),
};

pub const FOLDER: Operand<PathBuf> = Operand {
    kind: Kind::Folder,
    usage: "FOLDER",
    read: |parser, options| path::read(parser, options, "folder"),
};

pub const TOPIC: Operand<Span> = Operand { kind: Kind::Topic, ..text("[TOPIC]", &[]) };

/// The rest of the line, as it was typed. It may be empty.
pub const fn text(usage: &'static str, words: &'static [Word]) -> Operand<Span> {
    Operand { kind: Kind::Text(words), usage, read: |parser, _| Ok(parser.rest()) }
}

/// `a[2][3] = iota`.
pub struct Declarator {
    pub name: Span,
    pub shape: Shape,
    /// The name and the shape.
    pub at: Span,
    pub contents: Option<Contents>,
}

fn declarator(parser: &mut Parser, _: &[Setting]) -> Result<Declarator> {
    let name = parser.name("the buffer's name, after its type")?;
    let mut shape = Shape::default();
    while parser.peek(0) == "[" || shape.0.is_empty() && parser.peek(0) != "=" {
        if shape.0.len() == MOST_SIDES {
            return Err(parser.error("a buffer has three sides at most".to_owned(), parser.here()));
        }
        shape.0.push(side(
            parser,
            if shape.0.is_empty() { "the number of elements" } else { "the length of a side" },
        )?);
    }
    let (at, sides) =
        (parser.since(&name), Vec::from_iter(shape.0.iter().map(|side| side.unwrap_or(1).max(1))));
    let contents = parser.eat("=").then(|| Contents::parse(parser, &sides)).transpose()?;
    Ok(Declarator { name, shape, at, contents })
}

/// `[8]`, or `[]`.
fn side(parser: &mut Parser, what: &str) -> Result<Option<usize>> {
    parser.expect("[")?;
    let length = (parser.peek(0) != "]").then(|| parser.count(what)).transpose()?;
    parser.expect("]").map(|()| length)
}

fn buffer(parser: &mut Parser, _: &[Setting]) -> Result<Span> {
    let name = parser.name("a buffer's name")?;
    parser.scope.outline(name.text()).ok_or_else(|| parser.unknown_buffer(&name))?;
    parser.eat(",");
    Ok(name)
}

fn view(parser: &mut Parser) -> Result<(View, Span)> {
    let start = parser.here();
    Ok((View::parse(parser)?, parser.since(&start)))
}

fn views(parser: &mut Parser, options: &[Setting]) -> Result<Vec<(View, Span)>> {
    let offering = |word: &str| {
        let offers = |option: &&Setting| option.choices().iter().any(|choice| choice.0 == word);
        options.iter().find(offers).map(|option| option.word.0)
    };
    let mut views = Vec::new();
    while views.is_empty() || !(parser.at_end() || options::is_next(parser, options)) {
        let (word, next) = (parser.peek(0), parser.peek(1));
        // `a plot` and `a sa plot` look like further buffers.
        let cure = (offering(word).map(|option| format!("write `{option} {word}`")))
            .or_else(|| offering(next).map(|option| format!("did you mean `{option}`?")));
        let cure = cure.filter(|_| !views.is_empty() && parser.scope.outline(word).is_none());
        views.push(view(parser).map_err(|error| match cure {
            Some(cure) => error.help(cure),
            None => error,
        })?);
        parser.eat(",");
    }
    Ok(views)
}
