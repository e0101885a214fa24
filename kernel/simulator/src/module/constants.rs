//! The values that exist before any function runs.

use super::{Id, Instruction, Module, Result, Type, malformed, unsupported};
use crate::address;
use rspirv::spirv::Op;

const LARGEST: usize = 256 << 20;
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

    /// As it would lie in memory. A variable's value is its address.
    pub(crate) fn constant_bytes(&self, id: Id) -> Result<Vec<u8>> {
        let size = self.size(self.value(id)?.ty)?;
        if size > LARGEST {
            return Err(unsupported("a constant of more than 256 MiB"));
        }
        let mut bytes = vec![0; size];
        self.write_constant(id, &mut bytes, 0).map(|()| bytes)
    }

    fn write_constant(&self, id: Id, into: &mut [u8], depth: usize) -> Result<()> {
        let it = self.value(id)?;
        if depth > DEEPEST || into.len() != self.size(it.ty)? {
            return Err(malformed("an impossible constant"));
        }
        match it.op {
            _ if into.is_empty() => {}
            Op::ConstantNull | Op::Undef => {}
            Op::ConstantComposite | Op::SpecConstantComposite => {
                for (index, part) in it.words.iter().enumerate() {
                    let (offset, ty, _) = self.part(it.ty, index)?;
                    self.write_constant(*part, &mut into[offset..][..self.size(ty)?], depth + 1)?;
                }
            }
            _ => {
                let word = self.scalar(it, 0)?.to_le_bytes();
                into.copy_from_slice(
                    word.get(..into.len()).ok_or_else(|| malformed("a wide number"))?,
                );
            }
        }
        Ok(())
    }

    fn scalar(&self, it: &Instruction, depth: usize) -> Result<u64> {
        if depth > 16 {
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
                    self.constant_address(operand(1)?, it.rest(1))?
                }
                _ => return Err(unsupported("such a constant expression")),
            },
            other => return Err(unsupported(format!("Op{other:?}"))),
        })
    }

    /// `operands` are the base's id and the indices.
    fn constant_address(&self, mut pointer: u64, operands: &[Id]) -> Result<u64> {
        let mut ty = self.pointee(self.value(operands[0])?.ty)?.1;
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
