//! An exercise's hints and solution, which its notebook keeps in the cell's metadata.

use crate::{Exercise, course, embedded, markdown};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// Notebooks store this, so a field may be added but never changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Help {
    pub exercise: String,
    /// Markdown. Each gives away one step more.
    pub hints: Vec<String>,
    /// The whole solved cell.
    pub solution: String,
}

/// As much of a notebook as holds help. Outputs are skipped, not stored.
#[derive(Deserialize)]
struct Stored {
    cells: Vec<StoredCell>,
}

#[derive(Deserialize)]
struct StoredCell {
    metadata: serde_json::Value,
}

impl Help {
    pub(crate) fn of(exercise: &Exercise) -> Help {
        Help {
            exercise: exercise.name.clone(),
            hints: exercise.hints.clone(),
            solution: exercise.solution.code.clone(),
        }
    }

    /// Of every exercise in the `open` notebook, then in the working folder's, then in the course.
    pub fn all(open: Option<&Path>) -> impl Iterator<Item = Help> {
        let beside = course::files(Path::new("."), "ipynb").unwrap_or_default();
        let paths = open.map(Path::to_owned).into_iter().chain(beside);
        let own = paths.filter(|path| path.is_file()).flat_map(std::fs::read);
        let shipped = embedded::notebooks().flat_map(|file| Help::in_notebook(file.contents()));
        own.flat_map(|bytes| Help::in_notebook(&bytes)).chain(shipped)
    }

    /// A file that is no notebook has none.
    pub(crate) fn in_notebook(json: &[u8]) -> Vec<Help> {
        let cells = serde_json::from_slice(json).map_or(Vec::new(), |it: Stored| it.cells);
        let all = cells.iter().flat_map(|cell| Help::deserialize(&cell.metadata["clbook"]));
        // Nobody sees metadata before running it, and a front end trusts a kernel's output.
        let harmless = |hint: &String| markdown::html_as_text(hint);
        all.map(|help| Help { hints: help.hints.iter().map(harmless).collect(), ..help }).collect()
    }

    /// The solution as a Markdown code block.
    pub fn solution_block(&self) -> String {
        let code = &self.solution;
        let language = if code.trim_start().starts_with('%') { "c" } else { "rust" };
        let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        format!("{fence}{language}\n{code}\n{fence}")
    }
}

/// The name in a cell's `// exercise: NAME` line.
pub fn exercise_in(code: &str) -> Option<&str> {
    code.lines().find_map(|line| {
        let (label, name) = line.trim().strip_prefix("//")?.split_once(':')?;
        let name = name.split_whitespace().next()?;
        label.trim().eq_ignore_ascii_case("exercise").then_some(name)
    })
}
