//! Types as a program spells them, before any device has laid them out.

use clbook_language::{Scalar, Type};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Space {
    #[default]
    Private,
    Global,
    Local,
    Constant,
}

impl Space {
    pub fn named(word: &str) -> Option<Space> {
        let all = [Space::Private, Space::Global, Space::Local, Space::Constant];
        all.into_iter().find(|space| space.name() == word.trim_start_matches("__"))
    }

    pub fn name(self) -> &'static str {
        match self {
            Space::Private => "private",
            Space::Global => "global",
            Space::Local => "local",
            Space::Constant => "constant",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum CType {
    Void,
    Bool,
    Scalar(Scalar),
    /// `size_t` and its kin, whose width is the device's.
    Size {
        signed: bool,
    },
    Vector(Scalar, usize),
    Pointer(Arc<CType>, Space),
    Array(Arc<CType>, Option<usize>),
    /// An index into [`crate::Model::records`].
    Record(usize),
    /// An image or a sampler, by name.
    Opaque(&'static str),
    /// A name that the program does not define: the driver's, as `event_t` is, or a slip. It says
    /// how a declaration is spelt, and no more, so a value of it is `Unknown`.
    Foreign(Arc<str>),
    #[default]
    Unknown,
}

impl CType {
    pub const INT: CType = CType::Scalar(Scalar::Int);
    pub const IMAGE: CType = CType::Opaque("image2d_t");
    pub const VOLUME: CType = CType::Opaque("image3d_t");
    pub const SAMPLER: CType = CType::Opaque("sampler_t");

    pub fn builtin(name: &str) -> Option<CType> {
        Some(match name {
            "void" => CType::Void,
            "bool" | "_Bool" => CType::Bool,
            "image2d_t" => CType::IMAGE,
            "image3d_t" => CType::VOLUME,
            "sampler_t" => CType::SAMPLER,
            "size_t" | "uintptr_t" => CType::Size { signed: false },
            "ptrdiff_t" | "intptr_t" => CType::Size { signed: true },
            _ => match Type::named(name.strip_prefix("atomic_").unwrap_or(name))? {
                Type::Scalar(scalar) => CType::Scalar(scalar),
                Type::Vector(scalar, n) => CType::Vector(scalar, n),
                _ => return None,
            },
        })
    }

    /// The scalar, or the vector's lane, with `size_t` taken to be 64 bits wide.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            CType::Bool => Some(Scalar::UChar),
            CType::Scalar(scalar) | CType::Vector(scalar, _) => Some(*scalar),
            CType::Size { signed } => Some(if *signed { Scalar::Long } else { Scalar::ULong }),
            _ => None,
        }
    }

    /// What `*x` or `x[0]` would be.
    pub fn target(&self) -> Option<&CType> {
        match self {
            CType::Pointer(target, _) | CType::Array(target, _) => Some(target),
            _ => None,
        }
    }

    /// The type under all of an array's dimensions, and how many of it there are.
    pub fn flattened(&self) -> (&CType, Option<usize>) {
        match self {
            CType::Array(element, length) => {
                let (base, inner) = element.flattened();
                (base, length.zip(inner).map(|(a, b)| a.saturating_mul(b)))
            }
            _ => (self, Some(1)),
        }
    }

    /// The type under all of its pointers and dimensions.
    pub fn innermost(&self) -> &CType {
        std::iter::successors(Some(self), |ty| ty.target()).last().unwrap_or(self)
    }

    /// Whether anything is known of it but its name.
    pub fn is_known(&self) -> bool {
        !matches!(self, CType::Foreign(_) | CType::Unknown)
    }

    /// The result of arithmetic on two values.
    pub(crate) fn combined(&self, other: &CType) -> CType {
        match (self, other) {
            (CType::Unknown, _) | (_, CType::Unknown) => CType::Unknown,
            (a, b) if a.target().is_some() && b.target().is_some() => CType::Size { signed: true },
            (wide @ (CType::Vector(..) | CType::Pointer(..) | CType::Array(..)), _)
            | (_, wide @ (CType::Vector(..) | CType::Pointer(..) | CType::Array(..))) => {
                wide.clone()
            }
            (a, b) => match a.scalar().zip(b.scalar()) {
                Some((x, y)) if x.max(y) < Scalar::Int => CType::INT,
                Some((x, y)) => if x >= y { a } else { b }.clone(),
                None => CType::Unknown,
            },
        }
    }
}
