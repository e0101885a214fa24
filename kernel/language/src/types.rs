//! The types of a buffer's elements, laid out as the device has them.

use crate::Scalar;
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    Vector(Scalar, usize),
    Array(Box<Type>, usize),
    Struct(Arc<Struct>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    pub name: String,
    pub size: usize,
    pub align: usize,
    pub is_union: bool,
    /// As they are declared, which for a Rust struct need not be the order of their offsets.
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    /// A pointer counts as the unsigned integer of its size.
    pub ty: Type,
    /// The type as the program spells it.
    pub spelling: String,
}

/// One number inside an element, such as `.position.x`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leaf {
    pub offset: usize,
    pub scalar: Scalar,
}

impl Type {
    pub const VECTOR_WIDTHS: [usize; 5] = [2, 3, 4, 8, 16];

    /// One of OpenCL's own scalar and vector types.
    pub fn named(name: &str) -> Option<Type> {
        let base = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let scalar = Scalar::ALL.into_iter().find(|scalar| scalar.name() == base)?;
        match &name[base.len()..] {
            "" => Some(Type::Scalar(scalar)),
            width => Self::VECTOR_WIDTHS
                .into_iter()
                .find(|n| n.to_string() == width)
                .map(|n| Type::Vector(scalar, n)),
        }
    }

    /// An array of these, with sides from the outermost.
    pub fn in_array(&self, sides: &[usize]) -> Type {
        sides.iter().rfold(self.clone(), |inner, side| Type::Array(inner.into(), *side))
    }

    pub fn builtin_names() -> Vec<String> {
        let vectors = |s| Self::VECTOR_WIDTHS.map(|n| Type::Vector(s, n));
        let types = Scalar::ALL
            .into_iter()
            .flat_map(|s| std::iter::once(Type::Scalar(s)).chain(vectors(s)));
        types.map(|ty| ty.to_string()).collect()
    }

    pub fn size(&self) -> usize {
        match self {
            Type::Scalar(scalar) => scalar.size(),
            // A 3-vector takes the room of four.
            Type::Vector(scalar, n) => scalar.size() * n.next_power_of_two(),
            Type::Array(element, n) => element.size().saturating_mul(*n),
            Type::Struct(layout) => layout.size,
        }
    }

    /// How many parts braces around this type can hold.
    pub fn part_count(&self) -> usize {
        match self {
            Type::Scalar(_) => 1,
            Type::Vector(_, n) | Type::Array(_, n) => *n,
            Type::Struct(layout) => layout.fields.len(),
        }
    }

    /// A part's offset and type.
    pub fn part(&self, index: usize) -> (usize, Type) {
        match self {
            Type::Scalar(scalar) | Type::Vector(scalar, _) => {
                (index * scalar.size(), Type::Scalar(*scalar))
            }
            Type::Array(element, _) => (index * element.size(), (**element).clone()),
            Type::Struct(layout) => (layout.fields[index].offset, layout.fields[index].ty.clone()),
        }
    }

    /// What follows the whole's name to name a part: `.x`, `[2]`, `.mass`.
    pub fn part_name(&self, index: usize) -> String {
        match self {
            Type::Scalar(_) => String::new(),
            Type::Vector(_, ..=4) => format!(".{}", ["x", "y", "z", "w"][index]),
            Type::Vector(..) => format!(".s{index:x}"),
            Type::Array(..) => format!("[{index}]"),
            Type::Struct(layout) => format!(".{}", layout.fields[index].name),
        }
    }

    /// Every number in the type, without the padding between them.
    pub fn leaves(&self) -> Vec<Leaf> {
        if let Type::Scalar(scalar) = self {
            return vec![Leaf { offset: 0, scalar: *scalar }];
        }
        let within = |index| {
            let (offset, ty) = self.part(index);
            ty.leaves().into_iter().map(move |leaf| Leaf { offset: offset + leaf.offset, ..leaf })
        };
        (0..self.part_count()).flat_map(within).collect()
    }

    pub fn leaf_count(&self) -> usize {
        match self {
            Type::Array(element, n) => element.leaf_count().saturating_mul(*n),
            Type::Struct(layout) => {
                layout.fields.iter().map(|it| it.ty.leaf_count()).fold(0, usize::saturating_add)
            }
            _ => self.part_count(),
        }
    }

    /// What follows the whole's name to name one of its leaves: `.position.x`.
    pub fn leaf_name(&self, mut leaf: usize) -> String {
        let mut index = 0;
        match self {
            Type::Scalar(_) => return String::new(),
            Type::Array(element, _) => {
                (index, leaf) = (leaf / element.leaf_count(), leaf % element.leaf_count())
            }
            _ => {
                while let Some(later) = leaf.checked_sub(self.part(index).1.leaf_count()) {
                    (index, leaf) = (index + 1, later);
                }
            }
        }
        self.part_name(index) + &self.part(index).1.leaf_name(leaf)
    }

    /// A value as a directive would spell it, with `…` for the rest of a long one.
    pub fn format(&self, bytes: &[u8]) -> String {
        const MOST_NUMBERS: usize = 1024;
        self.format_within(bytes, &mut { MOST_NUMBERS })
    }

    fn format_within(&self, bytes: &[u8], room: &mut usize) -> String {
        const MOST_PARTS: usize = 32;
        if let Type::Scalar(scalar) = self {
            *room -= 1;
            return scalar.format(scalar.read(bytes));
        }
        let parts = (0..self.part_count().min(MOST_PARTS)).map(|index| self.part(index));
        let mut texts: Vec<String> = parts
            .map_while(|(offset, ty)| (*room > 0).then(|| ty.format_within(&bytes[offset..], room)))
            .collect();
        texts.extend((self.part_count() > texts.len()).then(|| "…".to_owned()));
        format!("{{{}}}", texts.join(", "))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Scalar(scalar) => f.write_str(scalar.name()),
            Type::Vector(scalar, n) => write!(f, "{}{n}", scalar.name()),
            Type::Array(element, n) => {
                let element = element.to_string();
                let (base, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                write!(f, "{base}[{n}]{inner}")
            }
            Type::Struct(layout) => f.write_str(&layout.name),
        }
    }
}
