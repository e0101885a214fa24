//! What the module says of its source: lines, and variables' names.

use super::{Id, Instruction, Module};
use crate::Frame;
use rspirv::spirv::{Op, OpenclDebuginfo100Op as Debug};
use std::collections::HashMap;

pub const DEEPEST: usize = 600;
pub const INDIRECT: &str = "NonSemantic.Shader.DebugInfo.200";
const LINE: u32 = 103;

#[derive(Clone, Copy, Default)]
pub struct Position {
    pub file: Id,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Default)]
pub struct Declaration {
    pub name: String,
    pub at: Option<Frame>,
    /// For [`Module::shape`].
    pub ty: Id,
    pub is_parameter: bool,
}

impl Module {
    /// What a debug instruction is, and its operands.
    pub(crate) fn as_debug<'a>(&self, it: &'a Instruction) -> Option<(Debug, &'a [u32])> {
        let [set, number, operands @ ..] = it.words.as_slice() else { return None };
        let is_debug = it.op == Op::ExtInst
            && matches!(self.text(*set), "OpenCL.DebugInfo.100" | "SPIRV.debug" | INDIRECT);
        Some((Debug::from_u32(*number).filter(|_| is_debug)?, operands))
    }

    pub(super) fn debug(&self, id: Id) -> Option<(Debug, &[u32])> {
        self.as_debug(self.values.get(&id)?)
    }

    pub(super) fn describes_variable(&self, it: &Instruction) -> bool {
        matches!(
            self.as_debug(it),
            Some((Debug::DebugLocalVariable | Debug::DebugGlobalVariable, _))
        )
    }

    pub(crate) fn declaration(&self, id: Id) -> Option<Declaration> {
        let (kind, [name, ty, source, line, _, _, _, rest @ ..]) = self.debug(id)? else {
            return None;
        };
        let file = self.text(self.file(*source));
        Some(Declaration {
            name: self.text(*name).to_owned(),
            at: Some(Frame {
                file: file.to_owned(),
                line: self.small(*line) as usize,
                ..Frame::default()
            }),
            ty: *ty,
            is_parameter: kind == Debug::DebugLocalVariable && !rest.is_empty(),
        })
    }

    /// By the id of each variable outside functions.
    pub(crate) fn global_declarations(&self) -> HashMap<Id, Declaration> {
        let entry = |&id: &Id| match self.debug(id)? {
            (Debug::DebugGlobalVariable, operands) => {
                Some((*operands.get(7)?, self.declaration(id)?))
            }
            _ => None,
        };
        self.described.iter().filter_map(entry).collect()
    }

    /// By position.
    pub(crate) fn parameter_declarations(&self, function: &str) -> HashMap<usize, Declaration> {
        let entry = |&id: &Id| {
            let (Debug::DebugLocalVariable, [.., scope, _, number]) = self.debug(id)? else {
                return None;
            };
            let declaration = self.declaration(id).filter(|it| it.is_parameter)?;
            let name = self.text(*self.debug(*scope)?.1.first()?);
            (name == function).then(|| ((*number as usize).wrapping_sub(1), declaration))
        };
        self.described.iter().filter_map(entry).collect()
    }

    /// A variable in any block of a function.
    pub(crate) fn local_declaration(&self, function: &str, name: &str) -> Option<Declaration> {
        let outer = |it: &(Debug, &[u32])| match it {
            (Debug::DebugLexicalBlock, [_, _, _, parent, ..]) => self.debug(*parent),
            (Debug::DebugLexicalBlockDiscriminator, [_, _, parent, ..]) => self.debug(*parent),
            _ => None,
        };
        self.described.iter().find_map(|&id| {
            let (Debug::DebugLocalVariable, [its, _, _, _, _, scope, ..]) = self.debug(id)? else {
                return None;
            };
            let scope = self.debug(*scope).filter(|_| self.text(*its) == name);
            let (_, owner) = std::iter::successors(scope, outer).take(DEEPEST).last()?;
            self.declaration(id)
                .filter(|_| owner.first().is_some_and(|it| self.text(*it) == function))
        })
    }

    /// An operand that is a literal in one set of debug instructions, and a constant in the other.
    pub(super) fn small(&self, operand: u32) -> u32 {
        if self.has_indirect_numbers { self.integer(operand).unwrap_or(0) as u32 } else { operand }
    }

    /// The operands of an instruction that only DPC++'s set has.
    pub(super) fn added<'a>(&self, it: &'a Instruction, number: u32) -> Option<&'a [u32]> {
        let [set, its, operands @ ..] = it.words.as_slice() else { return None };
        (it.op == Op::ExtInst && *its == number && self.text(*set) == INDIRECT).then_some(operands)
    }

    /// DPC++ has a line name its file directly.
    fn file(&self, source: Id) -> Id {
        self.debug(source).and_then(|(_, it)| it.first().copied()).unwrap_or(source)
    }

    pub(crate) fn line(&self, it: &Instruction) -> Option<Position> {
        let [source, line, _, column, _] = *self.added(it, LINE)? else { return None };
        Some(Position {
            file: self.file(source),
            line: self.small(line),
            column: self.small(column),
        })
    }

    /// The innermost first.
    pub(crate) fn inlined_calls(&self, mut inlined_at: Option<Id>) -> Vec<Position> {
        let calls = std::iter::from_fn(|| {
            let (Debug::DebugInlinedAt, [line, column, scope, outer @ ..]) =
                self.debug(inlined_at?).filter(|_| self.has_indirect_numbers)?
            else {
                return None;
            };
            inlined_at = outer.first().copied();
            let (kind, operands) = self.debug(*scope)?;
            let source = operands.get(if kind == Debug::DebugFunction { 2 } else { 0 })?;
            Some(Position {
                file: self.file(*source),
                line: self.small(*line),
                column: self.small(*column),
            })
        });
        calls.take(DEEPEST).collect()
    }
}
