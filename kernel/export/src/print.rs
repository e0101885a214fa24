//! Code that prints a buffer with one element on a line, spelt as the notebook spells it.

use crate::host::Data;
use crate::shape::Shape;
use crate::text::indent;
use clbook_language::{Buffer, Scalar, Type};
use clbook_report::words;

/// `%show` has room for so many rows, columns, and parts of one element.
const MOST_SHOWN: usize = 32;
const MOST_LAYERS: usize = 5;
/// It lays a line of numbers out in rows of so many.
const PER_ROW: usize = 16;
/// So many elements are printed from the start and from the end of a larger buffer.
const ENDS: (usize, usize) = (24, 8);
/// Of one array within an element.
const MOST_NUMBERS: usize = 1024;

/// How a language prints.
pub trait Printer {
    /// What stands between a vector and the index of a lane.
    const LANES: &str;
    /// The format of an index.
    const INDEX: &str;

    /// Plain text, as part of a format.
    fn text(text: &str) -> String;
    /// A format and its argument. `packed` is whether the number may lie at an odd address.
    fn number(scalar: Scalar, place: String, packed: bool) -> (String, String);
    /// A format and its argument, for a comma that is left out when `index` is 0.
    fn comma(index: &str) -> (String, String);
    fn call(format: &str, arguments: &[String]) -> String;
    /// A loop's first line, without its brace.
    fn each(index: &str, count: usize) -> String;
    /// An `if`'s first line, without its brace.
    fn when(condition: &str) -> String;
}

/// Statements so far, and a call that can still take more.
#[derive(Default)]
struct Block {
    statements: Vec<String>,
    format: String,
    arguments: Vec<String>,
}

pub fn buffer<P: Printer>(data: &Data, buffer: &Buffer) -> String {
    let (name, indices) = (&buffer.name, indices(&buffer.sides));
    let format = format!("{}{} = ", P::text(name), format!("[{}]", P::INDEX).repeat(indices.len()));
    let statements = Vec::from_iter(is_large(buffer).then(|| skip_middle::<P>(data.count)));
    let mut block = Block { statements, format, arguments: indices };
    block.value::<P>(&data.shape, format!("{}[i]", data.host()), 0, false);
    block.format.push_str("\\n");
    block.repeated::<P>("i", data.count)
}

/// Of the element `i`, along each side.
fn indices(sides: &[usize]) -> Vec<String> {
    match *sides {
        [_, rows, n] => {
            vec![format!("i / {}", rows * n), format!("i / {n} % {rows}"), format!("i % {n}")]
        }
        [_, n] => vec![format!("i / {n}"), format!("i % {n}")],
        _ => vec!["i".to_owned()],
    }
}

fn is_large(buffer: &Buffer) -> bool {
    let per_row = if matches!(buffer.element, Type::Scalar(_)) { PER_ROW } else { 1 };
    let columns = buffer.columns().unwrap_or(per_row);
    let layers = if buffer.sides.len() == 3 { buffer.sides[0] } else { 1 };
    columns > MOST_SHOWN
        || buffer.count() > layers * columns * MOST_SHOWN
        || layers > MOST_LAYERS && buffer.count() > ENDS.0 + ENDS.1
}

fn skip_middle<P: Printer>(count: usize) -> String {
    let (start, end) = (ENDS.0, count - ENDS.1);
    let note = format!("… {} in all; the middle is left out", words::count(count, "element"));
    let say = P::call(&format!("{}\\n", P::text(&note)), &[]);
    let once = braced(&P::when(&format!("i == {start}")), &say);
    let skip = braced(&P::when(&format!("i >= {start} && i < {end}")), &(once + "\ncontinue;"));
    format!("// Remove this `if` to print every element.\n{skip}")
}

/// How many elements of an array within an element are printed.
fn shown(element: &Shape, length: usize) -> usize {
    length.min((MOST_NUMBERS / element.numbers().max(1)).clamp(1, MOST_SHOWN))
}

fn braced(first_line: &str, body: &str) -> String {
    format!("{first_line} {{\n{}\n}}", indent(body))
}

impl Block {
    fn value<P: Printer>(&mut self, shape: &Shape, place: String, depth: usize, packed: bool) {
        let parts: Vec<(Shape, String)> = match shape {
            Shape::Number(scalar) => return self.add(P::number(*scalar, place, packed)),
            Shape::Vector(lane, n) => {
                let lanes = Shape::Array(Shape::Number(*lane).into(), *n);
                return self.value::<P>(&lanes, place + P::LANES, depth, packed);
            }
            Shape::Array(element, n) if shape.numbers() > 4 => {
                let index = format!("j{}", "j".repeat(depth));
                let mut body = Block::default();
                body.add(P::comma(&index));
                body.value::<P>(element, format!("{place}[{index}]"), depth + 1, packed);
                self.format.push_str(&P::text("{"));
                self.flush::<P>();
                let shown = shown(element, *n);
                self.statements.push(body.repeated::<P>(&index, shown));
                return self.format.push_str(&P::text(if shown < *n { ", …}" } else { "}" }));
            }
            Shape::Array(element, n) => {
                (0..*n).map(|index| ((**element).clone(), format!("{place}[{index}]"))).collect()
            }
            Shape::Record(record) => {
                record.shown().map(|m| (m.shape.clone(), format!("{place}.{}", m.name))).collect()
            }
        };
        let packed = packed || matches!(shape, Shape::Record(record) if record.packed);
        for (index, (shape, place)) in parts.into_iter().enumerate() {
            self.format.push_str(&P::text(if index == 0 { "{" } else { ", " }));
            self.value::<P>(&shape, place, depth, packed);
        }
        self.format.push_str(&P::text("}"));
    }

    fn add(&mut self, (format, argument): (String, String)) {
        self.format.push_str(&format);
        self.arguments.push(argument);
    }

    fn flush<P: Printer>(&mut self) {
        let (format, arguments) =
            (std::mem::take(&mut self.format), std::mem::take(&mut self.arguments));
        self.statements.push(P::call(&format, &arguments));
    }

    fn repeated<P: Printer>(mut self, index: &str, count: usize) -> String {
        self.flush::<P>();
        braced(&P::each(index, count), &self.statements.join("\n"))
    }
}
