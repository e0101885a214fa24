//! The numbers in one entry of an array: a plain number, a complex one, or a record.

use crate::{MOST_RECORD_BYTES, Target, bad_file};
use clbook_language::{Column, Leaf, Scalar, Type};
use clbook_report::{Code, Diagnostic, Result, words};
use npyz::{DType, Endianness, Field, TypeChar, TypeStr};

#[derive(Default)]
pub struct Entry {
    pub size: usize,
    /// Those that are loaded, in the buffer's order.
    pub parts: Vec<Part>,
    /// What follows the shape in a message.
    pub kind: String,
    pub remarks: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Part {
    offset: usize,
    scalar: Scalar,
    is_big_endian: bool,
}

/// With its offset.
type Placed<'a> = (usize, &'a Field);

impl Entry {
    pub fn of(dtype: &DType, target: &Target) -> Result<Entry> {
        let mut entry = Entry { size: dtype.num_bytes().unwrap_or(usize::MAX), ..Entry::default() };
        match (dtype, target.columns) {
            (DType::Record(_), _) if entry.size > MOST_RECORD_BYTES => {
                return Err(too_large(target));
            }
            (_, []) => entry.add(dtype, 0, Some(target.element), target)?,
            (DType::Record(fields), columns) => {
                for column in columns {
                    let (offset, field) = chosen(&placed(fields, 0), column, target)?;
                    entry.add(&field.dtype, offset, None, target)?;
                }
            }
            _ => {
                return Err(bad_file(format!("{} has no named columns to choose", target.file))
                    .help("name the file alone; a slice such as `load(…)[:][1:3]` takes columns"));
            }
        }
        match (dtype, entry.parts.len()) {
            (_, 0) => return Err(target.no_numbers()),
            (DType::Record(_), count) => {
                entry.kind = format!(" of records of {}", words::count(count, "number"))
            }
            (_, 1) => {}
            _ if target.leaves.len().is_multiple_of(2) => entry.kind = " of complex numbers".into(),
            _ => {
                return Err(not_numbers("complex numbers", target)
                    .help("load them into `float2` or `double2`, as real and imaginary parts"));
            }
        }
        entry.remarks.dedup();
        Ok(entry)
    }

    /// `ty` is what the numbers are for, where that is known.
    fn add(&mut self, dtype: &DType, at: usize, ty: Option<&Type>, target: &Target) -> Result<()> {
        match dtype {
            DType::Plain(plain) => {
                let (scalar, count) = scalar(plain, target)?;
                let is_big_endian = plain.endianness() == Endianness::Big;
                let part = |n| Part { offset: at + n * scalar.size(), scalar, is_big_endian };
                self.parts.extend((0..count).map(part));
            }
            DType::Array(_, inner) => {
                let [whole, each] = [dtype, inner].map(|it| it.num_bytes().unwrap_or(0));
                let ty = ty.map(|ty| ty.part(0).1);
                for offset in (0..whole).step_by(each.max(1)) {
                    self.add(inner, at + offset, ty.as_ref(), target)?;
                }
            }
            DType::Record(fields) => {
                for ((offset, field), ty) in self.ordered(placed(fields, at), ty, target)? {
                    self.add(&field.dtype, offset, ty.as_ref(), target)?;
                }
            }
        }
        Ok(())
    }

    /// The fields that are named after the type's parts, if each part has one. Otherwise all, in turn.
    fn ordered<'a>(
        &mut self,
        fields: Vec<Placed<'a>>,
        ty: Option<&Type>,
        target: &Target,
    ) -> Result<Vec<(Placed<'a>, Option<Type>)>> {
        let in_turn = Vec::from_iter(fields.iter().map(|field| (*field, None)));
        let Some(ty @ (Type::Struct(_) | Type::Vector(..))) = ty else { return Ok(in_turn) };
        let names =
            Vec::from_iter((0..ty.part_count()).map(|part| ty.part_name(part).split_off(1)));
        let found = Vec::from_iter(names.iter().map(|name| position(&fields, name)));
        let Some(found) = found.iter().copied().collect::<Option<Vec<usize>>>() else {
            let astray =
                found.iter().enumerate().find_map(|(part, at)| at.filter(|at| *at != part));
            if let (Some(at), Type::Struct(_)) = (astray, ty) {
                let what = format!("its fields are not in the order that `{ty}` has");
                return Err(target.fault(&format!("field {}", listed([&fields[at]])), &what).help(format!(
                    "name them after the file, in that order, as in `load(…, \"a\", \"b\")`; it has {}",
                    listed(&fields)
                )));
            }
            self.remarks.push(format!("took its fields in the order that `{ty}` has"));
            return Ok(in_turn);
        };
        let left =
            Vec::from_iter((0..fields.len()).filter(|at| !found.contains(at)).map(|at| fields[at]));
        self.remarks.extend((!left.is_empty()).then(|| format!("skipped {}", listed(&left))));
        for (part, at) in found.iter().enumerate() {
            let (mut alone, member) = (Entry::default(), ty.part(part).1);
            alone.add(&fields[*at].1.dtype, 0, Some(&member), target)?;
            if alone.parts.len() != member.leaf_count() {
                let has = words::count(alone.parts.len(), "number");
                let what = format!("it has {has}, but a `{member}` takes {}", member.leaf_count());
                return Err(target
                    .fault(&format!("field {}", listed([&fields[*at]])), &what)
                    .help("give the field and the member the same length"));
            }
        }
        Ok(found
            .iter()
            .enumerate()
            .map(|(part, at)| (fields[*at], Some(ty.part(part).1)))
            .collect())
    }

    /// Whether the file's bytes are the buffer's.
    pub fn is_laid_out_as(&self, target: &Target) -> bool {
        let (parts, leaves) = (self.parts.len(), target.leaves.len());
        let agrees = |(n, leaf): (usize, &Leaf)| {
            let part = self.parts[n % parts];
            (leaf.scalar, leaf.offset) == (part.scalar, n / parts * self.size + part.offset)
                && !part.is_big_endian
        };
        leaves.is_multiple_of(parts)
            && leaves / parts * self.size == target.element.size()
            && target.leaves.iter().enumerate().all(agrees)
    }

    /// Stores it as the buffer's n-th entry. `place` tells where the file has it.
    pub fn store(
        &self,
        raw: &[u8],
        bytes: &mut [u8],
        n: usize,
        target: &Target,
        place: impl Fn() -> String,
    ) -> Result<()> {
        for (part, n) in self.parts.iter().zip(n * self.parts.len()..) {
            let size = part.scalar.size();
            let number = &mut [0; 8][..size];
            number.copy_from_slice(&raw[part.offset..][..size]);
            if part.is_big_endian {
                number.reverse();
            }
            match target.slot(bytes, n) {
                // A NaN keeps its bits, which in a union are another member's too.
                (scalar, slot) if scalar == part.scalar => slot[..size].copy_from_slice(number),
                _ => target.store(bytes, n, part.scalar.read(number), &place)?,
            }
        }
        Ok(())
    }
}

/// NumPy writes padding as fields with no name.
fn placed(fields: &[Field], mut at: usize) -> Vec<Placed<'_>> {
    let placed = fields.iter().map(|field| {
        let offset = at;
        at += field.dtype.num_bytes().unwrap_or(0);
        (offset, field)
    });
    placed.filter(|(_, field)| !field.name.is_empty()).collect()
}

fn position(fields: &[Placed], name: &str) -> Option<usize> {
    let names = || fields.iter().map(|(_, field)| &field.name);
    names()
        .position(|it| it == name)
        .or_else(|| names().position(|it| it.eq_ignore_ascii_case(name)))
}

fn chosen<'a>(fields: &[Placed<'a>], column: &Column, target: &Target) -> Result<Placed<'a>> {
    let (at, name) = match column {
        Column::Named(name) => (position(fields, name), format!("`{}`", words::clip(name, 40))),
        Column::Numbered(number) => (number.checked_sub(1), number.to_string()),
    };
    at.and_then(|at| fields.get(at).copied()).ok_or_else(|| {
        bad_file(format!("{} has no field {name}", target.file))
            .help(format!("counted from 1, it has {}", listed(fields)))
    })
}

fn listed<'a>(fields: impl IntoIterator<Item = &'a Placed<'a>>) -> String {
    words::clip(&words::names(fields.into_iter().map(|(_, field)| &field.name)), 200)
}

/// The type of the numbers, and how many there are.
fn scalar(plain: &TypeStr, target: &Target) -> Result<(Scalar, usize)> {
    let (is_float, is_signed, count) = match plain.type_char() {
        TypeChar::Bool | TypeChar::Uint => (false, false, 1),
        TypeChar::Int => (false, true, 1),
        TypeChar::Float => (true, true, 1),
        TypeChar::Complex => (true, true, 2),
        TypeChar::TimeDelta | TypeChar::DateTime => return Err(not_numbers("times", target)),
        TypeChar::ByteStr | TypeChar::UnicodeStr => return Err(not_numbers("text", target)),
        _ => return Err(not_numbers("Python objects or raw bytes", target)),
    };
    let size = plain.size_field() as usize / count;
    let scalar = Scalar::ALL
        .into_iter()
        .find(|s| (s.is_float(), s.is_signed(), s.size()) == (is_float, is_signed, size))
        .ok_or_else(|| not_numbers("long doubles, whose bits differ between machines", target))?;
    Ok((scalar, count))
}

fn not_numbers(what: &str, target: &Target) -> Diagnostic {
    bad_file(format!("`{}` cannot be loaded from {}, which holds {what}", target.element, target.file))
        .help("convert the array before saving it, as with `a.astype(\"float64\")`; of records, name the fields to load after the file")
}

pub fn too_large(target: &Target) -> Diagnostic {
    let message = format!("the records of {} are too large, or nested too deeply", target.file);
    Diagnostic::error(Code::LimitExceeded, message).help(
        "save `numpy.lib.recfunctions.structured_to_unstructured(a)`, which has a column for each field",
    )
}
