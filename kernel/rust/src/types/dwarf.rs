//! A type as rustc describes it in a library's debugging information.

use super::unreadable;
use clbook_language::{Field, Scalar, Struct, Type};
use clbook_report::{Code, Diagnostic, Result};
use gimli::{AttributeValue, DwAt, DwTag, EndianSlice, LittleEndian, UnitOffset, UnitRef};
use object::{Object, ObjectSection};
use std::sync::Arc;

type Bytes<'a> = EndianSlice<'a, LittleEndian>;

/// The type argument of the generic function at `address`.
pub fn type_argument(library: &[u8], address: u64) -> Result<Type> {
    let file = object::File::parse(library).map_err(unreadable)?;
    let section = |id: gimli::SectionId| {
        let data = file.section_by_name(id.name()).map_or(Ok(&[][..]), |section| section.data());
        data.map(|data| Bytes::new(data, LittleEndian))
    };
    let dwarf = gimli::Dwarf::load(section).map_err(unreadable)?;
    let mut headers = dwarf.units();
    while let Some(header) = headers.next().map_err(unreadable)? {
        let unit = dwarf.unit(header).map_err(unreadable)?;
        if let Some(at) = function_at(unit.unit_ref(&dwarf), address).map_err(unreadable)? {
            let function = Node { unit: unit.unit_ref(&dwarf), at };
            let root = function.child(gimli::DW_TAG_template_type_parameter)?.ty()?;
            return root.convert("")?.ok_or_else(|| foreign(&root.name(), "", "it has no bytes"));
        }
    }
    Err(unreadable("the cell's library does not describe it"))
}

fn function_at(unit: UnitRef<Bytes>, address: u64) -> gimli::Result<Option<UnitOffset>> {
    let mut entries = unit.entries();
    while let Some((_, entry)) = entries.next_dfs()? {
        if entry.tag() == gimli::DW_TAG_subprogram
            && let Some(start) = entry.attr_value(gimli::DW_AT_low_pc)?
            && unit.attr_address(start)? == Some(address)
        {
            return Ok(Some(entry.offset()));
        }
    }
    Ok(None)
}

#[derive(Clone, Copy)]
struct Node<'a> {
    unit: UnitRef<'a, Bytes<'a>>,
    at: UnitOffset,
}

impl<'a> Node<'a> {
    fn attribute(self, name: DwAt) -> Option<AttributeValue<Bytes<'a>>> {
        self.unit.entry(self.at).ok()?.attr_value(name).ok()?
    }

    fn name(self) -> String {
        let name = self.attribute(gimli::DW_AT_name).and_then(|it| self.unit.attr_string(it).ok());
        name.map(|name| name.to_string_lossy().into_owned()).unwrap_or_default()
    }

    fn number(self, name: DwAt) -> Result<usize> {
        let number = self.attribute(name).and_then(|value| value.udata_value());
        number.map(|it| it as usize).ok_or_else(|| unreadable("a size or an offset is missing"))
    }

    fn ty(self) -> Result<Self> {
        match self.attribute(gimli::DW_AT_type) {
            Some(AttributeValue::UnitRef(at)) => Ok(Node { at, ..self }),
            _ => Err(unreadable("a type is missing")),
        }
    }

    fn children(self, tag: DwTag) -> Result<Vec<Self>> {
        let mut tree = self.unit.entries_tree(Some(self.at)).map_err(unreadable)?;
        let (mut children, mut found) = (tree.root().map_err(unreadable)?.children(), Vec::new());
        while let Some(child) = children.next().map_err(unreadable)? {
            if child.entry().tag() == tag {
                found.push(Node { at: child.entry().offset(), ..self });
            }
        }
        Ok(found)
    }

    fn child(self, tag: DwTag) -> Result<Self> {
        self.children(tag)?.pop().ok_or_else(|| unreadable("its description is incomplete"))
    }

    /// `None` for a type with no bytes. `path` leads to it from the outermost type, as in `.at.x`.
    fn convert(self, path: &str) -> Result<Option<Type>> {
        const ANY_BITS: &str =
            "the device can write any bits, and not all of them are such a value";
        let (name, tag) = (self.name(), self.unit.entry(self.at).map_err(unreadable)?.tag());
        if tag == gimli::DW_TAG_pointer_type || name.starts_with(['&', '*']) {
            return Err(address(&name, path));
        }
        if tag == gimli::DW_TAG_array_type {
            let length = self.child(gimli::DW_TAG_subrange_type)?.number(gimli::DW_AT_count)?;
            let element = self.ty()?.convert(path)?.filter(|_| length > 0);
            return Ok(element.map(|element| Type::Array(element.into(), length)));
        }
        let size = self.number(gimli::DW_AT_byte_size)?;
        if size == 0 {
            return Ok(None);
        }
        if tag == gimli::DW_TAG_base_type {
            let fixed = name.replace("size", &(8 * size).to_string());
            return match Scalar::ALL.into_iter().find(|scalar| scalar.rust_name() == fixed) {
                Some(scalar) => Ok(Some(Type::Scalar(scalar))),
                None if name == "bool" || name == "char" => Err(foreign(&name, path, ANY_BITS)),
                None => Err(foreign(&name, path, "OpenCL C has no such number")),
            };
        }
        if tag == gimli::DW_TAG_enumeration_type
            || !self.children(gimli::DW_TAG_variant_part)?.is_empty()
            || name.starts_with("NonZero<")
            || name == "Nanoseconds"
        {
            return Err(foreign(&name, path, ANY_BITS));
        }
        let mut fields = Vec::new();
        for member in self.children(gimli::DW_TAG_member)? {
            let name = member.name();
            let index = name.strip_prefix("__").filter(|index| index.parse::<usize>().is_ok());
            let name = index.unwrap_or(&name).to_owned();
            if let Some(ty) = member.ty()?.convert(&format!("{path}.{name}"))? {
                let offset = member.number(gimli::DW_AT_data_member_location)?;
                fields.push(Field { name, offset, spelling: ty.to_string(), ty });
            }
        }
        let align = self.number(gimli::DW_AT_alignment)?;
        let is_union = tag == gimli::DW_TAG_union_type;
        Ok(Some(Type::Struct(Arc::new(Struct { name, size, align, is_union, fields }))))
    }
}

fn address(name: &str, path: &str) -> Diagnostic {
    let (what, help) = match path.strip_prefix('.') {
        Some(member) => (
            format!("the member `{member}`, a `{name}`,"),
            "put the values themselves in the struct, as an array, or pass them as a buffer of their own",
        ),
        None => (
            format!("`{name}`"),
            "pass a struct or a number itself, without `&`; put a slice's values in a `cl::buffer`",
        ),
    };
    let message = format!("{what} is an address on the host, which means nothing on the device");
    Diagnostic::error(Code::HostPointer, message).help(help)
}

fn foreign(name: &str, path: &str, reason: &str) -> Diagnostic {
    let place = path.strip_prefix('.').map(|member| format!(", which the member `{member}` holds"));
    let message =
        format!("the device has no type like Rust's `{name}`{}", place.unwrap_or_default());
    Diagnostic::error(Code::ArgumentType, message).because(reason).help(
        "use a number such as `u8`, `i32` or `f32`, an array of them, or a `#[repr(C)]` struct of those",
    )
}
