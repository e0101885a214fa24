//! What a teacher writes and hands out.

use super::building::{build, build_job, contents, folder_with, refused};
use super::{EXERCISE, lesson};
use crate::command::Job;
use crate::ipynb::{self, Form};
use crate::{Help, course, identity};
use serde_json::{Value, json};
use std::fs;

/// `EXERCISE` as a notebook.
fn authored(comment: &str, tags: &[&str]) -> String {
    let code = format!("{comment}// exercise: one\nfail\n%expect x\n");
    let blocks = &EXERCISE[EXERCISE.find("```hint").unwrap()..];
    let cells = [
        json!({"cell_type": "code", "metadata": {"tags": tags}, "source": code}),
        json!({"cell_type": "code", "source": []}),
        json!({"cell_type": "markdown", "source": blocks}),
    ];
    json!({"cells": cells}).to_string()
}

fn tagged() -> String {
    authored("", &["exercise=one", "fails=bad-value", "mine"])
}

#[test]
fn a_notebook_builds_what_the_same_lesson_in_markdown_does() {
    let built = |name: &str, text: &str| {
        let folder = folder_with(&[(name, text), ("Untitled.ipynb", r#"{"cells": []}"#)]);
        // The second build finds the first beside the source.
        (0..2).for_each(|_| build(folder.path(), folder.path()).unwrap());
        assert_eq!(contents(folder.path()).len(), 3);
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
        fs::read_to_string(folder.path().join("a.ipynb")).unwrap()
    };
    for text in [tagged(), authored("//Lesson: exercise = one, fails=bad-value\r\n", &[])] {
        assert_eq!(built("a.lesson.ipynb", &text), built("a.md", EXERCISE));
    }
}

#[test]
fn a_source_is_never_overwritten_and_a_build_is_never_a_source() {
    let folder = folder_with(&[("a.ipynb", &tagged())]);
    let folder = folder.path();
    refused(folder, "", &[""], "a.ipynb is in the way, and is a lesson's source");
    build(folder, &folder.join("out")).unwrap();
    refused(folder, "out/a.ipynb", &["new"], "was built from a lesson");
    refused(folder, "out", &["new"], "there are no lessons");
    fs::rename(folder.join("a.ipynb"), folder.join("a.lesson.ipynb")).unwrap();
    build(folder, folder).unwrap();
    fs::write(folder.join("a.md"), EXERCISE).unwrap();
    refused(folder, "", &["new"], "would build the same notebook");
}

#[test]
fn a_fault_in_a_notebook_names_its_cell() {
    for (text, cause) in [
        (authored("", &["fail=x"]), "a.ipynb: cell 1: unknown attribute `fail`"),
        (tagged().replace("```hint", "```hnt"), "a.ipynb: cell 3: unknown block `hnt`"),
        (tagged().replace("markdown", "raw"), "a.ipynb: cell 3: make this a code cell"),
    ] {
        let folder = folder_with(&[("a.ipynb", &text)]);
        let message = course::load(folder.path()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_handout_has_its_hints_but_no_solution_or_output() {
    let text = EXERCISE.replace("define", "define \"answer.h\"");
    let folder = folder_with(&[("a.md", &text), ("answer.h", "")]);
    let (form, out) = (Form { no_solutions: true, no_outputs: true }, folder.path().join("out"));
    build_job(Job { source: folder.path().into(), form, strict: true }, &out, false).unwrap();
    assert_eq!(contents(&out).len(), 1);
    let built = fs::read_to_string(out.join("a.ipynb")).unwrap();
    assert!(!built.contains("define") && !built.contains("output_type"), "{built}");
    assert_eq!(Help::in_notebook(built.as_bytes())[0].hints, ["Do not fail."]);
}

#[test]
fn named_files_are_copied_but_never_over_others_unasked() {
    let text =
        "![](a%20b.png)\n```clbook\n%%opencl -I inc\n#include <a.h>\nload(\"./data.csv\")\n```";
    let folder = folder_with(&[
        ("a.md", text),
        ("data.csv", "1"),
        ("a b.png", ""),
        ("b.h", ""),
        ("private.csv", ""),
    ]);
    let (folder, out) = (folder.path(), folder.path().join("out"));
    fs::create_dir(folder.join("inc")).unwrap();
    fs::write(folder.join("inc/a.h"), "#include \"../b.h\"\n#include \"../inc/a.h\"").unwrap();
    build(folder, &out).unwrap();
    let expected = ["a b.png", "a.ipynb", "b.h", "data.csv", "inc"].map(|name| out.join(name));
    assert_eq!(Vec::from_iter(contents(&out).into_keys()), expected);
    assert!(out.join("inc/a.h").is_file());

    fs::write(out.join("data.csv"), "2").unwrap();
    refused(&out, "..", &[""], "--overwrite-files");
    build_job(Job { source: folder.into(), ..Job::default() }, &out, true).unwrap();
    assert_eq!(fs::read_to_string(out.join("data.csv")).unwrap(), "1");
}

#[test]
fn another_release_is_told_from_a_learners_work() {
    let built = |text: &str| ipynb::notebook(&lesson(text), &[], Form::default());
    let worked = |mut notebook: Value| {
        notebook["cells"][0]["source"] = "my answer".into();
        let pasted = json!({"id": "made-by-jupyter", "metadata": notebook["cells"][0]["metadata"]});
        notebook["cells"][1] = pasted;
        notebook.to_string().into_bytes()
    };
    let current = built(EXERCISE);
    assert!(!identity::is_other_build(&worked(built(EXERCISE)), &current));
    for (now, then) in [("define", "define\nuse"), ("\nfail\n", "\nuse\n")] {
        assert!(identity::is_other_build(&worked(built(&EXERCISE.replace(now, then))), &current));
    }
}
