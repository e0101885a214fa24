//! Reading what an expression's operators work on: numbers, names, elements and calls.

use super::operations::{self, FUNCTIONS, WHOLES};
use super::{Element, Expression, Node, REDUCTIONS, reductions};
use crate::lexer::Kind;
use crate::options::Word;
use crate::{Buffer, Number, Parser, Type, View};
use clbook_report::{Code, Diagnostic, Result, Span, words};
use std::f64::consts;

/// What a formula can name. Each but the first is a side, from the last.
pub const INDICES: [Word; 4] = [
    Word("i", "In a formula, the element's place in the whole buffer, from 0."),
    Word("col", "In a formula, the element's column."),
    Word("row", "In a formula for a 2-D or 3-D buffer, the element's row."),
    Word("layer", "In a formula for a 3-D buffer, the element's first index."),
];

pub const CONSTANTS: [(&str, Number); 12] = [
    ("M_PI", Number::Float(consts::PI)),
    ("M_PI_F", Number::Float(std::f32::consts::PI as f64)),
    ("M_E", Number::Float(consts::E)),
    ("M_E_F", Number::Float(std::f32::consts::E as f64)),
    ("FLT_MAX", Number::Float(f32::MAX as f64)),
    ("FLT_EPSILON", Number::Float(f32::EPSILON as f64)),
    ("INT_MIN", Number::Int(i32::MIN as i128)),
    ("INT_MAX", Number::Int(i32::MAX as i128)),
    ("UINT_MAX", Number::Int(u32::MAX as i128)),
    ("LONG_MIN", Number::Int(i64::MIN as i128)),
    ("LONG_MAX", Number::Int(i64::MAX as i128)),
    ("ULONG_MAX", Number::Int(u64::MAX as i128)),
];

impl Expression {
    pub(super) fn operand(parser: &mut Parser, what: &str) -> Result<Expression> {
        let (start, word) = (parser.here(), parser.peek(0));
        if parser.eat("(") {
            let inner = Self::parse(parser, what)?;
            return parser.expect(")").map(|()| Expression { span: parser.since(&start), ..inner });
        }
        if parser.next_is(Kind::Name) && parser.peek(1) == "(" {
            return Self::call(parser);
        }
        if let Some(index) = Self::index(parser)? {
            return Ok(index);
        }
        let dotted = format!("{word}{}{}", parser.peek(1), parser.peek(2));
        let is_dotted = parser.peek(1) == "." && parser.scope.outline(word).is_none();
        let name = if is_dotted && parser.scope.number(&dotted).is_some() { &dotted } else { word };
        let constant = || CONSTANTS.iter().find(|(known, _)| *known == word).map(|it| it.1);
        let number = match (parser.scope.number(name), parser.scope.buffer(word)) {
            (Some(number), _) => {
                parser.skip(if name == word { 0 } else { 2 });
                number.map_err(|error| error.or_at(parser.here()))?
            }
            (None, Some(buffer)) => return Self::element(parser, buffer),
            (None, None) => match Number::parse(word).or_else(constant) {
                Some(number) => number,
                None if parser.next_is(Kind::Name) => return Err(parser.unknown_number()),
                None => return Err(parser.expected(what)),
            },
        };
        parser.take();
        let span = parser.since(&start);
        if matches!(number, Number::Int(n) if !WHOLES.contains(&n)) {
            let message = format!("`{}` overflows 64 bits", words::clip(word, 60));
            return Err(Diagnostic::error(Code::Arithmetic, message)
                .at(span)
                .help("write it as a float, with `.0` after it"));
        }
        Ok(Self::constant(number, span))
    }

    fn index(parser: &mut Parser) -> Result<Option<Expression>> {
        let word = parser.peek(0);
        let (Some(side), Some(formula)) = (parser.index_named(word), &parser.formula) else {
            return Ok(None);
        };
        if parser.scope.number(word).is_some() {
            return match formula.is_bare {
                false => Ok(None),
                true => Err(Diagnostic::error(
                    Code::BadValue,
                    format!("`{word}` could be the loop's variable or the element's index"),
                )
                .at(parser.here())
                .help("give the loop's variable another name")),
            };
        }
        let sides = &formula.sides;
        let node = match side {
            0 => Node::Index { stride: 1, length: usize::MAX },
            _ => {
                let (length, inner) =
                    sides[sides.len() - side..].split_first().expect("it has that side");
                Node::Index {
                    stride: inner.iter().fold(1, |all: usize, it| all.saturating_mul(*it)),
                    length: *length,
                }
            }
        };
        Self::new(node, false, parser.take()).map(Some)
    }

    /// `a[i]`, `m[row][col]` or `bodies[0].mass`. One index counts through the whole buffer.
    fn element(parser: &mut Parser, buffer: &Buffer) -> Result<Expression> {
        let (start, name, mut indices) = (parser.take(), &buffer.name, Vec::new());
        let mut is_open = false;
        while indices.len() < buffer.sides.len() && (is_open || parser.eat("[")) {
            indices.push(Self::parse(parser, "an index")?);
            is_open = parser.eat(",");
            if !is_open {
                parser.expect("]")?;
            }
        }
        let sides = if indices.len() == 1 { vec![buffer.count()] } else { buffer.sides.clone() };
        if indices.len() != sides.len() || is_open {
            let index =
                if parser.formula.is_some() { "[i]".to_owned() } else { "[0]".repeat(sides.len()) };
            return Err(Diagnostic::error(Code::BadValue, format!("`{}` is a buffer, where one number is needed", buffer.declaration()))
                .at(parser.since(&start))
                .help(format!("name an element, as in `{name}{index}`, or write `sum({name})`, `max({name})` or `len({name})`")));
        }
        let (part, span) = (View::whole(buffer).members(parser)?, parser.since(&start));
        let is_lanewise = matches!(part.ty, Type::Vector(..)) && parser.formula.is_some();
        if !is_lanewise && !matches!(part.ty, Type::Scalar(_)) {
            let (text, first) = (words::clip(span.text(), 40), part.ty.leaf_name(0));
            return Err(Diagnostic::error(
                Code::BadValue,
                format!("`{text}` is a `{}`, where one number is needed", part.ty),
            )
            .at(span)
            .help(format!("name one of its numbers, as in `{text}{first}`")));
        }
        let leaves = part.leaves();
        let scalar = parser.has_read(leaves[0].scalar);
        let element = Element {
            buffer: buffer.clone(),
            indices: indices.into_iter().zip(sides).collect(),
            leaves,
        };
        Self::new(Node::Element(element.into()), scalar.is_float(), span)
    }

    fn call(parser: &mut Parser) -> Result<Expression> {
        let (start, name) = (parser.here(), parser.peek(0));
        let (function, has_several) = (operations::function(name), parser.lists_at(1, &[","]));
        if name == "sizeof"
            || reductions::is_reduction(name) && !(function.is_some() && has_several)
        {
            parser.skip(2);
            let number = reductions::read(name, parser)?;
            return parser.expect(")").map(|()| Self::constant(number, parser.since(&start)));
        }
        let (form, arity) = match function {
            Some(function) => (function.form, function.arity()),
            None if name == "clamp" => ("clamp(x, least, most)", 3),
            None => {
                let reducing = REDUCTIONS.iter().flat_map(|it| it.0.split('(').next());
                let all = FUNCTIONS.iter().map(|it| it.name()).chain(reducing).chain(["clamp"]);
                let all = all.chain(
                    ["fill", "random", "load"].into_iter().filter(|_| parser.formula.is_some()),
                );
                return Err(Diagnostic::unknown(
                    "function",
                    name,
                    all,
                    "`%help let` lists the functions",
                )
                .at(start));
            }
        };
        parser.skip(2);
        let mut operands = Vec::new();
        while parser.peek(0) != ")" && (operands.is_empty() || parser.eat(",")) {
            operands.push(Self::parse(parser, "a number")?);
        }
        parser.expect(")")?;
        let span = parser.since(&start);
        if operands.len() != arity {
            let message = format!(
                "`{name}` takes {}, and is given {}",
                words::count(arity, "number"),
                operands.len()
            );
            return Err(Diagnostic::error(Code::DirectiveSyntax, message)
                .at(span)
                .help(format!("write `{form}`")));
        }
        match function {
            Some(function) => Self::applied(function, operands, span),
            None => Self::clamp(operands, span),
        }
    }

    fn clamp(mut operands: Vec<Expression>, span: Span) -> Result<Expression> {
        let [min, max] =
            ["min", "max"].map(|name| operations::function(name).expect("it is listed"));
        let most = operands.split_off(2);
        let raised = Self::applied(max, operands, span.clone())?;
        Self::applied(min, [raised].into_iter().chain(most).collect(), span)
    }
}

impl Parser<'_> {
    /// Its place in [`INDICES`], if a formula is being read that has such an index.
    pub(crate) fn index_named(&self, word: &str) -> Option<usize> {
        let rank = self.formula.as_ref()?.sides.len();
        INDICES.iter().position(|index| index.0 == word).filter(|side| *side <= rank)
    }

    fn unknown_number(&self) -> Diagnostic {
        let (name, [numbers, buffers]) = (self.peek(0), self.scope.names());
        let short = words::clip(name, 40);
        let error = if self.peek(1) == "[" {
            Buffer::unknown(name, buffers.iter().map(String::as_str))
        } else if INDICES.iter().any(|index| index.0 == name) {
            let help = match &self.formula {
                Some(formula) => format!("this buffer is {}-D; `i` counts through any buffer", formula.sides.len()),
                None => "only a formula has an index, after the `=` of `%buffer` or the `==` after a buffer's name, and not within a slice or in `sum(…)` and its kin".to_owned(),
            };
            Diagnostic::error(Code::UnknownName, format!("there is no `{name}` here")).help(help)
        } else {
            let constants =
                CONSTANTS.iter().map(|it| it.0).chain(self.formula.iter().map(|_| "iota"));
            let known = numbers.iter().chain(&buffers).map(String::as_str).chain(constants);
            let otherwise = match name.to_lowercase().as_str() {
                "pi" => "write `M_PI`".to_owned(),
                _ => format!(
                    "give it a value first, as in `%let {short} = 8`; a `#define` counts only in its own cell"
                ),
            };
            // Any letter is one slip from any other.
            let kind = if self.formula.is_some() { "number or buffer" } else { "number" };
            Diagnostic::unknown(
                kind,
                name,
                known.filter(|it| it.len() > 1 || it.eq_ignore_ascii_case(name)),
                &otherwise,
            )
        };
        error.at(self.here())
    }
}
