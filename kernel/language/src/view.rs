//! A part of a buffer: `a`, `a[8:16]`, `m[0:4][2:6]`, `bodies[:10].position.x`.

use crate::{Buffer, Leaf, Parser, Type};
use clbook_report::{Code, Diagnostic, Result, Span, words};
use std::ops::Range;

#[derive(Clone)]
pub struct View {
    pub buffer: Buffer,
    /// `0..1` for a buffer of one dimension.
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// The member or lane that is shown of each element, which is all of it if `path` is empty.
    pub ty: Type,
    path: String,
    offset: usize,
}

impl View {
    pub fn whole(buffer: &Buffer) -> Self {
        let width = buffer.columns.unwrap_or(buffer.count());
        let (rows, columns) = (0..buffer.count() / width, 0..width);
        View {
            buffer: buffer.clone(),
            rows,
            columns,
            ty: buffer.element.clone(),
            path: String::new(),
            offset: 0,
        }
    }

    /// Reads what follows the buffer's name.
    pub fn parse(buffer: &Buffer, parser: &mut Parser) -> Result<Self> {
        let mut view = View::whole(buffer);
        if parser.eat("[") {
            if buffer.columns.is_some() {
                view.rows = slice(parser, view.rows.end, "row")?;
            }
            // `m[1, 2]` is `m[1][2]`.
            let closed = buffer.columns.is_some() && !parser.eat(",");
            if closed {
                parser.expect("]")?;
            }
            if !closed || parser.eat("[") {
                let noun = buffer.columns.map_or("element", |_| "column");
                view.columns = slice(parser, view.columns.end, noun)?;
                parser.expect("]")?;
            }
        }
        while [".", "["].contains(&parser.peek(0)) {
            let start = parser.here();
            let name = if parser.take().text() == "." {
                format!(".{}", parser.name("a member's name")?.text())
            } else {
                let name = format!("[{}]", parser.count("an index")?);
                parser.expect("]").map(|()| name)?
            };
            view = view.member(&name, parser.since(&start))?;
        }
        Ok(view)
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

    pub fn is_2d(&self) -> bool {
        self.buffer.columns.is_some()
    }

    pub fn count(&self) -> usize {
        self.rows.len() * self.columns.len()
    }

    /// The place in the buffer of an element.
    pub fn index(&self, row: usize, column: usize) -> usize {
        row * self.buffer.columns.unwrap_or(0) + column
    }

    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.rows
            .clone()
            .flat_map(move |row| self.columns.clone().map(move |column| self.index(row, column)))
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

    /// `bodies.position.x`.
    pub fn leaf_name(&self, leaf: usize) -> String {
        format!("{}{}{}", self.buffer.name, self.path, self.ty.leaf_name(leaf))
    }

    /// `float a[100]`, or `a[8:16] of float a[100]`.
    pub fn caption(&self) -> String {
        let (name, whole) = (&self.buffer.name, self.buffer.declaration());
        let side = |range: &Range<usize>| match range.len() {
            1 => format!("[{}]", range.start),
            _ => format!("[{}:{}]", range.start, range.end),
        };
        let slices = match (self.count() == self.buffer.count(), self.is_2d()) {
            (true, _) if self.path.is_empty() => return whole,
            (true, _) => String::new(),
            (false, true) => side(&self.rows) + &side(&self.columns),
            (false, false) => side(&self.columns),
        };
        format!("{name}{slices}{} of {whole}", self.path)
    }
}

/// `3`, or `2:6` with either end left out. As in Python, -1 is the last, and an end may lie beyond it.
fn slice(parser: &mut Parser, length: usize, noun: &str) -> Result<Range<usize>> {
    let at = parser.here();
    let place = |parser: &mut Parser| match parser.eat("-") {
        true => parser.count("an index").map(|back| length.checked_sub(back)),
        false => parser.count("an index").map(Some),
    };
    let start = if parser.peek(0) == ":" { Some(0) } else { place(parser)? };
    let range = match parser.eat(":") {
        false => start.map_or(0..0, |start| start..start.saturating_add(1)),
        true if ["]", ","].contains(&parser.peek(0)) => start.unwrap_or(0)..length,
        true => start.unwrap_or(0)..place(parser)?.unwrap_or(0),
    };
    let range = range.start..range.end.min(length);
    if range.is_empty() {
        let (span, all) = (parser.since(&at), words::count(length, noun));
        let message = format!("`{}` picks none of the {all}", words::clip(span.text(), 40));
        return Err(Diagnostic::error(Code::BadValue, message).at(span).help(format!(
            "`START:END` runs from START up to but not including END, within 0:{length}"
        )));
    }
    Ok(range)
}
