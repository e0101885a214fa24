//! How far a number may be from the expected one.

use clbook_language::{Buffer, Number, Scalar, Type};

/// A sum that should be zero keeps the rounding of its terms, so near zero the tolerance stops
/// shrinking: at this magnitude, or at the largest expected one if that is smaller.
const FLOOR: f64 = 0.1;

pub enum Tolerance {
    Given(f64),
    /// Of the expected magnitude.
    Share(f64),
    /// The floor for each leaf of an element.
    Relative(Vec<f64>),
}

impl Tolerance {
    /// Each member of a struct has a scale of its own, which its lanes and elements share.
    pub fn suiting(expected: &Buffer) -> Tolerance {
        let mut counts = Vec::new();
        members(&expected.element, &mut counts);
        let leaves = expected.element.leaves();
        let mut rest = leaves.as_slice();
        let largest = |&count: &usize| {
            let member = rest.split_off(..count).unwrap_or_default();
            let floats = member.iter().filter(|leaf| leaf.scalar.is_float());
            let all =
                floats.flat_map(|leaf| (0..expected.count()).map(|at| expected.read(at, leaf)));
            all.map(|it| it.as_f64().abs()).filter(|it| it.is_finite()).fold(0.0, f64::max)
        };
        let scales: Vec<f64> = counts.iter().map(largest).collect();
        let overall = scales.iter().copied().fold(0.0, f64::max);
        let floors = std::iter::zip(scales, counts).flat_map(|(scale, count)| {
            let known = [scale, overall].into_iter().find(|it| *it > 0.0);
            std::iter::repeat_n(known.map_or(FLOOR, |it| it.min(FLOOR)), count)
        });
        Tolerance::Relative(floors.collect())
    }

    pub fn around(expected: Number) -> Tolerance {
        Tolerance::Relative(vec![if expected.as_f64() == 0.0 { FLOOR } else { 0.0 }])
    }

    pub fn allows(&self, leaf: usize, scalar: Scalar, actual: Number, expected: Number) -> bool {
        let (a, b) = (actual.as_f64(), expected.as_f64());
        let allowed = match (self, scalar) {
            (Tolerance::Given(given), _) => *given,
            (Tolerance::Share(share), _) => share * b.abs(),
            (Tolerance::Relative(floors), Scalar::Half) => 2e-3 * b.abs().max(floors[leaf]),
            (Tolerance::Relative(floors), Scalar::Double) => 1e-12 * b.abs().max(floors[leaf]),
            (Tolerance::Relative(floors), _) => 1e-5 * b.abs().max(floors[leaf]),
        };
        match (actual, expected, self) {
            (Number::Int(a), Number::Int(b), Tolerance::Relative(_)) => a == b,
            (Number::Int(a), Number::Int(b), _) => a.abs_diff(b) as f64 <= allowed,
            _ => {
                a == b || (a.is_nan() && b.is_nan()) || (b.is_finite() && (a - b).abs() <= allowed)
            }
        }
    }
}

/// How many leaves each member has, in order. What is no struct is one member.
fn members(ty: &Type, counts: &mut Vec<usize>) {
    match ty {
        Type::Struct(layout) => layout.fields.iter().for_each(|field| members(&field.ty, counts)),
        Type::Array(element, n) if matches!(**element, Type::Struct(_)) => {
            (0..*n).for_each(|_| members(element, counts))
        }
        _ => counts.push(ty.leaf_count()),
    }
}
