//! A lesson as a notebook, in nbformat 4.5.

use crate::outputs::{self, split};
use crate::run::Record;
use crate::{Cell, Ending, Help, Lesson, Part};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::collections::HashMap;

/// `records` has the outputs of `lesson.cells()`. Cells beyond its end get none.
pub fn notebook(lesson: &Lesson, records: &[Record]) -> Value {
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
                let (mut cell, help) = (next_code(&exercise.unsolved), Help::of(exercise));
                cell["metadata"]["clbook"] = json!(help);
                cells.extend([cell, markdown(&folded(&help))]);
            }
        }
    }
    assign_ids(&mut cells);
    json!({
        "cells": cells,
        "metadata": {
            "kernelspec": {"name": "clbook", "display_name": "OpenCL (clbook)", "language": "rust"},
            "language_info": {"name": "rust", "file_extension": ".rs", "mimetype": "text/rust"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    })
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

/// For readers with no kernel to ask.
fn folded(help: &Help) -> String {
    // The blank lines let Markdown resume inside the HTML.
    let fold = |title: &str, body: &str| {
        format!("<details>\n<summary>{title}</summary>\n\n{body}\n\n</details>")
    };
    let hints = help.hints.iter().zip(1..).map(|(hint, n)| fold(&format!("Hint {n}"), hint));
    let solution = fold("Solution", &help.solution_block());
    hints.chain([solution]).collect::<Vec<_>>().join("\n\n")
}

/// An id comes from the cell's own text, so that editing one cell leaves the others' ids alone.
fn assign_ids(cells: &mut [Value]) {
    let mut seen = HashMap::<String, usize>::new();
    for cell in cells {
        let hash = hash(cell);
        let times = seen.entry(hash.clone()).or_default();
        *times += 1;
        cell["id"] = if *times == 1 { hash } else { format!("{hash}-{times}") }.into();
    }
}

fn hash(cell: &Value) -> String {
    hex::encode(&Sha256::digest(outputs::join(&cell["source"]))[..4])
}

/// Where a saved notebook came from.
#[derive(Debug, PartialEq, Eq)]
pub enum Origin {
    /// Each cell is as it was built, so replacing it loses nobody's work.
    Built,
    Edited,
    /// No cell has the text that its id was made from, or the file is no notebook.
    Foreign,
}

pub fn origin(json: &[u8]) -> Origin {
    let fits = |cell: &Value| cell["id"].as_str().is_some_and(|id| id.starts_with(&hash(cell)));
    let notebook: Value = serde_json::from_slice(json).unwrap_or_default();
    match notebook["cells"].as_array().filter(|cells| cells.iter().any(fits)) {
        Some(cells) if cells.iter().all(|cell| fits(cell) && !is_annotated(cell)) => Origin::Built,
        Some(_) => Origin::Edited,
        None => Origin::Foreign,
    }
}

/// Whether a cell has metadata, such as nbgrader's, that neither building nor running leaves.
fn is_annotated(cell: &Value) -> bool {
    cell["metadata"].as_object().into_iter().flatten().any(|(key, value)| match key.as_str() {
        "clbook" | "collapsed" | "execution" | "scrolled" | "trusted" => false,
        "tags" => value.as_array().into_iter().flatten().any(|tag| tag != "raises-exception"),
        _ => true,
    })
}
