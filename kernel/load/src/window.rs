//! The part of a file that its slices choose. Entries are counted row by row.

use clbook_language::shape::{MOST_SIDES, product};
use clbook_language::{Buffer, Scalar, Slice, Type, View};
use clbook_report::Result;
use std::ops::Range;

pub struct Window {
    /// Each of the file's sides, with what is taken of it.
    parts: Vec<(usize, Range<usize>)>,
    /// Its own, without those that one index stood for.
    pub sides: Vec<usize>,
    pub is_whole: bool,
}

impl Window {
    /// There is at least one side, and none is 0.
    pub fn new(sides: &[usize], slices: &[Slice]) -> Result<Window> {
        let (outer, inner) = sides.split_at(sides.len().min(MOST_SIDES));
        let outline = Buffer::new("", Type::Scalar(Scalar::UChar), outer.to_vec(), Vec::new());
        let view = View::whole(&outline).sliced(slices)?;
        let kept = [&view.sides(), inner].concat();
        let ranges =
            [view.layers, view.rows, view.columns].into_iter().skip(MOST_SIDES - outer.len());
        let ranges = ranges.chain(inner.iter().map(|side| 0..*side));
        let parts = sides.iter().copied().zip(ranges).collect();
        Ok(Window { parts, is_whole: product(&kept) == product(sides), sides: kept })
    }

    pub fn range(&self, side: usize) -> &Range<usize> {
        &self.parts[side].1
    }

    /// The place within it of the file's n-th entry.
    pub fn slot(&self, mut n: usize) -> Option<usize> {
        if self.is_whole {
            return Some(n);
        }
        let (mut slot, mut stride) = (0, 1);
        for (side, range) in self.parts.iter().rev() {
            let index = Some(n % side).filter(|index| range.contains(index))?;
            (slot, stride, n) =
                (slot + (index - range.start) * stride, stride * range.len(), n / side);
        }
        Some(slot)
    }

    /// Its entries in the file, as stretches of neighbours.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let cut = self.parts.iter().rposition(|(side, range)| range.len() < *side).unwrap_or(0);
        let length: usize = self.parts[cut..].iter().map(|(_, range)| range.len()).product();
        (0..product(&self.sides)).step_by(length).map(move |mut slot| {
            let (mut start, mut stride) = (0, 1);
            for (side, range) in self.parts.iter().rev() {
                start += (range.start + slot % range.len()) * stride;
                (stride, slot) = (stride * side, slot / range.len());
            }
            start..start + length
        })
    }
}
