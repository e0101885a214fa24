//! What the module says of its source's types.

use super::debug::DEEPEST;
use super::{Id, Module};
use crate::Number;
use crate::shape::{Form, Member, Shape};
use rspirv::spirv::OpenclDebuginfo100Op as Debug;
use std::collections::HashMap;
use std::sync::Arc;

const CONST: u32 = 0;
const UNION: u32 = 2;
const SUBRANGE: u32 = 201;

impl Module {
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
        let is_const = layers(*target).any(
            |it| matches!(it, (Debug::DebugTypeQualifier, [_, kind]) if self.small(*kind) == CONST),
        );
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
            (Debug::DebugTypeBasic, [name, size, encoding, ..]) => {
                let bits = number(size) as u32;
                let kind = match self.small(*encoding) {
                    3 => Number::Float(bits),
                    4 | 5 => Number::Signed(bits),
                    _ => Number::Unsigned(bits),
                };
                Shape { name: text(name), size: bits as usize / 8, form: Form::Number(kind) }
            }
            (Debug::DebugTypePointer, [target, ..]) => {
                Shape { size: 8, form: Form::Pointer(inner(target)), ..Shape::default() }
            }
            (Debug::DebugTypeQualifier | Debug::DebugTypeTemplate, [base, ..]) => {
                Shape::clone(&inner(base))
            }
            (Debug::DebugTypedef, [name, base, ..]) => {
                Shape { name: text(name), ..Shape::clone(&inner(base)) }
            }
            (Debug::DebugTypeEnum, [name, _, _, _, _, _, size, ..]) => Shape {
                name: format!("enum {}", text(name)),
                size: number(size) / 8,
                form: Form::Opaque,
            },
            (Debug::DebugTypeVector, [lane, count]) => {
                let (lane, count) = (inner(lane), self.small(*count).clamp(1, 16) as usize);
                let size = lane.size * count.next_power_of_two();
                Shape {
                    name: format!("{}{count}", lane.name),
                    size,
                    form: Form::Vector(lane, count),
                }
            }
            // The lengths come first, and then lower bounds, which are nothing or zero.
            (Debug::DebugTypeArray, [element, bounds @ ..]) => {
                let length = |id| match self.values.get(id).and_then(|it| self.added(it, SUBRANGE))
                {
                    Some([_, _, count, ..]) => number(count),
                    _ => number(id),
                };
                let lengths = bounds.iter().take(32).map(length).filter(|length| *length > 0);
                lengths
                    .rfold(Shape::clone(&inner(element)), |shape, n| Shape::array(shape.into(), n))
            }
            (Debug::DebugTypeComposite, [name, tag, _, _, _, _, _, size, _, members @ ..]) => {
                let member = |id: &Id| {
                    let (name, ty, offset, bits) =
                        match (self.debug(*id)?, self.has_indirect_numbers) {
                            (
                                (Debug::DebugTypeMember, [name, ty, _, _, _, _, offset, bits, ..]),
                                false,
                            )
                            | (
                                (Debug::DebugTypeMember, [name, ty, _, _, _, offset, bits, ..]),
                                true,
                            ) => (text(name), ty, offset, Some(number(bits))),
                            ((Debug::DebugTypeInheritance, [base, offset, ..]), true) => {
                                (String::new(), base, offset, None)
                            }
                            _ => return None,
                        };
                    let shape = match (inner(ty), bits) {
                        (shape, Some(bits)) if shape.size == 0 => {
                            Arc::new(Shape { size: bits / 8, ..Shape::default() })
                        }
                        // A static member lies elsewhere, and a bit-field shares its bytes.
                        (shape, Some(bits)) if bits != 8 * shape.size => return None,
                        (shape, None) if matches!(&shape.form, Form::Record { members, .. } if members.is_empty()) =>
                        {
                            return None;
                        }
                        (shape, _) => shape,
                    };
                    Some(Member { name, offset: number(offset) / 8, shape })
                };
                let (is_union, members) =
                    (self.small(*tag) == UNION, members.iter().filter_map(member).collect());
                let name = format!("{} {}", if is_union { "union" } else { "struct" }, text(name));
                Shape { name, size: number(size) / 8, form: Form::Record { is_union, members } }
            }
            _ => Shape::default(),
        }
    }
}
