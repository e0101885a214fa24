//! The maths functions. Each is worked out on doubles and rounded once, which for a float or a
//! half is nearly always the nearest value.

use super::{Lowered, convert};
use crate::lanes::{Lanewise, lanewise};
use crate::lower::{Lowering, Value};
use crate::module::{Instruction, Result, malformed};
use crate::program::{Operation, Register};
use crate::{Leeway, Number};
use rspirv::spirv::OpenclStd100Op as Function;
use std::f64::consts::PI;

const DOUBLE: Number = Number::Float(64);

pub fn extended(lowering: &mut Lowering, name: Function, it: &Instruction) -> Lowered {
    let Some(first) = function(name) else { return Ok(None) };
    let mut operands = lowering.operands(it.rest(2))?;
    let (ty, second) = (lowering.number(it.ty)?, second_result(name));
    if let Some((run, is_float)) = second {
        let pointer = operands.pop().ok_or_else(|| malformed("a missing pointer"))?;
        let ty = if is_float { ty } else { Number::Signed(32) };
        let results = on_doubles(lowering, Operation { run, ..first }, &operands, ty)?;
        let (Number::Float(bits) | Number::Signed(bits) | Number::Unsigned(bits)) = ty;
        lowering.store_result(&pointer, &results, bits as usize / 8)?;
    }
    if name == Function::fract {
        let below_one = match ty {
            Number::Float(16) => 1.0 - 0.5f64.powi(11),
            Number::Float(32) => 1.0 - 0.5f64.powi(24),
            _ => 1.0 - 0.5f64.powi(53),
        };
        let bound = lowering.code.constant(below_one.to_bits());
        let from = lowering.number(it.ty)?;
        let one = |code: &mut crate::program::builder::Builder, ins: &[Register]| {
            let wide = convert::plainly(code, ins[0], from, DOUBLE);
            let part = code.compute(first, &[wide, bound]);
            convert::plainly(code, part, DOUBLE, from)
        };
        return lowering.each(&operands, one).map(Some);
    }
    on_doubles(lowering, first, &operands, ty).map(Some)
}

/// Integers among the operands and the result pass as they are.
fn on_doubles(
    lowering: &mut Lowering,
    operation: Operation,
    operands: &[Value],
    result: Number,
) -> Result<Vec<Register>> {
    let types = operands.iter().map(|it| lowering.number(it.ty)).collect::<Result<Vec<_>>>()?;
    lowering.each(operands, |code, ins| {
        let widen = |(register, ty): (&Register, &Number)| match ty {
            Number::Float(_) => convert::plainly(code, *register, *ty, DOUBLE),
            _ => *register,
        };
        let wide: Vec<Register> = std::iter::zip(ins, &types).map(widen).collect();
        let answer = code.compute(operation, &wide);
        if matches!(result, Number::Float(_)) {
            convert::plainly(code, answer, DOUBLE, result)
        } else {
            answer
        }
    })
}

fn function(function: Function) -> Option<Operation> {
    use Function::*;
    macro_rules! exact {
        ($($closure:tt)*) => { Operation::new(lanewise!($($closure)*)).cost(6) };
    }
    macro_rules! near {
        ($work:path) => { near!(|x: f64| $work(x)) };
        ($($closure:tt)*) => { Operation::new(lanewise!($($closure)*)).cost(40).flops(1).leeway(Leeway::Maths) };
    }
    let fast = |precise| self::function(precise).map(|it| it.leeway(Leeway::Any));
    Some(match function {
        acos => near!(libm::acos),
        // libm looks only at the size of a large negative operand.
        acosh => near!(|x: f64| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
        acospi => near!(|x: f64| libm::acos(x) / PI),
        asin => near!(libm::asin),
        asinh => near!(libm::asinh),
        asinpi => near!(|x: f64| libm::asin(x) / PI),
        atan => near!(libm::atan),
        atan2 => near!(|y: f64, x: f64| libm::atan2(y, x)),
        atanh => near!(libm::atanh),
        atanpi => near!(|x: f64| libm::atan(x) / PI),
        atan2pi => near!(|y: f64, x: f64| libm::atan2(y, x) / PI),
        cbrt => near!(libm::cbrt).cost(80),
        cos => near!(libm::cos),
        cosh => near!(libm::cosh),
        cospi => near!(cos_pi).cost(70),
        erf => near!(libm::erf),
        erfc => near!(libm::erfc),
        exp => near!(libm::exp),
        exp2 => near!(libm::exp2),
        exp10 => near!(|x: f64| libm::pow(10.0, x)).cost(100),
        expm1 => near!(libm::expm1),
        hypot => near!(|x: f64, y: f64| libm::hypot(x, y)),
        lgamma | lgamma_r => near!(libm::lgamma).cost(80),
        log => near!(libm::log),
        log2 => near!(libm::log2),
        log10 => near!(libm::log10),
        log1p => near!(libm::log1p),
        pow => near!(|x: f64, y: f64| libm::pow(x, y)).cost(100),
        pown => near!(|x: f64, n: i32| libm::pow(x, n.into())).cost(100),
        powr => near!(|x: f64, y: f64| power_of_positive(x, y)).cost(100),
        rootn => near!(|x: f64, n: i32| root(x, n)).cost(200),
        rsqrt => near!(|x: f64| 1.0 / x.sqrt()).cost(10),
        sin | sincos => near!(libm::sin),
        sinh => near!(libm::sinh),
        sinpi => near!(sin_pi).cost(70),
        sqrt => near!(f64::sqrt).cost(6),
        tan => near!(libm::tan),
        tanh => near!(libm::tanh),
        tanpi => near!(|x: f64| sin_pi(x) / cos_pi(x)).cost(140),
        tgamma => near!(libm::tgamma).cost(200),
        degrees => near!(f64::to_degrees).cost(1),
        radians => near!(f64::to_radians).cost(1),
        mix => near!(|x: f64, y: f64, a: f64| x + (y - x) * a).cost(2).flops(3),
        smoothstep => near!(|low: f64, high: f64, x: f64| {
            let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        })
        .cost(6),
        ceil => exact!(|x: f64| libm::ceil(x)),
        floor => exact!(|x: f64| libm::floor(x)),
        rint => exact!(|x: f64| libm::rint(x)),
        round => exact!(|x: f64| libm::round(x)),
        trunc => exact!(|x: f64| libm::trunc(x)),
        fdim => exact!(|x: f64, y: f64| libm::fdim(x, y)),
        fmod => exact!(|x: f64, y: f64| libm::fmod(x, y)).flops(1).cost(40),
        remainder | remquo => exact!(|x: f64, y: f64| libm::remainder(x, y)).cost(60),
        fract => exact!(|x: f64, most: f64| match x {
            _ if x.is_infinite() => 0f64.copysign(x),
            _ if x == 0.0 || x.is_nan() => x,
            _ => (x - libm::floor(x)).min(most),
        }),
        modf => exact!(|x: f64| libm::modf(x).0),
        frexp => exact!(|x: f64| libm::frexp(x).0),
        ldexp => exact!(|x: f64, n: i32| libm::scalbn(x, n)),
        ilogb => exact!(|x: f64| if x.is_nan() { i32::MAX } else { libm::ilogb(x) })
            .leeway(Leeway::Maths),
        logb => exact!(|x: f64| match x {
            0.0 => f64::NEG_INFINITY,
            _ if x.is_finite() => libm::ilogb(x).into(),
            _ => x.abs(),
        }),
        maxmag => exact!(|x: f64, y: f64| if x.abs() == y.abs() || x.is_nan() || y.is_nan() {
            x.max(y)
        } else if x.abs() > y.abs() {
            x
        } else {
            y
        }),
        minmag => exact!(|x: f64, y: f64| if x.abs() == y.abs() || x.is_nan() || y.is_nan() {
            x.min(y)
        } else if x.abs() < y.abs() {
            x
        } else {
            y
        }),
        step => exact!(|edge: f64, x: f64| if x < edge { 0.0 } else { 1.0 }).cost(1),
        sign => exact!(|x: f64| if x.is_nan() {
            0.0
        } else if x == 0.0 {
            x
        } else {
            x.signum()
        })
        .cost(2),
        half_divide | native_divide => exact!(|x: f64, y: f64| x / y).flops(1).leeway(Leeway::Any),
        half_recip | native_recip => exact!(|x: f64| 1.0 / x).flops(1).leeway(Leeway::Any),
        half_cos | native_cos => fast(cos)?,
        half_exp | native_exp => fast(exp)?,
        half_exp2 | native_exp2 => fast(exp2)?,
        half_exp10 | native_exp10 => fast(exp10)?,
        half_log | native_log => fast(log)?,
        half_log2 | native_log2 => fast(log2)?,
        half_log10 | native_log10 => fast(log10)?,
        half_powr | native_powr => fast(powr)?,
        half_rsqrt | native_rsqrt => fast(rsqrt)?,
        half_sin | native_sin => fast(sin)?,
        half_sqrt | native_sqrt => fast(sqrt)?,
        half_tan | native_tan => fast(tan)?,
        _ => return None,
    })
}

/// What a function gives through its pointer, and whether that is a float.
fn second_result(function: Function) -> Option<(Lanewise, bool)> {
    Some(match function {
        Function::fract => (lanewise!(|x: f64| libm::floor(x)), true),
        Function::modf => (lanewise!(|x: f64| libm::trunc(x)), true),
        Function::sincos => (lanewise!(|x: f64| libm::cos(x)), true),
        Function::frexp => (lanewise!(|x: f64| libm::frexp(x).1), false),
        Function::lgamma_r => (lanewise!(|x: f64| libm::lgamma_r(x).1), false),
        Function::remquo => (lanewise!(|x: f64, y: f64| libm::remquo(x, y).1 % 128), false),
        _ => return None,
    })
}

/// The turn is reduced before it is multiplied by π, where that is exact.
fn sin_pi(x: f64) -> f64 {
    let turn = libm::remainder(x, 2.0);
    let folded = if turn.abs() > 0.5 { 1f64.copysign(turn) - turn } else { turn };
    if folded == 0.0 { 0f64.copysign(x) } else { libm::sin(PI * folded) }
}

fn cos_pi(x: f64) -> f64 {
    match libm::remainder(x, 2.0).abs() {
        turn @ ..0.25 => libm::cos(PI * turn),
        turn => libm::sin(PI * (0.5 - turn)),
    }
}

fn power_of_positive(x: f64, y: f64) -> f64 {
    let is_undefined = x < 0.0
        || x.is_nan()
        || y.is_nan()
        || (y == 0.0 && (x == 0.0 || x.is_infinite()))
        || (x == 1.0 && y.is_infinite());
    if is_undefined { f64::NAN } else { libm::pow(x.abs(), y) }
}

fn root(x: f64, n: i32) -> f64 {
    if n == 0 || (x < 0.0 && n % 2 == 0) {
        return f64::NAN;
    }
    // 1/n is rounded, and the logarithm of x magnifies that. The second factor takes it out again.
    let (inverse, size) = (1.0 / f64::from(n), x.abs());
    let lost = libm::fma(-inverse, n.into(), 1.0) * inverse;
    let mend = if size.is_finite() && size > 0.0 { 1.0 + lost * libm::log(size) } else { 1.0 };
    let root = libm::pow(size, inverse) * mend;
    if n % 2 == 0 { root } else { root.copysign(x) }
}
