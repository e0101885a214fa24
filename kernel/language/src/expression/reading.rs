//! Reading an expression's operators, by C's precedence.

use super::operations::{COMPARISONS, Operation, PRECEDENCE, operator};
use super::{Expression, Node};
use crate::{Number, Parser, Scalar, Type, limits};
use clbook_report::{Code, Diagnostic, Result, Span};

/// Of operators applied one to the result of another, as in `i + i + i`.
const MOST_CHAINED: usize = 1000;

impl Expression {
    pub fn parse(parser: &mut Parser, what: &str) -> Result<Expression> {
        parser.nested(|parser| {
            let start = parser.here();
            let condition = Self::binary(parser, 0, what)?;
            if !parser.eat("?") {
                return Ok(condition);
            }
            let yes = Self::parse(parser, "a number")?;
            parser.expect(":")?;
            let no = Self::parse(parser, "a number")?;
            Self::choice(condition, yes, no, parser.since(&start))
        })
    }

    /// One side of a comparison, which ends before the comparison's sign.
    pub fn side(parser: &mut Parser) -> Result<Expression> {
        Self::binary(parser, COMPARISONS.end, "a number")
    }

    /// With the operators from that level of [`PRECEDENCE`] on.
    fn binary(parser: &mut Parser, least: usize, what: &str) -> Result<Expression> {
        let start = parser.here();
        let mut left = Self::unary(parser, what)?;
        while let Some(level) = parser.operator_at(0).filter(|level| *level >= least) {
            let sign = parser.peek(0);
            parser.take();
            let right = Self::binary(parser, level + 1, "a number")?;
            let span = parser.since(&start);
            let truth = |n| Self::constant(Number::Int(n), span.clone());
            left = match sign {
                "&&" => Self::choice(left, right.truth()?, truth(0), span)?,
                "||" => Self::choice(left, truth(1), right.truth()?, span)?,
                _ => Self::applied(operator(sign), vec![left, right], span)?,
            };
        }
        Ok(left)
    }

    fn unary(parser: &mut Parser, what: &str) -> Result<Expression> {
        parser.expand_macro()?;
        let (start, sign) = (parser.here(), parser.peek(0));
        let operand = |parser: &mut Parser| parser.nested(|parser| Self::unary(parser, "a number"));
        if let ("(", Some(Type::Scalar(scalar)), ")") =
            (sign, Type::named(parser.peek(1)), parser.peek(2))
        {
            parser.skip(3);
            let node = Node::Cast(scalar, operand(parser)?.into());
            return Self::new(node, scalar >= Scalar::Half, parser.since(&start));
        }
        let (sign, with) = match sign {
            "+" => ("*", 1),
            "-" => ("*", -1),
            "~" => ("^", -1),
            "!" => ("==", 0),
            _ => return Self::operand(parser, what),
        };
        parser.take();
        let operand = operand(parser)?;
        let with = if sign == "^" { operand.all_ones() } else { with };
        let operands = vec![operand, Self::constant(Number::Int(with), start.clone())];
        Self::applied(operator(sign), operands, parser.since(&start))
    }

    /// Integers have no types here, but `~` keeps what is plainly unsigned so, as C does.
    fn all_ones(&self) -> i128 {
        let text = self.span.text().to_ascii_lowercase();
        let is_marked =
            text.starts_with(char::is_numeric) && text.trim_end_matches('l').ends_with('u');
        match self.node {
            Node::Constant(Number::Int(n))
                if n > i64::MAX.into()
                    || is_marked && (text.contains('l') || n > u32::MAX.into()) =>
            {
                u64::MAX.into()
            }
            _ if text.starts_with("(ulong)") => u64::MAX.into(),
            _ if is_marked || text.starts_with("(uint)") || text == "uint_max" => u32::MAX.into(),
            _ => -1,
        }
    }

    /// 1 where it is not zero, and else 0.
    fn truth(self) -> Result<Expression> {
        let span = self.span.clone();
        match &self.node {
            Node::Apply(operation, _) if operation.compares() => Ok(self),
            _ => Self::applied(
                operator("!="),
                vec![self, Self::constant(Number::Int(0), span.clone())],
                span,
            ),
        }
    }

    fn choice(
        condition: Expression,
        yes: Expression,
        no: Expression,
        span: Span,
    ) -> Result<Expression> {
        let is_float = yes.is_float || no.is_float;
        Self::new(Node::Choice([condition.truth()?, yes, no].into()), is_float, span)
    }

    pub(super) fn applied(
        operation: &'static Operation,
        operands: Vec<Expression>,
        span: Span,
    ) -> Result<Expression> {
        let takes_floats = operation.real.is_some() && operands.iter().any(|it| it.is_float);
        let is_float = operation.whole.is_none() || takes_floats && !operation.compares();
        Self::new(Node::Apply(operation, operands), is_float, span)
    }

    /// What has constant operands is worked out now. If that fails, it waits to be needed.
    pub(super) fn new(node: Node, is_float: bool, span: Span) -> Result<Expression> {
        let operands = Self::operands(&node);
        let height = 1 + operands.iter().map(|it| it.height).max().unwrap_or(0);
        if height > MOST_CHAINED {
            let message = format!("this chains more than {MOST_CHAINED} operations");
            return Err(Diagnostic::error(Code::LimitExceeded, message)
                .at(span)
                .help("compute it in a kernel"));
        }
        let own = if let Node::Element(element) = &node { element.leaves.len() } else { 1 };
        let lanes = operands.iter().map(|it| it.lanes).fold(own, usize::max);
        if [own]
            .into_iter()
            .chain(operands.iter().map(|it| it.lanes))
            .any(|it| it != 1 && it != lanes)
        {
            return Err(Diagnostic::error(
                Code::BadValue,
                "this mixes vectors of different widths",
            )
            .at(span)
            .help("name a lane, as in `v[i].x`"));
        }
        let is_constant = height == 1 && lanes == 1 && !operands.is_empty();
        let whole = Expression { node, span, is_float, lanes, height };
        Ok(match is_constant.then(|| whole.value()) {
            Some(Ok(number)) => Self::constant(number, whole.span),
            _ => whole,
        })
    }
}

impl Parser<'_> {
    /// The level in [`PRECEDENCE`] of the binary operator so many tokens ahead, if there is one.
    pub fn operator_at(&self, ahead: usize) -> Option<usize> {
        let is_percentage = self.peek(ahead) == "%" && self.peek(ahead + 1).is_empty();
        let level = PRECEDENCE.iter().position(|signs| signs.contains(&self.peek(ahead)));
        level.filter(|_| !is_percentage && !self.is_define_at(ahead))
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        let result = match self.depth > limits::NESTING {
            true => Err(limits::too_deep().at(self.here())),
            false => read(self),
        };
        self.depth -= 1;
        result
    }

    /// An expression that is no formula. A literal by itself may be of any size, for a `double`.
    pub fn number(&mut self, what: &str) -> Result<(Number, Span)> {
        let start = self.here();
        let number = match self.lone_literal() {
            Some(number) => number,
            None => Expression::parse(self, what)?.value()?,
        };
        Ok((number, self.since(&start)))
    }

    pub(crate) fn lone_literal(&mut self) -> Option<Number> {
        let signs = usize::from(self.peek(0) == "-");
        let is_lone = self.operator_at(signs + 1).is_none() && self.peek(signs + 1) != "?";
        let text = self.peek(signs);
        let number = Number::parse(text).filter(|_| is_lone && !self.knows(text))?;
        self.skip(signs + 1);
        Some(if signs == 1 { -number } else { number })
    }

    /// One too large for any use becomes the greatest that there is.
    pub fn whole(&mut self, what: &str) -> Result<(i128, Span)> {
        match self.number(what)? {
            (Number::Int(n), span) => Ok((n, span)),
            (Number::Float(x), span) if x.fract() == 0.0 => Ok((x as i128, span)),
            (number, span) => Err(unsuited(what, "be a whole number", number, span).help(
                "round it with `floor`, `ceil` or `(int)`, or divide integers, as `N / 2` does",
            )),
        }
    }

    /// A whole number that is not negative.
    pub fn count(&mut self, what: &str) -> Result<usize> {
        match self.whole(what)? {
            (n @ ..0, span) => {
                Err(unsuited(what, "not be negative", Number::Int(n), span).help("give 0 or more"))
            }
            (n, _) => Ok(usize::try_from(n).unwrap_or(usize::MAX)),
        }
    }
}

fn unsuited(what: &str, rule: &str, number: Number, span: Span) -> Diagnostic {
    let message = format!("{what} must {rule}, and this is {}", Scalar::Double.format(number));
    Diagnostic::error(Code::BadValue, message).at(span)
}
