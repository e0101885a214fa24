//! Integers and truth values.

use super::{Lowered, mask};
use crate::lanes::{by_width, lanewise};
use crate::lower::Lowering;
use crate::module::Instruction;
use crate::program::{Class, Operation};
use crate::{Hazard, Number};
use rspirv::spirv::{Decoration, Op, OpenclStd100Op as Function};

pub fn equal() -> Operation {
    Operation::new(lanewise!(|a: u64, b: u64| a == b)).class(Class::Compare)
}

pub fn select() -> Operation {
    Operation::new(lanewise!(|which: bool, a: u64, b: u64| if which { a } else { b }))
        .class(Class::Select)
}

pub fn and() -> Operation {
    Operation::new(lanewise!(|a: u64, b: u64| a & b)).class(Class::And)
}

pub fn or(bits: u32) -> Operation {
    Operation::new(lanewise!(|a: u64, b: u64| a | b)).class(Class::Or(mask(bits)))
}

pub fn core(lowering: &mut Lowering, it: &Instruction) -> Lowered {
    if operation(it.op, 32, false).is_none() {
        return Ok(None);
    }
    let operands = lowering.operands(&it.words)?;
    let bits = lowering.module.bits(operands.first().map_or(0, |it| it.ty))?;
    let found = operation(it.op, bits, lowering.module.has(it.id, Decoration::NoSignedWrap));
    found.map(|found| lowering.each(&operands, |code, ins| code.compute(found, ins))).transpose()
}

/// `is_signed` says that the source forbids overflow.
pub fn operation(op: Op, bits: u32, is_signed: bool) -> Option<Operation> {
    macro_rules! each_width {
        ($($closure:tt)*) => { Operation::new(by_width!(bits, lanewise!($($closure)*))) };
    }
    let overflows = |it: Operation, sign| it.hazard(Hazard::Overflow(sign), Number::Signed(bits));
    let divides = |it: Operation, sign, ty| it.hazard(Hazard::ZeroDivisor(sign), ty).cost(6);
    let compare = |it: Operation| it.class(Class::Compare);
    Some(match op {
        Op::IAdd if is_signed => {
            overflows(each_width!(|a: S, b: S| a.overflowing_add(b)), '+').class(Class::Add)
        }
        Op::ISub if is_signed => overflows(each_width!(|a: S, b: S| a.overflowing_sub(b)), '-'),
        Op::IMul if is_signed => {
            overflows(each_width!(|a: S, b: S| a.overflowing_mul(b)), '*').class(Class::Multiply)
        }
        Op::IAdd => each_width!(|a: U, b: U| a.wrapping_add(b)).class(Class::Add),
        Op::ISub => each_width!(|a: U, b: U| a.wrapping_sub(b)),
        Op::IMul => each_width!(|a: U, b: U| a.wrapping_mul(b)).class(Class::Multiply),
        Op::SNegate => each_width!(|a: U| a.wrapping_neg()),
        Op::UDiv => divides(
            each_width!(|a: U, b: U| (a.checked_div(b).unwrap_or(0), b == 0)),
            '/',
            Number::Unsigned(bits),
        ),
        Op::UMod => divides(
            each_width!(|a: U, b: U| (a.checked_rem(b).unwrap_or(0), b == 0)),
            '%',
            Number::Unsigned(bits),
        ),
        Op::SDiv => divides(
            each_width!(|a: S, b: S| if b == 0 { (0, true) } else { a.overflowing_div(b) }),
            '/',
            Number::Signed(bits),
        ),
        Op::SRem => divides(
            each_width!(|a: S, b: S| (a.checked_rem(b).unwrap_or(0), b == 0)),
            '%',
            Number::Signed(bits),
        ),
        Op::ShiftLeftLogical => each_width!(|a: U, by: u32| a.wrapping_shl(by)),
        Op::ShiftRightLogical => each_width!(|a: U, by: u32| a.wrapping_shr(by)),
        Op::ShiftRightArithmetic => each_width!(|a: S, by: u32| a.wrapping_shr(by)),
        Op::Not => each_width!(|a: U| !a),
        Op::BitCount => Operation::new(lanewise!(|a: u64| a.count_ones())).cost(3),
        Op::BitReverse => each_width!(|a: U| a.reverse_bits()).cost(3),
        Op::BitwiseAnd | Op::LogicalAnd => and(),
        Op::BitwiseOr => or(bits),
        Op::LogicalOr => or(1),
        Op::BitwiseXor => Operation::new(lanewise!(|a: u64, b: u64| a ^ b)),
        Op::LogicalNot => compare(Operation::new(lanewise!(|a: bool| !a))),
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => equal(),
        Op::INotEqual | Op::LogicalNotEqual | Op::PtrNotEqual => {
            compare(Operation::new(lanewise!(|a: u64, b: u64| a != b)))
        }
        Op::ULessThan => compare(Operation::new(lanewise!(|a: u64, b: u64| a < b))),
        Op::ULessThanEqual => compare(Operation::new(lanewise!(|a: u64, b: u64| a <= b))),
        Op::UGreaterThan => compare(Operation::new(lanewise!(|a: u64, b: u64| a > b))),
        Op::UGreaterThanEqual => compare(Operation::new(lanewise!(|a: u64, b: u64| a >= b))),
        Op::SLessThan => compare(each_width!(|a: S, b: S| a < b)),
        Op::SLessThanEqual => compare(each_width!(|a: S, b: S| a <= b)),
        Op::SGreaterThan => compare(each_width!(|a: S, b: S| a > b)),
        Op::SGreaterThanEqual => compare(each_width!(|a: S, b: S| a >= b)),
        _ => return None,
    })
}

/// `bits` are those of the result.
pub fn function(function: Function, bits: u32) -> Option<Operation> {
    use Function::*;
    macro_rules! each_width {
        ($($closure:tt)*) => { Operation::new(by_width!(bits, lanewise!($($closure)*))).cost(2) };
    }
    let (signed, unsigned) = (Number::Signed(bits), Number::Unsigned(bits));
    Some(match function {
        s_abs => each_width!(|a: S| a.unsigned_abs()),
        u_abs => each_width!(|a: U| a),
        s_abs_diff => each_width!(|a: S, b: S| a.abs_diff(b)),
        u_abs_diff => each_width!(|a: U, b: U| a.abs_diff(b)),
        s_add_sat => each_width!(|a: S, b: S| a.saturating_add(b)),
        u_add_sat => each_width!(|a: U, b: U| a.saturating_add(b)),
        s_sub_sat => each_width!(|a: S, b: S| a.saturating_sub(b)),
        u_sub_sat => each_width!(|a: U, b: U| a.saturating_sub(b)),
        s_hadd => each_width!(|a: S, b: S| (a & b) + ((a ^ b) >> 1)),
        u_hadd => each_width!(|a: U, b: U| (a & b) + ((a ^ b) >> 1)),
        s_rhadd => each_width!(|a: S, b: S| (a | b) - ((a ^ b) >> 1)),
        u_rhadd => each_width!(|a: U, b: U| (a | b) - ((a ^ b) >> 1)),
        s_max => each_width!(|a: S, b: S| a.max(b)),
        u_max => each_width!(|a: U, b: U| a.max(b)),
        s_min => each_width!(|a: S, b: S| a.min(b)),
        u_min => each_width!(|a: U, b: U| a.min(b)),
        s_clamp => each_width!(|a: S, low: S, high: S| (a.max(low).min(high), low > high))
            .hazard(Hazard::CrossedBounds, signed),
        u_clamp => each_width!(|a: U, low: U, high: U| (a.max(low).min(high), low > high))
            .hazard(Hazard::CrossedBounds, unsigned),
        clz => each_width!(|a: U| a.leading_zeros()),
        ctz => each_width!(|a: U| a.trailing_zeros()),
        popcount => each_width!(|a: U| a.count_ones()),
        rotate => each_width!(|a: U, by: u32| a.rotate_left(by)),
        s_upsample | u_upsample => each_width!(|high: U, low: U| high << (U::BITS / 2) | low),
        // With two operands, the third word is zero.
        s_mul_hi | s_mad_hi => each_width!(|a: S, b: S, c: S| (((i128::from(a) * i128::from(b))
            >> S::BITS) as S)
            .wrapping_add(c)),
        u_mul_hi | u_mad_hi => each_width!(|a: U, b: U, c: U| (((u128::from(a) * u128::from(b))
            >> U::BITS) as U)
            .wrapping_add(c)),
        s_mad_sat => {
            each_width!(|a: S, b: S, c: S| (i128::from(a) * i128::from(b) + i128::from(c))
                .clamp(S::MIN.into(), S::MAX.into())
                as S)
        }
        u_mad_sat => {
            each_width!(|a: U, b: U, c: U| (u128::from(a) * u128::from(b) + u128::from(c))
                .min(U::MAX.into()) as U)
        }
        s_mul24 | s_mad24 => Operation::new(lanewise!(|a: i32, b: i32, c: i32| {
            (a.wrapping_mul(b).wrapping_add(c), a << 8 >> 8 != a || b << 8 >> 8 != b)
        }))
        .hazard(Hazard::Over24Bits, signed),
        u_mul24 | u_mad24 => Operation::new(lanewise!(|a: u32, b: u32, c: u32| {
            (a.wrapping_mul(b).wrapping_add(c), (a | b) >> 24 != 0)
        }))
        .hazard(Hazard::Over24Bits, unsigned),
        _ => return None,
    })
}
