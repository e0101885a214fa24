//! The operands that give a name to numbers: `N = 8`, and `t in 0..8`.

use clbook_language::expression::INDICES;
use clbook_language::{Number, Parser, Type};
use clbook_report::{Code, Diagnostic, Result, Span};

pub struct Binding {
    pub name: Span,
    pub value: Number,
}

pub struct Range {
    pub name: Span,
    values: Values,
}

enum Values {
    Between(i128, i128, Span),
    Listed(Vec<Number>),
}

fn new_name(parser: &mut Parser) -> Result<Span> {
    if Type::named(parser.peek(0)).is_some() && !["=", "in"].contains(&parser.peek(1)) {
        let message = "a number needs no type".to_owned();
        return Err(parser
            .error(message, parser.here())
            .help(format!("remove `{}`", parser.peek(0))));
    }
    parser.name("a name")
}

impl Binding {
    pub fn parse(parser: &mut Parser) -> Result<Binding> {
        let (word, own) = (parser.peek(0), parser.scope.is_macro(parser.peek(0)));
        let defined = own.then(|| parser.scope.expand(word)).transpose()?;
        let name = new_name(parser)?;
        let bad = |message: String| Diagnostic::error(Code::BadValue, message).at(name.clone());
        if INDICES.iter().any(|index| index.0 == word) {
            return Err(bad(format!("`{word}` is an element's index in formulas"))
                .help("give this number another name"));
        }
        parser.expect("=")?;
        let (value, at) = parser.number("a number")?;
        // `%let N = N` keeps a macro's value for later cells.
        match defined.filter(|body| Number::parse(body) != Some(value) && at.text() != word) {
            Some(body) => Err(bad(format!(
                "this cell also defines `{word}` as the macro `{body}`"
            ))
            .help(format!(
                "keep one of the two; `%let {word} = {word}` gives later cells the macro's value"
            ))),
            None => Ok(Binding { name, value }),
        }
    }
}

impl Range {
    pub fn parse(parser: &mut Parser) -> Result<Range> {
        let name = new_name(parser)?;
        parser.expect("in")?;
        let values = match parser.peek(0) {
            "{" => Values::listed(parser, "}"),
            "[" => Values::listed(parser, "]"),
            "range" if parser.peek(1) == "(" => {
                Err(parser.expected("a range or a list").help("write `0..8` for `range(8)`"))
            }
            _ => Values::between(parser),
        }?;
        // A habit from Python that does no harm.
        parser.eat(":");
        Ok(Range { name, values })
    }

    pub fn count(&self) -> usize {
        match &self.values {
            Values::Between(start, end, _) => {
                usize::try_from(end.saturating_sub(*start).max(0)).unwrap_or(usize::MAX)
            }
            Values::Listed(values) => values.len(),
        }
    }

    pub fn value(&self, round: usize) -> Number {
        match &self.values {
            Values::Between(start, ..) => Number::Int(start + round as i128),
            Values::Listed(values) => values[round],
        }
    }

    pub fn if_reversed(&self) -> Option<Diagnostic> {
        let Values::Between(start, end, at) = &self.values else { return None };
        let name = self.name.text();
        (start > end).then(|| {
            Diagnostic::warning(
                Code::BadValue,
                format!("this loop has no rounds, since {start} is above {end}"),
            )
            .at(at.clone())
            .help(format!(
                "loops count upwards: run `{name}` over `0..{}`, and use `{start} - {name}`",
                start.abs_diff(*end)
            ))
        })
    }
}

impl Values {
    fn listed(parser: &mut Parser, closer: &str) -> Result<Values> {
        let mut values = Vec::new();
        parser.take();
        while !parser.eat(closer) {
            values.push(parser.number("a number")?.0);
            if !parser.eat(",") && parser.peek(0) != closer {
                return Err(parser.expected(&format!("`,` or `{closer}`")));
            }
        }
        Ok(Values::Listed(values))
    }

    fn between(parser: &mut Parser) -> Result<Values> {
        let (start, at) = parser.whole("the range's start")?;
        if !parser.eat("..") {
            return Err(parser
                .expected("`..`")
                .help("write a range such as `0..8`, or a list such as `{8, 16}`"));
        }
        if parser.peek(0) == "=" {
            return Err(parser
                .expected("the range's end")
                .help("the end is left out, so write `A..B + 1` to take in B"));
        }
        let (end, _) = parser.whole("the range's end")?;
        Ok(Values::Between(start, end, parser.since(&at)))
    }
}
