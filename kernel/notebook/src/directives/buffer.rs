use super::{Directive, Run};
use crate::Notebook;
use crate::contents::Declaration;
use crate::operands::{DECLARATOR, Declarator, TYPE};
use crate::running::Running;
use clbook_language::Contents;
use clbook_language::options::Options;
use clbook_report::{Result, Span};

pub const DIRECTIVE: Directive = Directive {
    name: "buffer",
    help: "Makes a named buffer, or replaces the one with that name.

TYPE is a scalar, a vector, or a struct that a `%%opencl` cell defines. `NAME[ROWS][COLUMNS]` is 2-D, \
row by row, and `NAME[LAYERS][ROWS][COLUMNS]` 3-D. Without `= VALUES` the buffer holds zeros.

| VALUES | gives |
|---|---|
| `{1, 2, 3}` | these, as in C: nested braces, `.field =`, the rest zero |
| `iota` | 0, 1, 2, … |
| `fill(7)` | one value everywhere |
| `2 * i`, `row == col` | a formula of the element's index `i`, or of its `layer`, `row` and `col` |
| `random(SEED)` | floats from 0 to 1, integers from 0 to 99; the same for the same seed |
| `random(SEED, LOW, HIGH)` | the same, from LOW up to HIGH, which is left out |
| `a`, `a[8:16]` | a copy of a buffer, or of a part of one |
| `load(\"FILE\")` | an .npy, .csv, .png or .jpg file |

`NAME[]` and `NAME[][]` take their shape from a copy or a file.",
    options: &[],
    action: &Run((TYPE, DECLARATOR), run),
};

fn run(
    notebook: &mut Notebook,
    ((type_name, type_span), declarator): ((String, Span), Declarator),
    _: &Options,
    running: &mut Running,
) -> Result<()> {
    let Declarator { name, shape, at, contents } = declarator;
    let bench = &mut notebook.bench;
    let element = bench.type_named(&type_name, running).map_err(|error| error.or_at(type_span))?;
    let declaration = Declaration { name: name.text(), element, shape, at };
    let path =
        if let Some(Contents::File(file)) = &contents { Some(file.path.clone()) } else { None };
    let (buffer, remarks) = declaration.make(contents, &bench.buffers, running)?;
    if let Some(path) = path {
        let remarks =
            if remarks.is_empty() { String::new() } else { format!(": {}", remarks.join("; ")) };
        running.say(format!("Loaded {path} as {}{remarks}.", buffer.declaration()));
    }
    bench.numbers.remove(name.text());
    bench.buffers.put(buffer);
    Ok(())
}
