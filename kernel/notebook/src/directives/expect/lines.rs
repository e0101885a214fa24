//! Comparing the lines that were printed with those that should have been.

use clbook_report::{Code, Diagnostic, Result, words};
use std::collections::BTreeMap;

const MOST_QUOTED: usize = 5;

/// Gives the words that say it holds. Blanks at a line's end cannot be seen, so they do not count.
pub fn check(printed: &[String], expected: &[String]) -> Result<String> {
    let (missing, extra) = (beyond(expected, printed), beyond(printed, expected));
    let lines = |all: &[String]| words::count(all.len(), "line");
    if missing.is_empty() && extra.is_empty() {
        return Ok(match printed {
            [] => "printed nothing".to_owned(),
            _ => format!("printed {}, as expected", lines(printed)),
        });
    }
    let message = match (printed.len(), expected.len()) {
        (0, _) => format!("nothing was printed, instead of {}", lines(expected)),
        (_, 0) => format!("{} printed, instead of none", lines(printed)),
        (got, wanted) if got == wanted => "the printed lines are not those expected".to_owned(),
        (_, wanted) => format!("{} printed, instead of {}", lines(printed), words::number(wanted)),
    };
    let help = match printed.len() {
        0 => "call `printf`, and see that a work-item reaches it",
        1 if expected.len() > 1 && missing.iter().all(|it| printed[0].contains(it)) => {
            "end each line with `\\n`"
        }
        _ => "lines may come in any order, but each must match letter for letter, and as often",
    };
    let error = Diagnostic::error(Code::ExpectationFailed, message).help(help);
    let notes = [("missing", missing), ("extra", extra)].into_iter().filter(|it| !it.1.is_empty());
    Err(notes.fold(error, |error, (what, all)| error.because(format!("{what}: {}", quote(&all)))))
}

/// What is left of `these` when each of `those` has struck out one line.
fn beyond<'a>(these: &'a [String], those: &[String]) -> Vec<&'a str> {
    let mut counts = BTreeMap::<&str, usize>::new();
    those.iter().for_each(|line| *counts.entry(line.trim_end()).or_default() += 1);
    let is_left = |line: &&str| {
        counts.get_mut(*line).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
    };
    these.iter().map(|line| line.trim_end()).filter(is_left).collect()
}

fn quote(lines: &[&str]) -> String {
    let quoted = lines.iter().take(MOST_QUOTED).map(|line| format!("{:?}", words::clip(line, 100)));
    let more = (lines.len() > MOST_QUOTED)
        .then(|| format!("and {} more", words::number(lines.len() - MOST_QUOTED)));
    Vec::from_iter(quoted.chain(more)).join(", ")
}
