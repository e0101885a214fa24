//! A region for each variable and parameter, with what the source calls it.

use super::{Lowering, Value};
use crate::module::{CONSTANT_ROOM, Declaration, Id, Instruction, Result, Type, unsupported};
use crate::program::{Input, Op, Region, Register};
use crate::shape::Shape;
use crate::{Role, Space, address};
use std::sync::Arc;

/// DPC++ passes each capture as a parameter, whose type it may leave undescribed, and puts them
/// together again in a variable.
const CAPTURED: &str = "_arg_";
const CLOSURE: &str = "__SYCLKernel";

impl Lowering<'_> {
    pub(super) fn declare_globals(&mut self) -> Result<()> {
        let (module, declarations) = (self.module, self.module.global_declarations());
        let mut room = CONSTANT_ROOM;
        for &id in &module.globals {
            let variable = module.value(id)?;
            let (space, ty) = module.pointee(variable.ty)?;
            let region = self.region(id, ty, declarations.get(&id))?;
            let region = &mut self.code.program.regions[region];
            region.space = space.unwrap_or(Space::Global);
            if let Some(first) = variable.words.get(1).filter(|_| region.space != Space::Local) {
                region.initial = module.constant_bytes(*first, &mut room)?;
            }
        }
        Ok(())
    }

    pub(super) fn declare_parameters(&mut self, name: &str, kernel: Id) -> Result<Vec<Value>> {
        let (module, mut values) = (self.module, Vec::new());
        let declarations = module.parameter_declarations(name);
        let closure =
            module.local_declaration(name, CLOSURE).map(|it| module.shape(it.ty, &mut self.shapes));
        for (position, it) in module.function(kernel)?.parameters.iter().enumerate() {
            let mut declaration = declarations.get(&position).cloned().unwrap_or_default();
            let (space, ty) = match module.ty(it.ty)? {
                Type::Pointer(_, ty) if module.is_by_value(it.id) => (Space::Constant, *ty),
                Type::Pointer(space, ty) => {
                    declaration.ty = module.debug_pointee(declaration.ty).map_or(0, |(ty, _)| ty);
                    (space.unwrap_or(Space::Global), *ty)
                }
                Type::Image(_) => (Space::Global, it.ty),
                _ => {
                    let leaves = module.leaves(it.ty)?;
                    let registers = self.code.registers(leaves.len());
                    self.code
                        .program
                        .inputs
                        .push(Input::Value(registers.iter().copied().zip(leaves).collect()));
                    values.push(Value { registers, ty: it.ty, guards: Vec::new() });
                    continue;
                }
            };
            let index = self.new_region(it.id, ty, Some(&declaration))?;
            let region = &mut self.code.program.regions[index];
            (region.space, region.role) = (space, Role::Parameter { position, memory: None });

            if let Some(captured) = closure
                .as_ref()
                .filter(|_| module.is_by_value(it.id))
                .and_then(|it| it.member(region.name.strip_prefix(CAPTURED)?, region.size))
            {
                region.shape = captured;
            }
            let register = self.code.register();
            self.code.program.inputs.push(Input::Region(index, register));
            values.push(Value { registers: vec![register], ty: it.ty, guards: Vec::new() });
        }
        Ok(values)
    }

    /// With no recursion, all the calls of a function can share its variables.
    pub(super) fn region(
        &mut self,
        id: Id,
        ty: Id,
        declaration: Option<&Declaration>,
    ) -> Result<usize> {
        if let Some(known) = self.regions.get(&id) {
            return Ok(*known);
        }
        let region = self.new_region(id, ty, declaration)?;
        Ok(*self.regions.entry(id).or_insert(region))
    }

    fn new_region(&mut self, id: Id, ty: Id, declaration: Option<&Declaration>) -> Result<usize> {
        let (size, regions) = (self.module.size(ty)?, &mut self.code.program.regions);
        if regions.len() >= address::MOST_REGIONS {
            return Err(unsupported("too many variables"));
        }
        let shape = declaration.map(|it| self.module.shape(it.ty, &mut self.shapes));
        let shape = shape
            .filter(|it| it.size > 0)
            .unwrap_or_else(|| Arc::new(Shape { size, ..Shape::default() }));
        let name = declaration.map(|it| it.name.as_str()).filter(|name| !name.is_empty());
        regions.push(Region {
            name: name.unwrap_or(self.module.text(id)).to_owned(),
            space: Space::Private,
            role: Role::Variable,
            declared: declaration.and_then(|it| it.at.clone()),
            shape,
            size,
            initial: Vec::new(),
            may_change: false,
        });
        Ok(regions.len() - 1)
    }

    /// A struct that is passed by value arrives as a pointer, and the function works on a copy.
    pub(super) fn own_copy(
        &mut self,
        parameter: &Instruction,
        argument: &Value,
    ) -> Result<Register> {
        let (ty, declaration) =
            (self.module.pointee(parameter.ty)?.1, self.frame.variables.declaration(parameter.id));
        let region = self.region(parameter.id, ty, declaration.as_ref())?;
        let (copy, size) = (self.code.constant(address::of(region)), self.module.size(ty)?);
        let ins =
            [copy, self.guarded(argument, crate::Kind::Read)?, self.code.constant(size as u64)];
        self.code.push(Op::Move(self.module.alignment(ty)?), &ins, &[]);
        Ok(copy)
    }
}
