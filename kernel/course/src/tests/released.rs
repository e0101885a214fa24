//! The lessons of the last release still open whole. tests/course/test_promises.py runs them.

use crate::ipynb::{self, Origin};
use crate::{Help, course};
use serde_json::Value;
use std::path::Path;

#[test]
fn a_released_source_gives_its_released_notebook_with_all_its_help() {
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released");
    for lesson in course::load(&released.join("lessons")).unwrap() {
        let name = lesson.notebook_name();
        let bytes = std::fs::read(released.join("notebooks").join(&name)).unwrap();
        let mut built = ipynb::notebook(&lesson, &[]);
        for cell in built["cells"].as_array_mut().unwrap() {
            if let Some(count) = cell.get_mut("execution_count") {
                *count = Value::Null;
            }
        }
        assert_eq!(built, serde_json::from_slice::<Value>(&bytes).unwrap(), "{name:?}");
        assert_eq!(ipynb::origin(&bytes), Origin::Built, "{name:?}");
        assert_eq!(Help::in_notebook(&bytes), Vec::from_iter(lesson.exercises().map(Help::of)));
    }
}
