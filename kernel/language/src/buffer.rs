//! A named array of elements, in one to three dimensions.

use crate::shape::Shape;
use crate::{Leaf, Number, Scalar, Type};
use clbook_report::{Diagnostic, words};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub name: String,
    pub element: Type,
    /// From the outermost.
    pub sides: Vec<usize>,
    pub bytes: Arc<Vec<u8>>,
    /// Rust laid it out, so each number's place is compared with the kernel's.
    pub from_rust: bool,
}

impl Buffer {
    pub fn new(
        name: &str,
        element: Type,
        sides: Vec<usize>,
        bytes: impl Into<Arc<Vec<u8>>>,
    ) -> Buffer {
        Buffer { name: name.to_owned(), element, sides, bytes: bytes.into(), from_rust: false }
    }

    /// The error for a name that no buffer has.
    pub fn unknown<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        let otherwise =
            format!("make it first, as in `%buffer float {}[8]`", words::clip(name, 40));
        Diagnostic::unknown("buffer", name, known, &otherwise)
    }

    pub fn count(&self) -> usize {
        self.bytes.len() / self.element.size()
    }

    /// The length of a row, if it has rows.
    pub fn columns(&self) -> Option<usize> {
        self.sides[1..].last().copied()
    }

    /// `float a[4]`.
    pub fn declaration(&self) -> String {
        format!("{} {}{}", self.element, self.name, Shape::exactly(&self.sides))
    }

    /// `a[5]`, or `m[1][2]`.
    pub fn element_name(&self, mut index: usize) -> String {
        let mut indices = self.sides.clone();
        for side in indices[1..].iter_mut().rev() {
            (*side, index) = (index % *side, index / *side);
        }
        indices[0] = index;
        format!("{}{}", self.name, Shape::exactly(&indices))
    }

    pub fn element_bytes(&self, index: usize) -> &[u8] {
        let size = self.element.size();
        &self.bytes[index * size..][..size]
    }

    pub fn format(&self, index: usize) -> String {
        self.element.format(self.element_bytes(index))
    }

    pub fn read(&self, index: usize, leaf: &Leaf) -> Number {
        leaf.scalar.read(&self.element_bytes(index)[leaf.offset..])
    }

    /// The elements in which some number is not `same` as the other buffer's. Padding is ignored.
    /// `same` gets the number's place among an element's leaves, and its type.
    pub fn differences(
        &self,
        other: &Buffer,
        same: impl Fn(usize, Scalar, Number, Number) -> bool,
    ) -> impl Iterator<Item = usize> {
        let (ours, theirs) = (self.element.leaves(), other.element.leaves());
        let differs = move |&index: &usize| {
            std::iter::zip(&ours, &theirs).enumerate().any(|(leaf, (a, b))| {
                !same(leaf, a.scalar, self.read(index, a), other.read(index, b))
            })
        };
        (0..self.count().min(other.count())).filter(differs)
    }
}
