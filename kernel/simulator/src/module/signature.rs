//! Each kernel as a host sees it.

use super::{Id, Instruction, Module, Result, Type};
use crate::Space;
use rspirv::spirv::{Decoration, FunctionParameterAttribute};
use std::collections::HashMap;

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub required_group: Option<Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    /// Of the value, or of what is pointed to. Empty if the module does not say.
    pub type_name: String,
    /// `None` for one that is passed by value.
    pub points_to: Option<Space>,
    pub is_read_only: bool,
}

impl Module {
    pub fn signatures(&self) -> Result<Vec<Signature>> {
        self.kernels.iter().map(|(name, id)| self.signature(name, *id)).collect()
    }

    pub(crate) fn is_by_value(&self, parameter: Id) -> bool {
        let by_value = [FunctionParameterAttribute::ByVal as u32];
        self.decorations(parameter, Decoration::FuncParamAttr).any(|it| it == by_value)
    }

    fn signature(&self, name: &str, id: Id) -> Result<Signature> {
        let (declared, mut shapes) = (self.parameter_declarations(name), HashMap::new());
        let parameter = |(position, it): (usize, &Instruction)| {
            let declaration = declared.get(&position).cloned().unwrap_or_default();
            let points_to = match self.ty(it.ty)? {
                Type::Pointer(space, _) if !self.is_by_value(it.id) => *space,
                _ => None,
            };
            let target = points_to.and_then(|_| self.debug_pointee(declaration.ty));
            let (ty, is_const) = target.unwrap_or((declaration.ty, false));
            let type_name = match self.ty(it.ty)? {
                Type::Image(Some(dimensions)) => format!("image{dimensions}d_t"),
                Type::Sampler => "sampler_t".to_owned(),
                _ => self.shape(ty, &mut shapes).name.clone(),
            };
            let is_read_only = is_const || points_to == Some(Space::Constant);
            Ok(Parameter { name: declaration.name, type_name, points_to, is_read_only })
        };
        let parameters = self.function(id)?.parameters.iter().enumerate().map(parameter);
        Ok(Signature {
            name: name.to_owned(),
            parameters: parameters.collect::<Result<_>>()?,
            required_group: self.required_groups.get(&id).cloned(),
        })
    }
}
