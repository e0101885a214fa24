//! The lessons of the last release still open whole. tests/course/test_promises.py runs them.

use crate::identity::{self, Origin};
use crate::ipynb::{self, Form};
use crate::{Help, course, outputs};
use serde_json::Value;
use std::path::Path;

/// The code cells, and all the text, since hints that shared a cell now have one each.
fn contents(notebook: &Value) -> (Vec<&Value>, String) {
    let cells = notebook["cells"].as_array().unwrap().iter();
    let text: Vec<String> = cells.clone().map(|cell| outputs::join(&cell["source"])).collect();
    (cells.filter(|cell| cell["cell_type"] == "code").collect(), text.join("\n\n"))
}

#[test]
fn a_released_source_gives_its_released_notebook_with_all_its_help() {
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released");
    for lesson in course::load(&released.join("lessons")).unwrap() {
        let name = lesson.notebook_name();
        let bytes = std::fs::read(released.join("notebooks").join(&name)).unwrap();
        let built = ipynb::notebook(&lesson, &[], Form { no_outputs: true, ..Form::default() });
        let stored: Value = serde_json::from_slice(&bytes).unwrap();
        assert_eq!(contents(&built), contents(&stored), "{name:?}");
        assert_eq!(identity::origin(&bytes), Origin::Built, "{name:?}");
        assert_eq!(Help::in_notebook(&bytes), Vec::from_iter(lesson.exercises().map(Help::of)));
    }
}
