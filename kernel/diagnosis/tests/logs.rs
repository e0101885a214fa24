//! Real drivers' logs for the programs in `programs/`, as `tests/record_logs.py` saved them.
//!
//! A comment `//~ SEVERITY CODE` marks the line that a program's one diagnostic must name.

use clbook_device::{Build, ClFailure};
use clbook_diagnosis::{Known, Subject};
use clbook_report::{Diagnostic, Source};
use clbook_source::{Piece, Unit};
use serde_json::Value;
use std::fs;

fn diagnose(driver: &str, program: &str) -> (String, Vec<Diagnostic>) {
    let text = fs::read_to_string(format!("tests/programs/{program}.cl")).unwrap();
    let logs = fs::read(format!("tests/logs/{driver}.json")).unwrap();
    let recorded = &serde_json::from_slice::<Value>(&logs).unwrap()[program];
    let kernels = match recorded["status"].as_i64().unwrap() as i32 {
        0 => Ok(Vec::new()),
        number => Err(ClFailure { call: "clBuildProgram".to_owned(), number }),
    };
    let build = Build { log: recorded["log"].as_str().unwrap().to_owned(), kernels };
    let piece = Piece { source: Source::new("cell", &text), code: text.clone() };
    let subject = Subject::new(Unit::new(&piece, &|_| None).unwrap(), &[]).unwrap();
    (text, subject.diagnose(&build, &Known { headers: Vec::new(), directives: &[], options: "" }))
}

fn stems(folder: &str) -> Vec<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| path.file_stem().unwrap().to_string_lossy().into_owned()).collect()
}

#[test]
fn every_drivers_log_leads_to_the_marked_line() {
    for driver in stems("tests/logs") {
        for program in stems("tests/programs").iter().filter(|name| *name != "large-local") {
            let (text, found) = diagnose(&driver, program);
            let marks = text
                .lines()
                .zip(1..)
                .filter_map(|(text, line)| Some((line, text.split_once("//~ ")?.1.to_owned())));
            let told = found.iter().map(|it| {
                (
                    it.line().unwrap_or(0),
                    format!("{} {}", it.to_json()["severity"].as_str().unwrap(), it.code),
                )
            });
            assert_eq!(Vec::from_iter(told), Vec::from_iter(marks), "{program} on {driver}");
        }
    }
}

#[test]
fn a_misspelt_function_gets_the_same_help_from_every_log() {
    for driver in stems("tests/logs") {
        assert_eq!(
            diagnose(&driver, "misspelt-function").1[0].help,
            "did you mean `get_global_id`?"
        );
    }
}

#[test]
fn nvidias_refusal_of_local_memory_names_the_array_and_the_sizes() {
    let (_, found) = diagnose("nvidia-580", "large-local");
    assert_eq!((found[0].code, found[0].line()), ("limit-exceeded", Some(2)));
    assert!(found[0].message.ends_with("and this compiler allows 227 KiB"), "{}", found[0].message);
}
