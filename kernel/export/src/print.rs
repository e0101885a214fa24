//! Code that prints a buffer with one element on a line, spelt as the notebook spells it.

use crate::host::Data;
use crate::shape::Shape;
use crate::text::indent;
use clbook_language::Scalar;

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
}

/// Statements so far, and a call that can still take more.
#[derive(Default)]
struct Block {
    statements: Vec<String>,
    format: String,
    arguments: Vec<String>,
}

/// `name` and `columns` are the notebook's.
pub fn buffer<P: Printer>(data: &Data, name: &str, columns: Option<usize>) -> String {
    let indices =
        columns.map_or(vec!["i".to_owned()], |n| vec![format!("i / {n}"), format!("i % {n}")]);
    let format = format!("{}{} = ", P::text(name), format!("[{}]", P::INDEX).repeat(indices.len()));
    let mut block = Block { statements: Vec::new(), format, arguments: indices };
    block.value::<P>(&data.shape, format!("{}[i]", data.host()), 0, false);
    block.format.push_str("\\n");
    block.repeated::<P>("i", data.count)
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
                self.statements.push(body.repeated::<P>(&index, *n));
                return self.format.push_str(&P::text("}"));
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
        format!("{} {{\n{}\n}}", P::each(index, count), indent(&self.statements.join("\n")))
    }
}
