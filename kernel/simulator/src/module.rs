//! A SPIR-V module, indexed. Nothing here depends on a kernel or a launch.

mod constants;
mod debug;
mod instruction;
mod shapes;
mod signature;
mod types;

pub use constants::CONSTANT_ROOM;
pub use debug::{Declaration, Position};
pub use instruction::{Id, Instruction, Result, malformed, unsupported};
pub use signature::{Parameter, Signature};
pub use types::{Leaf, Type};

use rspirv::spirv::{Decoration, ExecutionMode, Op};
use std::collections::HashMap;
use types::Layout;

#[derive(Default)]
pub struct Module {
    types: HashMap<Id, Layout>,
    /// Constants and variables outside functions, and what describes the source.
    values: HashMap<Id, Instruction>,
    /// The variables outside functions, each with its place among them, which is its region.
    pub(crate) globals: Vec<Id>,
    regions: HashMap<Id, usize>,
    pub(crate) functions: HashMap<Id, Function>,
    kernels: Vec<(String, Id)>,
    required_groups: HashMap<Id, Vec<usize>>,
    /// Of `OpName`, `OpString` and each set of extended instructions.
    texts: HashMap<Id, String>,
    decorations: HashMap<Id, Vec<Vec<u32>>>,
    /// The debug instructions that describe variables, in order.
    described: Vec<Id>,
    /// Its debug instructions are of the set that DPC++ writes, whose numbers are constants.
    has_indirect_numbers: bool,
}

#[derive(Default)]
pub(crate) struct Function {
    pub parameters: Vec<Instruction>,
    /// Empty for one that is only declared.
    pub body: Vec<Instruction>,
}

impl Module {
    pub fn parse(bytes: &[u8]) -> Result<Module> {
        let (mut module, mut open) = (Module::default(), None::<(Id, Function)>);
        for instruction in instruction::split(bytes)? {
            match (instruction.op, &mut open) {
                (Op::Function, _) => open = Some((instruction.id, Function::default())),
                (Op::FunctionEnd, _) => module.functions.extend(open.take()),
                (Op::FunctionParameter, Some((_, it))) => it.parameters.push(instruction),
                (Op::Line | Op::NoLine | Op::ExtInst, Some((_, it))) if it.body.is_empty() => {}
                (_, Some((_, it))) => it.body.push(instruction),
                (_, None) => module.declare(instruction)?,
            }
        }
        open.map_or(Ok(module), |_| Err(malformed("a function that is cut short")))
    }

    fn declare(&mut self, it: Instruction) -> Result<()> {
        match it.op {
            Op::String | Op::ExtInstImport => {
                self.has_indirect_numbers |=
                    it.op == Op::ExtInstImport && it.text(0) == debug::INDIRECT;
                self.texts.insert(it.id, it.text(0));
            }
            Op::Name => drop(self.texts.insert(it.word(0)?, it.text(1))),
            Op::EntryPoint => self.kernels.push((it.text(2), it.word(1)?)),
            Op::ExecutionMode if it.word(1)? == ExecutionMode::LocalSize as u32 => {
                let sides = it.rest(2).iter().map(|side| *side as usize).collect();
                self.required_groups.insert(it.word(0)?, sides);
            }
            Op::Decorate => {
                self.decorations.entry(it.word(0)?).or_default().push(it.rest(1).into())
            }
            Op::GroupDecorate => {
                let group = self.decorations.get(&it.word(0)?).cloned().unwrap_or_default();
                for target in it.rest(1) {
                    self.decorations
                        .entry(*target)
                        .or_default()
                        .extend(group.iter().take(16).cloned());
                }
            }
            op if op.is_type() => self.declare_type(&it)?,
            _ if it.id == 0 => {}
            op => {
                if op == Op::Variable {
                    self.regions.insert(it.id, self.globals.len());
                    self.globals.push(it.id);
                }
                self.described.extend(self.describes_variable(&it).then_some(it.id));
                self.values.insert(it.id, it);
            }
        }
        Ok(())
    }

    /// Gives a specialisation constant its value.
    pub fn specialise(&mut self, number: u32, bytes: &[u8]) {
        let ids = self
            .decorations
            .keys()
            .filter(|id| self.decoration(**id, Decoration::SpecId) == Some(number));
        let word = bytes.iter().take(8).rfold(0, |word, byte| word << 8 | u64::from(*byte));
        for id in Vec::from_iter(ids.copied()) {
            self.values.entry(id).and_modify(|it| {
                (it.op, it.words) = (Op::Constant, vec![word as u32, (word >> 32) as u32])
            });
        }
    }

    pub(crate) fn text(&self, id: Id) -> &str {
        self.texts.get(&id).map_or("", String::as_str)
    }

    pub(crate) fn value(&self, id: Id) -> Result<&Instruction> {
        self.values.get(&id).ok_or_else(|| malformed("an undefined value"))
    }

    /// The operands of each such decoration.
    pub(crate) fn decorations(&self, id: Id, kind: Decoration) -> impl Iterator<Item = &[u32]> {
        let all = self.decorations.get(&id).into_iter().flatten();
        all.filter_map(move |words| words.strip_prefix(&[kind as u32]))
    }

    pub(crate) fn has(&self, id: Id, kind: Decoration) -> bool {
        self.decorations(id, kind).next().is_some()
    }

    /// The first operand of such a decoration.
    pub(crate) fn decoration(&self, id: Id, kind: Decoration) -> Option<u32> {
        self.decorations(id, kind).next()?.first().copied()
    }

    pub(crate) fn kernel(&self, name: &str) -> Result<Id> {
        let found = self.kernels.iter().find(|(known, _)| known == name);
        found.map(|(_, id)| *id).ok_or_else(|| malformed("no kernel of that name"))
    }

    pub(crate) fn function(&self, id: Id) -> Result<&Function> {
        self.functions.get(&id).ok_or_else(|| malformed("an undefined function"))
    }
}
