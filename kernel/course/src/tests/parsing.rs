use super::{EXERCISE, lesson};
use crate::{Lesson, Part, course, ipynb, reading};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::path::Path;

#[track_caller]
fn refused(text: &str, start: &str) {
    let message = Lesson::parse(Path::new("a.md"), text).unwrap_err().to_string();
    assert!(message.starts_with(start), "{message}");
}

#[test]
fn prose_is_cut_at_headings_and_keeps_ordinary_blocks() {
    let parts = lesson("# A\n\n```c\n# no heading\n```\n\n## B\n\ntext\n").parts;
    let expected = ["# A\n\n```c\n# no heading\n```", "## B\n\ntext"];
    assert_eq!(parts, expected.map(|text| Part::Prose(text.to_owned())));
}

#[test]
fn only_links_to_lessons_become_links_to_notebooks() {
    let parts = lesson("[b.md](b.md#top) [c](../c.md) [d](https://x/d.md) `[e](e.md)`").parts;
    let expected = "[b.md](b.ipynb#top) [c](../c.md) [d](https://x/d.md) `[e](e.md)`";
    assert_eq!(parts, [Part::Prose(expected.to_owned())]);
}

#[test]
fn faults_name_their_line_and_cause() {
    refused("\n```clbok\n```", "a.md:2: unknown block `clbok`: did you mean `clbook`?");
    refused("```clbook fail=x\n```", "a.md:1: unknown attribute `fail`: did you mean `fails`?");
    refused("```clbook fails\n```", "a.md:1: write `fails=`");
    refused("```clbook fails=host-io warns=b\n```", "a.md:1: a cell takes only one");
    refused(
        "```clbook fails=datarace\n```",
        "a.md:1: unknown diagnostic code `datarace`: did you mean `data-race`?",
    );
    refused("```clbook\ncode\n", "a.md:1: this block has no closing fence");
    refused("> ```clbook\n> ```", "a.md:1: move this block");
    refused("```clbook\n```\ntext\n```prints\n```", "a.md:4: this block belongs straight after");
    refused("```clbook\n```\n```shows\n```", "a.md:3: this `shows` block is empty");
    refused("```clbook\n```\n```hint\nx\n```", "a.md:3: this block belongs straight after");
}

#[test]
fn an_exercise_must_be_whole() {
    let needs = |from: &str, to: &str, line: usize, what: &str| {
        refused(&EXERCISE.replace(from, to), &format!("a.md:{line}: exercise `one` needs {what}"));
    };
    needs(" fails=bad-value", "", 1, "`fails=CODE`");
    needs("```hint\nDo not fail.\n```\n", "", 1, "a `hint`");
    needs("```solution", "```text", 1, "a `solution`");
    needs("// exercise: one\nfail", "fail", 1, "the line `// exercise: one`");
    needs("%expect x\n", "", 1, "to check itself");
    needs("define\n%expect x", "define\n%expect y", 9, "the same `%expect`");
}

#[test]
fn exercise_names_are_unique_in_a_course() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.md", "b.md"] {
        std::fs::write(folder.path().join(name), EXERCISE).unwrap();
    }
    let message = course::load(folder.path()).unwrap_err().to_string();
    assert!(message.contains("b.md:1: exercise `one` is already at "), "{message}");
}

#[test]
fn our_exercises_check_more_than_one_input_and_have_a_wrong_answer() {
    let lessons = course::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../lessons"));
    for exercise in lessons.unwrap().iter().flat_map(Lesson::exercises) {
        assert!(exercise.unsolved.checks().count() > 1, "{}", exercise.name);
        assert!(!exercise.wrong.is_empty(), "{}", exercise.name);
    }
}

#[test]
fn a_definition_is_told_from_a_use() {
    let definitions = [
        "kernel void\nx(int a)",
        "struct x {",
        "typedef struct {\n} x;",
        "typedef int x;",
        "#define x 1",
        "%buffer int x[2]",
        "%let x = 1",
        "%%opencl --header x",
        "let mut x = 1;",
        "const x: u8 = 1;",
        "fn x()",
    ];
    let uses = [
        "%launch x() global=1",
        "struct x y;",
        "%buffer struct x y[2]",
        "// fn x()",
        "fn xy()",
        "f(&mut x)",
        "const x *y",
        "%show x",
    ];
    for code in definitions.into_iter().chain(uses) {
        assert_eq!(reading::defines(code, "x"), definitions.contains(&code), "{code}");
    }
}

fn markdown() -> impl Strategy<Value = String> {
    let fragments = vec![
        "```",
        "````",
        "~~~",
        "```clbook",
        "~~~clbook fails=é",
        "  ```clbook",
        "```prints",
        "```shows",
        "```hint",
        "```solution",
        "```wrong",
        "> ",
        "- ",
        "# é",
        "===",
        "[é](é.md)",
        "<div>",
        "",
        "| a |\n|---|",
        EXERCISE,
    ];
    let line =
        prop_oneof![4 => prop::sample::select(fragments).prop_map(String::from), 1 => "\\PC*"];
    prop::collection::vec(line, 0..12).prop_map(|lines| lines.join("\n"))
}

proptest! {
    #![proptest_config(Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_parses_alike_from_windows_or_is_refused_at_a_real_line(text in markdown()) {
        let parse = |text: &str| Lesson::parse(Path::new("a.md"), text);
        prop_assert_eq!(parse(&text), parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))));
        match parse(&text) {
            Ok(lesson) => prop_assert!(ipynb::notebook(&lesson, &[], Default::default())["cells"].is_array()),
            Err(problem) => prop_assert!(problem.line <= Some(text.lines().count())),
        }
    }

    #[test]
    fn any_code_can_be_read(code in "(%save |%buffer |typedef |// run first: the cell that |#include|%%opencl -I|[\"é;\n<a ])*") {
        let texts = reading::quoted(&code).chain(reading::saved(&code)).chain(reading::run_first(&code));
        for text in texts.chain(reading::includes(&code)).chain(reading::include_folders(&code)) {
            prop_assert!(code.contains(text));
        }
        prop_assert!(!reading::defines(&code, "b"));
    }

    #[test]
    fn code_comes_through_unchanged(code in "[ -_a-z\té\n]*") {
        let lesson = lesson(&format!("text\n```clbook\n{code}\n```\nmore"));
        prop_assert_eq!(&lesson.cells().next().unwrap().code, &code);
    }
}
