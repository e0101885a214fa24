//! What `%expect` says must hold.

use crate::expression::Expression;
use crate::expression::operations::PRECEDENCE;
use crate::{Contents, Number, Parser, Scalar, View};
use clbook_report::{Code, Diagnostic, Result, Span};

const SIGNS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
/// Stands for the lines that were printed, unless a buffer or a number has the name.
const PRINTED: &str = "printed";

pub enum Claim {
    /// A buffer, or a part of one, equals some values. Each has the place of its first word.
    Holds((View, Span), (Contents, Span)),
    Compares(Comparison),
    /// These lines were printed, in any order.
    Printed(Vec<String>),
}

pub struct Comparison {
    pub left: (Number, Span),
    pub sign: &'static str,
    pub right: (Number, Span),
    /// The type whose rounding is allowed for.
    pub precision: Scalar,
    /// The left side, if it is one number of a buffer.
    pub element: Option<View>,
}

impl Claim {
    pub fn parse(parser: &mut Parser) -> Result<Claim> {
        let lists_text = parser.peek(2) == "{" && parser.peek(3).starts_with('"');
        if parser.peek(0) == PRINTED && (lists_text || !parser.knows(PRINTED)) {
            return Self::printed(parser).map_err(|error| {
                error
                    .help(r#"write `%expect printed == {"one line", "another"}`, or `{}` for none"#)
            });
        }
        let start = parser.here();
        let is_unknown = !parser.knows(parser.peek(0))
            && parser.next_is(crate::lexer::Kind::Name)
            && parser.peek(1) == "=="
            && Number::parse(parser.peek(0)).is_none();
        let is_listed = ["{", "iota", "fill", "random", "load"].contains(&parser.peek(2));
        let mut element = None;
        let left = if View::is_next(parser, &SIGNS) || is_unknown && is_listed {
            let (view, at) = (View::parse(parser)?, parser.since(&start));
            match view.number().filter(|_| parser.peek(1) != "{") {
                Some(number) => {
                    parser.has_read(view.leaves()[0].scalar);
                    element = Some(view);
                    (number, at)
                }
                None => return Self::holds(parser, view, at),
            }
        } else {
            (Expression::side(parser)?.value()?, parser.since(&start))
        };
        let sign = SIGNS.into_iter().find(|sign| parser.eat(sign));
        let sign = sign.ok_or_else(|| loosely_bound(parser, "`==`, `<`, `<=`, `>` or `>=`"))?;
        let start = parser.here();
        let right = (Expression::side(parser)?.value()?, parser.since(&start));
        if parser.operator_at(0).is_some() || parser.peek(0) == "?" {
            return Err(loosely_bound(parser, "the end of the comparison"));
        }
        Ok(Claim::Compares(Comparison {
            element,
            left,
            sign,
            right,
            precision: parser.coarsest.unwrap_or(Scalar::Float),
        }))
    }

    fn printed(parser: &mut Parser) -> Result<Claim> {
        parser.skip(1);
        parser.expect("==")?;
        parser.expect("{")?;
        let mut lines = Vec::new();
        while !parser.eat("}") {
            let typed = parser.peek(0);
            parser.string("a line")?;
            // As in the kernel's `printf`, a last `\n` only ends the line.
            let text = unescaped(&typed[1..typed.len() - 1]);
            lines.extend(text.strip_suffix('\n').unwrap_or(&text).split('\n').map(str::to_owned));
            if !parser.eat(",") && parser.peek(0) != "}" {
                return Err(parser.expected("`,` or `}`"));
            }
        }
        Ok(Claim::Printed(lines))
    }

    fn holds(parser: &mut Parser, view: View, at: Span) -> Result<Claim> {
        if let sign @ ("<" | "<=" | ">" | ">=") = parser.peek(0) {
            let (text, extreme) = (at.text(), if sign.starts_with('<') { "max" } else { "min" });
            return Err(Diagnostic::error(
                Code::DirectiveSyntax,
                format!("`{sign}` compares two numbers, and `{text}` holds several"),
            )
            .at(parser.here())
            .help(format!("compare `{extreme}({text})`")));
        }
        parser.expect("==")?;
        let first = parser.here();
        let contents = Contents::parse(parser, &view.sides())?;
        Ok(Claim::Holds((view, at), (contents, first)))
    }
}

fn loosely_bound(parser: &Parser, wanted: &str) -> Diagnostic {
    match parser.operator_at(0).map(|level| PRECEDENCE[level][0]) {
        Some("&&" | "==" | "<") => {
            parser.expected(wanted).help("write an `%expect` for each comparison")
        }
        None if parser.peek(0) != "?" => parser.expected(wanted),
        _ => parser
            .expected(wanted)
            .help("this binds less than a comparison does, so put brackets around its side"),
    }
}

fn unescaped(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text.chars());
    while let Some(next) = rest.next() {
        match (next == '\\').then(|| rest.next()).flatten() {
            None => plain.push(next),
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some(mark @ ('\\' | '"' | '\'')) => plain.push(mark),
            Some(other) => plain.extend(['\\', other]),
        }
    }
    plain
}
