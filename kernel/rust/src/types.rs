//! The Rust types that cells send, with the offset and kind of each number in them.

mod dwarf;

use crate::Message;
use clbook_language::Type;
use clbook_report::{Code, Diagnostic, Result};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

/// Those that have been read, by the library and the address that `cl` names.
#[derive(Default)]
pub struct Types(HashMap<(OsString, usize), Type>);

impl Types {
    /// Takes the fields that stand for a type.
    pub fn take(&mut self, fields: &mut Message) -> Result<Type> {
        match self.0.entry((OsString::from_vec(fields.bytes()), fields.number())) {
            Entry::Occupied(known) => Ok(known.get().clone()),
            Entry::Vacant(new) => {
                let (library, address) = new.key();
                let library = std::fs::read(library).map_err(unreadable)?;
                let ty = dwarf::type_argument(&library, *address as u64)?;
                Ok(new.insert(with_vectors(ty)).clone())
            }
        }
    }
}

/// `[f32; 4]` is a `float4`. `[f32; 3]` is no `float3`, which takes the room of four.
fn with_vectors(ty: Type) -> Type {
    let Type::Array(element, length) = ty else { return ty };
    match with_vectors(*element) {
        Type::Scalar(lane) if length != 3 && Type::VECTOR_WIDTHS.contains(&length) => {
            Type::Vector(lane, length)
        }
        element => Type::Array(element.into(), length),
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::RustError, format!("cannot read the layout of this Rust type: {cause}"))
        .help("it comes from the cell's debugging information; if a `:build_env` or `:linker` removed that, restart the kernel and run the cells again without it")
}
