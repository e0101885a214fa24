use super::{EXERCISE, lesson, toy};
use crate::ipynb::Form;
use crate::{compare, ipynb, proof};
use serde_json::{Value, json};

fn text() -> String {
    let cell = "```clbook warns=data-race\nprint a\nprint b\nwarn\nshow 7\n```";
    format!("# Title\n{cell}\n```prints\nb\na\n```\n```shows\n7\n```\n{EXERCISE}")
}

fn built(text: &str) -> Value {
    let lesson = lesson(text);
    ipynb::notebook(&lesson, &proof::prove(&lesson, &toy).records, Form::default())
}

#[test]
fn the_notebook_has_outputs_tags_and_folded_help() {
    insta::assert_snapshot!(String::from_utf8(ipynb::to_bytes(&built(&text())).unwrap()).unwrap());
}

#[test]
fn ids_are_distinct_and_outlast_an_insertion() {
    let (before, after) = (built("# A\n# A"), built("# New\n# A\n# A"));
    assert_ne!(before["cells"][0]["id"], before["cells"][1]["id"]);
    assert_eq!(before["cells"][0]["id"], after["cells"][1]["id"]);
}

#[test]
fn a_notebook_out_of_step_is_noticed() {
    let (lesson, notebook) = (lesson(&text()), built(&text()));
    assert_eq!(compare::difference(&lesson, &notebook, Form::default()), None);
    for (field, value, expected) in [
        ("/metadata/kernelspec/name", json!("python3"), "kernelspec"),
        ("/cells", json!([]), "it has 0 cells, not 5"),
        ("/cells/0/source", json!("# Other"), "its text"),
        ("/cells/1/execution_count", json!(null), "its execution count"),
        ("/cells/1/outputs/0/text", json!("a\n"), "should print `b`"),
        ("/cells/1/outputs/1", json!({}), "should warn of `data-race`"),
        ("/cells/1/outputs/2", json!(3), "should show `7`"),
        ("/cells/2/metadata", json!({}), "its tags"),
        ("/cells/2/outputs", json!([]), "should fail with `bad-value`"),
    ] {
        let mut edited = notebook.clone();
        *edited.pointer_mut(field).unwrap() = value;
        let difference = compare::difference(&lesson, &edited, Form::default()).unwrap_or_default();
        assert!(difference.contains(expected), "{field}: {difference}");
    }
}
