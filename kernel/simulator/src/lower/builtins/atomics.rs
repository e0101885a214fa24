//! Atomic operations, as a function from the old value to the new.

use super::{Lowered, floats, integers};
use crate::Kind;
use crate::lanes::{Lanewise, by_width, lanewise};
use crate::lower::Lowering;
use crate::module::{Instruction, Type};
use crate::program::{Atomic, Effect, Op as Step, Operation};
use rspirv::spirv::{MemorySemantics, Op, OpenclStd100Op as Function};

pub fn core(lowering: &mut Lowering, it: &Instruction) -> Lowered {
    if meaning(it.op, 32).is_none() {
        return Ok(None);
    }
    let is_flag = matches!(it.op, Op::AtomicFlagTestAndSet | Op::AtomicFlagClear);
    let is_compared = matches!(it.op, Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak);
    let (pointer, operands) =
        (lowering.operand(it, 0)?, lowering.operands(it.rest(if is_compared { 4 } else { 3 }))?);
    let ty = operands.first().map_or(it.ty, |it| it.ty);
    let bits = if is_flag { 32 } else { lowering.module.bits(ty)? };
    let Some((update, effect)) = meaning(it.op, bits) else { return Ok(None) };
    let order = lowering.scalar(it, 2)?;
    let releasing = MemorySemantics::RELEASE
        | MemorySemantics::ACQUIRE_RELEASE
        | MemorySemantics::SEQUENTIALLY_CONSISTENT;
    let releases = lowering.code.value_of(order).is_none_or(|it| it as u32 & releasing.bits() != 0);
    let mut ins = vec![lowering.guarded(&pointer, Kind::Atomic)?];
    ins.extend(operands.into_iter().flat_map(|it| it.registers));
    let step = Step::Atomic(Atomic { update, size: bits as usize / 8, effect, releases });
    let old = lowering.code.emit(step, &ins, 1);
    Ok(Some(match lowering.module.ty(it.ty) {
        Ok(Type::Bool) => {
            vec![lowering.code.compute(Operation::new(lanewise!(|old: bool| old)), &old)]
        }
        Ok(_) => old,
        Err(_) => Vec::new(),
    }))
}

fn meaning(op: Op, bits: u32) -> Option<(Option<Lanewise>, Effect)> {
    let accumulate = |op| Some((integers::operation(op, bits, false)?.run, Effect::Accumulate));
    let bound = |it: Option<Operation>| Some((it?.run, Effect::Bound));
    let (update, effect) = match op {
        Op::AtomicLoad => return Some((None, Effect::Load)),
        Op::AtomicStore | Op::AtomicExchange => {
            (lanewise!(|_old: u64, new: u64| new), Effect::Replace)
        }
        Op::AtomicFlagTestAndSet => (lanewise!(|_old: u64| 1u64), Effect::Replace),
        Op::AtomicFlagClear => (lanewise!(|_old: u64| 0u64), Effect::Replace),
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => (
            lanewise!(|old: u64, new: u64, guess: u64| if old == guess { new } else { old }),
            Effect::CompareAndReplace,
        ),
        Op::AtomicIIncrement => {
            (by_width!(bits, lanewise!(|old: U| old.wrapping_add(1))), Effect::Accumulate)
        }
        Op::AtomicIDecrement => {
            (by_width!(bits, lanewise!(|old: U| old.wrapping_sub(1))), Effect::Accumulate)
        }
        Op::AtomicIAdd => accumulate(Op::IAdd)?,
        Op::AtomicISub => accumulate(Op::ISub)?,
        Op::AtomicAnd => accumulate(Op::BitwiseAnd)?,
        Op::AtomicOr => accumulate(Op::BitwiseOr)?,
        Op::AtomicXor => accumulate(Op::BitwiseXor)?,
        Op::AtomicSMin => bound(integers::function(Function::s_min, bits))?,
        Op::AtomicUMin => bound(integers::function(Function::u_min, bits))?,
        Op::AtomicSMax => bound(integers::function(Function::s_max, bits))?,
        Op::AtomicUMax => bound(integers::function(Function::u_max, bits))?,
        Op::AtomicFMinEXT => bound(floats::function(Function::fmin, bits))?,
        Op::AtomicFMaxEXT => bound(floats::function(Function::fmax, bits))?,
        Op::AtomicFAddEXT => (floats::operation(Op::FAdd, bits)?.run, Effect::Accumulate),
        _ => return None,
    };
    Some((Some(update), effect))
}
