//! A part of a buffer: `a`, `a[8:16]`, `m[0:4][2:6]`, `bodies[:10].position.x`.

mod slice;

pub use slice::Slice;

use crate::{Buffer, Leaf, Number, Parser, Type};
use clbook_report::{Code, Diagnostic, Result, Span, words};
use std::ops::Range;

#[derive(Clone)]
pub struct View {
    pub buffer: Buffer,
    /// `0..1` for a side that the buffer lacks.
    pub layers: Range<usize>,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// For each of the buffer's sides, whether one index stood for it, and no slice.
    picked: Vec<bool>,
    /// The member or lane that is shown of each element, which is all of it if `path` is empty.
    pub ty: Type,
    path: String,
    offset: usize,
}

impl View {
    pub fn whole(buffer: &Buffer) -> Self {
        let mut sides = buffer.sides.iter().rev().map(|side| 0..*side);
        let [columns, rows, layers] = [(); 3].map(|()| sides.next().unwrap_or(0..1));
        let picked = vec![false; buffer.sides.len()];
        View {
            buffer: buffer.clone(),
            layers,
            rows,
            columns,
            picked,
            ty: buffer.element.clone(),
            path: String::new(),
            offset: 0,
        }
    }

    /// Whether a view comes next that is no part of a formula, nor of a sum: one of `signs` may follow it.
    pub fn is_next(parser: &Parser, signs: &[&str]) -> bool {
        if parser.buffer_ahead().is_none()
            || parser.index_named(parser.peek(0)).is_some() && parser.peek(1) != "["
        {
            return false;
        }
        let mut end = 1;
        while let sign @ ("[" | ".") = parser.peek(end) {
            end = if sign == "[" { parser.closer_of(end) + 1 } else { end + 2 };
        }
        let is_index = |ahead| {
            parser.index_named(parser.peek(ahead)).is_some()
                && parser.peek(ahead - 1) != "."
                && parser.scope.number(parser.peek(ahead)).is_none()
        };
        let is_last = parser.operator_at(end).is_none() && !["?", "("].contains(&parser.peek(end));
        (is_last || signs.contains(&parser.peek(end))) && !(1..end).any(is_index)
    }

    pub fn parse(parser: &mut Parser) -> Result<Self> {
        Self::of(parser.scope.buffer(parser.peek(0)), parser)
    }

    /// For its type and sides alone.
    pub fn outlined(parser: &mut Parser) -> Result<Self> {
        Self::of(parser.scope.outline(parser.peek(0)), parser)
    }

    fn of(buffer: Option<&Buffer>, parser: &mut Parser) -> Result<Self> {
        let name = parser.name("a buffer's name")?;
        let buffer = buffer.ok_or_else(|| parser.unknown_buffer(&name))?;
        // Its slices are the same for every element of a formula.
        let formula = parser.formula.take();
        let view = View::whole(buffer)
            .sliced(&Slice::parse_all(parser, buffer.sides.len())?)?
            .members(parser);
        parser.formula = formula;
        view
    }

    /// For a whole buffer.
    pub fn sliced(mut self, slices: &[Slice]) -> Result<Self> {
        let rank = self.buffer.sides.len();
        let last = if rank == 1 { "element" } else { "column" };
        let mut sides =
            [(&mut self.layers, "layer"), (&mut self.rows, "row"), (&mut self.columns, last)]
                .into_iter()
                .skip(3 - rank);
        for (nth, slice) in slices.iter().enumerate() {
            let (range, noun) = sides.next().ok_or_else(|| {
                Diagnostic::error(
                    Code::BadValue,
                    format!(
                        "this has {}, so there is no other to slice",
                        words::count(rank, "side")
                    ),
                )
                .at(slice.span.clone())
                .help("remove this slice")
            })?;
            (*range, self.picked[nth]) = (slice.within(range.end, noun)?, slice.is_index());
        }
        drop(sides);
        Ok(self)
    }

    /// Reads the members and lanes that follow the indices.
    pub(crate) fn members(mut self, parser: &mut Parser) -> Result<Self> {
        while [".", "["].contains(&parser.peek(0)) {
            let start = parser.here();
            let name = if parser.take().text() == "." {
                format!(".{}", parser.name("a member's name")?.text())
            } else {
                let formula = parser.formula.take();
                let name = format!("[{}]", parser.count("an index")?);
                parser.formula = formula;
                parser.expect("]").map(|()| name)?
            };
            self = self.member(&name, parser.since(&start))?;
        }
        Ok(self)
    }

    fn member(self, name: &str, at: Span) -> Result<Self> {
        let names = || (0..self.ty.part_count()).map(|part| self.ty.part_name(part));
        let lane = name.strip_prefix(".s").and_then(|digit| usize::from_str_radix(digit, 16).ok());
        let lane = lane.filter(|lane| matches!(self.ty, Type::Vector(_, n) if *lane < n));
        let Some(part) = names().position(|known| known == name).or(lane) else {
            let names: Vec<String> = names().filter(|name| !name.is_empty()).take(200).collect();
            let help = match names.as_slice() {
                [] => format!("`{}` is a plain `{}`", self.buffer.declaration(), self.ty),
                _ => format!("it has {}", words::clip(&words::names(&names), 200)),
            };
            let message = format!("a `{}` has no part `{}`", self.ty, words::clip(name, 40));
            return Err(Diagnostic::error(Code::UnknownName, message).at(at).help(help));
        };
        let (offset, ty) = self.ty.part(part);
        Ok(View { ty, path: self.path + name, offset: self.offset + offset, ..self })
    }

    /// Whether its buffer has rows.
    pub fn is_2d(&self) -> bool {
        self.buffer.sides.len() > 1
    }

    pub fn count(&self) -> usize {
        self.layers.len() * self.rows.len() * self.columns.len()
    }

    fn ranges(&self) -> impl Iterator<Item = &Range<usize>> {
        [&self.layers, &self.rows, &self.columns].into_iter().skip(3 - self.picked.len())
    }

    /// Of a copy of it, which lacks those that one index stood for.
    pub fn sides(&self) -> Vec<usize> {
        let kept = self.ranges().zip(&self.picked).filter(|(_, is_picked)| !**is_picked);
        Some(Vec::from_iter(kept.map(|(range, _)| range.len())))
            .filter(|it| !it.is_empty())
            .unwrap_or(vec![1])
    }

    /// Its value, if it names one number.
    pub fn number(&self) -> Option<Number> {
        let is_one = !self.picked.contains(&false) && matches!(self.ty, Type::Scalar(_));
        is_one.then(|| {
            self.buffer.read(self.index(self.rows.start, self.columns.start), &self.leaves()[0])
        })
    }

    /// One of its layers by itself.
    pub fn layer(&self, layer: usize) -> View {
        View { layers: layer..layer + 1, ..self.clone() }
    }

    /// The place in the buffer of an element of its first layer.
    pub fn index(&self, row: usize, column: usize) -> usize {
        match self.buffer.sides[..] {
            [_, rows, columns] => (self.layers.start * rows + row) * columns + column,
            [_, columns] => row * columns + column,
            _ => column,
        }
    }

    pub fn indices(&self) -> impl Iterator<Item = usize> {
        let area = self.buffer.count() / self.buffer.sides[0];
        let starts = (0..self.layers.len()).flat_map(move |layer| {
            self.rows.clone().map(move |row| layer * area + self.index(row, self.columns.start))
        });
        starts.flat_map(|start| start..start + self.columns.len())
    }

    /// Where an element's shown part lies in the buffer's bytes.
    pub fn bytes_of(&self, index: usize) -> Range<usize> {
        let start = index * self.buffer.element.size() + self.offset;
        start..start + self.ty.size()
    }

    /// The numbers in each element's shown part, placed as parts of the whole element.
    pub fn leaves(&self) -> Vec<Leaf> {
        let placed = |leaf: Leaf| Leaf { offset: self.offset + leaf.offset, ..leaf };
        self.ty.leaves().into_iter().map(placed).collect()
    }

    /// `bodies[3].position`, for an element of its buffer.
    pub fn element_name(&self, index: usize) -> String {
        self.buffer.element_name(index) + &self.path
    }

    /// `bodies.position.x`.
    pub fn leaf_name(&self, leaf: usize) -> String {
        format!("{}{}{}", self.buffer.name, self.path, self.ty.leaf_name(leaf))
    }

    /// `a`, or `a[8:16].x`.
    pub fn name(&self) -> String {
        let side = |range: &Range<usize>| match range.len() {
            1 => format!("[{}]", range.start),
            _ => format!("[{}:{}]", range.start, range.end),
        };
        let slices = String::from_iter(
            self.ranges().filter(|_| self.count() < self.buffer.count()).map(side),
        );
        format!("{}{slices}{}", self.buffer.name, self.path)
    }

    /// `float a[100]`, or `a[8:16] of float a[100]`.
    pub fn caption(&self) -> String {
        match (self.name(), self.buffer.declaration()) {
            (name, whole) if name == self.buffer.name => whole,
            (name, whole) => format!("{name} of {whole}"),
        }
    }

    /// Its numbers as a buffer of its own type, which shares the bytes of a whole one.
    pub fn gathered(&self) -> Buffer {
        let bytes = match self.count() == self.buffer.count() && self.ty == self.buffer.element {
            true => self.buffer.bytes.clone(),
            false => {
                let mut bytes = Vec::with_capacity(self.count() * self.ty.size());
                self.indices().for_each(|index| {
                    bytes.extend_from_slice(&self.buffer.bytes[self.bytes_of(index)])
                });
                bytes.into()
            }
        };
        Buffer::new(&self.name(), self.ty.clone(), self.sides(), bytes)
    }

    /// Its numbers as elements of another type, with as many numbers in each.
    pub fn converted(&self, element: &Type) -> Result<Vec<u8>> {
        let (ours, theirs, mut bytes) =
            (self.leaves(), element.leaves(), vec![0; self.count() * element.size()]);
        for (index, slot) in self.indices().zip(bytes.chunks_exact_mut(element.size())) {
            for (from, to) in std::iter::zip(&ours, &theirs) {
                let number = self.buffer.read(index, from);
                to.scalar.write(number, &mut slot[to.offset..]).map_err(|why| {
                    let message = format!(
                        "{} in {} does not fit: {why}",
                        from.scalar.format(number),
                        self.buffer.element_name(index)
                    );
                    let (to, from) = (to.scalar.name(), &self.buffer.name);
                    Diagnostic::error(Code::BadValue, message).help(format!(
                        "use a wider type, or convert with a formula such as `({to}){from}[i]`"
                    ))
                })?;
            }
        }
        Ok(bytes)
    }
}

impl<'a> Parser<'a> {
    /// The outline of the buffer that the next word names, unless a number has that name too.
    pub(crate) fn buffer_ahead(&self) -> Option<&'a Buffer> {
        self.scope.outline(self.peek(0)).filter(|_| self.scope.number(self.peek(0)).is_none())
    }

    pub fn unknown_buffer(&self, name: &Span) -> Diagnostic {
        let [_, known] = self.scope.names();
        Buffer::unknown(name.text(), known.iter().map(String::as_str)).at(name.clone())
    }
}
