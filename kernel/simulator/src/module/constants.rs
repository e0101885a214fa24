//! The values that exist before any function runs.

use super::{Id, Instruction, Module, Result, Type, malformed, unsupported};
use crate::address;
use rspirv::spirv::Op;

/// For all that [`Module::constant_bytes`] makes with one `room`. A part counts as a byte.
pub const CONSTANT_ROOM: usize = 32 << 20;
const DEEPEST: usize = 300;

impl Module {
    /// A plain integer constant.
    pub(crate) fn integer(&self, id: Id) -> Result<u64> {
        let it = self.value(id)?;
        match it.op {
            Op::Constant | Op::SpecConstant => Ok(literal(it)),
            Op::ConstantNull => Ok(0),
            _ => Err(malformed("a value in place of a constant")),
        }
    }

    /// As it would lie in memory, without the zeros at its end. A variable's value is its address.
    pub(crate) fn constant_bytes(&self, id: Id, room: &mut usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut parts = vec![(id, 0, self.size(self.value(id)?.ty)?, 0)];
        while let Some((id, start, size, depth)) = parts.pop() {
            let it = self.value(id)?;
            if depth > DEEPEST || size != self.size(it.ty)? {
                return Err(malformed("an impossible constant"));
            }
            let mut take = |amount| {
                let left = room.checked_sub(amount);
                left.map(|left| *room = left).ok_or_else(|| unsupported("over 32 MiB of constants"))
            };
            match it.op {
                _ if size == 0 => {}
                Op::ConstantNull | Op::Undef => {}
                Op::ConstantComposite | Op::SpecConstantComposite => {
                    take(it.words.len())?;
                    for (index, part) in it.words.iter().enumerate().rev() {
                        let (offset, ty, _) = self.part(it.ty, index)?;
                        parts.push((*part, start + offset, self.size(ty)?, depth + 1));
                    }
                }
                _ => {
                    let word = self.scalar(it, 0)?.to_le_bytes();
                    take(start + size - bytes.len())?;
                    bytes.resize(start, 0);
                    bytes.extend(word.get(..size).ok_or_else(|| malformed("a wide number"))?);
                }
            }
        }
        Ok(bytes)
    }

    fn scalar(&self, it: &Instruction, depth: usize) -> Result<u64> {
        if depth > 8 {
            return Err(malformed("a constant that is made of itself"));
        }
        let operand = |index| self.scalar(self.value(it.word(index)?)?, depth + 1);
        Ok(match it.op {
            Op::Constant | Op::SpecConstant => literal(it),
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull | Op::Undef => 0,
            Op::Variable => address::of(self.regions[&it.id]),
            Op::ConstantSampler => u64::from(it.word(0)? << 2 | it.word(1)? << 1 | it.word(2)?),
            Op::SpecConstantOp => match Op::from_u32(it.word(0)?) {
                Some(
                    Op::Bitcast
                    | Op::PtrCastToGeneric
                    | Op::GenericCastToPtr
                    | Op::ConvertPtrToU
                    | Op::ConvertUToPtr
                    | Op::UConvert,
                ) => operand(1)?,
                Some(Op::IAdd) => operand(1)?.wrapping_add(operand(2)?),
                Some(Op::ISub) => operand(1)?.wrapping_sub(operand(2)?),
                Some(Op::PtrAccessChain | Op::InBoundsPtrAccessChain) => {
                    self.constant_address(operand(1)?, it.ty, it.rest(1))?
                }
                _ => return Err(unsupported("such a constant expression")),
            },
            other => return Err(unsupported(format!("Op{other:?}"))),
        })
    }

    /// `operands` are the base's id and the indices.
    fn constant_address(&self, mut pointer: u64, result: Id, operands: &[Id]) -> Result<u64> {
        // llvm-spirv 19 counts one index in bytes, and says so only in the type of the result.
        let base = if operands.len() == 2 { result } else { self.value(operands[0])?.ty };
        let mut ty = self.pointee(base)?.1;
        for (position, id) in operands[1..].iter().enumerate() {
            let unused = 64 - self.bits(self.value(*id)?.ty)?;
            let index = (self.integer(*id)? << unused) as i64 >> unused;
            let (count, stride);
            (count, stride, ty) = match self.ty(ty)? {
                _ if position == 0 => (index, self.size(ty)?, ty),
                Type::Array(part, _) | Type::Vector(part, _) => (index, self.size(*part)?, *part),
                _ => self.part(ty, index as usize).map(|(offset, ty, _)| (1, offset, ty))?,
            };
            pointer = address::advanced(pointer, count, stride as i64);
        }
        Ok(pointer)
    }
}

fn literal(it: &Instruction) -> u64 {
    it.words.iter().take(2).rev().fold(0, |value, word| value << 32 | u64::from(*word))
}
