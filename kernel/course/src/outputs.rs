//! A cell's outputs in the notebook format, and back.

use crate::outcome::Outcome;
use crate::run::Record;
use clbook_report::{Diagnostic, Output};
use serde_json::{Value, json};

pub fn to_json(record: &Record, count: usize) -> Vec<Value> {
    let mut outputs: Vec<Value> = record.outputs.iter().filter_map(|o| output(o, count)).collect();
    if let Some(mut error) = Diagnostic::failure(&record.diagnostics) {
        error["output_type"] = "error".into();
        outputs.push(error);
    }
    outputs
}

fn output(output: &Output, count: usize) -> Option<Value> {
    let data = |mut data: Value| {
        for (media_type, content) in data.as_object_mut().into_iter().flatten() {
            if let Some(text) = content.as_str().filter(|_| media_type.starts_with("text/")) {
                *content = split(text);
            }
        }
        data
    };
    Some(match output {
        Output::Text(stream, text) => {
            json!({"output_type": "stream", "name": stream.name(), "text": split(text)})
        }
        Output::Display(bundle) => {
            json!({"output_type": "display_data", "data": data(bundle.to_json()), "metadata": {}})
        }
        Output::Value(bundle) => json!({
            "output_type": "execute_result",
            "execution_count": count,
            "data": data(bundle.to_json()),
            "metadata": {},
        }),
        Output::Status(_) => return None,
    })
}

/// What a stored cell says that it did.
pub fn outcome(cell: &Value) -> Outcome {
    let mut outcome = Outcome::default();
    for output in cell["outputs"].as_array().into_iter().flatten() {
        match output["output_type"].as_str() {
            Some("error") => outcome.error = output["ename"].as_str().map(str::to_owned),
            Some("stream") if output["name"] == "stdout" => {
                outcome.stdout.push_str(&join(&output["text"]));
            }
            Some("display_data" | "execute_result") => {
                let plain = join(&output["data"]["text/plain"]);
                outcome.warnings.extend(warning_code(&plain));
                outcome.shown.push(plain);
            }
            _ => {}
        }
    }
    outcome
}

/// A notebook keeps a warning only as its rendering, which begins `warning[CODE]`, maybe in colour.
fn warning_code(mut plain: &str) -> Option<String> {
    while let Some(colour) = plain.strip_prefix("\x1b[") {
        plain = colour.split_once('m')?.1;
    }
    Some(plain.strip_prefix("warning[")?.split_once(']')?.0.to_owned())
}

/// Text as Jupyter stores it: a list of lines, which reads well in a diff.
pub fn split(text: &str) -> Value {
    text.split_inclusive('\n').collect()
}

/// The format allows either a list of lines or one string.
pub fn join(text: &Value) -> String {
    match text {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        text => text.as_str().unwrap_or_default().to_owned(),
    }
}
