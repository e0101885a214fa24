//! One element's value, repeated through a buffer with its formulas worked out.

use crate::expression::{Block, Expression};
use crate::{Leaf, Number, Scalar, Type};
use clbook_report::{Code, Diagnostic, Result, STACK_BYTES};
use std::thread;

/// A formula is worked out for so many elements at a time, whose numbers stay in the nearest cache.
const BLOCK: usize = 512;
/// Fewer elements are not worth a thread.
const LEAST_SHARE: usize = 1 << 18;
const MOST_THREADS: usize = 4;

/// Its constant bytes, and the numbers that differ from element to element.
pub struct Draft<'a> {
    pub bytes: Vec<u8>,
    pub formulas: Vec<(Leaf, &'a Expression)>,
}

impl Draft<'_> {
    pub fn new(ty: &Type) -> Self {
        Draft { bytes: vec![0; ty.size()], formulas: Vec::new() }
    }

    /// The bytes of so many elements.
    pub fn repeat(&self, count: usize) -> Result<Vec<u8>> {
        let (size, numbers) = (self.bytes.len(), self.formulas.len());
        if let Some((_, formula)) =
            self.formulas.iter().find(|(_, it)| it.lanes > 1 && it.lanes != numbers)
        {
            let message = format!(
                "this gives {} numbers for each element, which has {numbers}",
                formula.lanes
            );
            return Err(Diagnostic::error(Code::BadValue, message)
                .at(formula.span.clone())
                .help("name a lane, as in `v[i].x`"));
        }
        let is_zero = self.bytes.iter().all(|byte| *byte == 0);
        let mut bytes = if is_zero { vec![0; size * count] } else { self.bytes.repeat(count) };
        if numbers == 0 {
            return Ok(bytes);
        }
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let share = count.div_ceil(threads).max(LEAST_SHARE);
        let (first, rest) = bytes.split_at_mut(size * share.min(count));
        thread::scope(|scope| {
            let start = |(part, nth): (_, usize)| {
                thread::Builder::new()
                    .stack_size(STACK_BYTES / 16)
                    .spawn_scoped(scope, move || self.work_out(part, nth * share))
            };
            let others = Vec::from_iter(rest.chunks_mut(size * share).zip(1..).map(start));
            self.work_out(first, 0)?;
            others.into_iter().try_for_each(|it| {
                let thread = it.map_err(|_| Diagnostic::no_memory("a thread", STACK_BYTES / 16))?;
                thread.join().expect("a formula does not panic")
            })
        })?;
        Ok(bytes)
    }

    /// For the elements from `first` on.
    fn work_out(&self, bytes: &mut [u8], first: usize) -> Result<()> {
        let size = self.bytes.len();
        for (nth, slots) in bytes.chunks_mut(BLOCK * size).enumerate() {
            let start = first + nth * BLOCK;
            let elements = Vec::from_iter(start..start + slots.len() / size);
            for (lane, (leaf, formula)) in self.formulas.iter().enumerate() {
                let (block, slots) = (
                    Block { elements: &elements, lane, is_formula: true },
                    &mut slots[leaf.offset..],
                );
                let stored = match formula.is_float {
                    true => store(
                        leaf.scalar,
                        formula.reals(block)?.into_iter().map(Number::Float),
                        slots,
                        size,
                    ),
                    false => store(
                        leaf.scalar,
                        formula.wholes(block)?.into_iter().map(Number::Int),
                        slots,
                        size,
                    ),
                };
                stored.map_err(|(position, number, why)| {
                    let what = format!("is {}, but {why}", Scalar::Double.format(number));
                    let help = format!(
                        "{}, or convert it with `({})(…)`",
                        leaf.scalar.roomier(number),
                        leaf.scalar.name()
                    );
                    formula.fault(Code::BadValue, &what, block, position).help(help)
                })?;
            }
        }
        Ok(())
    }
}

/// Stops at a number that does not fit, with its position and the reason.
fn store(
    scalar: Scalar,
    numbers: impl Iterator<Item = Number>,
    slots: &mut [u8],
    stride: usize,
) -> Result<(), (usize, Number, String)> {
    for (position, (number, slot)) in numbers.zip(slots.chunks_mut(stride)).enumerate() {
        match (scalar, number) {
            (Scalar::Float, _) if (number.as_f64() as f32).is_finite() => {
                slot[..4].copy_from_slice(&(number.as_f64() as f32).to_le_bytes())
            }
            (Scalar::Int, Number::Int(n)) if i32::try_from(n).is_ok() => {
                slot[..4].copy_from_slice(&(n as i32).to_le_bytes())
            }
            _ => scalar.write(number, slot).map_err(|why| (position, number, why))?,
        }
    }
    Ok(())
}
