//! What the module says of its source: variables' names, lines and types.

use super::{Id, Instruction, Module};
use crate::shape::{Form, Member, Shape};
use crate::{Frame, Number};
use rspirv::spirv::{Op, OpenclDebuginfo100Op as Debug};
use std::collections::HashMap;
use std::sync::Arc;

const DEEPEST: usize = 600;
const CONST: u32 = 0;
const UNION: u32 = 2;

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
            && matches!(self.text(*set), "OpenCL.DebugInfo.100" | "SPIRV.debug");
        Some((Debug::from_u32(*number).filter(|_| is_debug)?, operands))
    }

    fn debug(&self, id: Id) -> Option<(Debug, &[u32])> {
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
        let file =
            self.debug(*source).and_then(|(_, it)| it.first()).map_or("", |it| self.text(*it));
        Some(Declaration {
            name: self.text(*name).to_owned(),
            at: Some(Frame { file: file.to_owned(), line: *line as usize, ..Frame::default() }),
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

    /// What a pointer type points to, and whether that is `const`.
    pub(crate) fn debug_pointee(&self, ty: Id) -> Option<(Id, bool)> {
        let layers = |ty| {
            let inner = |&(kind, operands): &(Debug, &[u32])| match kind {
                Debug::DebugTypeQualifier => self.debug(*operands.first()?),
                Debug::DebugTypedef => self.debug(*operands.get(1)?),
                _ => None,
            };
            std::iter::successors(self.debug(ty), inner).take(DEEPEST)
        };
        let (Debug::DebugTypePointer, [target, ..]) = layers(ty).last()? else { return None };
        let is_const =
            layers(*target).any(|it| matches!(it, (Debug::DebugTypeQualifier, [_, CONST])));
        Some((*target, is_const))
    }

    pub(crate) fn shape(&self, ty: Id, known: &mut HashMap<Id, Arc<Shape>>) -> Arc<Shape> {
        self.shape_within(ty, known, 0)
    }

    fn shape_within(
        &self,
        ty: Id,
        known: &mut HashMap<Id, Arc<Shape>>,
        depth: usize,
    ) -> Arc<Shape> {
        if let Some(shape) = known.get(&ty) {
            return shape.clone();
        }
        known.insert(ty, Arc::default());
        let inner = &mut |ty: &Id| self.shape_within(*ty, known, depth + 1);
        let shape = self.debug(ty).filter(|_| depth < DEEPEST).map(|it| self.read_shape(it, inner));
        let shape = Arc::new(shape.unwrap_or_default());
        known.insert(ty, shape.clone());
        shape
    }

    fn read_shape(&self, ty: (Debug, &[u32]), inner: &mut dyn FnMut(&Id) -> Arc<Shape>) -> Shape {
        let text = |id: &Id| self.text(*id).to_owned();
        let number = |id: &Id| self.integer(*id).map_or(0, |it| it.min(1 << 43) as usize);
        match ty {
            (Debug::DebugTypeBasic, [name, size, encoding]) => {
                let bits = number(size) as u32;
                let kind = match encoding {
                    3 => Number::Float(bits),
                    4 | 5 => Number::Signed(bits),
                    _ => Number::Unsigned(bits),
                };
                Shape { name: text(name), size: bits as usize / 8, form: Form::Number(kind) }
            }
            (Debug::DebugTypePointer, _) => Shape { size: 8, ..Shape::default() },
            (Debug::DebugTypeQualifier, [base, ..]) => Shape::clone(&inner(base)),
            (Debug::DebugTypedef, [name, base, ..]) => {
                Shape { name: text(name), ..Shape::clone(&inner(base)) }
            }
            (Debug::DebugTypeEnum, [name, _, _, _, _, _, size, ..]) => Shape {
                name: format!("enum {}", text(name)),
                size: number(size) / 8,
                form: Form::Opaque,
            },
            (Debug::DebugTypeVector, [lane, count @ 2..=16]) => {
                let (lane, count) = (inner(lane), *count as usize);
                let size = lane.size * count.next_power_of_two();
                Shape {
                    name: format!("{}{count}", lane.name),
                    size,
                    form: Form::Vector(lane, count),
                }
            }
            // The lengths come first, and then lower bounds, which are nothing or zero.
            (Debug::DebugTypeArray, [element, bounds @ ..]) => {
                let lengths = bounds.iter().take(32).map(number).filter(|length| *length > 0);
                lengths
                    .rfold(Shape::clone(&inner(element)), |shape, n| Shape::array(shape.into(), n))
            }
            (Debug::DebugTypeComposite, [name, tag, _, _, _, _, _, size, _, members @ ..]) => {
                let member = |id: &Id| match self.debug(*id)? {
                    (Debug::DebugTypeMember, [name, ty, _, _, _, _, offset, size, ..]) => {
                        let (mut shape, size) = (inner(ty), number(size) / 8);
                        if shape.size == 0 {
                            shape = Arc::new(Shape { size, ..Shape::default() });
                        }
                        Some(Member { name: text(name), offset: number(offset) / 8, shape })
                    }
                    _ => None,
                };
                let (is_union, members) =
                    (*tag == UNION, members.iter().filter_map(member).collect());
                let name = format!("{} {}", if is_union { "union" } else { "struct" }, text(name));
                Shape { name, size: number(size) / 8, form: Form::Record { is_union, members } }
            }
            _ => Shape::default(),
        }
    }
}
