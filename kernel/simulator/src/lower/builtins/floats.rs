//! Floating-point arithmetic, and the functions that depend on a float's own format.

use super::{Lowered, convert, mask};
use crate::lanes::{Word, by_float, lanewise};
use crate::lower::Lowering;
use crate::module::Instruction;
use crate::program::{Class, Operation};
use crate::{Hazard, Leeway, Number};
use half::f16;
use rspirv::spirv::{Op, OpenclStd100Op as Function};
use std::cmp::Ordering;

macro_rules! each_float {
    ($bits:expr, $($closure:tt)*) => {
        Operation::new(by_float!($bits, lanewise!($($closure)*))).cost(if $bits == 16 { 12 } else { 1 })
    };
}

pub fn core(lowering: &mut Lowering, it: &Instruction) -> Lowered {
    if operation(it.op, 32).is_none() {
        return Ok(None);
    }
    let operands = lowering.operands(&it.words)?;
    let found = operation(it.op, lowering.module.bits(operands.first().map_or(0, |it| it.ty))?);
    found.map(|found| lowering.each(&operands, |code, ins| code.compute(found, ins))).transpose()
}

pub fn operation(op: Op, bits: u32) -> Option<Operation> {
    use Ordering::{Equal, Greater, Less};
    macro_rules! holds {
        ($pattern:pat) => {
            each_float!(bits, |a: F, b: F| matches!(a.partial_cmp(&b), $pattern))
                .class(Class::Compare)
        };
    }
    Some(match op {
        Op::FAdd => each_float!(bits, |a: F, b: F| a + b).flops(1),
        Op::FSub => each_float!(bits, |a: F, b: F| a - b).flops(1),
        Op::FMul | Op::VectorTimesScalar => each_float!(bits, |a: F, b: F| a * b).flops(1),
        Op::FDiv => each_float!(bits, |a: F, b: F| a / b).flops(1).cost(4),
        Op::FRem => each_float!(bits, |a: F, b: F| a % b).flops(1).cost(40),
        Op::FNegate => each_float!(bits, |a: F| -a),
        Op::FOrdEqual => holds!(Some(Equal)),
        Op::FUnordEqual => holds!(Some(Equal) | None),
        Op::FOrdNotEqual | Op::LessOrGreater => holds!(Some(Less | Greater)),
        Op::FUnordNotEqual => holds!(Some(Less | Greater) | None),
        Op::FOrdLessThan => holds!(Some(Less)),
        Op::FUnordLessThan => holds!(Some(Less) | None),
        Op::FOrdGreaterThan => holds!(Some(Greater)),
        Op::FUnordGreaterThan => holds!(Some(Greater) | None),
        Op::FOrdLessThanEqual => holds!(Some(Less | Equal)),
        Op::FUnordLessThanEqual => holds!(Some(Less | Equal) | None),
        Op::FOrdGreaterThanEqual => holds!(Some(Greater | Equal)),
        Op::FUnordGreaterThanEqual => holds!(Some(Greater | Equal) | None),
        Op::Ordered => holds!(Some(Less | Equal | Greater)),
        Op::Unordered => each_float!(bits, |a: F, b: F| a.is_nan() || b.is_nan()),
        Op::IsNan => each_float!(bits, |a: F| a.is_nan()),
        Op::IsInf => each_float!(bits, |a: F| a.is_infinite()),
        Op::IsFinite => each_float!(bits, |a: F| a.is_finite()),
        Op::IsNormal => each_float!(bits, |a: F| a.is_normal()),
        Op::SignBitSet => each_float!(bits, |a: F| a.is_sign_negative()),
        _ => return None,
    })
}

pub fn function(function: Function, bits: u32) -> Option<Operation> {
    use Function::*;
    Some(match (function, bits) {
        // A float's product is exact as a double, so this rounds as a fused one all but always does.
        (mad, 32) => {
            Operation::new(lanewise!(|a: f32, b: f32, c: f32| (f64::from(a) * f64::from(b)
                + f64::from(c))
                as f32))
            .cost(2)
            .flops(2)
        }
        (fma, 32) => {
            Operation::new(lanewise!(|a: f32, b: f32, c: f32| libm::fmaf(a, b, c))).cost(8).flops(2)
        }
        (mad | fma, 16) => Operation::new(lanewise!(|a: f16, b: f16, c: f16| {
            convert::nearest_half(libm::fma(a.into(), b.into(), c.into()))
        }))
        .cost(30)
        .flops(2),
        (mad | fma, _) => {
            Operation::new(lanewise!(|a: f64, b: f64, c: f64| libm::fma(a, b, c))).cost(8).flops(2)
        }
        (fabs, _) => each_float!(bits, |a: F| a.copysign(F::from(1u8))),
        (copysign, _) => each_float!(bits, |a: F, b: F| a.copysign(b)),
        (fmax | fmax_common, _) => {
            each_float!(bits, |a: F, b: F| if a < b || a.is_nan() { b } else { a })
        }
        (fmin | fmin_common, _) => {
            each_float!(bits, |a: F, b: F| if b < a || a.is_nan() { b } else { a })
        }
        (fclamp, _) => each_float!(bits, |a: F, low: F, high: F| {
            let raised = if a < low || a.is_nan() { low } else { a };
            (if high < raised || raised.is_nan() { high } else { raised }, low > high)
        })
        .hazard(Hazard::CrossedBounds, Number::Float(bits)),
        (nan, _) => each_float!(bits, |code: u64| F::NAN.word()
            | code & mask(F::MANTISSA_DIGITS - 2))
        .leeway(Leeway::Maths),
        (nextafter, _) => each_float!(bits, |a: F, b: F| match a.partial_cmp(&b) {
            None => F::NAN,
            Some(Ordering::Equal) => b,
            Some(order) => convert::neighbour(a, order == Ordering::Less),
        })
        .cost(4),
        _ => return None,
    })
}
