//! One number of each element of a view, which is what a picture draws.

use crate::scale::Extent;
use clbook_language::{Leaf, Number, Scalar, View};
use clbook_report::words;

/// So many numbers are converted at a time.
const BATCH: usize = 1024;

pub struct Series {
    pub view: View,
    leaf: Leaf,
    pub name: String,
    pub extent: Extent,
    not_finite: usize,
}

impl Series {
    /// `leaves` are the view's.
    pub fn new(view: &View, leaves: &[Leaf], place: usize) -> Self {
        let (leaf, name) = (leaves[place], view.leaf_name(place));
        let series = Series { view: view.clone(), leaf, name, extent: None, not_finite: 0 };
        let (mut least, mut most, mut not_finite) = (f64::INFINITY, f64::NEG_INFINITY, 0);
        series.each(&mut |batch| {
            // Few values are extremes, and a branch is quicker than `min` and `max`.
            for &x in batch {
                match x {
                    _ if least <= x && x <= most => {}
                    _ if x.is_finite() => (least, most) = (least.min(x), most.max(x)),
                    _ => not_finite += 1,
                }
            }
        });
        Series { extent: (least <= most).then_some((least, most)), not_finite, ..series }
    }

    /// The first `most` numbers of each element.
    pub fn all(view: &View, most: usize) -> Vec<Series> {
        let leaves = view.leaves();
        (0..leaves.len().min(most)).map(|place| Series::new(view, &leaves, place)).collect()
    }

    pub fn scalar(&self) -> Scalar {
        self.leaf.scalar
    }

    pub fn at(&self, index: usize) -> f64 {
        self.view.buffer.read(index, &self.leaf).as_f64()
    }

    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.view.indices().map(|index| self.at(index))
    }

    /// The same values, much faster.
    pub fn each(&self, take: &mut dyn FnMut(&[f64])) {
        let (view, size, mut batch) = (&self.view, self.view.buffer.element.size(), Vec::new());
        for layer in view.layers.clone().map(|layer| view.layer(layer)) {
            for row in view.rows.clone() {
                let start = layer.index(row, view.columns.start) * size;
                let row = &view.buffer.bytes[start..][..view.columns.len() * size];
                for bytes in row.chunks(BATCH * size) {
                    let numbers = bytes.chunks_exact(size).map(|it| &it[self.leaf.offset..]);
                    batch.clear();
                    match self.leaf.scalar {
                        Scalar::Float => {
                            batch.extend(numbers.map(|it| {
                                f64::from(f32::from_le_bytes([it[0], it[1], it[2], it[3]]))
                            }))
                        }
                        Scalar::UChar => batch.extend(numbers.map(|it| f64::from(it[0]))),
                        scalar => batch.extend(numbers.map(|it| scalar.read(it).as_f64())),
                    }
                    take(&batch);
                }
            }
        }
    }

    /// The least and greatest finite values of each stretch with their places, or else its first.
    pub fn extremes(&self, stretches: usize) -> Vec<[(usize, f64); 2]> {
        let (length, mut place) = (self.view.count().div_ceil(stretches), 0);
        let mut extremes = Vec::<[(usize, f64); 2]>::new();
        self.each(&mut |batch| {
            for &y in batch {
                if place == extremes.len() * length {
                    extremes.push([(place, y); 2]);
                } else if let Some([least, most]) = extremes.last_mut().filter(|_| y.is_finite()) {
                    if y < least.1 || !least.1.is_finite() {
                        *least = (place, y);
                    }
                    if y > most.1 || !most.1.is_finite() {
                        *most = (place, y);
                    }
                }
                place += 1;
            }
        });
        extremes
    }

    /// `a.x: from 0 to 7; 2 values NaN or infinite`.
    pub fn summary(&self) -> String {
        let range = self.extent.map(|extent| span(self.leaf.scalar, extent));
        let others = (self.not_finite > 0)
            .then(|| format!("{} NaN or infinite", words::count(self.not_finite, "value")));
        format!("{}: {}", self.name, Vec::from_iter(range.into_iter().chain(others)).join("; "))
    }
}

/// A limit need not be a value of the type.
pub fn format(scalar: Scalar, x: f64) -> String {
    match scalar {
        _ if !scalar.is_float() && x.fract() == 0.0 && x.abs() < 1e20 => (x as i128).to_string(),
        Scalar::Half | Scalar::Float if (x as f32).is_finite() => scalar.format(Number::Float(x)),
        _ => Scalar::Double.format(Number::Float(x)),
    }
}

pub fn span(scalar: Scalar, (least, most): (f64, f64)) -> String {
    match least == most {
        true => format!("always {}", format(scalar, least)),
        false => format!("from {} to {}", format(scalar, least), format(scalar, most)),
    }
}

/// To three significant digits, unless it is short or whole.
pub fn brief(scalar: Scalar, x: f64) -> String {
    let (full, rounded) = (format(scalar, x), format!("{x:.2e}"));
    match full.len() > 6 && (x.fract() != 0.0 || full.contains('e')) {
        true => rounded.parse().map_or(rounded, |x| format(Scalar::Double, x)),
        false => full,
    }
}

/// The ends of a range: in brief, unless rounding would blur it.
pub fn ends(scalar: Scalar, (least, most): (f64, f64)) -> [String; 2] {
    let is_wide = most - least > least.abs().max(most.abs()) / 10.0;
    [least, most].map(|x| if is_wide { brief(scalar, x) } else { format(scalar, x) })
}
