//! Loading, storing, shuffling and selecting vectors.

use super::{Lowered, convert, integers, mask};
use crate::lanes::lanewise;
use crate::lower::Lowering;
use crate::module::{Instruction, Result};
use crate::program::builder::Builder;
use crate::program::{Op, Operation, Register};
use crate::{Kind, Number};
use rspirv::spirv::{FPRoundingMode, OpenclStd100Op as Function};

const HALF: Number = Number::Float(16);

pub fn extended(lowering: &mut Lowering, name: Function, it: &Instruction) -> Lowered {
    use Function::*;
    let is_aligned = matches!(name, vloada_halfn | vstorea_halfn | vstorea_halfn_r);
    Ok(Some(match name {
        vloadn => load(lowering, it, None, false)?,
        vload_half | vload_halfn | vloada_halfn => load(lowering, it, Some(HALF), is_aligned)?,
        vstoren => store(lowering, it, None, false)?,
        vstore_half | vstore_half_r | vstore_halfn | vstore_halfn_r | vstorea_halfn
        | vstorea_halfn_r => store(lowering, it, Some(HALF), is_aligned)?,
        prefetch => Vec::new(),
        shuffle | shuffle2 => {
            let mut operands = lowering.operands(it.rest(2))?;
            let indices = operands.pop().unwrap_or_default().registers;
            let lanes: Vec<Register> = operands.into_iter().flat_map(|it| it.registers).collect();
            let last = (lanes.len().next_power_of_two() - 1) as u64;
            let pick = |index: Register| {
                let index = match lowering.code.value_of(index) {
                    Some(known) => lowering.code.constant(known & last),
                    None => {
                        let last = lowering.code.constant(last);
                        lowering.code.compute(integers::and(), &[index, last])
                    }
                };
                lowering.pick(&lanes, index, None)
            };
            indices.into_iter().map(pick).collect()
        }
        select => {
            let (operands, bits) = (lowering.operands(it.rest(2))?, lowering.module.bits(it.ty)?);
            let is_vector = lowering.module.leaf_count(it.ty)? > 1;
            // A vector's lanes are judged by their top bits.
            let deciding =
                lowering.code.constant(if is_vector { 1 << (bits - 1) } else { u64::MAX });
            lowering.each(&operands, |code, ins| {
                let which = code.compute(integers::and(), &[ins[2], deciding]);
                code.compute(integers::select(), &[which, ins[1], ins[0]])
            })?
        }
        bitselect => {
            let (operands, bits) = (lowering.operands(it.rest(2))?, lowering.module.bits(it.ty)?);
            let all = lowering.code.constant(mask(bits));
            lowering.each(&operands, |code, ins| {
                let inverse = code
                    .compute(Operation::new(lanewise!(|a: u64, all: u64| a ^ all)), &[ins[2], all]);
                let parts = [[ins[0], inverse], [ins[1], ins[2]]]
                    .map(|it| code.compute(integers::and(), &it));
                code.compute(integers::or(bits), &parts)
            })?
        }
        _ => return Ok(None),
    }))
}

/// `stored` is the type in memory, where that is not the value's own.
fn load(
    lowering: &mut Lowering,
    it: &Instruction,
    stored: Option<Number>,
    is_aligned: bool,
) -> Result<Vec<Register>> {
    let (ty, count) = (lowering.number(it.ty)?, lowering.module.leaf_count(it.ty)?);
    let (pointer, transfer) =
        locate(lowering, it, 2, it.ty, stored.is_some(), is_aligned, Kind::Read)?;
    let lanes = lowering.code.emit(Op::Load(transfer), &[pointer], count);
    Ok(lanes
        .into_iter()
        .map(|lane| convert::plainly(&mut lowering.code, lane, stored.unwrap_or(ty), ty))
        .collect())
}

fn store(
    lowering: &mut Lowering,
    it: &Instruction,
    stored: Option<Number>,
    is_aligned: bool,
) -> Result<Vec<Register>> {
    let value = lowering.operand(it, 2)?;
    let (ty, rounding) =
        (lowering.number(value.ty)?, it.words.get(5).copied().and_then(FPRoundingMode::from_u32));
    let (pointer, transfer) =
        locate(lowering, it, 3, value.ty, stored.is_some(), is_aligned, Kind::Write)?;
    let narrow = |code: &mut Builder, ins: &[Register]| {
        convert::convert(code, ins[0], ty, stored.unwrap_or(ty), rounding, false)
    };
    let ins = [vec![pointer], lowering.each(&[value], narrow)?].concat();
    lowering.code.push(Op::Store(transfer), &ins, &[]);
    Ok(Vec::new())
}

/// The offset is the operand at `at`, and the pointer follows it.
fn locate(
    lowering: &mut Lowering,
    it: &Instruction,
    at: usize,
    ty: crate::module::Id,
    is_half: bool,
    is_aligned: bool,
    kind: Kind,
) -> Result<(Register, crate::program::Transfer)> {
    let (offset, pointer) = (lowering.scalar(it, at)?, lowering.operand(it, at + 1)?);
    let size = if is_half { 2 } else { lowering.module.bits(ty)? as usize / 8 };
    let count = lowering.module.leaf_count(ty)?;
    let mut transfer = lowering.packed(&pointer, count, size)?;
    let stride = size * if is_aligned { count.next_power_of_two() } else { count };
    transfer.alignment = if is_aligned { stride } else { size };
    let start = if lowering.code.value_of(offset) == Some(0) {
        lowering.guarded(&pointer, kind)?
    } else {
        pointer.first()?
    };
    Ok((lowering.advanced(start, offset, stride), transfer))
}
