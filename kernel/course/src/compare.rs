//! Checks that a stored notebook is the one that its lesson builds.

use crate::ipynb::Form;
use crate::{Lesson, ipynb, outputs};
use clbook_report::words::{clip, count};
use serde_json::Value;

/// The first way in which the notebook is out of step. Outputs are held only to the lesson's claims,
/// since timings, device names and the order of printed lines differ from run to run.
pub fn difference(lesson: &Lesson, stored: &Value, form: Form) -> Option<String> {
    let built = ipynb::notebook(lesson, &[], form);
    for field in ["/nbformat", "/nbformat_minor", "/metadata/kernelspec/name"] {
        if stored.pointer(field) != built.pointer(field) {
            return Some(format!("its `{}` is wrong", &field[1..]));
        }
    }
    let (built, stored) = (cells(&built), cells(stored));
    for (number, (built, stored)) in (1..).zip(built.iter().zip(stored)) {
        if let Some(what) = differing_part(built, stored) {
            let text = outputs::join(&built["source"]);
            let start = clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), 50);
            return Some(format!("cell {number} (\"{start}\") differs from the lesson in {what}"));
        }
    }
    if built.len() != stored.len() {
        return Some(format!("it has {}, not {}", count(stored.len(), "cell"), built.len()));
    }
    if form.no_outputs {
        return None;
    }
    let stored_code = (1..).zip(stored).filter(|(_, cell)| cell["cell_type"] == "code");
    lesson.cells().zip(stored_code).find_map(|(cell, (number, stored))| {
        let untrue = outputs::outcome(stored).contradiction(cell)?;
        Some(format!("going by its stored outputs, cell {number} {untrue}"))
    })
}

fn cells(notebook: &Value) -> &[Value] {
    notebook["cells"].as_array().map_or(&[], Vec::as_slice)
}

fn differing_part(built: &Value, stored: &Value) -> Option<&'static str> {
    if outputs::join(&built["source"]) != outputs::join(&stored["source"]) {
        return Some("its text");
    }
    let fields = [
        ("/cell_type", "its type"),
        ("/metadata/tags", "its tags"),
        ("/metadata/clbook", "its hints or solution"),
        ("/id", "its id"),
        ("/execution_count", "its execution count"),
    ];
    let differs = |(field, _): &(&str, &str)| built.pointer(field) != stored.pointer(field);
    fields.into_iter().find(differs).map(|(_, what)| what)
}
