//! Real drivers' logs for the programs in `programs/`, as `tests/support/record_logs.py` saved them.
//!
//! A comment `//~ SEVERITY CODE` marks the line that a program's one diagnostic must name.

use clbook_device::{Build, ClFailure};
use clbook_diagnosis::{Known, Subject};
use clbook_report::{Code, Diagnostic, Source};
use clbook_source::{Piece, Unit};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value};
use std::fs;

fn failure(number: i32) -> ClFailure {
    ClFailure { call: "clBuildProgram".to_owned(), number }
}

/// Of the programs that there were when the driver was last at hand.
fn logs(driver: &str) -> Map<String, Value> {
    serde_json::from_slice(&fs::read(format!("tests/logs/{driver}.json")).unwrap()).unwrap()
}

fn recorded(driver: &str, program: &str) -> Build {
    let recorded = &logs(driver)[program];
    let kernels = match recorded["status"].as_i64().unwrap() as i32 {
        0 => Ok(Vec::new()),
        number => Err(failure(number)),
    };
    Build { log: recorded["log"].as_str().unwrap().to_owned(), kernels, standard: 120 }
}

fn diagnose(driver: &str, program: &str) -> (String, Vec<Diagnostic>) {
    diagnose_build(program, &recorded(driver, program))
}

fn diagnose_build(program: &str, build: &Build) -> (String, Vec<Diagnostic>) {
    let text = fs::read_to_string(format!("tests/programs/{program}.cl")).unwrap();
    let piece = Piece { source: Source::new("cell", &text), code: text.clone() };
    let subject = Subject::new(Unit::new(&piece, &|_| None, &Default::default()).unwrap()).unwrap();
    (text, subject.diagnose(build, &Known { headers: Vec::new(), directives: &[], options: "" }))
}

fn stems(folder: &str) -> Vec<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| path.file_stem().unwrap().to_string_lossy().into_owned()).collect()
}

#[test]
fn every_drivers_log_leads_to_the_marked_line() {
    for driver in stems("tests/logs") {
        for program in logs(&driver).keys().filter(|name| *name != "large-local") {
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
fn the_words_of_an_old_clang_get_the_same_cures() {
    let older = [
        ("left operand of comma operator has no effect", "expression result unused"),
        (
            "non-void function does not return a value in all control paths",
            "control may reach end of non-void function",
        ),
        ("non-void function does not return a value", "control reaches end of non-void function"),
        ("warning: ", "note: "),
    ];
    for (program, edits) in [
        ("vector-literal", &older[..1]),
        ("no-return", &older[1..3]),
        ("pointer-size", &older[3..]),
    ] {
        let mut build = recorded("pocl-3.1", program);
        let new = diagnose_build(program, &build).1;
        for (now, then) in edits {
            assert!(build.log.contains(now));
            build.log = build.log.replace(now, then);
        }
        let words = |found: &[Diagnostic]| Vec::from_iter(found.iter().map(Diagnostic::render));
        assert_eq!(words(&diagnose_build(program, &build).1), words(&new));
    }
}

#[test]
fn nvidias_refusal_of_local_memory_names_the_array_and_the_sizes() {
    let (_, found) = diagnose("nvidia-580", "large-local");
    assert_eq!((found[0].code, found[0].line()), (Code::LimitExceeded, Some(2)));
    assert!(found[0].message.ends_with("and this compiler allows 227 KiB"), "{}", found[0].message);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_log_of_a_failed_build_still_gives_an_error_that_can_be_shown(
        driver in select(stems("tests/logs")),
        program in any::<Index>(),
        edits in vec((any::<Index>(), 0..9usize, "[0-9]{0,21}|[:' \n<>]{0,3}|\\PC{0,3}"), 0..5),
    ) {
        let program = program.get(&Vec::from_iter(logs(&driver))).0.clone();
        let mut build = recorded(&driver, &program);
        build.kernels = Err(failure(-11));
        for (at, length, noise) in edits {
            let start = build.log.floor_char_boundary(at.index(build.log.len() + 1));
            build.log.replace_range(start..build.log.floor_char_boundary(start + length), &noise);
        }
        let found = diagnose_build(&program, &build).1;
        prop_assert!(found.iter().any(Diagnostic::is_error));
        prop_assert!(found.iter().all(|it| it.render().contains(it.code.name())));
    }
}
