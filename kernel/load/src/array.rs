//! NumPy's .npy files.

mod entry;

use crate::{LONGEST_HEADER, Loaded, MOST_NESTED_RECORDS, Target, bad_file, file};
use clbook_language::shape::product;
use clbook_report::{Result, words};
use entry::Entry;
use npyz::{NpyHeader, Order};
use std::io::{BufRead, Seek};

pub fn read(mut from: impl BufRead + Seek, size: u64, target: &Target) -> Result<Loaded> {
    let unreadable = |error| file::unreadable(target, error);
    let (header, length) = header(from.fill_buf().map_err(unreadable)?, target)?;
    from.consume(length);
    let sides: Vec<usize> = header.shape().iter().map(|side| *side as usize).collect();
    let entry = Entry::of(&header.dtype(), target)?;
    let mut holds = format!("the shape {}{}", tuple(&sides), entry.kind);
    let (count, parts) = (product(&sides), entry.parts.len());
    let (needed, there) = (count.saturating_mul(entry.size), size.saturating_sub(length as u64));
    if there < needed as u64 {
        let [needed, there] = [needed as u64, there].map(words::bytes);
        return Err(bad_file(format!("{} is cut short", target.file))
            .because(format!("{holds} takes {needed}, and only {there} follow the header"))
            .help("save or upload it again"));
    }
    let window = target.window(&sides, &mut holds)?;
    let mut loaded = match parts {
        1 => target.for_numbers(&window.sides, &holds),
        _ if parts == target.leaves.len() => target.for_elements(&window.sides, &holds),
        _ => target.for_numbers(&[&window.sides[..], &[parts]].concat(), &holds),
    }?;
    loaded.remarks.extend(entry.remarks.iter().cloned());
    if there > needed as u64 {
        let rest = words::bytes(there - needed as u64);
        loaded.remarks.push(format!("skipped the {rest} after its first array"));
    }

    let mut raw = vec![0; entry.size];
    let store = |bytes: &mut [u8], raw: &[u8], n: usize, slot: usize| {
        entry.store(raw, bytes, slot, target, || format!("at {:?}", indices(n, &sides)))
    };
    if header.order() == Order::Fortran {
        for n in (0..count).map(|nth| by_row(nth, &sides)) {
            from.read_exact(&mut raw).map_err(unreadable)?;
            window.slot(n).map_or(Ok(()), |slot| store(&mut loaded.bytes, &raw, n, slot))?;
        }
        return Ok(loaded);
    }
    let (is_alike, mut next) = (entry.is_laid_out_as(target), 0);
    for (nth, run) in window.runs().enumerate() {
        from.seek_relative(((run.start - next) * entry.size) as i64).map_err(unreadable)?;
        let first = nth * run.len();
        next = run.end;
        if is_alike {
            let bytes = &mut loaded.bytes[first * entry.size..][..run.len() * entry.size];
            from.read_exact(bytes).map_err(unreadable)?;
            continue;
        }
        for (n, slot) in run.zip(first..) {
            from.read_exact(&mut raw).map_err(unreadable)?;
            store(&mut loaded.bytes, &raw, n, slot)?;
        }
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
    let literal = start.get(text..end.min(start.len())).unwrap_or_default();
    if end > LONGEST_HEADER || nesting(literal) > 2 * MOST_NESTED_RECORDS + 2 {
        return Err(match literal.starts_with(b"{'descr': [") {
            true => entry::too_large(target),
            false => damaged("it is longer, or has more brackets, than an array's".to_owned()),
        });
    }
    let whole = start.get(..end).ok_or_else(|| damaged("the file ends within it".to_owned()))?;
    NpyHeader::from_reader(whole).map(|header| (header, end)).map_err(|e| damaged(e.to_string()))
}

/// The most brackets that are open at once, outside strings.
fn nesting(literal: &[u8]) -> usize {
    let (mut bytes, mut quote, mut depth, mut most) = (literal.iter(), None, 0usize, 0);
    while let Some(&byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => _ = bytes.next(),
            (b'\'' | b'"', None) => quote = Some(byte),
            (b'(' | b'[' | b'{', None) => depth += 1,
            (b')' | b']' | b'}', None) => depth = depth.saturating_sub(1),
            _ => quote = quote.filter(|mark| *mark != byte),
        }
        most = most.max(depth);
    }
    most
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
