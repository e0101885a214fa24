//! Whether a Rust type has each number where the device's type has it.
//!
//! Members may be named and nested differently, and a Rust member may fill the device's padding.

use super::wrong;
use clbook_language::{Buffer, Field, Scalar, Struct, Type};
use clbook_report::{Diagnostic, Result};

/// `ours` is Rust's and `theirs` the device's.
pub fn compare(ours: &Type, theirs: &Type) -> Result<()> {
    let sizes = format!(
        "Rust's `{ours}` has {} bytes, but the device's `{theirs}` has {}",
        ours.size(),
        theirs.size()
    );
    let is_resized = ours.size() != theirs.size();
    let message = if let Some(Moved { member, at, wanted }) = moved(ours, theirs) {
        let member = member.trim_start_matches('.');
        format!(
            "`{member}` is at byte {at} of Rust's `{ours}`, but at byte {wanted} of the device's `{theirs}`"
        )
    } else if is_resized {
        return Err(explained(wrong(sizes), ours, theirs));
    } else if let Some(wanted) = unmatched(ours, theirs, 0) {
        let found = number_over(ours, wanted.offset).map_or("padding there".to_owned(), |found| {
            format!("{} at byte {}", found.describe(found.scalar.rust_name()), found.offset)
        });
        format!(
            "the device's `{theirs}` has {} at byte {}, but Rust's `{ours}` has {found}",
            wanted.describe(wanted.scalar.name()),
            wanted.offset
        )
    } else {
        return Ok(());
    };
    let message = if is_resized {
        format!("{message}, and they have {} and {} bytes", ours.size(), theirs.size())
    } else {
        message
    };
    Err(explained(wrong(message), ours, theirs))
}

fn explained(error: Diagnostic, ours: &Type, theirs: &Type) -> Diagnostic {
    let reason = if has_reordered(ours) {
        "Rust reorders the members of a tuple, and of a struct with no `#[repr(C)]`"
    } else if ours.size() != theirs.size() {
        "the device aligns each vector to its own size, and a 3-vector takes the room of four"
    } else {
        "the bytes travel as they are, and nothing converts or rearranges them"
    };
    let offsets = match theirs {
        Type::Struct(_) => format!("; `%layout {theirs}` shows every offset"),
        _ => String::new(),
    };
    error.because(reason).help(format!(
        "use a `#[repr(C)]` struct with the same members, types and padding, in the same order{offsets}"
    ))
}

/// As [`compare`], where either side may be a run of plain numbers, as long as the other's struct.
pub fn compare_elements(ours: &Type, theirs: &Type) -> Result<()> {
    let run = |plain: &Type, size: usize| match plain {
        Type::Struct(_) => plain.clone(),
        Type::Vector(lane, n) if *n != 3 && !size.is_multiple_of(plain.size()) => {
            Type::Array(Type::Scalar(*lane).into(), size.div_ceil(lane.size()))
        }
        _ if size <= plain.size() => plain.clone(),
        _ => Type::Array(plain.clone().into(), size.div_ceil(plain.size())),
    };
    let (ours, theirs) = (innermost(ours), innermost(theirs));
    compare(&run(ours, theirs.size()), &run(theirs, ours.size()))
}

/// Refuses Rust's rows if each would start somewhere else in an element of the kernel's. The rows
/// of a `%buffer` are only a shape, and lesson 11 relies on that.
pub fn check_rows(buffer: &Buffer, wanted: &Type) -> Result<()> {
    let (Some(columns), name) = (buffer.columns(), &buffer.name) else { return Ok(()) };
    let row = columns * buffer.element.size();
    let help = match (&buffer.element, wanted) {
        _ if !buffer.from_rust || row.is_multiple_of(wanted.size()) => return Ok(()),
        (Type::Scalar(lane), Type::Vector(_, n)) if *n == 3 || columns == 3 => {
            format!(
                "give each row {} numbers; for packed triples, take a `{} *` and use `vload3`",
                n.next_power_of_two(),
                lane.name()
            )
        }
        (Type::Scalar(lane), Type::Struct(_))
            if wanted.leaf_count() * lane.size() < wanted.size() =>
        {
            format!("`%layout {wanted}` shows its padding: give each row the same")
        }
        _ => return Ok(()),
    };
    Err(wrong(format!(
        "the second row of `{name}` starts at byte {row}, but the second `{wanted}` at byte {}",
        wanted.size()
    ))
    .because("a vector takes the room of 2, 4, 8 or 16 numbers, and is aligned to that size")
    .help(help))
}

/// What an array, or an array of arrays, is made of.
pub fn innermost(ty: &Type) -> &Type {
    if let Type::Array(element, _) = ty { innermost(element) } else { ty }
}

struct Moved {
    member: String,
    at: usize,
    wanted: usize,
}

/// A member that is not where its counterpart is. That is the member of the same name or, if Rust
/// has reordered them, the one that is declared in the same place.
fn moved(ours: &Type, theirs: &Type) -> Option<Moved> {
    let layout = match (ours, theirs) {
        (Type::Array(ours, _), Type::Array(theirs, _)) => {
            let inner = moved(ours, theirs)?;
            return Some(Moved { member: format!("[0]{}", inner.member), ..inner });
        }
        (_, Type::Struct(theirs)) if theirs.is_union => return None,
        (Type::Struct(ours), _) if !ours.is_union => ours,
        _ => return None,
    };
    let parts = named_parts(theirs);
    let members = layout.fields.iter().filter(|field| !is_padding(&field.name));
    members.enumerate().find_map(|(position, field)| {
        let counterpart = (parts.iter().find(|part| plain(&part.name) == plain(&field.name)))
            .or_else(|| parts.get(position).filter(|_| is_reordered(layout)))
            .or_else(|| {
                let place = |field: &Field| (field.offset, field.ty.size());
                parts.iter().find(|part| place(part) == place(field))
            });
        let inner = match counterpart {
            Some(part) if part.offset != field.offset => {
                Moved { member: String::new(), at: field.offset, wanted: part.offset }
            }
            Some(part) => {
                let Moved { member, at, wanted } = moved(&field.ty, &part.ty)?;
                Moved { member, at: at + field.offset, wanted: wanted + field.offset }
            }
            None if field.ty.size() == theirs.size() => moved(&field.ty, theirs)?,
            None => return None,
        };
        Some(Moved { member: format!(".{}{}", field.name, inner.member), ..inner })
    })
}

/// A struct's members or a vector's lanes, without written-out padding.
fn named_parts(ty: &Type) -> Vec<Field> {
    let part = |index| {
        let (name, (offset, ty)) = (ty.part_name(index).split_off(1), ty.part(index));
        Field { name, offset, ty, spelling: String::new() }
    };
    let count = if matches!(ty, Type::Struct(_) | Type::Vector(..)) { ty.part_count() } else { 0 };
    (0..count).map(part).filter(|field| !is_padding(&field.name)).collect()
}

/// `maxSpeed` and `max_speed` are one name.
fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

fn is_padding(name: &str) -> bool {
    let name = plain(name);
    ["pad", "padding", "unused", "reserved"].contains(&name.trim_end_matches(char::is_numeric))
}

fn is_reordered(layout: &Struct) -> bool {
    !layout.fields.is_sorted_by_key(|field| field.offset)
}

fn has_reordered(ty: &Type) -> bool {
    matches!(innermost(ty), Type::Struct(layout)
        if is_reordered(layout) || layout.fields.iter().any(|field| has_reordered(&field.ty)))
}

/// One number in a type.
struct Located {
    member: String,
    offset: usize,
    scalar: Scalar,
}

impl Located {
    /// As seen from the type whose part `index` holds it.
    fn within(self, whole: &Type, index: usize) -> Located {
        Located { member: whole.part_name(index) + &self.member, ..self }
    }

    fn describe(&self, kind: &str) -> String {
        format!("the `{kind}` `{}`", self.member.trim_start_matches('.'))
    }
}

/// The first number of `theirs`, which starts at `start`, that `ours` lacks. One member of a union is enough.
fn unmatched(ours: &Type, theirs: &Type, start: usize) -> Option<Located> {
    let in_part = |index| {
        let (offset, part) = theirs.part(index);
        Some(unmatched(ours, &part, start + offset)?.within(theirs, index))
    };
    let mut parts = 0..theirs.part_count();
    match theirs {
        Type::Scalar(scalar) => (!holds(ours, start, *scalar)).then(|| Located {
            member: String::new(),
            offset: start,
            scalar: *scalar,
        }),
        Type::Struct(layout) if layout.is_union => {
            parts.map(in_part).collect::<Option<Vec<_>>>()?.into_iter().next()
        }
        Type::Struct(layout) => {
            parts.filter(|index| !is_padding(&layout.fields[*index].name)).find_map(in_part)
        }
        _ => parts.find_map(in_part),
    }
}

/// The indices of the parts that cover a byte. Only a union has several.
fn parts_over(ty: &Type, offset: usize) -> Vec<usize> {
    let covers = |field: &Field| (field.offset..field.offset + field.ty.size()).contains(&offset);
    match ty {
        Type::Struct(layout) => {
            (0..layout.fields.len()).filter(|index| covers(&layout.fields[*index])).collect()
        }
        _ => Vec::from_iter(Some(offset / ty.part(0).1.size()).filter(|it| *it < ty.part_count())),
    }
}

fn holds(ty: &Type, offset: usize, wanted: Scalar) -> bool {
    if let Type::Scalar(scalar) = ty {
        return offset == 0 && scalar.rust_name() == wanted.rust_name();
    }
    let mut parts = parts_over(ty, offset).into_iter().map(|index| ty.part(index));
    parts.any(|(start, part)| holds(&part, offset - start, wanted))
}

fn number_over(ty: &Type, offset: usize) -> Option<Located> {
    if let Type::Scalar(scalar) = ty {
        return Some(Located { member: String::new(), offset: 0, scalar: *scalar });
    }
    let index = *parts_over(ty, offset).first()?;
    let (start, part) = ty.part(index);
    let inner = number_over(&part, offset - start)?.within(ty, index);
    Some(Located { offset: start + inner.offset, ..inner })
}
