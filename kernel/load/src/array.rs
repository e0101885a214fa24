//! NumPy's .npy files.

use crate::{Loaded, Target, bad_file, file};
use clbook_language::Scalar;
use clbook_report::{Diagnostic, Result, words};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use std::io::{BufRead, Seek};

/// The header is a Python literal, whose parser recurses, and slows steeply with each level.
const MOST_BRACKETS: usize = 6;
/// With the magic and the length. An array of numbers in 64 dimensions needs less.
const LONGEST_HEADER: usize = 4096;

pub fn read(mut from: impl BufRead + Seek, size: u64, target: &Target) -> Result<Loaded> {
    let unreadable = |error| file::unreadable(target, error);
    let (header, length) = header(from.fill_buf().map_err(unreadable)?, target)?;
    from.consume(length);
    let mut sides: Vec<usize> = header.shape().iter().map(|side| *side as usize).collect();
    let mut holds = format!("the shape {}", tuple(&sides));
    let (scalar, parts, swapped) = layout(&header.dtype(), target)?;
    let count = sides.iter().fold(parts, |count, side| count.saturating_mul(*side));
    let (needed, there) = (count.saturating_mul(scalar.size()), size.saturating_sub(length as u64));
    if there < needed as u64 {
        let [needed, there] = [needed as u64, there].map(words::bytes);
        return Err(bad_file(format!("{} is cut short", target.file))
            .because(format!("{holds} takes {needed}, and only {there} follow the header"))
            .help("save or upload it again"));
    }
    let array = sides.clone();
    if parts > 1 {
        sides.push(parts);
        holds += " of complex numbers";
    }
    let mut loaded = target.for_numbers(&sides, &holds)?;
    if there > needed as u64 {
        let rest = words::bytes(there - needed as u64);
        loaded.remarks.push(format!("skipped the {rest} after its first array"));
    }
    let by_column = header.order() == Order::Fortran;
    let alike = target
        .leaves
        .iter()
        .enumerate()
        .all(|(index, leaf)| leaf.scalar == scalar && leaf.offset == index * scalar.size());
    if alike && needed == loaded.bytes.len() && !swapped && !by_column {
        return from.read_exact(&mut loaded.bytes).map(|()| loaded).map_err(unreadable);
    }
    let mut raw = vec![0; scalar.size()];
    for nth in 0..count {
        from.read_exact(&mut raw).map_err(unreadable)?;
        if swapped {
            raw.reverse();
        }
        let n = if by_column { by_row(nth / parts, &array) * parts + nth % parts } else { nth };
        let place = || format!("at {:?}", indices(n / parts, &array));
        target.store(&mut loaded.bytes, n, scalar.read(&raw), place)?;
    }
    Ok(loaded)
}

/// The header and its length in bytes.
fn header(start: &[u8], target: &Target) -> Result<(NpyHeader, usize)> {
    let damaged = |why: String| {
        bad_file(format!("{} has a damaged header", target.file))
            .because(words::clip(&why, 200))
            .help("write it again with `numpy.save`, and copy it as a binary file")
    };
    let (text, length) = match *start {
        [_, _, _, _, _, _, 1, _, a, b, ..] => (10, u16::from_le_bytes([a, b]).into()),
        [_, _, _, _, _, _, _, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d])),
        _ => (12, 0),
    };
    let end = text + length as usize;
    if end > LONGEST_HEADER && !start.contains(&b'[') {
        return Err(damaged(format!("it gives its own length as {}", words::bytes(end as u64))));
    }
    let literal = start.get(text..end.min(start.len())).unwrap_or_default();
    if literal.contains(&b'[') {
        return Err(not_numbers("records with named fields", target).help(
            "save `numpy.lib.recfunctions.structured_to_unstructured(a)`, which has a column for each field",
        ));
    }
    let whole = start.get(..end).ok_or_else(|| damaged("the file ends within it".to_owned()))?;
    if literal.iter().filter(|byte| b"({".contains(byte)).count() > MOST_BRACKETS {
        return Err(damaged("it has more brackets than an array's has".to_owned()));
    }
    NpyHeader::from_reader(whole).map(|header| (header, end)).map_err(|e| damaged(e.to_string()))
}

/// The type of the file's numbers, how many make one entry, and whether they are big-endian.
fn layout(dtype: &DType, target: &Target) -> Result<(Scalar, usize, bool)> {
    let DType::Plain(plain) = dtype else { return Err(not_numbers("records", target)) };
    let (is_float, is_signed, parts) = match plain.type_char() {
        TypeChar::Bool | TypeChar::Uint => (false, false, 1),
        TypeChar::Int => (false, true, 1),
        TypeChar::Float => (true, true, 1),
        TypeChar::Complex => (true, true, 2),
        TypeChar::TimeDelta | TypeChar::DateTime => return Err(not_numbers("times", target)),
        TypeChar::ByteStr | TypeChar::UnicodeStr => return Err(not_numbers("text", target)),
        _ => return Err(not_numbers("Python objects or raw bytes", target)),
    };
    let size = plain.size_field() as usize / parts;
    let scalar = Scalar::ALL
        .into_iter()
        .find(|s| (s.is_float(), s.is_signed(), s.size()) == (is_float, is_signed, size))
        .ok_or_else(|| not_numbers("long doubles, whose bits differ between machines", target))?;
    if parts > 1 && !target.leaves.len().is_multiple_of(parts) {
        return Err(not_numbers("complex numbers", target)
            .help("load them into `float2` or `double2`, as real and imaginary parts"));
    }
    Ok((scalar, parts, plain.endianness() == Endianness::Big))
}

fn not_numbers(what: &str, target: &Target) -> Diagnostic {
    bad_file(format!(
        "`{}` cannot be loaded from {}, which holds {what}",
        target.element, target.file
    ))
    .help("convert the array before saving it, as with `a.astype(\"float64\")`")
}

/// The row-major position of the entry that is n-th in column-major order.
fn by_row(mut n: usize, sides: &[usize]) -> usize {
    sides.iter().fold(0, |position, side| {
        let index = n % side;
        n /= side;
        position * side + index
    })
}

fn indices(mut n: usize, sides: &[usize]) -> Vec<usize> {
    let mut indices = vec![0; sides.len()];
    for (index, side) in indices.iter_mut().zip(sides).rev() {
        (*index, n) = (n % side, n / side);
    }
    indices
}

/// As NumPy prints a shape.
fn tuple(sides: &[usize]) -> String {
    let sides: Vec<String> = sides.iter().map(usize::to_string).collect();
    format!("({}{})", sides.join(", "), if sides.len() == 1 { "," } else { "" })
}
