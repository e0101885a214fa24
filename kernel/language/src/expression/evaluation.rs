//! Working an expression out, for a block of elements at a time, so that walking it costs little.

use super::operations::{Operation, WHOLES};
use super::{Element, Expression, Node};
use crate::{Number, Scalar};
use clbook_report::{Code, Diagnostic, Result, words};

/// The elements to work a value out for.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    /// Their places in their buffer.
    pub elements: &'a [usize],
    pub lane: usize,
    /// Whether an error should say which element it was.
    pub is_formula: bool,
}

impl Expression {
    /// A float will do if it is a whole number.
    pub(crate) fn wholes(&self, block: Block) -> Result<Vec<i128>> {
        if self.is_float {
            return self.converted(
                block,
                |x| x.fract() == 0.0,
                "where a whole number is needed",
                "round it with `floor`, `ceil` or `(int)`",
            );
        }
        match &self.node {
            Node::Constant(Number::Int(n)) => Ok(vec![*n; block.elements.len()]),
            Node::Constant(Number::Float(_)) => unreachable!("it is no float"),
            Node::Index { stride: 1, length: usize::MAX } => {
                Ok(block.elements.iter().map(|at| *at as i128).collect())
            }
            Node::Index { stride, length } => Ok(along(block.elements, *stride, *length)),
            Node::Element(element) => element.read(block, |number| match number {
                Number::Int(n) => n,
                Number::Float(_) => unreachable!("it is no float"),
            }),
            Node::Apply(operation, operands)
                if operation.compares() && operands.iter().any(|it| it.is_float) =>
            {
                let holds = self.apply(
                    operation,
                    operands,
                    block,
                    Self::reals,
                    operation.real,
                    Number::Float,
                )?;
                Ok(holds.into_iter().map(|it| (it != 0.0).into()).collect())
            }
            Node::Apply(operation, operands) => {
                self.apply(operation, operands, block, Self::wholes, operation.whole, Number::Int)
            }
            Node::Choice(parts) => choose(parts, block, Self::wholes),
            Node::Cast(scalar, operand) if operand.is_float => {
                let (least, most) = scalar.bounds();
                let fits = |x: f64| !x.is_nan() && (least..=most).contains(&(x as i128));
                operand.converted(
                    block,
                    fits,
                    &format!("which no `{}` holds", scalar.name()),
                    "keep it in range with `clamp`, or use a wider type",
                )
            }
            Node::Cast(scalar, operand) => {
                let (least, most) = scalar.bounds();
                Ok(operand
                    .wholes(block)?
                    .into_iter()
                    .map(|n| ((n - least) & (most - least)) + least)
                    .collect())
            }
        }
    }

    pub(crate) fn reals(&self, block: Block) -> Result<Vec<f64>> {
        match &self.node {
            Node::Constant(number) => Ok(vec![number.as_f64(); block.elements.len()]),
            Node::Element(element) => element.read(block, Number::as_f64),
            Node::Apply(operation, operands) if self.is_float => {
                self.apply(operation, operands, block, Self::reals, operation.real, Number::Float)
            }
            Node::Choice(parts) if self.is_float => choose(parts, block, Self::reals),
            Node::Cast(Scalar::Double, operand) => operand.reals(block),
            Node::Cast(Scalar::Float, operand) => {
                Ok(operand.reals(block)?.into_iter().map(|x| f64::from(x as f32)).collect())
            }
            Node::Cast(Scalar::Half, operand) => Ok(operand
                .reals(block)?
                .into_iter()
                .map(|x| half::f16::from_f64(x).into())
                .collect()),
            _ => Ok(self.wholes(block)?.into_iter().map(|n| Number::Int(n).as_f64()).collect()),
        }
    }

    /// Floats as integers, cut towards zero, if each `fits`.
    fn converted(
        &self,
        block: Block,
        fits: impl Fn(f64) -> bool,
        why_not: &str,
        cure: &str,
    ) -> Result<Vec<i128>> {
        let convert = |(position, x): (usize, f64)| {
            let whole = if x.abs() < 9e18 { (x as i64).into() } else { x as i128 };
            if fits(x) && WHOLES.contains(&whole) {
                return Ok(whole);
            }
            let what = format!("is {}, {why_not}", Scalar::Double.format(Number::Float(x)));
            Err(self.fault(Code::BadValue, &what, block, position).help(cure))
        };
        self.reals(block)?.into_iter().enumerate().map(convert).collect()
    }

    fn apply<T: Copy>(
        &self,
        operation: &Operation,
        operands: &[Expression],
        block: Block,
        work_out: fn(&Self, Block) -> Result<Vec<T>>,
        apply: Option<impl Fn(&mut [T], &[T]) -> Result<(), usize>>,
        number: fn(T) -> Number,
    ) -> Result<Vec<T>> {
        let mut first = work_out(&operands[0], block)?;
        let second = operands.get(1).map_or_else(|| Ok(first.clone()), |it| work_out(it, block))?;
        let Err(position) =
            apply.expect("the expression's type is one that it has")(&mut first, &second)
        else {
            return Ok(first);
        };
        let [a, b] = [first[position], second[position]].map(number);
        let given = [a, b].map(|it| Scalar::Double.format(it))[..operands.len()].join(" and ");
        let (what, help) = match operation.name() {
            "/" | "%" | "fmod" if b.as_f64() == 0.0 => {
                ("divides by zero".to_owned(), "test the divisor first, as in `d != 0 ? x / d : 0`")
            }
            "<<" | ">>" if !(0.0..64.0).contains(&b.as_f64()) => {
                (format!("shifts by {}", b.as_f64()), "shift by 0 to 63")
            }
            _ if matches!(a, Number::Int(_)) => (
                format!("overflows 64 bits, given {given}"),
                "make one operand a float, as `1.0 * x` does, or cut it down first, as `(uint)x` does",
            ),
            _ => (
                format!("has no finite value, given {given}"),
                "keep its operands in range, with `?:`, `min` or `max`",
            ),
        };
        Err(self.fault(Code::Arithmetic, &what, block, position).help(help))
    }

    pub(crate) fn fault(
        &self,
        code: Code,
        what: &str,
        block: Block,
        position: usize,
    ) -> Diagnostic {
        let mut message = format!("`{}` {what}", words::clip(self.span.text(), 60));
        if block.is_formula {
            message += &format!(", where i is {}", block.elements[position]);
        }
        Diagnostic::error(code, message).at(self.span.clone())
    }
}

/// Each place divided by `stride`, modulo `length`. Places rise, so a division is seldom needed.
fn along(places: &[usize], stride: usize, length: usize) -> Vec<i128> {
    let (run, mut start, mut end, mut value) = (if stride == 1 { length } else { stride }, 0, 0, 0);
    let index = |at: &usize| {
        if *at >= end {
            (start, value) = (at - at % run, at / stride % length);
            end = start.saturating_add(run);
        }
        (if stride == 1 { at - start } else { value }) as i128
    };
    places.iter().map(index).collect()
}

/// Each side is worked out only for the elements that take it.
fn choose<T>(
    [condition, yes, no]: &[Expression; 3],
    block: Block,
    work_out: fn(&Expression, Block) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let holds = condition.wholes(block)?;
    let (side, other) = if holds.first() == Some(&0) { (no, 1) } else { (yes, 0) };
    if !holds.contains(&other) {
        return work_out(side, block);
    }
    let of = |side: &Expression, wanted: i128| {
        let taking = std::iter::zip(block.elements, &holds).filter(|(_, it)| **it == wanted);
        work_out(side, Block { elements: &Vec::from_iter(taking.map(|(at, _)| *at)), ..block })
            .map(Vec::into_iter)
    };
    let mut sides = [of(no, 0)?, of(yes, 1)?];
    Ok(holds.iter().filter_map(|it| sides[*it as usize].next()).collect())
}

impl Element {
    fn read<T>(&self, block: Block, convert: impl Fn(Number) -> T) -> Result<Vec<T>> {
        let mut places = vec![0; block.elements.len()];
        for (index, length) in &self.indices {
            for (position, (place, n)) in
                std::iter::zip(&mut places, index.wholes(block)?).enumerate()
            {
                if !(0..*length as i128).contains(&n) {
                    let what = format!("is {n}, which is outside `{}`", self.buffer.declaration());
                    return Err(index.fault(Code::OutOfBounds, &what, block, position).help(
                        format!(
                            "this index runs from 0 to {}; guard it with `?:`, or `clamp` it",
                            length - 1
                        ),
                    ));
                }
                *place = *place * length + n as usize;
            }
        }
        let (leaf, size) =
            (self.leaves[block.lane % self.leaves.len()], self.buffer.element.size());
        Ok(places
            .into_iter()
            .map(|at| convert(leaf.scalar.read(&self.buffer.bytes[at * size + leaf.offset..])))
            .collect())
    }
}
