//! Conversions, with rounding and saturation.

use super::{Lowered, mask};
use crate::lanes::{Word, by_width, lanewise};
use crate::lower::Lowering;
use crate::module::Instruction;
use crate::program::builder::Builder;
use crate::program::{Class, Operation, Register};
use crate::{Hazard, Leeway, Number};
use Number::{Float, Signed, Unsigned};
use half::f16;
use rspirv::spirv::{Decoration, FPRoundingMode as Rounding, Op};
use std::cmp::Ordering;

type Kind = fn(u32) -> Number;

pub fn core(lowering: &mut Lowering, it: &Instruction) -> Lowered {
    let (from, to): (Kind, Kind) = match it.op {
        Op::UConvert | Op::ConvertPtrToU | Op::ConvertUToPtr => (Unsigned, Unsigned),
        Op::SConvert => (Signed, Signed),
        Op::SatConvertSToU => (Signed, Unsigned),
        Op::SatConvertUToS => (Unsigned, Signed),
        Op::FConvert => (Float, Float),
        Op::ConvertFToS => (Float, Signed),
        Op::ConvertFToU => (Float, Unsigned),
        Op::ConvertSToF => (Signed, Float),
        Op::ConvertUToF => (Unsigned, Float),
        _ => return Ok(None),
    };
    let (module, value) = (lowering.module, lowering.operand(it, 0)?);
    let (from, to) = (from(module.bits(value.ty)?), to(module.bits(it.ty)?));
    let rounding =
        module.decoration(it.id, Decoration::FPRoundingMode).and_then(Rounding::from_u32);
    let saturates = module.has(it.id, Decoration::SaturatedConversion)
        || matches!(it.op, Op::SatConvertSToU | Op::SatConvertUToS);
    let address =
        Operation::new(lanewise!(|pointer: u64| pointer)).class(Class::Resize).leeway(Leeway::Any);
    let one = |code: &mut Builder, ins: &[Register]| {
        let number = if it.op == Op::ConvertPtrToU { code.compute(address, ins) } else { ins[0] };
        convert(code, number, from, to, rounding, saturates)
    };
    lowering.each(&[value], one).map(Some)
}

/// As a cast does.
pub fn plainly(code: &mut Builder, value: Register, from: Number, to: Number) -> Register {
    convert(code, value, from, to, None, false)
}

pub fn convert(
    code: &mut Builder,
    value: Register,
    from: Number,
    to: Number,
    rounding: Option<Rounding>,
    saturates: bool,
) -> Register {
    let mode =
        rounding.filter(|mode| *mode != Rounding::RTE).map(|mode| code.constant(mode as u64));
    let (run, cost) = match (from, to, mode) {
        _ if from == to => return value,
        (Float(_), Signed(_) | Unsigned(_), _) => {
            return to_integer(code, value, from, to, rounding, saturates);
        }
        (Signed(_) | Unsigned(_), Signed(bits) | Unsigned(bits), _) => {
            let value = if saturates { saturate(code, value, from, to) } else { value };
            return resize(code, value, if saturates { Unsigned(64) } else { from }, bits);
        }
        (Float(..=16), Float(32), _) => (lanewise!(|a: f16| f32::from(a)), 6),
        (Float(..=16), Float(_), _) => (lanewise!(|a: f16| f64::from(a)), 6),
        (Float(32), Float(64), _) => (lanewise!(|a: f32| f64::from(a)), 1),
        (Float(64), Float(32), None) => (lanewise!(|a: f64| a as f32), 1),
        (Float(64), Float(_), None) => (lanewise!(|a: f64| nearest_half(a)), 12),
        (Float(64), Float(32), _) => {
            (lanewise!(|a: f64, mode: u32| directed(a as f32, mode, |it| it.partial_cmp(&a))), 8)
        }
        (Float(64), Float(_), _) => (
            lanewise!(|a: f64, mode: u32| directed(nearest_half(a), mode, |it| it.partial_cmp(&a))),
            20,
        ),
        (Signed(32), Float(32), None) => (lanewise!(|a: i32| a as f32), 1),
        (Signed(64), Float(32), None) => (lanewise!(|a: i64| a as f32), 2),
        (Signed(64), Float(64), None) => (lanewise!(|a: i64| a as f64), 2),
        (Unsigned(64), Float(32), None) => (lanewise!(|a: u64| a as f32), 3),
        (Unsigned(64), Float(64), None) => (lanewise!(|a: u64| a as f64), 3),
        (Signed(64), Float(32), _) => {
            (lanewise!(|a: i64, mode: u32| directed(a as f32, mode, beside(a))), 20)
        }
        (Signed(64), Float(64), _) => {
            (lanewise!(|a: i64, mode: u32| directed(a as f64, mode, beside(a))), 20)
        }
        (Unsigned(64), Float(32), _) => {
            (lanewise!(|a: u64, mode: u32| directed(a as f32, mode, beside(a))), 20)
        }
        (Unsigned(64), Float(64), _) => {
            (lanewise!(|a: u64, mode: u32| directed(a as f64, mode, beside(a))), 20)
        }
        // The rest pass through a wider type, which holds exactly all that a narrower one can tell apart.
        _ => {
            let wider = match from {
                Signed(..64) => Signed(64),
                Unsigned(..64) => Unsigned(64),
                _ => Float(64),
            };
            let value = plainly(code, value, from, wider);
            return convert(code, value, wider, to, rounding, false);
        }
    };
    code.compute(Operation::new(run).cost(cost), &Vec::from_iter([value].into_iter().chain(mode)))
}

fn resize(code: &mut Builder, value: Register, from: Number, bits: u32) -> Register {
    let run = match from {
        Signed(narrow) if narrow < bits => {
            by_width!(narrow, lanewise!(|a: S, mask: u64| a as i64 as u64 & mask))
        }
        Signed(wide) | Unsigned(wide) if wide > bits => lanewise!(|a: u64, mask: u64| a & mask),
        _ => return value,
    };
    if let Some(known) = code.value_of(value) {
        return code.constant(crate::lanes::once(run, [known, mask(bits), 0]));
    }
    let mask = code.constant(mask(bits));
    code.compute(Operation::new(run).class(Class::Resize), &[value, mask])
}

/// The result has 64 bits.
fn saturate(code: &mut Builder, value: Register, from: Number, to: Number) -> Register {
    let (least, most) = match to {
        Signed(bits) => (!(mask(bits) >> 1), mask(bits) >> 1),
        Unsigned(bits) | Float(bits) => (0, mask(bits)),
    };
    let run = match from {
        Signed(bits) => by_width!(
            bits,
            lanewise!(
                |a: S, least: i64, most: u64| i128::from(a).max(least.into()).min(most.into())
                    as u64
            )
        ),
        _ => lanewise!(|a: u64, _least: i64, most: u64| a.min(most)),
    };
    let ins = [value, code.constant(least), code.constant(most)];
    code.compute(Operation::new(run).cost(2), &ins)
}

fn to_integer(
    code: &mut Builder,
    value: Register,
    from: Number,
    to: Number,
    rounding: Option<Rounding>,
    saturates: bool,
) -> Register {
    let mut value = plainly(code, value, from, Float(64));
    let round = match rounding {
        Some(Rounding::RTE) => Some(lanewise!(|a: f64| libm::rint(a))),
        Some(Rounding::RTP) => Some(lanewise!(|a: f64| libm::ceil(a))),
        Some(Rounding::RTN) => Some(lanewise!(|a: f64| libm::floor(a))),
        Some(Rounding::RTZ) | None => None,
    };
    if let Some(round) = round {
        value = code.compute(Operation::new(round).cost(6), &[value]);
    }
    fn fits(a: f64, least: f64, most: f64) -> bool {
        (a > least - 1.0 || a == least) && a < most + 1.0
    }
    let run = match to {
        Signed(bits) => {
            by_width!(bits, lanewise!(|a: f64| (a as S, !fits(a, S::MIN as f64, S::MAX as f64))))
        }
        Unsigned(bits) | Float(bits) => {
            by_width!(bits, lanewise!(|a: f64| (a as U, !fits(a, 0.0, U::MAX as f64))))
        }
    };
    let cast = Operation::new(run).cost(4);
    code.compute(if saturates { cast } else { cast.hazard(Hazard::Unfit(to), Float(64)) }, &[value])
}

/// Rounding twice would be wrong near a tie, unless the first rounding leaves the last bit odd.
pub fn nearest_half(exact: f64) -> f16 {
    let short = directed(exact as f32, Rounding::RTZ as u32, |it| it.partial_cmp(&exact));
    f16::from_f32(f32::from_bits(short.to_bits() | u32::from(f64::from(short) != exact)))
}

/// `compare` says where a float lies from the exact value.
fn directed<F: Word + Into<f64>>(
    nearest: F,
    mode: u32,
    compare: impl Fn(f64) -> Option<Ordering>,
) -> F {
    let float: f64 = nearest.into();
    let is_up = match Rounding::from_u32(mode) {
        Some(Rounding::RTP) => true,
        Some(Rounding::RTN) => false,
        _ => float.is_sign_negative(),
    };
    let wrong_side = if is_up { Ordering::Less } else { Ordering::Greater };
    if compare(float) == Some(wrong_side) { neighbour(nearest, is_up) } else { nearest }
}

fn beside(exact: impl Into<i128>) -> impl Fn(f64) -> Option<Ordering> {
    let exact = exact.into();
    move |float| Some((float as i128).cmp(&exact))
}

/// The next float up or down from one that is no NaN.
pub fn neighbour<F: Word>(float: F, is_up: bool) -> F {
    let (word, sign) = (float.word(), 1 << (8 * size_of::<F>() - 1));
    F::from_word(match (word & !sign, word & sign == 0) {
        (0, _) => 1 | if is_up { 0 } else { sign },
        (_, is_positive) if is_positive == is_up => word + 1,
        _ => word - 1,
    })
}
