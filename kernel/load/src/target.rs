//! The buffer that a file is loaded into: whether the shapes agree, and where each number goes.

use crate::window::Window;
use crate::{Loaded, bad_file};
use clbook_language::shape::{MOST_SIDES, product};
use clbook_language::{Column, File, Leaf, Number, Scalar, Shape, Slice, Type};
use clbook_report::{Code, Diagnostic, Result, words};
use std::path::Path;

pub struct Target<'a> {
    pub path: &'a str,
    pub columns: &'a [Column],
    pub slices: &'a [Slice],
    /// The path as messages quote it.
    pub file: String,
    /// In lower case.
    pub extension: String,
    pub element: &'a Type,
    pub leaves: Vec<Leaf>,
    pub shape: &'a Shape,
    room: &'a dyn Fn(usize) -> Result<()>,
}

impl<'a> Target<'a> {
    pub fn new(
        file: &'a File,
        element: &'a Type,
        shape: &'a Shape,
        room: &'a dyn Fn(usize) -> Result<()>,
    ) -> Self {
        let File { path, columns, slices, .. } = file;
        let extension = Path::new(path).extension().unwrap_or_default();
        Target {
            path,
            columns,
            slices,
            file: format!("`{}`", words::clip(path, 200)),
            extension: extension.to_string_lossy().to_lowercase(),
            element,
            leaves: element.leaves(),
            shape,
            room,
        }
    }

    /// What the slices take of a file with these sides. `holds` is the shape in the format's own
    /// words, and gains the slice's.
    pub fn window(&self, sides: &[usize], holds: &mut String) -> Result<Window> {
        if sides.contains(&0) {
            return Err(self.no_numbers());
        }
        let window = Window::new(if sides.is_empty() { &[1] } else { sides }, self.slices)
            .map_err(|error| error.because(format!("{} has {holds}", self.file)))?;
        if !window.is_whole {
            *holds += &format!(", sliced to {}", Shape::exactly(&window.sides));
        }
        Ok(window)
    }

    /// A zeroed buffer for numbers with these sides, the last of which runs through the lanes or
    /// members of elements.
    pub fn for_numbers(&self, sides: &[usize], holds: &str) -> Result<Loaded> {
        let (each, mut sides) = (self.leaves.len(), sides.to_vec());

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
        let sides = self.shape.fit(sides).ok_or_else(|| self.misfit(sides, holds))?;
        let size = product(&sides).saturating_mul(self.element.size());
        (self.room)(size).map_err(|error| error.because(format!("{} has {holds}", self.file)))?;
        let remarks = Vec::from_iter((!self.slices.is_empty()).then(|| format!("found {holds}")));
        Ok(Loaded { bytes: vec![0; size], sides, remarks })
    }

    fn misfit(&self, sides: &[usize], holds: &str) -> Diagnostic {
        let (element, count) = (self.element, product(sides));
        let long = Vec::from_iter(sides.iter().copied().filter(|side| *side > 1));
        let vector = long.last().and_then(|lanes| Type::named(&format!("{element}{lanes}")));
        let pixels = vector
            .filter(|_| (3..=MOST_SIDES + 1).contains(&long.len()))
            .map(|vector| format!("`{vector}{}`, ", Shape::exactly(&long[..long.len() - 1])));
        let mut help = format!("it fits {}", pixels.unwrap_or_default());
        help += &match long.len() {
            rank @ 2..=MOST_SIDES => format!(
                "`{}` or `[{count}]`; `{}` takes the shape from the file",
                Shape::exactly(&long),
                "[]".repeat(rank)
            ),
            _ => format!("`[{count}]`; `[]` takes the length from the file"),
        };
        if self.slices.is_empty() && self.shape.stated().is_some_and(|it| product(&it) < count) {
            help += ", and a slice such as `load(…)[:10]` takes a part";
        }
        let stated = self.shape;
        bad_file(format!("{} has {holds}, which does not fit `{element}{stated}`", self.file))
            .help(help)
    }

    /// The buffer's sides as they were written, where they tell of the whole file.
    pub fn stated_sides(&self) -> &[Option<usize>] {
        if self.slices.is_empty() { &self.shape.0 } else { &[] }
    }

    /// How many numbers the file should hold, if no side was left open.
    pub fn stated_numbers(&self) -> Option<usize> {
        let sides = self.shape.stated().filter(|_| self.slices.is_empty())?;
        Some(product(&sides).saturating_mul(self.leaves.len()))
    }

    /// Whether the shape, as it was written, calls for a table of just this size.
    pub fn is_stated(&self, rows: usize, columns: usize) -> bool {
        let columns = if self.columns.is_empty() { columns } else { self.columns.len() };
        match self.stated_sides() {
            [Some(stated), None] => *stated == rows,
            _ => self.stated_numbers() == Some(rows * columns),
        }
    }

    /// A fault that stating the shape would settle.
    pub fn doubt(&self, place: &str, what: &str) -> Diagnostic {
        match self.slices {
        [] => self.fault(place, what),
        _ => self.fault(place, what).because("a slice's shape settles nothing: to state one, load the whole table, and slice the buffer"),
    }
    }

    /// An allocation that fails would end the kernel, so the system is asked first.
    pub fn check_memory(&self, bytes: usize) -> Result<()> {
        std::hint::black_box(&mut Vec::<u8>::new())
            .try_reserve_exact(bytes)
            .map_err(|_| Diagnostic::no_memory(&format!("decoding {}", self.file), bytes))
    }

    /// The error for what the file has at a place.
    pub fn fault(&self, place: &str, what: &str) -> Diagnostic {
        bad_file(format!("{}, {place}: {what}", self.file))
    }

    pub fn no_numbers(&self) -> Diagnostic {
        bad_file(format!("{} holds no numbers", self.file))
            .help("a buffer needs at least one element: check that this is the right file")
    }

    /// The type of the buffer's n-th number, and the bytes from there on.
    pub fn slot<'b>(&self, bytes: &'b mut [u8], n: usize) -> (Scalar, &'b mut [u8]) {
        let leaf = &self.leaves[n % self.leaves.len()];
        (leaf.scalar, &mut bytes[n / self.leaves.len() * self.element.size() + leaf.offset..])
    }

    /// Sets the n-th number of the buffer. `place` tells where the file has it.
    pub fn store(
        &self,
        bytes: &mut [u8],
        n: usize,
        number: Number,
        place: impl FnOnce() -> String,
    ) -> Result<()> {
        let (scalar, slot) = self.slot(bytes, n);
        scalar.write(number, slot).map_err(|why| {
            let text = Scalar::Double.format(number);
            let message = format!("{}, {}: {text} does not fit: {why}", self.file, place());
            Diagnostic::error(Code::BadValue, message).help(scalar.roomier(number))
        })
    }
}
