//! Integer constant expressions, for `#if` and for the lengths of arrays.

use crate::Word;
use clbook_language::expression::operations::{self, PRECEDENCE};
use clbook_language::{Number, Scalar, Type, limits};

/// `None` if the words are not a constant, or name something that `name` does not know.
pub fn evaluate(words: &[Word], name: &dyn Fn(&str) -> Option<i128>) -> Option<i128> {
    let mut reader = Reader { words, name, depth: 0, is_dead: false };
    reader.conditional().filter(|_| reader.words.is_empty())
}

struct Reader<'a> {
    words: &'a [Word],
    name: &'a dyn Fn(&str) -> Option<i128>,
    depth: usize,
    /// In an operand that C does not evaluate, where even a division by zero does no harm.
    is_dead: bool,
}

impl<'a> Reader<'a> {
    fn peek(&self) -> &'a str {
        self.words.first().map_or("", |word| &word.text)
    }

    fn take(&mut self) -> Option<&'a str> {
        self.words.split_off_first().map(|word| &*word.text)
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        (self.take()? == text).then_some(())
    }

    fn nested(&mut self, read: fn(&mut Self) -> Option<i128>) -> Option<i128> {
        self.depth += 1;
        let value = if self.depth < limits::NESTING { read(self) } else { None };
        self.depth -= 1;
        value
    }

    fn unless(
        &mut self,
        is_dead: bool,
        read: impl FnOnce(&mut Self) -> Option<i128>,
    ) -> Option<i128> {
        let outer = self.is_dead;
        self.is_dead |= is_dead;
        let value = read(self);
        self.is_dead = outer;
        value
    }

    fn conditional(&mut self) -> Option<i128> {
        let condition = self.binary(0)?;
        if self.peek() != "?" {
            return Some(condition);
        }
        self.take();
        let yes = self.unless(condition == 0, |reader| reader.nested(Self::conditional))?;
        self.expect(":")?;
        let no = self.unless(condition != 0, |reader| reader.nested(Self::conditional))?;
        Some(if condition != 0 { yes } else { no })
    }

    fn binary(&mut self, level: usize) -> Option<i128> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while operators.contains(&self.peek()) {
            let operator = self.take()?;
            let is_settled = matches!((operator, left != 0), ("||", true) | ("&&", false));
            let right = self.unless(is_settled, |reader| reader.binary(level + 1))?;
            left = apply(operator, left, right).or(self.is_dead.then_some(0))?;
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<i128> {
        match self.take()? {
            "-" => self.nested(Self::unary)?.checked_neg(),
            "+" => self.nested(Self::unary),
            "~" => Some(!self.nested(Self::unary)?),
            "!" => Some((self.nested(Self::unary)? == 0).into()),
            "sizeof" => {
                self.expect("(")?;
                let size = Type::named(self.take()?)?.size();
                self.expect(")").map(|()| size as i128)
            }
            "(" if self.peek() == "size_t" || Type::named(self.peek()).is_some() => {
                let ty = Type::named(self.take()?).unwrap_or(Type::Scalar(Scalar::ULong));
                self.expect(")")?;
                let value = self.nested(Self::unary)?;
                let Type::Scalar(scalar) = ty else { return None };
                let (least, most) = scalar.bounds();
                (!scalar.is_float() && (least..=most).contains(&value)).then_some(value)
            }
            "(" => self.nested(Self::conditional).filter(|_| self.expect(")").is_some()),
            word => match Number::parse(word) {
                Some(Number::Int(n)) => Some(n),
                _ => (self.name)(word),
            },
        }
    }
}

fn apply(operator: &str, a: i128, b: i128) -> Option<i128> {
    let truth = |holds: bool| Some(holds.into());
    match operator {
        "||" => truth(a != 0 || b != 0),
        "&&" => truth(a != 0 && b != 0),
        _ => operations::operator(operator).of(a, b),
    }
}
