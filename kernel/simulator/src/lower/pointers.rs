//! Making pointers, and reading and writing through them.

use super::{Lowering, Value};
use crate::lanes::lanewise;
use crate::lower::builtins::{integers, questions};
use crate::module::{Id, Instruction, Leaf, Result, Type, malformed, unsupported};
use crate::program::{Class, Op, Operation, Register, Transfer};
use crate::{Kind, address};
use rspirv::spirv::{Decoration, MemoryAccess, MemorySemantics, Op as Code, StorageClass};

/// An index into an array that lies inside something larger, where the bounds of the whole say too little.
#[derive(Clone)]
pub(super) struct Guard {
    array: Register,
    index: Register,
    length: usize,
    stride: usize,
}

impl Lowering<'_> {
    pub fn advanced(&mut self, pointer: Register, index: Register, stride: usize) -> Register {
        if stride == 0 || self.code.value_of(index) == Some(0) {
            return pointer;
        }
        let run = lanewise!(|pointer: u64, index: i64, stride: i64| address::advanced(
            pointer, index, stride
        ));
        let ins = [pointer, index, self.code.constant(stride as u64)];
        self.code.compute(Operation::new(run).class(Class::Advance).cost(3), &ins)
    }

    pub(super) fn access_chain(&mut self, it: &Instruction) -> Result<Vec<Register>> {
        let base = self.operand(it, 0)?;
        let (mut pointer, mut ty, mut guards) =
            (base.first()?, self.module.pointee(base.ty)?.1, base.guards);
        let mut indices = self.operands(it.rest(1))?.into_iter();
        if matches!(it.op, Code::PtrAccessChain | Code::InBoundsPtrAccessChain) {
            let index =
                self.widened(&indices.next().ok_or_else(|| malformed("a missing index"))?)?;
            guards.retain(|_| self.code.value_of(index) == Some(0));
            pointer = self.advanced(pointer, index, self.module.size(ty)?);
        }
        for index in indices {
            let (index, start) = (self.widened(&index)?, pointer);
            let constant = self.code.value_of(index);
            let (Type::Array(part, length) | Type::Vector(part, length)) = *self.module.ty(ty)?
            else {
                let (offset, member, _) =
                    self.module.part(ty, constant.unwrap_or(u64::MAX) as usize)?;
                let one = self.code.constant(1);
                (pointer, ty) = (self.advanced(pointer, one, offset), member);
                continue;
            };
            let stride = self.module.size(part)?;
            let region = self.code.value_of(start).and_then(address::region);
            let is_whole =
                region.and_then(|it| self.code.program.regions.get(it)).is_some_and(|it| {
                    it.size == stride * length
                        && it.role == crate::Role::Variable
                        && it.shape.flattened().0.first() == Some(&length)
                });
            (pointer, ty) = (self.advanced(pointer, index, stride), part);
            // An array of one at the end of a struct stands for as many as there is room for.
            if !is_whole
                && length > 1
                && pointer != start
                && constant.is_none_or(|it| it >= length as u64)
            {
                guards.push(Guard { array: start, index, length, stride });
            }
        }
        self.frame.values.insert(it.id, Value { registers: vec![pointer], ty: it.ty, guards });
        Ok(Vec::new())
    }

    /// A cast that changes no bit.
    pub(super) fn same(&mut self, it: &Instruction) -> Result<Vec<Register>> {
        let value = self.operand(it, 0)?;
        if value.registers.len() != self.module.leaf_count(it.ty)? {
            return Err(malformed("a cast to another length"));
        }
        self.frame.values.insert(it.id, Value { ty: it.ty, ..value });
        Ok(Vec::new())
    }

    /// A pointer that is about to be used.
    pub fn guarded(&mut self, pointer: &Value, kind: Kind) -> Result<Register> {
        for &Guard { array, index, length, stride } in &pointer.guards {
            self.code.push(
                Op::Guard { kind, length, stride },
                &[pointer.first()?, array, index],
                &[],
            );
        }
        pointer.first()
    }

    /// For values that lie side by side with no gap, each aligned to its own size.
    pub fn packed(&self, pointer: &Value, count: usize, size: usize) -> Result<Transfer> {
        Ok(Transfer {
            leaves: (0..count).map(|at| Leaf { offset: at * size, size }).collect(),
            untouched: 0,
            alignment: size,
            is_volatile: false,
            has_pointers: false,
            space: self.module.pointee(pointer.ty)?.0,
        })
    }

    fn transfer(
        &self,
        pointer: &Value,
        ty: Id,
        alignment: Option<u32>,
        is_volatile: bool,
    ) -> Result<Transfer> {
        // A compiler may state more than the type needs, where it knows the variable.
        let natural = self.module.alignment(ty)?;
        Ok(Transfer {
            leaves: self.module.leaves(ty)?,
            alignment: alignment.map_or(natural, |it| natural.min(it.max(1) as usize)),
            is_volatile,
            has_pointers: !matches!(
                self.module.lane(ty)?,
                Type::Bool | Type::Int(_) | Type::Float(_)
            ),
            ..self.packed(pointer, 0, 1)?
        })
    }

    /// The built-in variable that a pointer leads into, and the lane.
    fn built_in(&self, pointer: Id) -> Option<(u32, usize)> {
        let direct = || Some((self.module.decoration(pointer, Decoration::BuiltIn)?, 0));
        self.frame.built_ins.get(&pointer).copied().or_else(direct)
    }

    /// DPC++ reads a built-in variable through casts, and sometimes one lane of it.
    pub(super) fn follow_built_in(&mut self, it: &Instruction) -> Result<()> {
        let Some((built_in, lane)) = self.built_in(it.word(0)?) else {
            return Ok(());
        };
        let more = it
            .rest(1)
            .last()
            .map_or(Some(0), |index| self.module.integer(*index).ok().filter(|it| *it < 3));
        let more = more.ok_or_else(|| unsupported("a built-in variable with a changing index"))?;
        self.frame.built_ins.insert(it.id, (built_in, (lane + more as usize).min(2)));
        Ok(())
    }

    pub(super) fn load_instruction(&mut self, it: &Instruction) -> Result<Vec<Register>> {
        let (id, count) = (it.word(0)?, self.module.leaf_count(it.ty)?);
        if let Some((built_in, lane)) = self.built_in(id) {
            self.frame.beyond.extend(questions::beyond(built_in).map(|answer| (it.id, answer)));
            return Ok(questions::ask(&mut self.code, built_in, lane + count)?
                .into_iter()
                .skip(lane)
                .collect());
        }
        let (registers, sources): (_, Vec<_>) = match self.frame.variables.in_registers(id) {
            Some(variable) => {
                let registers = self.code.registers(count);
                self.code.copy(&registers, &variable);
                (registers, variable.into_iter().map(|register| (register, 0)).collect())
            }
            None => {
                let (pointer, (alignment, is_volatile)) =
                    (self.value(id)?, memory_access(it.rest(1)));
                let transfer = self.transfer(&pointer, it.ty, alignment, is_volatile)?;
                let pointer = self.guarded(&pointer, Kind::Read)?;
                let sources = transfer.leaves.iter().map(|leaf| (pointer, leaf.offset)).collect();
                (self.code.emit(Op::Load(transfer), &[pointer], count), sources)
            }
        };
        if matches!(self.module.ty(it.ty)?, Type::Vector(..)) {
            self.sources.extend(registers.iter().copied().zip(sources));
        }
        Ok(registers)
    }

    pub(super) fn store_instruction(&mut self, it: &Instruction) -> Result<()> {
        let (value, (alignment, is_volatile)) = (self.operand(it, 1)?, memory_access(it.rest(2)));
        self.store_to(it.word(0)?, &value, alignment, is_volatile)
    }

    /// `v.x = 1` reads and writes all of `v`, which is no use of its other lanes.
    pub(super) fn store_to(
        &mut self,
        id: Id,
        value: &Value,
        alignment: Option<u32>,
        is_volatile: bool,
    ) -> Result<()> {
        let sources = std::mem::take(&mut self.sources);
        if let Some(variable) = self.frame.variables.in_registers(id) {
            for (to, from) in std::iter::zip(variable, &value.registers) {
                if sources.get(from) != Some(&(to, 0)) {
                    self.code.copy(&[to], &[*from]);
                }
            }
            return Ok(());
        }
        let pointer = self.value(id)?;
        let mut transfer = self.transfer(&pointer, value.ty, alignment, is_volatile)?;
        let mut ins = vec![self.guarded(&pointer, Kind::Write)?];
        for (at, (leaf, register)) in
            std::iter::zip(&transfer.leaves, &value.registers).enumerate().take(16)
        {
            transfer.untouched |=
                u32::from(sources.get(register) == Some(&(ins[0], leaf.offset))) << at;
        }
        ins.extend(&value.registers);
        self.code.push(Op::Store(transfer), &ins, &[]);
        Ok(())
    }

    /// For a built-in that gives a second result through a pointer.
    pub fn store_result(
        &mut self,
        pointer: &Value,
        registers: &[Register],
        size: usize,
    ) -> Result<()> {
        let transfer = self.packed(pointer, registers.len(), size)?;
        let ins = [&[self.guarded(pointer, Kind::Write)?], registers].concat();
        self.code.push(Op::Store(transfer), &ins, &[]);
        Ok(())
    }

    pub(super) fn copy_memory(&mut self, it: &Instruction) -> Result<()> {
        let (to, from) = (self.operand(it, 0)?, self.operand(it, 1)?);
        let size = match it.op {
            Code::CopyMemorySized => self.scalar(it, 2)?,
            _ => self.code.constant(self.module.size(self.module.pointee(to.ty)?.1)? as u64),
        };
        let ins = [self.guarded(&to, Kind::Write)?, self.guarded(&from, Kind::Read)?, size];
        let (alignment, _) =
            memory_access(it.rest(if it.op == Code::CopyMemorySized { 3 } else { 2 }));
        self.code.push(Op::Move(alignment.unwrap_or(1) as usize), &ins, &[]);
        Ok(())
    }

    pub(super) fn pointer_question(&mut self, it: &Instruction) -> Result<Vec<Register>> {
        let value = self.operand(it, 0)?;
        let pointer = value.first()?;
        if it.op == Code::PtrDiff {
            let stride = self.module.size(self.module.pointee(value.ty)?.1)?.max(1) as u64;
            let ins = [pointer, self.scalar(it, 1)?, self.code.constant(stride)];
            let run = lanewise!(|a: i64, b: i64, stride: i64| a
                .wrapping_sub(b)
                .checked_div(stride)
                .unwrap_or(0));
            return Ok(vec![self.code.compute(Operation::new(run), &ins)]);
        }
        let semantics = self.code.emit(Op::SpaceOf, &[pointer], 1);
        if it.op == Code::GenericPtrMemSemantics {
            return Ok(semantics);
        }
        let wanted = match StorageClass::from_u32(it.word(1)?) {
            Some(StorageClass::CrossWorkgroup) => MemorySemantics::CROSS_WORKGROUP_MEMORY,
            Some(StorageClass::Workgroup) => MemorySemantics::WORKGROUP_MEMORY,
            _ => MemorySemantics::empty(),
        };
        let (wanted, null) = (self.code.constant(wanted.bits().into()), self.code.constant(0));
        let is_there = self.code.compute(integers::equal(), &[semantics[0], wanted]);
        Ok(vec![self.code.compute(integers::select(), &[is_there, pointer, null])])
    }
}

/// The stated alignment, and whether the access is volatile.
fn memory_access(words: &[u32]) -> (Option<u32>, bool) {
    let flags = MemoryAccess::from_bits_truncate(words.first().copied().unwrap_or(0));
    let alignment = words.get(1).copied().filter(|_| flags.contains(MemoryAccess::ALIGNED));
    (alignment, flags.contains(MemoryAccess::VOLATILE))
}
