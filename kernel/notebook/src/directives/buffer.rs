use super::Directive;
use crate::Notebook;
use crate::contents::Declaration;
use crate::running::Running;
use clbook_language::{Contents, Parser};
use clbook_load::Shape;
use clbook_report::Result;

pub const DIRECTIVE: Directive = Directive {
    name: "buffer",
    usage: "%buffer TYPE NAME[N] = VALUES",
    help: "Makes a named buffer, or replaces the one with that name.

TYPE is a scalar, a vector, or a struct that a `%%opencl` cell defines. `NAME[ROWS][COLUMNS]` is 2-D, \
row by row. Without `= VALUES` the buffer holds zeros.

| VALUES | gives |
|---|---|
| `{1, 2, 3}` | these, as in C: nested braces, `.field =`, the rest zero |
| `iota` | 0, 1, 2, … |
| `fill(7)` | one value everywhere |
| `random(SEED)` | floats from 0 to 1, integers from 0 to 99; the same for the same seed |
| `load(\"FILE\")` | an .npy, .csv or .png file; `NAME[]` and `NAME[][]` take their shape from it |",
    run,
};

fn run(notebook: &mut Notebook, parser: &mut Parser, running: &mut Running) -> Result<()> {
    let (type_name, type_span) = parser.type_name()?;
    let name = parser.name("the buffer's name, after its type")?;
    let rows = side(parser, "the number of elements")?;
    let shape = match parser.peek(0) {
        "[" => Shape::Grid(rows, side(parser, "the number of columns")?),
        _ => Shape::Line(rows),
    };
    let at = parser.since(&name);
    let contents = parser.eat("=").then(|| Contents::parse(parser)).transpose()?;
    parser.finish()?;

    let bench = &mut notebook.bench;
    let element = bench.type_named(&type_name, running).map_err(|error| error.or_at(type_span))?;
    let declaration = Declaration { name: name.text(), element, shape, at };
    let buffer = declaration.make(contents, &bench.buffers, running)?;
    bench.buffers.put(buffer);
    Ok(())
}

/// `[8]`, or `[]`.
fn side(parser: &mut Parser, what: &str) -> Result<Option<usize>> {
    parser.expect("[")?;
    let length = (parser.peek(0) != "]").then(|| parser.count(what)).transpose()?;
    parser.expect("]").map(|()| length)
}
