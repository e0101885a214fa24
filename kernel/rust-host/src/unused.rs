//! rustc's warnings of unused values, which evcxr does not show.
//!
//! A launch that is never run becomes an error. A `Result` that nobody looks at is passed through
//! `cl`, which tells the kernel if it holds an error.

use crate::SOURCE;
use clbook_rust_wire::NEVER_RUN;
use serde_json::{Value, json};
use std::fs;
use std::io::{self, Write};
use std::process::{Command, Output};

/// The notes of `must_use` on `cl::Launch` and on `Result`.
const LAUNCH: &str = "nothing is launched until `.run()`";
const RESULT: &str = "this `Result` may be an `Err` variant";

/// Runs rustc, passes its messages on, and returns the status for cargo.
pub fn compile(mut rustc: Command) -> io::Result<i32> {
    let output = rustc.args(["--force-warn", "unused_must_use"]).output()?;
    let lines = output.stderr.split(|byte| *byte == b'\n');
    let messages: Vec<Value> = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
    if !output.status.success() {
        return pass_on(output);
    }
    let launches: Vec<&Value> = messages.iter().filter(|it| has_note(it, LAUNCH)).collect();
    for warning in &launches {
        let mut error = (*warning).clone();
        let [message, help] = NEVER_RUN;
        (error["level"], error["message"]) = (json!("error"), json!(message));
        error["code"] = Value::Null;
        error["children"] =
            json!([{ "level": "help", "message": help, "spans": [], "children": [] }]);
        eprintln!("{error}");
    }
    if !launches.is_empty() {
        return Ok(1);
    }
    let results = messages.iter().filter(|it| has_note(it, RESULT)).map(|it| &it["spans"][0]);
    let mut insertions: Vec<(usize, &str)> = results.filter_map(wrapping).flatten().collect();
    let has_cl = rustc.get_args().any(|it| it.as_encoded_bytes().starts_with(b"cl="));
    if insertions.is_empty() || !has_cl {
        return pass_on(output);
    }
    let written = fs::read_to_string(SOURCE)?;
    let mut watched = written.clone();
    insertions.sort();
    insertions.iter().rev().for_each(|(at, text)| watched.insert_str(*at, text));
    fs::write(SOURCE, watched)?;
    let second = rustc.output();
    fs::write(SOURCE, written)?;
    // No call is allowed in some places, such as a `const fn`. The first library then stands.
    pass_on(second.ok().filter(|second| second.status.success()).unwrap_or(output))
}

fn has_note(message: &Value, note: &str) -> bool {
    let mut notes = message["children"].as_array().into_iter().flatten();
    notes.any(|child| child["message"].as_str().is_some_and(|text| text.starts_with(note)))
}

/// What to insert around an expression, unless a macro wrote it.
fn wrapping(span: &Value) -> Option<[(usize, &'static str); 2]> {
    let at = |key: &str| span[key].as_u64().map(|at| at as usize);
    (span["file_name"] == SOURCE && span["expansion"].is_null())
        .then_some([(at("byte_start")?, "::cl::hooks::discarded("), (at("byte_end")?, ")")])
}

fn pass_on(output: Output) -> io::Result<i32> {
    io::stdout().write_all(&output.stdout)?;
    io::stderr().write_all(&output.stderr)?;
    Ok(output.status.code().unwrap_or(1))
}
