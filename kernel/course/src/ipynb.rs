//! A lesson as a notebook, in nbformat 4.5.

use crate::outputs::{self, split};
use crate::run::Record;
use crate::{Cell, Ending, Help, Lesson, Part, identity};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

/// What a notebook leaves out.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Form {
    /// The notebooks have hints, but no solutions
    #[arg(long)]
    pub no_solutions: bool,
    /// The notebooks have no outputs, as for handing out
    #[arg(long)]
    pub no_outputs: bool,
}

/// `records` has the outputs of `lesson.cells()`. Cells beyond its end get none.
pub fn notebook(lesson: &Lesson, records: &[Record], form: Form) -> Value {
    let mut count = 0;
    let mut next_code = |cell: &Cell| {
        count += 1;
        code(cell, count, records.get(count - 1))
    };
    let mut cells = Vec::new();
    for part in &lesson.parts {
        match part {
            Part::Prose(text) => cells.push(markdown(text)),
            Part::Cell(cell) => cells.push(next_code(cell)),
            Part::Exercise(exercise) => {
                let (mut cell, mut help) = (next_code(&exercise.unsolved), Help::of(exercise));
                let hints = help.hints.iter().zip(1..);
                let mut folds: Vec<_> =
                    hints.map(|(hint, n)| folded(&format!("Hint {n}"), hint)).collect();
                if form.no_solutions {
                    (help.solution, help.task) = (String::new(), exercise.unsolved.code.clone());
                } else {
                    folds.push(folded("Solution", &help.solution_block()));
                }
                cell["metadata"]["clbook"] = json!(help);
                cells.push(cell);
                cells.extend(folds);
            }
        }
    }
    identity::assign_ids(&mut cells);
    let mut notebook = json!({
        "cells": cells,
        "metadata": {
            "kernelspec": {"name": "clbook", "display_name": "OpenCL (clbook)", "language": "rust"},
            "language_info": {"name": "rust", "file_extension": ".rs", "mimetype": "text/rust"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    });
    if form.no_outputs {
        clear_outputs(&mut notebook);
    }
    notebook
}

pub fn clear_outputs(notebook: &mut Value) {
    let cells = notebook["cells"].as_array_mut().into_iter().flatten();
    for cell in cells.filter(|cell| cell["cell_type"] == "code") {
        cell["outputs"] = json!([]);
        cell["execution_count"] = Value::Null;
    }
}

/// Laid out as Jupyter saves it, so that opening and saving a notebook changes little.
pub fn to_bytes(notebook: &Value) -> serde_json::Result<Vec<u8>> {
    let mut notebook = notebook.clone();
    notebook.sort_all_objects();
    let mut bytes = Vec::new();
    let formatter = PrettyFormatter::with_indent(b" ");
    notebook.serialize(&mut Serializer::with_formatter(&mut bytes, formatter))?;
    bytes.push(b'\n');
    Ok(bytes)
}

fn markdown(text: &str) -> Value {
    json!({"cell_type": "markdown", "metadata": {}, "source": split(text)})
}

fn code(cell: &Cell, count: usize, record: Option<&Record>) -> Value {
    let metadata = match cell.ending {
        Ending::Fails(_) | Ending::Rejected => json!({"tags": ["raises-exception"]}),
        Ending::Clean | Ending::Warns(_) => json!({}),
    };
    json!({
        "cell_type": "code",
        "execution_count": count,
        "metadata": metadata,
        "outputs": record.map(|record| outputs::to_json(record, count)).unwrap_or_default(),
        "source": split(&cell.code),
    })
}

/// For readers with no kernel to ask. Each is a cell, since a double click shows a cell's whole text.
fn folded(title: &str, body: &str) -> Value {
    // The blank lines let Markdown resume inside the HTML.
    markdown(&format!("<details>\n<summary>{title}</summary>\n\n{body}\n\n</details>"))
}
