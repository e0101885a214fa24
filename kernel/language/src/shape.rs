//! A buffer's sides as they were written, and the sides that other values give it.

use std::fmt;

pub const MOST_SIDES: usize = 3;

/// From the outermost side, with `None` for one that is left open. With no sides, it suits any values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape(pub Vec<Option<usize>>);

impl Shape {
    pub fn exactly(sides: &[usize]) -> Shape {
        Shape(sides.iter().copied().map(Some).collect())
    }

    /// If none is left open.
    pub fn stated(&self) -> Option<Vec<usize>> {
        self.0.iter().copied().collect::<Option<Vec<_>>>().filter(|sides| !sides.is_empty())
    }

    /// The buffer's sides, given those of its values. Any values can be laid out in a line, and a
    /// line can be cut into rows, or rows into layers. But rows are never cut anew: that would
    /// scramble a transposed matrix unseen.
    pub fn fit(&self, sides: &[usize]) -> Option<Vec<usize>> {
        let (count, rank) = (product(sides), self.0.len());
        let long = Vec::from_iter(sides.iter().copied().filter(|side| *side > 1));
        if rank == 0 {
            return [sides.to_vec(), long]
                .into_iter()
                .find(|it| (1..=MOST_SIDES).contains(&it.len()));
        }
        let agrees = |it: &Vec<usize>| {
            it.len() == rank
                && product(it) == count
                && std::iter::zip(&self.0, it)
                    .all(|(stated, side)| stated.is_none_or(|n| n == *side))
        };
        // Where one side is open, the others tell it.
        let cut = |shape: &[Option<usize>]| {
            let rest =
                count.checked_div(product(&Vec::from_iter(shape.iter().flatten().copied())))?;
            (shape.iter().filter(|side| side.is_none()).count() <= 1)
                .then(|| Vec::from_iter(shape.iter().map(|side| side.unwrap_or(rest))))
        };
        let stacked = match (&self.0[..], width(sides)) {
            ([_, _], Some(width)) => Some(vec![count / width, width]),
            (&[layers, rows, _], Some(width)) if sides.len() == 2 => {
                cut(&[layers, rows, Some(width)])
            }
            _ => None,
        };
        let is_line = rank == 1 || long.len() <= 1;
        [Some(sides.to_vec()), Some(long), stacked, cut(&self.0).filter(|_| is_line)]
            .into_iter()
            .flatten()
            .find(agrees)
    }
}

/// One too large for any use becomes the greatest that there is.
pub fn product(sides: &[usize]) -> usize {
    sides.iter().fold(1, |count, side| count.saturating_mul(*side))
}

/// The length of a row, if these are the sides of a grid. Further sides of 1 do not count.
pub fn width(sides: &[usize]) -> Option<usize> {
    let long: Vec<usize> = sides.iter().copied().filter(|side| *side > 1).collect();
    match (sides, &long[..]) {
        (&[_, width], _) | (_, &[_, width]) => Some(width),
        (&[rows, ..], &[length]) if sides.len() > 2 => Some(length / rows),
        (_, []) => Some(1),
        _ => None,
    }
}

/// `[2][]`.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|side| match side {
            Some(length) => write!(f, "[{length}]"),
            None => f.write_str("[]"),
        })
    }
}
