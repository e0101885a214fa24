//! SPIR-V's types, laid out as OpenCL does.

use super::{Id, Instruction, Module, Result, malformed, unsupported};
use crate::Space;
use rspirv::spirv::{Decoration, Op, StorageClass};

/// In one value. A larger array is fine in memory.
const MOST_LEAVES: usize = 1 << 16;
const LARGEST: usize = 1 << 40;
const DEEPEST: usize = 256;

#[derive(Clone, Debug)]
pub enum Type {
    Void,
    Bool,
    Int(u32),
    Float(u32),
    /// A generic one has no space.
    Pointer(Option<Space>, Id),
    Vector(Id, usize),
    Array(Id, usize),
    /// Each member's offset and type.
    Struct(Vec<(usize, Id)>),
    /// With its number of coordinates, if it is one of the kinds that can be passed.
    Image(Option<usize>),
    Sampler,
    /// An event, a pipe and the like.
    Handle,
}

pub(super) struct Layout {
    ty: Type,
    size: usize,
    alignment: usize,
    leaves: usize,
    depth: usize,
}

/// One number or pointer in a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leaf {
    pub offset: usize,
    pub size: usize,
}

impl Module {
    pub(super) fn declare_type(&mut self, it: &Instruction) -> Result<()> {
        let plain =
            |ty, size| Layout { ty, size, alignment: size.max(1), leaves: size.min(1), depth: 0 };
        let bytes = |bits: u32| match bits {
            8 | 16 | 32 | 64 => Ok(bits as usize / 8),
            _ => Err(unsupported(format!("numbers of {bits} bits"))),
        };
        let layout = match it.op {
            Op::TypeVoid | Op::TypeFunction | Op::TypeOpaque => plain(Type::Void, 0),
            Op::TypeBool => plain(Type::Bool, 1),
            Op::TypeInt => plain(Type::Int(it.word(0)?), bytes(it.word(0)?)?),
            Op::TypeFloat => plain(Type::Float(it.word(0)?), bytes(it.word(0)?)?),
            Op::TypePointer => plain(Type::Pointer(space(it.word(0)?), it.word(1)?), 8),
            Op::TypeForwardPointer => {
                self.types.entry(it.word(0)?).or_insert(plain(Type::Pointer(None, 0), 8));
                return Ok(());
            }
            Op::TypeVector => {
                let (lane, count) = (self.layout(it.word(0)?)?, it.word(1)? as usize);
                if lane.leaves != 1 || lane.depth > 0 || !(2..=16).contains(&count) {
                    return Err(malformed("an impossible vector"));
                }
                let whole =
                    plain(Type::Vector(it.word(0)?, count), lane.size * count.next_power_of_two());
                Layout { leaves: count, depth: 1, ..whole }
            }
            Op::TypeArray => {
                let (element, length) =
                    (self.layout(it.word(0)?)?, self.integer(it.word(1)?)? as usize);
                Layout {
                    ty: Type::Array(it.word(0)?, length),
                    size: element.size.saturating_mul(length),
                    alignment: element.alignment,
                    leaves: element.leaves.saturating_mul(length),
                    depth: element.depth + 1,
                }
            }
            Op::TypeStruct => self.lay_out_struct(it)?,
            Op::TypeImage => {
                let is_plain = it.word(2)? == 0 && it.word(3)? == 0 && it.word(1)? <= 2;
                plain(Type::Image(is_plain.then_some(it.word(1)? as usize + 1)), 8)
            }
            Op::TypeSampledImage => {
                Layout { leaves: 2, ..plain(self.ty(it.word(0)?)?.clone(), 16) }
            }
            Op::TypeSampler => plain(Type::Sampler, 8),
            _ => plain(Type::Handle, 8),
        };
        if layout.size > LARGEST || layout.depth > DEEPEST {
            return Err(unsupported("a type that is too large"));
        }
        match self.types.insert(it.id, layout).map(|before| before.ty) {
            None | Some(Type::Pointer(None, 0)) if it.op == Op::TypePointer => Ok(()),
            None => Ok(()),
            Some(_) => Err(malformed("a type that is defined twice")),
        }
    }

    fn lay_out_struct(&self, it: &Instruction) -> Result<Layout> {
        let is_packed = self.has(it.id, Decoration::CPacked);
        let (mut members, mut size, mut alignment, mut leaves, mut depth) =
            (Vec::new(), 0, 1, 0, 0);
        for &ty in &it.words {
            let member = self.layout(ty)?;
            let own = if is_packed { 1 } else { member.alignment };
            let offset = usize::next_multiple_of(size, own);
            members.push((offset, ty));
            (size, alignment) = (offset + member.size, own.max(alignment));
            (leaves, depth) = (member.leaves.saturating_add(leaves), depth.max(member.depth + 1));
        }
        let size = size.next_multiple_of(alignment);
        Ok(Layout { ty: Type::Struct(members), size, alignment, leaves, depth })
    }

    fn layout(&self, ty: Id) -> Result<&Layout> {
        self.types.get(&ty).ok_or_else(|| malformed("an undefined type"))
    }

    pub(crate) fn ty(&self, ty: Id) -> Result<&Type> {
        Ok(&self.layout(ty)?.ty)
    }

    pub(crate) fn size(&self, ty: Id) -> Result<usize> {
        Ok(self.layout(ty)?.size)
    }

    pub(crate) fn alignment(&self, ty: Id) -> Result<usize> {
        Ok(self.layout(ty)?.alignment)
    }

    pub(crate) fn leaf_count(&self, ty: Id) -> Result<usize> {
        let count = self.layout(ty)?.leaves;
        (count <= MOST_LEAVES)
            .then_some(count)
            .ok_or_else(|| unsupported("a value that is too large"))
    }

    pub(crate) fn pointee(&self, pointer: Id) -> Result<(Option<Space>, Id)> {
        match self.ty(pointer)? {
            Type::Pointer(space, target) => Ok((*space, *target)),
            _ => Err(malformed("a value in place of a pointer")),
        }
    }

    /// The type itself, or that of a vector's lanes.
    pub(crate) fn lane(&self, ty: Id) -> Result<&Type> {
        match self.ty(ty)? {
            Type::Vector(lane, _) => self.ty(*lane),
            other => Ok(other),
        }
    }

    pub(crate) fn bits(&self, ty: Id) -> Result<u32> {
        Ok(match self.lane(ty)? {
            Type::Bool => 8,
            Type::Int(bits) | Type::Float(bits) => *bits,
            _ => 64,
        })
    }

    /// A part's offset and type, and how many leaves come before it.
    pub(crate) fn part(&self, ty: Id, index: usize) -> Result<(usize, Id, usize)> {
        match self.ty(ty)? {
            Type::Vector(part, count) | Type::Array(part, count) if index < *count => {
                let layout = self.layout(*part)?;
                Ok((index * layout.size, *part, index * layout.leaves))
            }
            Type::Struct(members) if index < members.len() => {
                let before = members[..index].iter().map(|(_, ty)| Ok(self.layout(*ty)?.leaves));
                Ok((members[index].0, members[index].1, before.sum::<Result<_>>()?))
            }
            _ => Err(malformed("a part that its type lacks")),
        }
    }

    pub(crate) fn leaves(&self, ty: Id) -> Result<Vec<Leaf>> {
        let mut leaves = Vec::with_capacity(self.leaf_count(ty)?);
        self.collect_leaves(ty, 0, &mut leaves).map(|()| leaves)
    }

    fn collect_leaves(&self, ty: Id, offset: usize, leaves: &mut Vec<Leaf>) -> Result<()> {
        let layout = self.layout(ty)?;
        match &layout.ty {
            _ if layout.leaves == 0 => Ok(()),
            Type::Vector(part, count) | Type::Array(part, count) => {
                (0..*count).try_for_each(|at| {
                    self.collect_leaves(*part, offset + at * self.size(*part)?, leaves)
                })
            }
            Type::Struct(members) => members
                .iter()
                .try_for_each(|(at, ty)| self.collect_leaves(*ty, offset + at, leaves)),
            _ => {
                leaves.push(Leaf { offset, size: layout.size });
                Ok(())
            }
        }
    }
}

fn space(class: u32) -> Option<Space> {
    Some(match StorageClass::from_u32(class)? {
        StorageClass::Generic => return None,
        StorageClass::Function | StorageClass::Private => Space::Private,
        StorageClass::Workgroup => Space::Local,
        StorageClass::UniformConstant | StorageClass::Input => Space::Constant,
        _ => Space::Global,
    })
}
