//! From a module's functions to one kernel's blocks, with every call inlined.

pub mod builtins;
mod calls;
mod dispatch;
mod lines;
mod pointers;
mod regions;
mod statements;
mod streams;
mod variables;
mod vectors;

use crate::module::{CONSTANT_ROOM, Id, Instruction, Module, Result, Type, malformed, unsupported};
use crate::program::builder::Builder;
use crate::program::{Op, Register};
use crate::shape::Shape;
use crate::{Ending, Number};

use std::collections::HashMap;
use std::sync::Arc;
use variables::Variables;

const MOST_STEPS: usize = 1 << 20;
const MOST_INSTRUCTIONS: usize = 1 << 23;

/// A result: a register for each number in it.
#[derive(Clone, Default)]
pub(crate) struct Value {
    pub registers: Vec<Register>,
    pub ty: Id,
    /// For a pointer, the indices that made it, which must be in range once it is used.
    guards: Vec<pointers::Guard>,
}

pub(crate) struct Lowering<'m> {
    pub module: &'m Module,
    pub code: Builder,
    /// Of the call that is being inlined.
    frame: Frame,
    open: Vec<Id>,
    regions: HashMap<Id, usize>,
    shapes: HashMap<Id, Arc<Shape>>,
    /// For each lane of a vector that was just read: its variable's register, or its pointer and offset.
    sources: HashMap<Register, (Register, usize)>,
    /// While a stream's text is being written, whether it has been.
    has_written: Option<Register>,
    instructions: usize,
    /// Whether the block has said which line it is of.
    has_line: bool,
    /// The file, line, caller and block of the latest [`Op::Reach`].
    reached: Option<(u32, u32, Option<u32>, usize)>,
}

#[derive(Default)]
struct Frame {
    values: HashMap<Id, Value>,
    variables: Variables,
    blocks: HashMap<Id, usize>,
    label: Id,
    /// By the label of a block, what it hands to each `OpPhi` that follows it.
    handovers: HashMap<Id, Vec<(Id, Vec<Register>)>>,
    /// For each answer to a question with a dimension, what it is in a dimension past the third.
    beyond: HashMap<Id, u64>,
    /// The pointers into built-in variables, each with its lane.
    built_ins: HashMap<Id, (u32, usize)>,
    result: Vec<Register>,
    after: usize,
    /// The site of the call.
    caller: Option<u32>,
}

pub(crate) fn lower(module: &Module, kernel: &str, own_file: Option<&str>) -> Result<Builder> {
    let (frame, open, regions, shapes, sources) = Default::default();
    let mut code = Builder::new();
    code.program.own_file = own_file.map(str::to_owned);
    let mut lowering = Lowering {
        module,
        code,
        frame,
        open,
        regions,
        shapes,
        sources,
        has_written: None,
        instructions: 0,
        has_line: false,
        reached: None,
    };
    let id = module.kernel(kernel)?;
    lowering.declare_globals()?;
    let arguments = lowering.declare_parameters(kernel, id)?;
    lowering.inline(id, arguments, 0)?;
    Ok(lowering.code)
}

impl Lowering<'_> {
    /// What the simulator lacks stops only a run that reaches it.
    fn instruction(&mut self, it: &Instruction) -> Result<()> {
        self.instructions += 1;
        self.before(it);
        let registers = match self.dispatch(it) {
            Err(Ending::Unsupported(what, None)) if self.is_in_bounds() => {
                self.code.push(Op::Unsupported(what), &[], &[]);
                vec![self.code.constant(0); self.module.leaf_count(it.ty).unwrap_or(0)]
            }
            other => other?,
        };
        if !self.is_in_bounds() {
            return Err(too_long());
        }
        if it.ty != 0 && !self.frame.values.contains_key(&it.id) {
            if registers.len() != self.module.leaf_count(it.ty)? {
                return Err(malformed("a result that does not suit its type"));
            }
            self.frame.values.insert(it.id, Value { registers, ty: it.ty, guards: Vec::new() });
        }
        Ok(())
    }

    fn is_in_bounds(&self) -> bool {
        self.code.step_count < MOST_STEPS
            && self.code.program.registers < 4 * MOST_STEPS
            && self.instructions < MOST_INSTRUCTIONS
    }

    pub fn value(&mut self, id: Id) -> Result<Value> {
        if let Some(value) = self.frame.values.get(&id) {
            return Ok(value.clone());
        }
        let (ty, mut room) = (self.module.value(id)?.ty, CONSTANT_ROOM);
        let (leaves, mut bytes) =
            (self.module.leaves(ty)?, self.module.constant_bytes(id, &mut room)?);
        bytes.resize(self.module.size(ty)?, 0);
        self.instructions += leaves.len() / 8;
        let words =
            leaves.iter().map(|leaf| crate::memory::word(&bytes[leaf.offset..][..leaf.size]));
        let registers = words.map(|word| self.code.constant(word)).collect();
        Ok(Value { registers, ty, guards: Vec::new() })
    }

    pub fn operand(&mut self, it: &Instruction, index: usize) -> Result<Value> {
        self.value(it.word(index)?)
    }

    pub fn operands(&mut self, ids: &[Id]) -> Result<Vec<Value>> {
        ids.iter().map(|id| self.value(*id)).collect()
    }

    pub fn scalar(&mut self, it: &Instruction, index: usize) -> Result<Register> {
        self.operand(it, index)?.first()
    }

    /// Works lane by lane. A scalar among the operands serves every lane.
    pub fn each(
        &mut self,
        operands: &[Value],
        mut work: impl FnMut(&mut Builder, &[Register]) -> Register,
    ) -> Result<Vec<Register>> {
        let count = operands.iter().map(|it| it.registers.len()).max().unwrap_or(0);
        if count == 0 || operands.iter().any(|it| ![1, count].contains(&it.registers.len())) {
            return Err(malformed("operands of different lengths"));
        }
        let lane = |at: usize| {
            Vec::from_iter(operands.iter().map(|it| it.registers[at % it.registers.len()]))
        };
        Ok((0..count).map(|at| work(&mut self.code, &lane(at))).collect())
    }

    /// SPIR-V's integers have no sign, so they count as unsigned.
    pub fn number(&self, ty: Id) -> Result<Number> {
        Ok(match self.module.lane(ty)? {
            Type::Float(bits) => Number::Float(*bits),
            _ => Number::Unsigned(self.module.bits(ty)?),
        })
    }

    /// An integer of any width as an index.
    pub fn widened(&mut self, value: &Value) -> Result<Register> {
        let from = Number::Signed(self.module.bits(value.ty)?);
        Ok(crate::lower::builtins::convert::plainly(
            &mut self.code,
            value.first()?,
            from,
            Number::Signed(64),
        ))
    }
}

impl Value {
    pub fn first(&self) -> Result<Register> {
        self.registers.first().copied().ok_or_else(|| malformed("an empty operand"))
    }
}

pub(crate) fn too_long() -> Ending {
    unsupported("more code, with every call written out, than the simulator holds")
}
