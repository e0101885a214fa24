//! What `check` and `build` do to the files around them.

use super::toy;
use crate::command::Job;
use crate::{Command, course};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use tempfile::{TempDir, tempdir};

const GOOD: &str = "# Café\n```clbook\nprint a\n```\n";

/// A proof changes the working folder, which the tests' threads share.
static WORKING_FOLDER: Mutex<()> = Mutex::new(());

fn run(command: Command) -> Result<(), String> {
    let _held = WORKING_FOLDER.lock().unwrap_or_else(PoisonError::into_inner);
    command.run(&toy).map_err(|error| format!("{error:#}"))
}

pub fn build(source: &Path, destination: &Path) -> Result<(), String> {
    build_job(Job { source: source.into(), ..Job::default() }, destination, false)
}

pub fn build_job(job: Job, destination: &Path, overwrite_files: bool) -> Result<(), String> {
    run(Command::Build { job, destination: destination.into(), overwrite_files })
}

pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// Each entry, with its link's target and its contents where it has them.
pub fn contents(folder: &Path) -> BTreeMap<PathBuf, (Option<PathBuf>, Option<Vec<u8>>)> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), (path.read_link().ok(), fs::read(path).ok()))).collect()
}

/// Building fails and changes nothing in `folder`, to which the other paths are relative.
#[track_caller]
pub fn refused(folder: &Path, source: &str, destinations: &[&str], cause: &str) {
    let before = contents(folder);
    for destination in destinations {
        let message = build(&folder.join(source), &folder.join(destination)).unwrap_err();
        assert!(message.contains(cause), "{message}");
        assert_eq!(contents(folder), before);
    }
}

#[test]
fn a_source_with_no_cells_is_refused() {
    let notebook = r#"{"cells": [{"cell_type": "code", "source": "fail"}], "nbformat": 4}"#;
    for (name, text, cause) in [
        (
            "x.ipynb",
            r#"{"cells": [{"cell_type": "markdown", "source": "a"}]}"#,
            "x.ipynb has no cells",
        ),
        ("x.IPYNB", GOOD, "x.IPYNB is no notebook"),
        ("x.json", notebook, "x.json has no cells"),
        ("x.md", "# Prose\n```c\nfail\n```\n", "x.md has no cells"),
        ("x.md", "    ```clbook\n    fail\n    ```\n", "x.md has no cells"),
        ("x.md", "\u{feff} \n", "x.md is empty"),
    ] {
        let folder = folder_with(&[(name, text)]);
        refused(folder.path(), name, &["", "new/deeper"], cause);
        let check = Command::Check {
            job: Job { source: folder.path().join(name), ..Job::default() },
            notebooks: None,
        };
        assert!(run(check).unwrap_err().contains(cause));
    }
    let folder = folder_with(&[("a.md", GOOD), ("notes.md", "# Notes")]);
    refused(folder.path(), "", &["", "new"], "notes.md has no cells");
}

#[test]
fn one_lesson_that_is_wrong_or_names_a_local_folder_stops_the_whole_build() {
    for code in ["fail", "where"] {
        let folder = folder_with(&[("a.md", GOOD), ("b.md", GOOD)]);
        let folder = folder.path();
        build(folder, folder).unwrap();
        fs::write(folder.join("a.md"), GOOD.replace("print a", "print b")).unwrap();
        fs::write(folder.join("b.md"), GOOD.replace("print a", code)).unwrap();
        refused(folder, "", &["", "new"], "found 1 problem");
    }
}

#[test]
fn a_file_that_build_did_not_make_stays_where_it_is() {
    let own = r#"{"cells": [{"id": "0123abcd", "source": "my work"}]}"#;
    for text in [own, r#"{"cells": []}"#, "notes", ""] {
        let folder = folder_with(&[("a.md", GOOD), ("b.md", GOOD), ("b.ipynb", text)]);
        refused(folder.path(), "", &[""], "b.ipynb is in the way");
    }
    let folder = folder_with(&[("a.md", GOOD)]);
    refused(folder.path(), "a.md", &["a.md"], "a.md is not a folder");
    fs::create_dir(folder.path().join("a.ipynb")).unwrap();
    refused(folder.path(), "a.md", &[""], "a.ipynb is in the way");
}

#[test]
fn a_source_under_its_notebooks_name_stays_where_it_is() {
    for (file, link) in [("a.md", "a.ipynb"), ("a.ipynb", "a.md")] {
        let folder = folder_with(&[(file, GOOD)]);
        symlink(file, folder.path().join(link)).unwrap();
        refused(folder.path(), "a.md", &[""], "a.ipynb is in the way");
    }
}

#[test]
fn a_build_adds_only_its_notebook_with_the_rights_of_any_new_file() {
    let folder = folder_with(&[("a.md", GOOD), ("a.ipynb.new", "mine")]);
    let (folder, notebook) = (folder.path(), folder.path().join("a.ipynb"));
    let before = contents(folder);
    build(folder, folder).unwrap();
    let mut after = contents(folder);
    assert!(after.remove(&notebook).is_some());
    assert_eq!(after, before);
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode();
    assert_eq!(mode(&notebook), mode(&folder.join("a.md")));
}

#[test]
fn a_build_that_was_edited_is_set_aside_and_one_that_was_only_run_is_not() {
    for (field, value, kept) in [
        ("/cells/1/source", json!("mine"), true),
        ("/cells/1/metadata", json!({"nbgrader": {"grade": true}}), true),
        ("/cells/0/metadata", json!({"tags": ["mine"]}), true),
        ("/cells/1/metadata", json!({"tags": [], "execution": {}}), false),
        ("/cells/1/outputs", json!([]), false),
    ] {
        let folder = folder_with(&[("a.md", GOOD)]);
        let (folder, path) = (folder.path(), folder.path().join("a.ipynb"));
        build(folder, folder).unwrap();
        let built = fs::read(&path).unwrap();
        let mut notebook: Value = serde_json::from_slice(&built).unwrap();
        *notebook.pointer_mut(field).unwrap() = value;
        fs::write(&path, notebook.to_string()).unwrap();
        build(folder, folder).unwrap();
        assert_eq!(fs::read(&path).unwrap(), built);
        let mine = fs::read_to_string(folder.join("a-mine.ipynb")).ok();
        assert_eq!(mine, kept.then(|| notebook.to_string()), "{field}");
    }
}

#[test]
fn a_source_reads_alike_in_utf_16_and_is_refused_in_a_code_page() {
    let folder = tempdir().unwrap();
    let load = |bytes: Vec<u8>| {
        fs::write(folder.path().join("a.md"), bytes).unwrap();
        course::load(folder.path()).map_err(|error| error.to_string())
    };
    let marked = format!("\u{feff}{GOOD}");
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let read = load(marked.encode_utf16().flat_map(order).collect());
        assert_eq!(read.unwrap(), load(GOOD.into()).unwrap());
    }
    let message = load(b"```clbook\nprint caf\xe9\n```".to_vec()).unwrap_err();
    assert!(message.contains("a.md:2: this is not UTF-8"), "{message}");
}

#[test]
fn a_cell_that_cannot_stand_alone_stops_only_a_strict_build() {
    let folder = folder_with(&[("a.md", "```clbook\ndefine\n```\n```clbook\n%use\n```")]);
    let job = Job { source: folder.path().into(), strict: true, ..Job::default() };
    assert_eq!(build_job(job, folder.path(), false).unwrap_err(), "found 1 problem");
    build(folder.path(), folder.path()).unwrap();
}

#[test]
fn a_cell_that_saves_a_file_can_be_rerun_and_leaves_nothing() {
    let text = "```clbook\n%save a.npy\n```\n```clbook\n%save b.npy\n```\n```clbook fails=bad-file\n%save mine\n```";
    let (source, out) = (folder_with(&[("a.md", text), ("mine", "mine")]), tempdir().unwrap());
    let before = contents(source.path());
    let job = Job { source: source.path().into(), strict: true, ..Job::default() };
    build_job(job, out.path(), false).unwrap();
    assert_eq!(contents(source.path()), before);
    assert_eq!(contents(out.path()).len(), 1);
}
