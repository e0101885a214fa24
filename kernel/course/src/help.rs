//! An exercise's hints and solution, which its notebook keeps in the cell's metadata, and the
//! saved notebooks in which a kernel finds them.

use crate::{Exercise, course, embedded, markdown, outputs};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::Path;

/// Notebooks store this, so a field may be added but never changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Help {
    pub exercise: String,
    /// Markdown. Each gives away one step more.
    pub hints: Vec<String>,
    /// The whole solved cell, or nothing if the notebook was built without it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub solution: String,
    /// The cell as it was set. It stands in for a missing solution as the record of the checks.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub task: String,
}

/// A notebook as it was last saved, or as it was shipped.
pub struct Saved {
    /// The file's name, less `.ipynb`.
    pub stem: String,
    pub cells: Vec<SavedCell>,
}

pub struct SavedCell {
    pub id: Option<String>,
    pub is_code: bool,
    pub text: String,
    pub help: Option<Help>,
}

/// Outputs are skipped, not stored.
#[derive(Deserialize)]
struct Stored {
    cells: Vec<StoredCell>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredCell {
    id: Value,
    cell_type: Value,
    source: Value,
    metadata: Value,
}

impl Saved {
    pub fn read(path: &Path) -> Option<Saved> {
        let bytes = path.is_file().then(|| std::fs::read(path).ok())??;
        Some(Saved::parse(&path.file_stem()?.to_string_lossy(), &bytes))
    }

    pub fn in_folder(folder: &Path) -> impl Iterator<Item = Saved> + use<> {
        let paths = course::files(folder, "ipynb").unwrap_or_default();
        paths.into_iter().filter_map(|path| Saved::read(&path))
    }

    pub fn shipped() -> impl Iterator<Item = Saved> {
        embedded::notebooks().map(|file| Saved::parse(embedded::stem(file), file.contents()))
    }

    /// A file that is no notebook has no cells.
    fn parse(stem: &str, json: &[u8]) -> Saved {
        // Nobody sees metadata before running it, and a front end trusts a kernel's output.
        let harmless = |help: Help| Help {
            hints: help.hints.iter().map(|hint| markdown::html_as_text(hint)).collect(),
            ..help
        };
        let cell = |cell: StoredCell| SavedCell {
            id: cell.id.as_str().map(str::to_owned),
            is_code: cell.cell_type == "code",
            text: outputs::join(&cell.source),
            help: Help::deserialize(&cell.metadata["clbook"]).ok().map(harmless),
        };
        let cells = serde_json::from_slice(json).map_or(Vec::new(), |it: Stored| it.cells);
        Saved { stem: stem.to_owned(), cells: cells.into_iter().map(cell).collect() }
    }

    pub fn into_help(self) -> impl Iterator<Item = Help> {
        self.cells.into_iter().filter_map(|cell| cell.help)
    }
}

impl SavedCell {
    pub fn exercise(&self) -> Option<&str> {
        let own = self.help.as_ref().map(|help| help.exercise.as_str());
        own.or_else(|| exercise_in(&self.text).filter(|_| self.is_code))
    }

    pub fn headings(&self) -> impl Iterator<Item = &str> {
        let mut is_fenced = false;
        self.text.lines().filter(|_| !self.is_code).filter_map(move |line| {
            is_fenced ^= line.starts_with("```");
            let title = line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?;
            (!is_fenced).then(|| title.trim())
        })
    }
}

impl Help {
    pub(crate) fn of(exercise: &Exercise) -> Help {
        Help {
            exercise: exercise.name.clone(),
            hints: exercise.hints.clone(),
            solution: exercise.solution.code.clone(),
            task: String::new(),
        }
    }

    pub(crate) fn in_notebook(json: &[u8]) -> Vec<Help> {
        Saved::parse("", json).into_help().collect()
    }

    /// A cell that has the exercise's own checks.
    pub fn model(&self) -> Option<&str> {
        [&self.solution, &self.task].into_iter().map(String::as_str).find(|it| !it.is_empty())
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
