use super::Directive;
use crate::Notebook;
use crate::running::Running;
use clbook_language::{Buffer, Parser, Type, Value, Values};
use clbook_report::Result;
use std::sync::Arc;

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
| `random(SEED)` | floats from 0 to 1, integers from 0 to 99; the same for the same seed |",
    run,
};

fn run(notebook: &mut Notebook, parser: &mut Parser, running: &mut Running) -> Result<()> {
    let (type_name, type_span) = parser.type_name()?;
    let name = parser.name("the buffer's name, after its type")?;
    parser.expect("[")?;
    let rows =
        if parser.peek(0) == "]" { None } else { Some(parser.count("the number of elements")?) };
    parser.expect("]")?;
    let columns = parser.eat("[").then(|| parser.count("the number of columns")).transpose()?;
    if columns.is_some() {
        parser.expect("]")?;
    }
    let shape_span = parser.since(&name);
    let values = parser.eat("=").then(|| Values::parse(parser)).transpose()?;
    parser.finish()?;

    let bench = &mut notebook.bench;
    let element = bench.type_named(&type_name, running).map_err(|error| error.or_at(type_span))?;
    let rows = match (rows, &values) {
        (Some(rows), _) => rows,
        (None, Some(Values::List(Value::List(items, _)))) => items.len(),
        (None, _) => {
            return Err(
                parser.error("only a list can tell the length of a buffer".to_owned(), shape_span)
            );
        }
    };
    let row =
        columns.map_or(element.clone(), |columns| Type::Array(element.clone().into(), columns));
    let whole = Type::Array(row.into(), rows);
    bench.buffers.check_room(name.text(), whole.size()).map_err(|error| error.at(shape_span))?;
    let bytes = values
        .map_or_else(|| Ok(vec![0; whole.size()]), |values| values.to_bytes(&whole, &element))?;
    bench.buffers.put(Buffer {
        name: name.text().to_owned(),
        element,
        columns,
        bytes: Arc::new(bytes),
    });
    Ok(())
}
