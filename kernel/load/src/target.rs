//! The buffer that a file is loaded into: whether the shapes agree, and where each number goes.

use crate::{Loaded, bad_file};
use clbook_language::{Leaf, Number, Scalar, Type};
use clbook_report::{Code, Diagnostic, Result, words};
use std::path::Path;

/// A buffer's sides as they were written. The file gives those that were left open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Line(Option<usize>),
    /// Rows and columns.
    Grid(Option<usize>, Option<usize>),
}

pub struct Target<'a> {
    /// The path as messages quote it.
    pub file: String,
    /// In lower case.
    pub extension: String,
    pub element: &'a Type,
    pub leaves: Vec<Leaf>,
    pub shape: Shape,
    room: &'a dyn Fn(usize) -> Result<()>,
}

impl<'a> Target<'a> {
    pub fn new(
        path: &str,
        element: &'a Type,
        shape: Shape,
        room: &'a dyn Fn(usize) -> Result<()>,
    ) -> Self {
        let extension = Path::new(path).extension().unwrap_or_default();
        Target {
            file: format!("`{}`", words::clip(path, 200)),
            extension: extension.to_string_lossy().to_lowercase(),
            element,
            leaves: element.leaves(),
            shape,
            room,
        }
    }

    /// A zeroed buffer for numbers with these sides, the last of which runs through the lanes or
    /// members of elements. `holds` is the shape in the format's own words.
    pub fn for_numbers(&self, sides: &[usize], holds: &str) -> Result<Loaded> {
        let (each, mut sides) = (self.leaves.len(), sides.to_vec());
        if sides.is_empty() {
            sides.push(1);
        }
        // One column stands for one row.
        if let [length, 1] = sides[..]
            && each > 1
        {
            sides = vec![length];
        }
        let last = sides.len() - 1;
        if !sides[last].is_multiple_of(each) {
            let message = format!(
                "{} has {holds}, but a `{}` takes {} numbers",
                self.file, self.element, each
            );
            let lane = self.leaves[0].scalar.name();
            let suited = Type::named(&format!("{lane}{}", sides[last]));
            return Err(bad_file(message)
                .because("a vector or struct takes its numbers from the file's last dimension")
                .help(format!(
                    "load it into `{}`",
                    suited.map_or(lane.to_owned(), |ty| ty.to_string())
                )));
        }
        sides[last] /= each;
        if each > 1 && last > 1 && sides[last] == 1 {
            sides.pop();
        }
        self.for_elements(&sides, holds)
    }

    /// A zeroed buffer for elements with these sides.
    pub fn for_elements(&self, sides: &[usize], holds: &str) -> Result<Loaded> {
        let count = sides.iter().fold(1, |count: usize, side| count.saturating_mul(*side));
        if count == 0 {
            return Err(self.no_numbers());
        }
        let columns = self.columns(sides, count).ok_or_else(|| self.misfit(sides, count, holds))?;
        let size = count.saturating_mul(self.element.size());
        (self.room)(size).map_err(|error| error.because(format!("{} has {holds}", self.file)))?;
        Ok(Loaded { bytes: vec![0; size], columns, remarks: Vec::new() })
    }

    /// `None` if the shapes disagree. Any file can be laid out in a line, and a line can be cut
    /// into rows, but rows are never cut anew: that would scramble a transposed matrix unseen.
    fn columns(&self, sides: &[usize], count: usize) -> Option<Option<usize>> {
        let agrees = |stated: Option<usize>, side| stated.is_none_or(|stated| stated == side);
        let (rows, columns) = match self.shape {
            Shape::Line(length) => return agrees(length, count).then_some(None),
            Shape::Grid(rows, columns) => (rows, columns),
        };
        let fits = |width: &usize| {
            count.is_multiple_of(*width) && agrees(rows, count / width) && agrees(columns, *width)
        };
        let cut = || columns.or(count.checked_div(rows?)).filter(|_| sides.contains(&count));
        width(sides).filter(fits).or_else(|| cut().filter(fits)).map(Some)
    }

    fn misfit(&self, sides: &[usize], count: usize, holds: &str) -> Diagnostic {
        let side =
            |side: Option<usize>| format!("[{}]", side.map_or(String::new(), |n| n.to_string()));
        let stated = match self.shape {
            Shape::Line(length) => side(length),
            Shape::Grid(rows, columns) => side(rows) + &side(columns),
        };
        let element = self.element;
        let vector = sides.last().and_then(|lanes| Type::named(&format!("{element}{lanes}")));
        let help = match (width(sides), vector) {
            (Some(width), _) if width > 1 => format!(
                "it fits `[{}][{width}]` or `[{count}]`; `[][]` takes the shape from the file",
                count / width
            ),
            (None, Some(vector)) if sides.len() == 3 => {
                format!("it fits `{vector}[{}][{}]`, or `{element}[{count}]`", sides[0], sides[1])
            }
            _ => format!("it fits `[{count}]`; `[]` takes the length from the file"),
        };
        bad_file(format!("{} has {holds}, which does not fit `{element}{stated}`", self.file))
            .help(help)
    }

    /// How many numbers the buffer holds, if no side was left open.
    pub fn stated_numbers(&self) -> Option<usize> {
        let count = match self.shape {
            Shape::Line(length) => length?,
            Shape::Grid(rows, columns) => rows?.saturating_mul(columns?),
        };
        Some(count.saturating_mul(self.leaves.len()))
    }

    /// Whether the shape, as it was written, calls for a table of just this size.
    pub fn is_stated(&self, rows: usize, columns: usize) -> bool {
        match self.shape {
            Shape::Grid(Some(stated), None) => stated == rows,
            _ => self.stated_numbers() == Some(rows * columns),
        }
    }

    /// The error for what the file has at a place.
    pub fn fault(&self, place: &str, what: &str) -> Diagnostic {
        bad_file(format!("{}, {place}: {what}", self.file))
    }

    pub fn no_numbers(&self) -> Diagnostic {
        bad_file(format!("{} holds no numbers", self.file))
            .help("a buffer needs at least one element: check that this is the right file")
    }

    /// Sets the n-th number of the buffer. `place` tells where the file has it.
    pub fn store(
        &self,
        bytes: &mut [u8],
        n: usize,
        number: Number,
        place: impl FnOnce() -> String,
    ) -> Result<()> {
        let leaf = &self.leaves[n % self.leaves.len()];
        let offset = n / self.leaves.len() * self.element.size() + leaf.offset;
        leaf.scalar.write(number, &mut bytes[offset..]).map_err(|why| {
            let text = Scalar::Double.format(number);
            let message = format!("{}, {}: {text} does not fit: {why}", self.file, place());
            Diagnostic::error(Code::BadValue, message).help(leaf.scalar.roomier(number))
        })
    }
}

/// The length of a row, if these are the sides of a grid. Further sides of 1 do not count.
fn width(sides: &[usize]) -> Option<usize> {
    let long: Vec<usize> = sides.iter().copied().filter(|side| *side > 1).collect();
    match (sides, &long[..]) {
        (&[_, width], _) | (_, &[_, width]) => Some(width),
        (&[rows, ..], &[length]) if sides.len() > 2 => Some(length / rows),
        (_, []) => Some(1),
        _ => None,
    }
}
