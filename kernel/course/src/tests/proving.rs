use super::{EXERCISE, lesson, toy};
use crate::proof::prove;

/// The first line of each problem.
fn problems(text: &str) -> Vec<String> {
    let problems = prove(&lesson(text), &toy).err().unwrap_or_default();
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
    check("", "warn", "", Some("should end cleanly, but warned of `data-race`"));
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
