//! Cells' ids, and what they tell of a saved notebook's past.

use crate::outputs;
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::HashMap;

/// An id comes from the cell's own text, so that editing one cell leaves the others' ids alone.
pub fn assign_ids(cells: &mut [Value]) {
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
    let notebook: Value = serde_json::from_slice(json).unwrap_or_default();
    match notebook["cells"].as_array().filter(|cells| cells.iter().any(fits)) {
        Some(cells) if cells.iter().all(|cell| fits(cell) && !is_annotated(cell)) => Origin::Built,
        Some(_) => Origin::Edited,
        None => Origin::Foreign,
    }
}

/// Whether a saved notebook has a built cell that `current` lacks. Editing a cell keeps its id.
pub fn is_other_build(json: &[u8], current: &Value) -> bool {
    let cells = |notebook: &Value| notebook["cells"].as_array().cloned().unwrap_or_default();
    let (saved, current) =
        (cells(&serde_json::from_slice(json).unwrap_or_default()), cells(current));
    // A pasted exercise has a longer id, which Jupyter made.
    let is_exercise = |cell: &Value| {
        cell["metadata"]["clbook"].is_object()
            && cell["id"].as_str().is_some_and(|id| id.len() == hash(cell).len())
    };
    let mut built = saved.iter().filter(|cell| fits(cell) || is_exercise(cell));
    saved.iter().any(fits) && built.any(|cell| current.iter().all(|it| it["id"] != cell["id"]))
}

/// Whether a cell still has the text that its id was made from.
fn fits(cell: &Value) -> bool {
    cell["id"].as_str().is_some_and(|id| id.starts_with(&hash(cell)))
}

/// Whether a cell has metadata, such as nbgrader's, that neither building nor running leaves.
fn is_annotated(cell: &Value) -> bool {
    cell["metadata"].as_object().into_iter().flatten().any(|(key, value)| match key.as_str() {
        "clbook" | "collapsed" | "execution" | "scrolled" | "trusted" => false,
        "tags" => value.as_array().into_iter().flatten().any(|tag| tag != "raises-exception"),
        _ => true,
    })
}
