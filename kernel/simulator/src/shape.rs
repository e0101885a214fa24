//! Types as the source has them, with their names, for telling which part of a variable a byte is.

use crate::Number;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub name: String,
    /// 0 if it is not known.
    pub size: usize,
    pub form: Form,
}

#[derive(Clone, Debug, Default)]
pub enum Form {
    #[default]
    Opaque,
    Number(Number),
    Pointer(Arc<Shape>),
    Vector(Arc<Shape>, usize),
    Array(Arc<Shape>, usize),
    Record {
        is_union: bool,
        members: Vec<Member>,
    },
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub offset: usize,
    pub shape: Arc<Shape>,
}

/// The way from a whole to one of its parts.
#[derive(Default)]
pub struct Part {
    pub path: String,
    pub number: Option<Number>,
    /// What it points to, if it is a pointer.
    pub target: Option<Arc<Shape>>,
    /// It lies after the start of a union, or of an array that is a member. Programs copy those
    /// half filled.
    pub is_spare: bool,
}

impl Shape {
    pub fn array(element: Arc<Shape>, length: usize) -> Shape {
        let size = element.size.saturating_mul(length);
        Shape { name: element.name.clone(), size, form: Form::Array(element, length) }
    }

    /// As many elements as fit in so many bytes. One of unknown size counts as a byte.
    pub fn filling(element: &Arc<Shape>, size: usize) -> Arc<Shape> {
        let element = if element.size > 0 {
            element.clone()
        } else {
            Arc::new(Shape { size: 1, ..Shape::default() })
        };
        let length = size / element.size;
        Arc::new(Shape::array(element, length))
    }

    /// The member of this name and size, at any depth.
    pub fn member(&self, name: &str, size: usize) -> Option<Arc<Shape>> {
        let Form::Record { members, .. } = &self.form else { return None };
        let own = members.iter().find(|it| it.name == name && it.shape.size == size);
        own.map(|it| it.shape.clone())
            .or_else(|| members.iter().find_map(|it| it.shape.member(name, size)))
    }

    /// An array's lengths, and what lies under them all.
    pub fn flattened(&self) -> (Vec<usize>, &Shape) {
        let (mut lengths, mut shape) = (Vec::new(), self);
        while let Form::Array(element, length) = &shape.form {
            lengths.push(*length);
            shape = element;
        }
        (lengths, shape)
    }

    /// The part of `size` bytes at `offset`: an array if `is_array`, and otherwise never one.
    pub fn part(&self, mut offset: i64, size: usize, is_array: bool) -> Part {
        let (mut part, mut shape, mut is_member) = (Part::default(), self, false);
        loop {
            let (inner, start) = match &shape.form {
                Form::Array(..) if is_array && shape.size == size && !part.path.is_empty() => break,
                Form::Array(element, _) if element.size > 0 => {
                    let index = offset.div_euclid(element.size as i64);
                    part.path += &format!("[{index}]");
                    part.is_spare |= is_member && index > 0;
                    (element, index * element.size as i64)
                }
                // A struct that is only a pointer is still not that pointer.
                Form::Record { members, .. }
                    if !is_array
                        && offset == 0
                        && matches!(&members[..], [only] if only.shape.size == size && !matches!(only.shape.form, Form::Number(_) | Form::Vector(..) | Form::Opaque)) =>
                {
                    part.path += format!(".{}", members[0].name).trim_end_matches('.');
                    (&members[0].shape, 0)
                }
                _ if !is_array && size >= shape.size
                    || !(0..shape.size as i64).contains(&offset) =>
                {
                    break;
                }
                Form::Vector(lane, count) if size <= lane.size => {
                    let index = offset as usize / lane.size;
                    part.path += &match count {
                        ..=4 => format!(".{}", ["x", "y", "z", "w"][index % 4]),
                        _ => format!(".s{index:x}"),
                    };
                    (lane, (index * lane.size) as i64)
                }
                Form::Record { is_union, members } => {
                    let holds = |it: &&Member| {
                        (it.offset..it.offset + it.shape.size).contains(&(offset as usize))
                    };
                    let Some(member) = members.iter().find(holds) else { break };
                    part.path += format!(".{}", member.name).trim_end_matches('.');
                    part.is_spare |= *is_union && offset > 0;
                    is_member = true;
                    (&member.shape, member.offset as i64)
                }
                _ => break,
            };
            (shape, offset) = (inner, offset - start);
        }
        match &shape.form {
            Form::Number(number) => part.number = Some(*number),
            Form::Pointer(target) => part.target = Some(target.clone()),
            _ => {}
        }
        part
    }

    /// Sets each byte that is not padding.
    pub fn mark_values(&self, bytes: &mut [bool]) {
        let end = if self.size == 0 { bytes.len() } else { self.size.min(bytes.len()) };
        match &self.form {
            Form::Array(element, _) if element.size > 0 => {
                bytes.chunks_mut(element.size).for_each(|chunk| element.mark_values(chunk))
            }
            Form::Vector(lane, count) => bytes[..end.min(lane.size * count)].fill(true),
            Form::Record { members, .. } => {
                for member in members.iter().filter(|it| it.offset < end) {
                    let stop = end.min(member.offset + member.shape.size);
                    member.shape.mark_values(&mut bytes[member.offset..stop]);
                }
            }
            _ => bytes[..end].fill(true),
        }
    }
}
