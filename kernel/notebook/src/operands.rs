//! The kinds of operand that a directive can declare, and how each is read.

mod folder;

use crate::buffers::Buffers;
use clbook_language::launch::Call;
use clbook_language::lexer::Kind as Lexeme;
use clbook_language::options::{self, Setting, Word};
use clbook_language::{Buffer, Contents, Parser, View};
use clbook_load::Shape;
use clbook_report::{Result, Span};
use std::path::PathBuf;

/// What completion goes by.
#[derive(Clone, Copy)]
pub enum Kind {
    Type,
    Declarator,
    Call,
    Buffer,
    Views,
    Comparand,
    Folder,
    /// The rest of the line, which may be one of these words.
    Text(&'static [Word]),
    /// The rest of the line, which names a page of `%help`.
    Topic,
}

/// What an operand is read against.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub buffers: &'a Buffers,
    /// Those that may follow.
    pub options: &'a [Setting],
}

pub struct Operand<T> {
    kind: Kind,
    /// What stands for it in the usage line.
    usage: &'static str,
    read: fn(&mut Parser, Context) -> Result<T>,
}

/// A directive's operands: `()`, one [`Operand`], or a pair of either.
pub trait Operands {
    type Values;

    fn kinds(&self) -> Vec<(Kind, &'static str)>;

    fn read(&self, parser: &mut Parser, context: Context) -> Result<Self::Values>;
}

impl Operands for () {
    type Values = ();

    fn kinds(&self) -> Vec<(Kind, &'static str)> {
        Vec::new()
    }

    fn read(&self, _: &mut Parser, _: Context) -> Result<()> {
        Ok(())
    }
}

impl<T> Operands for Operand<T> {
    type Values = T;

    fn kinds(&self) -> Vec<(Kind, &'static str)> {
        vec![(self.kind, self.usage)]
    }

    fn read(&self, parser: &mut Parser, context: Context) -> Result<T> {
        (self.read)(parser, context)
    }
}

impl<A: Operands, B: Operands> Operands for (A, B) {
    type Values = (A::Values, B::Values);

    fn kinds(&self) -> Vec<(Kind, &'static str)> {
        [self.0.kinds(), self.1.kinds()].concat()
    }

    fn read(&self, parser: &mut Parser, context: Context) -> Result<Self::Values> {
        Ok((self.0.read(parser, context)?, self.1.read(parser, context)?))
    }
}

pub const TYPE: Operand<(String, Span)> =
    Operand { kind: Kind::Type, usage: "TYPE", read: |parser, _| parser.type_name() };

pub const DECLARATOR: Operand<Declarator> =
    Operand { kind: Kind::Declarator, usage: "NAME[N] = VALUES", read: declarator };

pub const CALL: Operand<Call> = Operand {
    kind: Kind::Call,
    usage: "KERNEL(ARGUMENTS)",
    read: |parser, context| Call::parse(parser, |name| context.buffers.has(name)),
};

pub const BUFFER: Operand<(Buffer, Span)> =
    Operand { kind: Kind::Buffer, usage: "NAME", read: buffer };

/// One part of a buffer or more.
pub const VIEWS: Operand<Vec<(View, Span)>> =
    Operand { kind: Kind::Views, usage: "NAME", read: views };

pub const COMPARAND: Operand<(Comparand, Span)> =
    Operand { kind: Kind::Comparand, usage: "== VALUES or BUFFER", read: comparand };

pub const FOLDER: Operand<PathBuf> = Operand {
    kind: Kind::Folder,
    usage: "FOLDER",
    read: |parser, context| folder::read(parser, context.options),
};

pub const EXERCISE: Operand<Span> = text("[EXERCISE]", &[]);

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

fn declarator(parser: &mut Parser, _: Context) -> Result<Declarator> {
    let name = parser.name("the buffer's name, after its type")?;
    let rows = side(parser, "the number of elements")?;
    let shape = match parser.peek(0) {
        "[" => Shape::Grid(rows, side(parser, "the number of columns")?),
        _ => Shape::Line(rows),
    };
    let at = parser.since(&name);
    let contents = parser.eat("=").then(|| Contents::parse(parser)).transpose()?;
    Ok(Declarator { name, shape, at, contents })
}

/// `[8]`, or `[]`.
fn side(parser: &mut Parser, what: &str) -> Result<Option<usize>> {
    parser.expect("[")?;
    let length = (parser.peek(0) != "]").then(|| parser.count(what)).transpose()?;
    parser.expect("]").map(|()| length)
}

fn buffer(parser: &mut Parser, context: Context) -> Result<(Buffer, Span)> {
    let name = parser.name("a buffer's name")?;
    let buffer = context.buffers.get(name.text()).map_err(|error| error.at(name.clone()))?;
    Ok((buffer.clone(), name))
}

fn views(parser: &mut Parser, context: Context) -> Result<Vec<(View, Span)>> {
    let offering = |word: &str| {
        let offers = |option: &&Setting| option.choices().iter().any(|choice| choice.0 == word);
        context.options.iter().find(offers).map(|option| option.word.0)
    };
    let mut views = Vec::new();
    while views.is_empty() || !(parser.at_end() || options::is_next(parser, context.options)) {
        let (word, next) = (parser.peek(0), parser.peek(1));
        // `a plot` and `a sa plot` look like further buffers.
        let cure = (offering(word).map(|option| format!("write `{option} {word}`")))
            .or_else(|| offering(next).map(|option| format!("did you mean `{option}`?")));
        let (buffer, name) =
            buffer(parser, context).map_err(|error| match cure.filter(|_| !views.is_empty()) {
                Some(cure) => error.help(cure),
                None => error,
            })?;
        views.push((View::parse(&buffer, parser)?, parser.since(&name)));
        parser.eat(",");
    }
    Ok(views)
}

/// What a buffer is held against.
pub enum Comparand {
    Buffer(Buffer),
    Contents(Contents),
}

/// With the place of its first word.
fn comparand(parser: &mut Parser, context: Context) -> Result<(Comparand, Span)> {
    parser.expect("==")?;
    let (word, at) = (parser.peek(0), parser.here());
    let is_buffer = parser.next_is(Lexeme::Name)
        && parser.peek(1) != "("
        && (context.buffers.has(word) || !Contents::WORDS.contains(&word));
    match is_buffer {
        true => Ok((Comparand::Buffer(buffer(parser, context)?.0), at)),
        false => Ok((Comparand::Contents(Contents::parse(parser)?), at)),
    }
}
