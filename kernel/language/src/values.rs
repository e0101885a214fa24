//! The syntax of values: numbers, braced lists, and the ways to fill a buffer.

use crate::lexer::Kind;
use crate::options::Word;
use crate::{Number, Parser, Type, limits};
use clbook_report::{Result, Span};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(Number, Span),
    List(Vec<Item>, Span),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// `.a[2]` in `.a[2] = 1`.
    pub(crate) path: Vec<Designator>,
    pub(crate) value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Designator {
    Field(Span),
    Index(usize, Span),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    List(Value),
    Iota,
    Fill(Value),
    Random(u64),
}

/// What a buffer is to hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    Values(Values),
    /// The path in `load("…")`.
    File(String, Span),
}

impl Value {
    pub fn span(&self) -> Span {
        let (Value::Number(_, span) | Value::List(_, span)) = self;
        span.clone()
    }

    pub fn parse(parser: &mut Parser) -> Result<Value> {
        let start = parser.here();
        let vector =
            Type::named(parser.peek(1)).filter(|_| parser.peek(0) == "(" && parser.peek(2) == ")");
        let closer = if vector.is_some() {
            (0..3).for_each(|_| drop(parser.take()));
            parser.expect("(")?;
            ")"
        } else if parser.eat("{") {
            "}"
        } else {
            let (number, span) = parser.number()?;
            return Ok(Value::Number(number, span));
        };
        let mut items = Vec::new();
        while !parser.eat(closer) {
            items.push(Item::parse(parser)?);
            if !parser.eat(",") && parser.peek(0) != closer {
                return Err(parser.expected(&format!("`,` or `{closer}`")));
            }
        }
        // `(float4)(1)` sets every lane, unlike `{1}`.
        if let (Some(vector), [only @ Item { value: Value::Number(..), .. }]) =
            (vector, items.as_slice())
        {
            items = vec![only.clone(); vector.part_count()];
        }
        Ok(Value::List(items, parser.since(&start)))
    }
}

impl Item {
    fn parse(parser: &mut Parser) -> Result<Item> {
        let (start, mut path) = (parser.here(), Vec::new());
        loop {
            if parser.eat(".") {
                path.push(Designator::Field(parser.name("a field's name")?));
            } else if parser.eat("[") {
                let at = parser.here();
                path.push(Designator::Index(parser.count("an index")?, at));
                parser.expect("]")?;
            } else {
                break;
            }
        }
        if path.len() > limits::NESTING {
            return Err(limits::too_deep().at(start));
        }
        if !path.is_empty() {
            parser.expect("=")?;
        }
        Ok(Item { path, value: Value::parse(parser)? })
    }
}

impl Contents {
    pub const WORDS: [&str; 4] = ["iota", "fill", "random", "load"];

    /// How each of [`Self::WORDS`] is written.
    pub const FORMS: [Word; 4] = [
        Word("iota", "0, 1, 2 and so on, counting on through lanes and members."),
        Word(
            "fill(VALUE)",
            "One number in every lane and member, or one braced value in every element.",
        ),
        Word(
            "random(SEED)",
            "Floats from 0 to 1, or integers from 0 to 99. The same seed gives the same values.",
        ),
        Word("load(\"FILE\")", "The contents of a .npy, .csv or .png file."),
    ];

    pub fn parse(parser: &mut Parser) -> Result<Contents> {
        if parser.peek(0) == "{" {
            return Value::parse(parser).map(|list| Contents::Values(Values::List(list)));
        }
        if !parser.next_is(Kind::Name) {
            let help = "write a list in braces, such as `{1, 2, 3}`, or `fill(7)` for one value everywhere";
            return Err(parser.expected("values").help(help));
        }
        let word = parser.choice("a source of values", &Self::WORDS)?;
        if word == "iota" && parser.peek(0) != "(" {
            return Ok(Contents::Values(Values::Iota));
        }
        parser.expect("(")?;
        let at = parser.here();
        let contents = match word {
            "load" => Contents::File(parser.string("a file's name in quotation marks")?, at),
            "fill" => Contents::Values(Values::Fill(Value::parse(parser)?)),
            "random" => Contents::Values(Values::Random(parser.count("a seed")? as u64)),
            _ => Contents::Values(Values::Iota),
        };
        parser.expect(")")?;
        Ok(contents)
    }
}
