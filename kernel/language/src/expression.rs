//! Expressions: C's operators and common maths functions, wherever a directive takes a number.
//!
//! Names are looked up as an expression is read, so what is left of it depends only on the index
//! of an element. Integers are exact from the least `long` to the greatest `ulong`.

mod evaluation;
mod operands;
pub mod operations;
mod reading;
mod reductions;

pub use evaluation::Block;
pub use operands::{CONSTANTS, INDICES};
pub use reductions::{REDUCTIONS, is_reduction};

use crate::{Buffer, Leaf, Number, Scalar};
use clbook_report::{Result, Span};
use operations::Operation;

#[derive(Clone, Debug)]
pub struct Expression {
    node: Node,
    pub span: Span,
    pub(crate) is_float: bool,
    /// More than 1 if it reads whole vectors, and so has a value for each lane.
    pub(crate) lanes: usize,
    height: usize,
}

#[derive(Clone, Debug)]
enum Node {
    Constant(Number),
    /// The element's place in its buffer, divided by `stride`, modulo `length`.
    Index {
        stride: usize,
        length: usize,
    },
    Element(Box<Element>),
    /// One operand or two.
    Apply(&'static Operation, Vec<Expression>),
    /// A condition, and what it chooses between.
    Choice(Box<[Expression; 3]>),
    Cast(Scalar, Box<Expression>),
}

#[derive(Clone, Debug)]
struct Element {
    buffer: Buffer,
    /// Each with the length of its side.
    indices: Vec<(Expression, usize)>,
    /// One number of the element, or a vector's lanes.
    leaves: Vec<Leaf>,
}

impl Expression {
    fn constant(number: Number, span: Span) -> Expression {
        let is_float = matches!(number, Number::Float(_));
        Expression { node: Node::Constant(number), span, is_float, lanes: 1, height: 0 }
    }

    fn operands(node: &Node) -> Vec<&Expression> {
        match node {
            Node::Constant(_) | Node::Index { .. } => Vec::new(),
            Node::Element(element) => element.indices.iter().map(|(index, _)| index).collect(),
            Node::Apply(_, operands) => operands.iter().collect(),
            Node::Choice(parts) => parts.iter().collect(),
            Node::Cast(_, operand) => vec![operand],
        }
    }

    /// Whether its value differs from one element to the next.
    pub fn is_formula(&self) -> bool {
        matches!(self.node, Node::Index { .. })
            || self.lanes > 1
            || Self::operands(&self.node).into_iter().any(Self::is_formula)
    }

    /// For one that is no formula.
    pub fn value(&self) -> Result<Number> {
        let block = Block { elements: &[0], lane: 0, is_formula: false };
        Ok(match self.is_float {
            true => Number::Float(self.reals(block)?[0]),
            false => Number::Int(self.wholes(block)?[0]),
        })
    }
}
