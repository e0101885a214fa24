//! The host's twin of a device type, in which padding is spelt out so that no compiler decides it.

use crate::names::Names;
use clbook_language::{Number, Scalar, Struct, Type};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone)]
pub enum Shape {
    Number(Scalar),
    Vector(Scalar, usize),
    Array(Box<Shape>, usize),
    Record(Rc<Record>),
}

pub struct Record {
    pub name: String,
    pub device: Arc<Struct>,
    /// Whether a member lies where the host's compiler would not put it.
    pub packed: bool,
    pub members: Vec<Member>,
}

pub struct Member {
    pub name: String,
    pub offset: usize,
    pub shape: Shape,
    pub is_padding: bool,
}

/// The structs that a program defines, each after those that it holds.
#[derive(Default)]
pub struct Records {
    pub all: Vec<Rc<Record>>,
    names: Names,
}

impl Records {
    pub fn shape(&mut self, ty: &Type) -> Shape {
        match ty {
            Type::Scalar(scalar) => Shape::Number(*scalar),
            Type::Vector(lane, n) => Shape::Vector(*lane, *n),
            Type::Array(element, n) => Shape::Array(self.shape(element).into(), *n),
            Type::Struct(device) => Shape::Record(self.record(device)),
        }
    }

    fn record(&mut self, device: &Arc<Struct>) -> Rc<Record> {
        if let Some(known) = self.all.iter().find(|record| record.device == *device) {
            return known.clone();
        }
        let members = self.members(device);
        let misplaced = |member: &Member| {
            let align = member.shape.align();
            !member.offset.is_multiple_of(align) || !device.size.is_multiple_of(align)
        };
        let (name, packed) = (self.names.record(&device.name), members.iter().any(misplaced));
        let record = Rc::new(Record { name, device: device.clone(), packed, members });
        self.all.push(record.clone());
        record
    }

    fn members(&mut self, device: &Struct) -> Vec<Member> {
        let bytes = |name, offset, end: usize, is_padding| {
            let shape = Shape::Array(Shape::Number(Scalar::UChar).into(), end - offset);
            Member { name, offset, shape, is_padding }
        };
        if device.is_union {
            return vec![bytes("bytes".to_owned(), 0, device.size, false)];
        }
        let (mut members, mut names, mut end) = (Vec::new(), Names::default(), 0);
        let mut own = Vec::from_iter(device.fields.iter().map(|it| (it, names.snake(&it.name))));
        own.sort_by_key(|(field, _)| field.offset);
        for (field, name) in own {
            if field.offset > end {
                members.push(bytes(names.snake("padding"), end, field.offset, true));
            }
            let shape = self.shape(&field.ty);
            members.push(Member { name, offset: field.offset, shape, is_padding: false });
            end = field.offset + field.ty.size();
        }
        if device.size > end {
            members.push(bytes(names.snake("padding"), end, device.size, true));
        }
        members
    }
}

impl Record {
    pub fn shown(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| !member.is_padding)
    }

    pub fn comment(&self) -> String {
        format!("The kernel's `{}`, byte for byte as the device lays it out.", self.device.name)
    }
}

impl Shape {
    pub fn size(&self) -> usize {
        match self {
            Shape::Number(scalar) => scalar.size(),
            Shape::Vector(lane, n) => lane.size() * n.next_power_of_two(),
            Shape::Array(element, n) => element.size() * n,
            Shape::Record(record) => record.device.size,
        }
    }

    /// In C, whose vectors ask for more than Rust's arrays.
    fn align(&self) -> usize {
        match self {
            Shape::Number(_) | Shape::Vector(..) => self.size(),
            Shape::Array(element, _) => element.align(),
            Shape::Record(record) if record.packed => 1,
            Shape::Record(record) => {
                record.members.iter().map(|member| member.shape.align()).max().unwrap_or(1)
            }
        }
    }

    /// How many numbers there are in a value, apart from padding.
    pub fn numbers(&self) -> usize {
        match self {
            Shape::Number(_) => 1,
            Shape::Vector(_, n) => *n,
            Shape::Array(element, n) => element.numbers() * n,
            Shape::Record(record) => record.shown().map(|member| member.shape.numbers()).sum(),
        }
    }

    /// Whether a literal gives exactly these bytes, which it does not for a NaN with a payload.
    pub fn can_spell(&self, bytes: &[u8]) -> bool {
        match self {
            Shape::Number(scalar @ (Scalar::Float | Scalar::Double)) => {
                let mut plain = vec![0; scalar.size()];
                let x = scalar.read(bytes).as_f64();
                let written = scalar.write(Number::Float(f64::NAN.copysign(x)), &mut plain);
                !x.is_nan() || written.is_ok() && bytes.starts_with(&plain)
            }
            Shape::Number(_) => true,
            _ => self.parts(bytes).iter().all(|(shape, bytes)| shape.can_spell(bytes)),
        }
    }

    /// The lanes, elements or members of a value. A 3-vector has a fourth lane.
    pub fn parts<'a>(&self, bytes: &'a [u8]) -> Vec<(Shape, &'a [u8])> {
        let repeated = |shape: &Shape| {
            bytes[..self.size()].chunks(shape.size()).map(|bytes| (shape.clone(), bytes)).collect()
        };
        let placed = |member: &Member| {
            (member.shape.clone(), &bytes[member.offset..][..member.shape.size()])
        };
        match self {
            Shape::Number(_) => Vec::new(),
            Shape::Vector(lane, _) => repeated(&Shape::Number(*lane)),
            Shape::Array(element, _) => repeated(element),
            Shape::Record(record) => record.members.iter().map(placed).collect(),
        }
    }

    pub fn holds(&self, is_wanted: fn(Scalar) -> bool) -> bool {
        match self {
            Shape::Number(scalar) | Shape::Vector(scalar, _) => is_wanted(*scalar),
            Shape::Array(element, _) => element.holds(is_wanted),
            Shape::Record(record) => record.shown().any(|member| member.shape.holds(is_wanted)),
        }
    }
}

/// A number as both languages spell it, but for `suffix` after a `float`.
/// `special` has the names of NaN and infinity. A `half` is given by its bits.
pub fn number(scalar: Scalar, bytes: &[u8], suffix: &str, special: [&str; 2]) -> String {
    match (scalar, scalar.read(bytes)) {
        (Scalar::Half, _) => format!("{:#06x}", u16::from_le_bytes([bytes[0], bytes[1]])),
        (_, Number::Int(n)) => n.to_string(),
        (_, Number::Float(x)) if !x.is_finite() => {
            let sign = if x.is_sign_negative() { "-" } else { "" };
            format!("{sign}{}", special[usize::from(x.is_infinite())])
        }
        (Scalar::Float, Number::Float(x)) => format!("{:?}{suffix}", x as f32),
        (_, Number::Float(x)) => format!("{x:?}"),
    }
}
