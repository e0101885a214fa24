//! Taking values apart and putting them together, which is mostly a matter of naming registers.

use super::Lowering;
use crate::lanes::lanewise;
use crate::lower::builtins::{integers, mask};
use crate::module::{Id, Instruction, Result, malformed};
use crate::program::{Op, Operation, Register};
use rspirv::spirv::Op as Code;
use std::ops::Range;

impl Lowering<'_> {
    pub(super) fn rearrange(&mut self, it: &Instruction) -> Result<Vec<Register>> {
        let first = self.operand(it, 0)?;
        let beyond = self.frame.beyond.get(&it.word(0)?).map(|word| self.code.constant(*word));
        Ok(match it.op {
            Code::CompositeExtract if beyond.is_some() && it.word(1)? >= 3 => {
                Vec::from_iter(beyond)
            }
            Code::CompositeConstruct => {
                self.operands(&it.words)?.into_iter().flat_map(|it| it.registers).collect()
            }
            Code::CompositeExtract => first.registers[self.within(first.ty, it.rest(1))?].to_vec(),
            Code::CompositeInsert => {
                let mut whole = self.operand(it, 1)?;
                whole.registers.splice(self.within(whole.ty, it.rest(2))?, first.registers);
                whole.registers
            }
            Code::VectorShuffle => {
                let (both, unused) = (
                    [first.registers, self.operand(it, 1)?.registers].concat(),
                    self.code.constant(0),
                );
                it.rest(2)
                    .iter()
                    .map(|at| both.get(*at as usize).copied().unwrap_or(unused))
                    .collect()
            }
            Code::VectorExtractDynamic => {
                let index = match beyond {
                    Some(_) => self.scalar(it, 1)?,
                    None => self.lane_index(it.word(1)?, first.registers.len())?,
                };
                vec![self.pick(&first.registers, index, beyond)]
            }
            Code::VectorInsertDynamic => {
                let (new, index) =
                    (self.scalar(it, 1)?, self.lane_index(it.word(2)?, first.registers.len())?);
                (0..)
                    .zip(first.registers)
                    .map(|(at, old)| self.if_equal(index, at, new, old))
                    .collect()
            }
            Code::Select => {
                let operands = self.operands(&it.words)?;
                self.each(&operands, |code, ins| code.compute(integers::select(), ins))?
            }
            _ => {
                let join = if it.op == Code::Any { integers::or(1) } else { integers::and() };
                Vec::from_iter(
                    first.registers.into_iter().reduce(|a, b| self.code.compute(join, &[a, b])),
                )
            }
        })
    }

    /// Which of a value's registers a part of it has.
    fn within(&self, mut ty: Id, indices: &[u32]) -> Result<Range<usize>> {
        let mut start = 0;
        for index in indices {
            let (_, part, before) = self.module.part(ty, *index as usize)?;
            (ty, start) = (part, start + before);
        }
        Ok(start..start + self.module.leaf_count(ty)?)
    }

    fn lane_index(&mut self, id: Id, lanes: usize) -> Result<Register> {
        let index = self.value(id)?;
        let index = self.widened(&index)?;
        Ok(match self.code.value_of(index) {
            Some(known) if known < lanes as u64 => index,
            _ => self.code.emit(Op::GuardLane(lanes), &[index], 1)[0],
        })
    }

    /// An index that is no lane's gives `otherwise`, or zero.
    pub fn pick(
        &mut self,
        lanes: &[Register],
        index: Register,
        otherwise: Option<Register>,
    ) -> Register {
        let none = otherwise.unwrap_or_else(|| self.code.constant(0));
        (0..).zip(lanes).fold(none, |others, (at, lane)| self.if_equal(index, at, *lane, others))
    }

    fn if_equal(
        &mut self,
        index: Register,
        at: u64,
        then: Register,
        otherwise: Register,
    ) -> Register {
        if let Some(known) = self.code.value_of(index) {
            return if known == at { then } else { otherwise };
        }
        let at = self.code.constant(at);
        let is_it = self.code.compute(integers::equal(), &[index, at]);
        self.code.compute(integers::select(), &[is_it, then, otherwise])
    }

    pub(super) fn bitcast(&mut self, it: &Instruction) -> Result<Vec<Register>> {
        let value = self.operand(it, 0)?;
        let (from, to) = (self.module.bits(value.ty)?, self.module.bits(it.ty)?);
        if from == to {
            return self.same(it);
        }
        if from as usize * value.registers.len() != to as usize * self.module.leaf_count(it.ty)? {
            return Err(malformed("a cast to another size"));
        }
        let mut results = Vec::new();
        if from > to {
            let cut = Operation::new(lanewise!(|whole: u64, shift: u32, mask: u64| whole
                .wrapping_shr(shift)
                & mask));
            for whole in value.registers {
                for shift in (0..from).step_by(to as usize) {
                    let ins =
                        [whole, self.code.constant(shift.into()), self.code.constant(mask(to))];
                    results.push(self.code.compute(cut, &ins));
                }
            }
        } else {
            let join = Operation::new(lanewise!(|high: u64, low: u64, shift: u32| high
                .wrapping_shl(shift)
                | low));
            let shift = self.code.constant(from.into());
            for parts in value.registers.chunks((to / from) as usize) {
                results.extend(
                    parts
                        .iter()
                        .copied()
                        .rev()
                        .reduce(|high, low| self.code.compute(join, &[high, low, shift])),
                );
            }
        }
        Ok(results)
    }
}
