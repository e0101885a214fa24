//! NumPy's .npy files. Lanes are a last axis, and structs are records without padding.

use clbook_language::{Scalar, Type, View};
use clbook_load::{LONGEST_HEADER, MOST_NESTED_RECORDS, MOST_RECORD_BYTES};
use clbook_report::{Code, Diagnostic, Result};
use npyz::{DType, DTypeError, Field, Serialize, TypeWrite, WriteOptions, WriterBuilder};
use std::io::{self, Write};

/// Enough for a header's magic, keys, shape and padding.
const BESIDE_THE_TYPE: usize = 300;

/// The type of an array's entries, unless `load` or NumPy would refuse it.
pub fn dtype(view: &View) -> Result<DType> {
    let dtype = axes(describe(&view.ty), &mut Vec::new());
    if dtype.descr().len() + BESIDE_THE_TYPE > LONGEST_HEADER
        || depth(&dtype) > MOST_NESTED_RECORDS
        || dtype.num_bytes().is_none_or(|size| size > MOST_RECORD_BYTES)
    {
        let message = format!("a `{}` is too large, or nested too deeply, for a record", view.ty);
        let first = view.name() + &view.ty.part_name(0);
        return Err(Diagnostic::error(Code::LimitExceeded, message)
            .help(format!("save one part at a time, such as `{first}`")));
    }
    Ok(dtype)
}

pub fn write(view: &View, dtype: DType, out: impl Write) -> io::Result<Vec<String>> {
    let mut shape = Vec::from_iter(view.sides().into_iter().map(|side| side as u64));
    axes(describe(&view.ty), &mut shape);
    let (leaves, size) = (view.leaves(), dtype.num_bytes().unwrap_or(1));
    let mut writer = WriteOptions::new().dtype(dtype).shape(&shape).writer(out).begin_nd()?;
    let mut entry = Entry(Vec::new());
    for index in view.indices() {
        let element = view.buffer.element_bytes(index);
        for leaf in &leaves {
            entry.0.extend_from_slice(&element[leaf.offset..][..leaf.scalar.size()]);
            if entry.0.len() == size {
                writer.push(&entry)?;
                entry.0.clear();
            }
        }
    }
    writer.finish()?;
    let sides = Vec::from_iter(shape.iter().map(u64::to_string));
    let comma = if sides.len() == 1 { "," } else { "" };
    Ok(vec![format!("an array of the shape ({}{comma})", sides.join(", "))])
}

fn describe(ty: &Type) -> DType {
    match ty {
        Type::Scalar(scalar) => DType::Plain(code(*scalar).parse().expect("NumPy has this type")),
        Type::Vector(_, n) | Type::Array(_, n) => {
            DType::Array(*n as u64, describe(&ty.part(0).1).into())
        }
        Type::Struct(layout) => {
            let fields = layout.fields.iter().enumerate().map(|(nth, field)| Field {
                name: if field.name.is_empty() { format!("f{nth}") } else { field.name.clone() },
                dtype: describe(&field.ty),
            });
            DType::Record(fields.collect())
        }
    }
}

/// `<f4`.
fn code(scalar: Scalar) -> String {
    let kind = match (scalar.is_float(), scalar.is_signed()) {
        (true, _) => 'f',
        (_, true) => 'i',
        _ => 'u',
    };
    format!("{}{kind}{}", if scalar.size() == 1 { '|' } else { '<' }, scalar.size())
}

/// Moves the lengths of the outer arrays to the shape.
fn axes(mut dtype: DType, shape: &mut Vec<u64>) -> DType {
    while let DType::Array(length, inner) = dtype {
        shape.push(length);
        dtype = *inner;
    }
    dtype
}

fn depth(dtype: &DType) -> usize {
    match dtype {
        DType::Plain(_) => 0,
        DType::Array(_, inner) => depth(inner),
        DType::Record(fields) => 1 + fields.iter().map(|it| depth(&it.dtype)).max().unwrap_or(0),
    }
}

/// Bytes that are in the file's form already, since npyz knows only types that Rust has compiled.
struct Entry(Vec<u8>);

struct Verbatim;

impl Serialize for Entry {
    type TypeWriter = Verbatim;

    fn writer(_: &DType) -> std::result::Result<Verbatim, DTypeError> {
        Ok(Verbatim)
    }
}

impl TypeWrite for Verbatim {
    type Value = Entry;

    fn write_one<W: Write>(&self, mut out: W, entry: &Entry) -> io::Result<()> {
        out.write_all(&entry.0)
    }
}
