//! Functions, and the ways from block to block.

use super::{Frame, Lowering, Value, Variables};
use crate::lower::builtins;
use crate::module::{Id, Instruction, Result, malformed, unsupported};
use crate::program::{Op, Register};
use rspirv::spirv::Op as Code;

const DEEPEST_CALL: usize = 100;

impl Lowering<'_> {
    pub(super) fn call(&mut self, it: &Instruction) -> Result<Vec<Register>> {
        let (id, arguments) = (it.word(0)?, self.operands(it.rest(1))?);
        if self.module.function(id)?.body.is_empty() {
            return builtins::imported(self, self.module.text(id), &arguments);
        }
        self.before_call(id);
        self.inline(id, arguments, self.module.leaf_count(it.ty)?)
            .inspect(|result| self.after_call(id, result))
    }

    pub(super) fn inline(
        &mut self,
        id: Id,
        arguments: Vec<Value>,
        results: usize,
    ) -> Result<Vec<Register>> {
        if self.open.contains(&id) {
            return Err(unsupported("recursion"));
        }
        if self.open.len() >= DEEPEST_CALL {
            return Err(unsupported(format!("calls more than {DEEPEST_CALL} deep")));
        }
        let frame = Frame {
            variables: Variables::of(self.module, self.module.function(id)?, &self.code.program)?,
            result: self.code.registers(results),
            after: self.code.block(),
            ..Frame::default()
        };
        let (outer, link) = (std::mem::replace(&mut self.frame, frame), self.code.link);
        self.open.push(id);
        let lowered = self.body(id, arguments);
        self.open.pop();
        let frame = std::mem::replace(&mut self.frame, outer);
        (self.code.link, self.code.current) = (link, frame.after);
        self.has_line = true;
        // Half a function cannot be passed over as one instruction can.
        lowered.map(|()| frame.result).map_err(|ending| match ending {
            crate::Ending::Unsupported(what, None) => {
                crate::Ending::Unsupported(what, Some(Default::default()))
            }
            other => other,
        })
    }

    fn body(&mut self, id: Id, arguments: Vec<Value>) -> Result<()> {
        let (module, function) = (self.module, self.module.function(id)?);
        if arguments.len() != function.parameters.len() {
            return Err(malformed("a call with the wrong number of arguments"));
        }
        for (parameter, argument) in std::iter::zip(&function.parameters, arguments) {
            let registers = match module.is_by_value(parameter.id) {
                true => vec![self.own_copy(parameter, &argument)?],
                false => argument.registers,
            };
            self.frame
                .values
                .insert(parameter.id, Value { registers, ty: parameter.ty, guards: Vec::new() });
        }
        let caller = Some(self.code.site());
        self.frame.caller = caller;
        self.code.link = crate::program::Link {
            caller,
            function: self.code.text(module.text(id)),
            ..Default::default()
        };
        for it in &function.body {
            match it.op {
                Code::Label => drop(self.frame.blocks.insert(it.id, self.code.block())),
                Code::Phi => self.expect_handovers(it)?,
                _ => {}
            }
        }
        let entry = self.targets(&[function.body.first().map_or(0, |label| label.id)])?;
        self.code.end_block(entry);
        function.body.iter().try_for_each(|it| self.instruction(it))
    }

    /// Each block before an `OpPhi` leaves its value in registers of that instruction's own.
    fn expect_handovers(&mut self, phi: &Instruction) -> Result<()> {
        let registers = self.code.registers(self.module.leaf_count(phi.ty)?);
        for [value, from] in phi.words.as_chunks().0 {
            self.frame.handovers.entry(*from).or_default().push((*value, registers.clone()));
        }
        self.frame.handovers.insert(phi.id, vec![(0, registers)]);
        Ok(())
    }

    fn targets(&self, labels: &[Id]) -> Result<Vec<usize>> {
        let block = |label| {
            self.frame.blocks.get(label).copied().ok_or_else(|| malformed("an unknown label"))
        };
        labels.iter().map(block).collect()
    }

    pub(super) fn control(&mut self, it: &Instruction) -> Result<Vec<Register>> {
        let (cases, labels) = match it.op {
            Code::Label => {
                (self.frame.label, self.code.current) = (it.id, self.targets(&[it.id])?[0]);
                self.sources.clear();
                self.has_line = false;
                return Ok(Vec::new());
            }
            Code::Phi => {
                let (_, handed) = self.frame.handovers[&it.id][0].clone();
                let registers = self.code.registers(handed.len());
                self.code.copy(&registers, &handed);
                return Ok(registers);
            }
            Code::Return | Code::ReturnValue => {
                if let Some(id) = it.words.first() {
                    let value = self.value(*id)?;
                    self.code.copy(&self.frame.result, &value.registers);
                }
                self.code.end_block(vec![self.frame.after]);
                return Ok(Vec::new());
            }
            Code::Branch => (Vec::new(), vec![it.word(0)?]),
            Code::BranchConditional => (vec![0], vec![it.word(1)?, it.word(2)?]),
            _ => {
                let ty = self.operand(it, 0)?.ty;
                let bits = self.module.bits(ty)?;
                let pairs = it.rest(2).chunks_exact(if bits == 64 { 3 } else { 2 });
                let case = |pair: &[u32]| match pair {
                    [low, high, _] => u64::from(*high) << 32 | u64::from(*low),
                    _ => u64::from(pair[0]) & crate::lower::builtins::mask(bits),
                };
                let labels = pairs.clone().map(|pair| pair[pair.len() - 1]);
                (pairs.map(case).collect(), std::iter::once(it.word(1)?).chain(labels).collect())
            }
        };
        for (value, registers) in
            self.frame.handovers.get(&self.frame.label).cloned().unwrap_or_default()
        {
            let value = self.value(value)?;
            self.code.copy(&registers, &value.registers);
        }
        if !cases.is_empty() {
            let selector = self.scalar(it, 0)?;
            let ways = self.ways(it, &cases, &labels)?;
            self.code.push(Op::Switch(cases, ways), &[selector], &[]);
        }
        let next = self.targets(&labels)?;
        self.code.end_block(next);
        Ok(Vec::new())
    }
}
