//! The syntax of values: numbers, formulas and braced lists.

use crate::expression::Expression;
use crate::{Number, Parser, Type, limits};
use clbook_report::{Result, Span};

#[derive(Clone, Debug)]
pub enum Value {
    Number(Number, Span),
    /// One that depends on the element.
    Formula(Box<Expression>),
    List(Vec<Item>, Span),
}

#[derive(Clone, Debug)]
pub struct Item {
    /// `.a[2]` in `.a[2] = 1`.
    pub(crate) path: Vec<Designator>,
    pub(crate) value: Value,
}

#[derive(Clone, Debug)]
pub(crate) enum Designator {
    Field(Span),
    Index(usize, Span),
}

#[derive(Clone, Debug)]
pub enum Values {
    List(Value),
    Iota,
    Fill(Value),
    /// A seed, and the least number and the first that is left out.
    Random(u64, Option<[(Number, Span); 2]>),
}

impl Value {
    pub fn span(&self) -> Span {
        match self {
            Value::Number(_, span) | Value::List(_, span) => span.clone(),
            Value::Formula(formula) => formula.span.clone(),
        }
    }

    pub fn parse(parser: &mut Parser) -> Result<Value> {
        parser.expand_macro()?;
        let start = parser.here();
        let is_cast = parser.peek(0) == "(" && parser.peek(2) == ")";
        let vector = is_cast
            .then(|| Type::named(parser.peek(1)))
            .flatten()
            .filter(|ty| matches!(ty, Type::Vector(..)));
        let closer = if vector.is_some() {
            parser.skip(3);
            parser.expect("(")?;
            ")"
        } else if parser.eat("{") {
            "}"
        } else if let Some(number) = parser.lone_literal() {
            return Ok(Value::Number(number, parser.since(&start)));
        } else {
            let expression = Expression::parse(parser, "a number")?;
            return Ok(match expression.is_formula() {
                true => Value::Formula(expression.into()),
                false => Value::Number(expression.value()?, expression.span),
            });
        };
        let mut items = Vec::new();
        while !parser.eat(closer) {
            items.push(Item::parse(parser)?);
            if !parser.eat(",") && parser.peek(0) != closer {
                return Err(parser.expected(&format!("`,` or `{closer}`")));
            }
        }
        // `(float4)(1)` sets every lane, unlike `{1}`.
        if let (Some(vector), [only @ Item { value: Value::Number(..) | Value::Formula(_), .. }]) =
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
