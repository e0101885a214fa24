//! What a work-group or a sub-group does together.

use super::{Lowered, floats, integers, mask};
use crate::lanes::{Lanewise, Word, by_float, lanewise};
use crate::lower::{Lowering, Value};
use crate::module::{Instruction, Result, malformed, unsupported};
use crate::program::{Collective, Op as Step, Operation, Question, Register, Teamwork};
use crate::{Kind, Leeway, SUB_GROUP};
use rspirv::spirv::{GroupOperation, Op, OpenclStd100Op as Std, Scope};

/// The functions that a front end may call for a barrier or a fence, with OpenCL C's flags.
/// llvm-spirv loses flags that are not constant.
pub fn with_flags(lowering: &mut Lowering, name: &str, arguments: &[Value]) -> Lowered {
    let (step, flags) = match (name, arguments) {
        ("clbook_barrier", [flags]) => (Step::Barrier { is_sub_group: false }, flags),
        ("clbook_sub_group_barrier", [flags]) => (Step::Barrier { is_sub_group: true }, flags),
        ("clbook_fence", [flags]) => (Step::Fence, flags),
        _ => return Ok(None),
    };
    let shift = Operation::new(lanewise!(|flags: u32| flags << 8));
    let semantics = lowering.code.compute(shift, &[flags.first()?]);
    if matches!(step, Step::Barrier { is_sub_group: false }) {
        lowering.code.gather();
    }
    Ok(Some(lowering.code.emit(step, &[semantics], 0)))
}

fn is_sub_group(lowering: &mut Lowering, it: &Instruction) -> Result<bool> {
    let scope = lowering.scalar(it, 0)?;
    Ok(lowering.code.value_of(scope) == Some(Scope::Subgroup as u64))
}

pub fn synchronise(lowering: &mut Lowering, it: &Instruction) -> Result<Vec<Register>> {
    let is_sub_group = is_sub_group(lowering, it)?;
    let (step, ins, results) = match it.op {
        Op::MemoryBarrier => {
            let semantics = lowering.scalar(it, 1)?;
            return Ok(lowering.code.emit(Step::Fence, &[semantics], 0));
        }
        Op::ControlBarrier => (Step::Barrier { is_sub_group }, vec![lowering.scalar(it, 2)?], 0),
        _ if is_sub_group => return Err(unsupported("a sub-group's asynchronous copy")),
        Op::GroupAsyncCopy => {
            let operands = lowering.operands(it.rest(1))?;
            let [to, from, count, stride, event] = operands.as_slice() else {
                return Err(malformed("a missing operand"));
            };
            let size = lowering.module.size(lowering.module.pointee(to.ty)?.1)?;
            let (to, from) =
                (lowering.guarded(to, Kind::Write)?, lowering.guarded(from, Kind::Read)?);
            (
                Step::StartCopy(size),
                vec![to, from, count.first()?, stride.first()?, event.first()?],
                1,
            )
        }
        _ => (Step::Wait, vec![lowering.scalar(it, 1)?, lowering.scalar(it, 2)?], 0),
    };
    if !is_sub_group {
        lowering.code.gather();
    }
    Ok(lowering.code.emit(step, &ins, results))
}

pub fn core(lowering: &mut Lowering, it: &Instruction) -> Lowered {
    if let Some(shuffled) = intel_shuffle(lowering, it)? {
        return Ok(Some(shuffled));
    }
    let name = format!("{:?}", it.op);
    if !name.starts_with("Group") || name.contains("Pipe") {
        return Ok(None);
    }
    let mut team = Team {
        is_sub_group: is_sub_group(lowering, it)?,
        is_uniform: !name.contains("NonUniform"),
        lowering,
    };
    if let Some((combine, identity)) = combination(it.op, team.lowering.module.bits(it.ty)?) {
        let is_vote = matches!(
            it.op,
            Op::GroupAll | Op::GroupAny | Op::GroupNonUniformAll | Op::GroupNonUniformAny
        );
        let value = team.lowering.operand(it, if is_vote { 1 } else { 2 })?;
        let work = match GroupOperation::from_u32(if is_vote { 0 } else { it.word(1)? }) {
            Some(GroupOperation::Reduce) => Teamwork::Reduce(combine, identity, 0),
            Some(GroupOperation::ClusteredReduce) => Teamwork::Reduce(
                combine,
                identity,
                team.lowering.module.integer(it.word(3)?)? as usize,
            ),
            Some(GroupOperation::InclusiveScan) => {
                Teamwork::Scan { combine, identity, is_inclusive: true }
            }
            _ => Teamwork::Scan { combine, identity, is_inclusive: false },
        };
        return Ok(Some(team.each(work, &value.registers, None)));
    }
    team.exchange(it)
}

/// Intel's own name no scope, and those that shift go on into a second value.
fn intel_shuffle(lowering: &mut Lowering, it: &Instruction) -> Lowered {
    let source = match it.op {
        Op::SubgroupShuffleINTEL => lanewise!(|_me: u32, id: u32| id),
        Op::SubgroupShuffleXorINTEL => lanewise!(|me: u32, by: u32| me ^ by),
        Op::SubgroupShuffleDownINTEL => lanewise!(|me: u32, by: u32| me.wrapping_add(by)),
        Op::SubgroupShuffleUpINTEL => lanewise!(|me: u32, by: u32| me.wrapping_sub(by)),
        _ => return Ok(None),
    };
    let operands = lowering.operands(&it.words)?;
    let mut team = Team { is_sub_group: true, is_uniform: false, lowering };
    let (me, size) =
        (team.ask(Question::SubGroupLocalId, 0), team.ask(Question::LargestSubGroup, 0));
    let source = team.compute(source, &[me, operands[operands.len() - 1].first()?]);
    let [first, second, _] = &operands[..] else {
        return Ok(Some(team.each(Teamwork::Fetch, &operands[0].registers, Some(source))));
    };
    let (own, other) =
        if it.op == Op::SubgroupShuffleUpINTEL { (second, first) } else { (first, second) };
    let is_own = team.compute(lanewise!(|source: u32, size: u32| source < size), &[source, size]);
    let source =
        team.compute(lanewise!(|source: u32, size: u32| source & (size - 1)), &[source, size]);
    let [own, other] =
        [own, other].map(|it| team.each(Teamwork::Fetch, &it.registers, Some(source)));
    let choose =
        |(own, other)| team.lowering.code.compute(integers::select(), &[is_own, own, other]);
    Ok(Some(std::iter::zip(own, other).map(choose).collect()))
}

struct Team<'a, 'm> {
    lowering: &'a mut Lowering<'m>,
    is_sub_group: bool,
    is_uniform: bool,
}

impl Team<'_, '_> {
    fn each(
        &mut self,
        work: Teamwork,
        values: &[Register],
        source: Option<Register>,
    ) -> Vec<Register> {
        let step = Step::Collective(Collective {
            is_sub_group: self.is_sub_group,
            is_uniform: self.is_uniform,
            work,
        });
        if !self.is_sub_group {
            self.lowering.code.gather();
        }
        let ins = |value: &Register| Vec::from_iter([*value].into_iter().chain(source));
        values
            .iter()
            .flat_map(|value| self.lowering.code.emit(step.clone(), &ins(value), 1))
            .collect()
    }

    fn ask(&mut self, question: Question, dimension: usize) -> Register {
        self.lowering.code.emit(Step::Ask(question, dimension), &[], 1)[0]
    }

    fn compute(&mut self, run: Lanewise, ins: &[Register]) -> Register {
        self.lowering.code.compute(Operation::new(run).leeway(Leeway::Any), ins)
    }

    fn exchange(&mut self, it: &Instruction) -> Lowered {
        let (me, zero) = (self.ask(Question::SubGroupLocalId, 0), self.lowering.code.constant(0));
        if it.op == Op::GroupNonUniformElect {
            let first = self.each(Teamwork::First, &[me], None)[0];
            return Ok(Some(vec![self.lowering.code.compute(integers::equal(), &[first, me])]));
        }
        let values = self
            .lowering
            .operand(it, if it.op == Op::GroupNonUniformBallotBitCount { 2 } else { 1 })?;
        let (value, values) = (values.first()?, values.registers);
        let source = match it.op {
            Op::GroupBroadcast | Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle => {
                let mut linear = zero;
                for (dimension, id) in
                    self.lowering.operand(it, 2)?.registers.into_iter().enumerate().take(3).rev()
                {
                    let side = self.ask(Question::LocalSize, dimension);
                    linear = self.compute(
                        lanewise!(|outer: u64, side: u64, id: u64| outer
                            .wrapping_mul(side)
                            .wrapping_add(id)),
                        &[linear, side, id],
                    );
                }
                linear
            }
            Op::GroupNonUniformShuffleXor
            | Op::GroupNonUniformShuffleUp
            | Op::GroupNonUniformShuffleDown => {
                let ins = [me, self.lowering.scalar(it, 2)?];
                match it.op {
                    Op::GroupNonUniformShuffleXor => {
                        self.compute(lanewise!(|me: u32, by: u32| me ^ by), &ins)
                    }
                    Op::GroupNonUniformShuffleUp => {
                        self.compute(lanewise!(|me: i64, by: i64| me.wrapping_sub(by)), &ins)
                    }
                    _ => self.compute(lanewise!(|me: i64, by: i64| me.wrapping_add(by)), &ins),
                }
            }
            Op::GroupNonUniformBroadcastFirst => {
                return Ok(Some(self.each(Teamwork::First, &values, None)));
            }
            Op::GroupNonUniformAllEqual => {
                let first = self.each(Teamwork::First, &[value], None)[0];
                let is_same = self.lowering.code.compute(integers::equal(), &[first, value]);
                return Ok(Some(self.each(
                    Teamwork::Reduce(integers::and().run, 1, 0),
                    &[is_same],
                    None,
                )));
            }
            Op::GroupNonUniformBallot => {
                let bit = self.compute(
                    lanewise!(|vote: bool, me: u32| u32::from(vote) << (me as usize % SUB_GROUP)),
                    &[value, me],
                );
                let bits = self.each(Teamwork::Reduce(integers::or(32).run, 0, 0), &[bit], None)[0];
                return Ok(Some(vec![bits, zero, zero, zero]));
            }
            _ => return self.read_ballot(it, value, me),
        };
        Ok(Some(self.each(Teamwork::Fetch, &values, Some(source))))
    }

    fn read_ballot(&mut self, it: &Instruction, bits: Register, me: Register) -> Lowered {
        let size = self.ask(Question::SubGroupSize, 0);
        let bits = self.compute(lanewise!(|bits: u64, size: u32| bits & mask(size)), &[bits, size]);
        let bit = lanewise!(|bits: u32, at: u32| bits.checked_shr(at).unwrap_or(0) & 1);
        let (run, other) = match it.op {
            Op::GroupNonUniformInverseBallot => (bit, me),
            Op::GroupNonUniformBallotBitExtract => (bit, self.lowering.scalar(it, 2)?),
            Op::GroupNonUniformBallotFindLSB => (lanewise!(|bits: u32| bits.trailing_zeros()), me),
            Op::GroupNonUniformBallotFindMSB => {
                (lanewise!(|bits: u32| bits.checked_ilog2().unwrap_or(0)), me)
            }
            Op::GroupNonUniformBallotBitCount => match GroupOperation::from_u32(it.word(1)?) {
                Some(GroupOperation::Reduce) => (lanewise!(|bits: u32| bits.count_ones()), me),
                Some(GroupOperation::InclusiveScan) => (
                    lanewise!(|bits: u64, me: u32| (bits & ((2 << (me % 32)) - 1)).count_ones()),
                    me,
                ),
                _ => (
                    lanewise!(|bits: u64, me: u32| (bits & ((1 << (me % 32)) - 1)).count_ones()),
                    me,
                ),
            },
            _ => return Ok(None),
        };
        Ok(Some(vec![self.compute(run, &[bits, other])]))
    }
}

/// How a reduction or a scan joins two values, and the value that changes nothing.
fn combination(op: Op, bits: u32) -> Option<(Lanewise, u64)> {
    use Op::*;
    let (all, infinity) = (mask(bits), by_float!(bits, F::INFINITY.word()));
    let (operation, identity) = match op {
        GroupIAdd | GroupNonUniformIAdd => (integers::operation(IAdd, bits, false), 0),
        GroupIMulKHR | GroupNonUniformIMul => (integers::operation(IMul, bits, false), 1),
        GroupFAdd | GroupNonUniformFAdd => (floats::operation(FAdd, bits), 0),
        GroupFMulKHR | GroupNonUniformFMul => {
            (floats::operation(FMul, bits), by_float!(bits, F::from(1u8).word()))
        }
        GroupSMin | GroupNonUniformSMin => (integers::function(Std::s_min, bits), all >> 1),
        GroupSMax | GroupNonUniformSMax => (integers::function(Std::s_max, bits), all ^ (all >> 1)),
        GroupUMin | GroupNonUniformUMin => (integers::function(Std::u_min, bits), all),
        GroupUMax | GroupNonUniformUMax => (integers::function(Std::u_max, bits), 0),
        GroupFMin | GroupNonUniformFMin => (floats::function(Std::fmin, bits), infinity),
        GroupFMax | GroupNonUniformFMax => {
            (floats::function(Std::fmax, bits), infinity | 1 << (bits - 1))
        }
        GroupBitwiseAndKHR | GroupNonUniformBitwiseAnd => (Some(integers::and()), all),
        GroupAll | GroupNonUniformAll | GroupLogicalAndKHR | GroupNonUniformLogicalAnd => {
            (Some(integers::and()), 1)
        }
        GroupAny
        | GroupNonUniformAny
        | GroupLogicalOrKHR
        | GroupNonUniformLogicalOr
        | GroupBitwiseOrKHR
        | GroupNonUniformBitwiseOr => (Some(integers::or(bits)), 0),
        GroupBitwiseXorKHR
        | GroupNonUniformBitwiseXor
        | GroupLogicalXorKHR
        | GroupNonUniformLogicalXor => (integers::operation(BitwiseXor, bits, false), 0),
        _ => return None,
    };
    Some((operation?.run, identity))
}
