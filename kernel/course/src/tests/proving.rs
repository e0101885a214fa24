use super::{EXERCISE, lesson, toy};
use crate::Problem;
use crate::proof::prove;

/// The first line of each problem.
fn problems(text: &str) -> Vec<String> {
    first_lines(&prove(&lesson(text), &toy).problems)
}

fn warnings(cells: &[&str]) -> Vec<String> {
    let text: String = cells.iter().map(|code| format!("```clbook\n{code}\n```\n")).collect();
    let proof = prove(&lesson(&text), &toy);
    assert_eq!(proof.problems, []);
    first_lines(&proof.warnings)
}

fn first_lines(problems: &[Problem]) -> Vec<String> {
    problems.iter().map(|problem| problem.to_string().lines().take(1).collect()).collect()
}

#[track_caller]
fn check(attributes: &str, code: &str, claims: &str, untrue: Option<&str>) {
    let expected = Vec::from_iter(untrue.map(|untrue| format!("a.md:1: this cell {untrue}")));
    assert_eq!(problems(&format!("```clbook {attributes}\n{code}\n```\n{claims}")), expected);
}

#[test]
fn a_cell_must_end_as_claimed() {
    check("", "print a", "", None);
    check("fails=bad-value", "warn\nfail", "", None);
    check("warns=data-race", "warn", "", None);
    check("", "%%opencl\nwarn", "", Some("should end cleanly, but warned of `data-race`"));
    check("", "fail", "", Some("should end cleanly, but failed with `bad-value`"));
    check("fails=bad-value", "", "", Some("should fail with `bad-value`, but ended cleanly"));
    check(
        "fails=bad-value",
        "use\nfail",
        "",
        Some("should fail with `bad-value`, but failed with `unknown-name`"),
    );
    check("warns=data-race", "", "", Some("should warn of `data-race`, but ended cleanly"));
    check(
        "warns=data-race",
        "warn\nfail",
        "",
        Some("should warn of `data-race`, but failed with `bad-value`"),
    );
}

#[test]
fn a_programs_unstated_warning_is_passed_on_once() {
    for program in ["warn", "%%sycl\nwarn"] {
        assert_eq!(warnings(&[program]), ["a.md:1: this cell warned of `data-race`"]);
    }
}

#[test]
fn printed_lines_match_in_any_order_but_in_number() {
    let claim = "```prints\na\nb\n```";
    check("", "print b\nprint a", claim, None);
    check("", "", claim, Some("should print `a`, but printed nothing"));
    let extra = "printed `a`, which is not in its `prints` block";
    check("", "print a\nprint b\nprint a", claim, Some(extra));
    check("", "print a", "```prints\n```", Some(extra));
}

#[test]
fn shown_text_must_be_in_a_display() {
    check("", "show 1 2 3", "```shows\n2 3\n```", None);
    check("", "print 4", "```shows\n4\n```", Some("should show `4`, but showed nothing"));
}

#[test]
fn a_solution_must_pass() {
    assert!(problems(EXERCISE).is_empty());
    let expected = "a.md:9: with the exercises solved, this cell should end cleanly, but failed with `bad-value`";
    assert_eq!(problems(&EXERCISE.replace("define", "fail")), [expected]);
}

#[test]
fn a_later_cell_cannot_rely_on_a_solution() {
    let expected = "a.md:14: this cell should end cleanly, but failed with `unknown-name`";
    assert_eq!(problems(&format!("{EXERCISE}```clbook\nuse\n```")), [expected]);
}

#[test]
fn a_wrong_answer_must_fail_by_the_checks() {
    let wrong = |attribute: &str, code: &str| {
        problems(&format!("{EXERCISE}```wrong {attribute}\n// exercise: one\n{code}\n```"))
    };
    assert!(wrong("", "fail").is_empty());
    assert_eq!(wrong("", "define"), ["a.md:14: this wrong answer passes"]);
    assert!(wrong("", "use")[0].contains("`unknown-name`, which says nothing of the checks"));
    assert!(wrong("fails=unknown-name", "use").is_empty());
}

#[test]
fn a_cell_stands_alone_or_names_the_one_to_run_first() {
    let (definer, user) = ("%let n = 1\ndefine", "// run first: the cell that defines `n`.\n%use");
    assert!(warnings(&[definer, "%use"])[0].starts_with("a.md:5: run alone in a fresh kernel"));
    assert!(warnings(&[definer, user]).is_empty());
    assert!(warnings(&[definer, definer, user])[0].contains("`n` is defined in 2 earlier cells"));
    let between = "// run first: the cell that defines n\n%let m = 1";
    assert!(warnings(&[definer, between, &user.replace("`n`", "m")]).is_empty());
    for other_language in ["use", "%%sycl\nuse"] {
        assert!(warnings(&[definer, other_language]).is_empty());
    }
}

#[test]
fn a_cell_means_the_same_after_run_all() {
    let expected = "a.md:4: run again after Run All, this cell should end cleanly, but failed with `unknown-name`";
    assert_eq!(warnings(&["define", "use", "forget"]), [expected]);
    assert!(warnings(&["define", "define\nuse", "forget"]).is_empty());
}
