//! A function's own variables. Those whose address is never taken live in registers.

use super::Lowering;
use crate::module::{Declaration, Function, Id, Instruction, Module, Result, Type};
use crate::program::{Op, Program, Register};
use crate::{Role, address};
use rspirv::spirv::{Op as Code, OpenclDebuginfo100Op as Debug};
use std::collections::{HashMap, HashSet};

/// What clang calls the variable that holds a function's result until it returns.
const RESULT: &str = "retval";

#[derive(Default)]
pub(super) struct Variables {
    /// By the id of a variable, or of a parameter that points to one.
    declarations: HashMap<Id, Declaration>,
    /// From each id that only ever names a whole variable, to the variable.
    plain: HashMap<Id, Id>,
    registers: HashMap<Id, Vec<Register>>,
    types: HashMap<Id, Id>,
}

impl Variables {
    /// The learner's own stay in memory if the program is to be followed, so that they can be looked at.
    pub fn of(module: &Module, function: &Function, program: &Program) -> Result<Variables> {
        let (mut found, mut escaped) = (Variables::default(), HashSet::new());
        for it in function.parameters.iter().chain(&function.body) {
            let target = module.pointee(it.ty).ok().map(|(_, ty)| ty);
            if let (Code::Variable | Code::FunctionParameter, Some(ty)) = (it.op, target) {
                found.types.insert(it.id, ty);
            }
            let original = it.words.first().and_then(|id| found.plain.get(id)).copied();
            let operands = match (it.op, target, original) {
                (Code::Variable, Some(ty), _) => {
                    if !matches!(module.ty(ty)?, Type::Array(..) | Type::Struct(_)) {
                        found.plain.insert(it.id, it.id);
                    }
                    &[]
                }
                (Code::PtrCastToGeneric, _, Some(variable)) => {
                    found.plain.insert(it.id, variable);
                    &[]
                }
                // With opaque pointers, llvm-spirv guesses types and casts between its guesses.
                (Code::Bitcast, Some(ty), Some(variable))
                    if module.leaves(ty).ok() == module.leaves(found.types[&variable]).ok() =>
                {
                    found.plain.insert(it.id, variable);
                    &[]
                }
                (Code::ExtInst, ..) => match module.as_debug(it) {
                    Some((Debug::DebugDeclare, [variable, pointer, ..])) => {
                        found
                            .declarations
                            .extend(module.declaration(*variable).map(|it| (*pointer, it)));
                        &[]
                    }
                    None if module.line(it).is_none() => it.rest(2),
                    _ => &[],
                },
                (Code::Store, ..) => it.words.get(1..2).unwrap_or_default(),
                (
                    Code::Load
                    | Code::Line
                    | Code::LifetimeStart
                    | Code::LifetimeStop
                    | Code::Switch,
                    ..,
                ) => &[],
                (Code::CompositeExtract | Code::CompositeInsert | Code::VectorShuffle, ..) => &[],
                _ => it.rest(0),
            };
            escaped.extend(operands.iter().filter_map(|id| found.plain.get(id)).copied());
        }
        escaped.extend(
            found
                .declarations
                .iter()
                .filter(|(_, it)| it.at.as_ref().is_some_and(|at| program.is_own(&at.file)))
                .map(|(id, _)| *id),
        );
        found.plain.retain(|_, variable| !escaped.contains(variable));
        Ok(found)
    }

    pub fn declaration(&self, id: Id) -> Option<Declaration> {
        self.declarations.get(&id).cloned()
    }

    pub fn in_registers(&self, pointer: Id) -> Option<Vec<Register>> {
        self.registers.get(self.plain.get(&pointer)?).cloned()
    }
}

impl Lowering<'_> {
    pub(super) fn variable(&mut self, it: &Instruction) -> Result<Vec<Register>> {
        let (ty, declaration) =
            (self.module.pointee(it.ty)?.1, self.frame.variables.declaration(it.id));
        let region = self.region(it.id, ty, declaration.as_ref())?;
        let pointer = vec![self.code.constant(address::of(region))];
        self.frame.values.insert(
            it.id,
            super::Value { registers: pointer.clone(), ty: it.ty, guards: Vec::new() },
        );
        if self.frame.variables.plain.contains_key(&it.id) {
            let registers = self.code.registers(self.module.leaf_count(ty)?);
            self.frame.variables.registers.insert(it.id, registers);
        }
        if declaration.is_none() && self.module.text(it.id) == RESULT {
            let function = self.code.program.texts[self.code.link.function as usize].clone();
            let result = &mut self.code.program.regions[region];
            (result.name, result.role) = (function, Role::Result);
            self.unset(it.id, ty, region)?;
        }
        if let Some(first) = it.words.get(1) {
            let value = self.value(*first)?;
            self.store_to(it.id, &value, None, false)?;
        }
        Ok(pointer)
    }

    /// A variable is unset again each time that its declaration is reached.
    pub(super) fn declare(&mut self, pointer: Id) -> Result<()> {
        let variables = &self.frame.variables;
        let (Some(declaration), Some(&ty)) =
            (variables.declaration(pointer), variables.types.get(&pointer))
        else {
            return Ok(());
        };
        if declaration.is_parameter {
            self.reach_parameter(pointer);
            return Ok(());
        }
        self.reach();
        let region = self.region(pointer, ty, Some(&declaration))?;
        self.unset(pointer, ty, region)
    }

    fn unset(&mut self, pointer: Id, ty: Id, region: usize) -> Result<()> {
        match self.frame.variables.in_registers(pointer) {
            Some(registers) => {
                for (register, leaf) in std::iter::zip(registers, self.module.leaves(ty)?) {
                    self.code.push(Op::Unset(region, leaf.offset), &[], &[register]);
                }
            }
            None => {
                let pointer = self.value(pointer)?.first()?;
                self.code.push(Op::Forget(region), &[pointer], &[]);
            }
        }
        Ok(())
    }
}
