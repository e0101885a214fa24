//! Which exercise the learner is working on, and whether they have solved it.

mod checks;
mod overview;
mod record;

use crate::running::Running;
use crate::shelf::Shelf;
use clbook_course::{Help, Saved, SavedCell, exercise_in};
use clbook_report::{Code, Diagnostic, Result, Source, words};
use record::Record;
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Exercises {
    /// `None` while lessons are proved or work is graded, which must not depend on a folder.
    pub shelf: Option<Shelf>,
    record: Record,
    /// The running cell's exercise, and the cell's id.
    own: Option<String>,
    cell_id: Option<String>,
    /// Each that has been run, with the latest last, and whether it passed that time.
    tried: Vec<(String, bool)>,
    pub hints_given: HashMap<String, usize>,
}

/// The exercise that `%hint` or `%solution` answers for.
pub struct Asked {
    pub help: Help,
    /// Markdown that names it, and says why it was chosen.
    pub heading: String,
}

impl Exercises {
    pub fn on(shelf: Option<Shelf>) -> Self {
        let record = shelf.as_ref().map(|it| Record::in_folder(&it.folder)).unwrap_or_default();
        Exercises { shelf, record, ..Default::default() }
    }

    pub fn begin(&mut self, code: &str, cell_id: Option<String>, running: &mut Running) {
        (self.own, self.cell_id) = (exercise_in(code).map(str::to_owned), cell_id);
        running.held_ticks = self.own.as_ref().map(|_| Vec::new());
    }

    /// Gives the lines that end the cell's output.
    pub fn judge(&mut self, source: &Arc<Source>, running: &mut Running) -> Vec<String> {
        let (Some(name), Some(ticks)) = (self.own.take(), running.held_ticks.take()) else {
            return Vec::new();
        };
        let short = words::clip(&name, 80);
        self.tried.retain(|(known, _)| *known != name);
        if running.has_failed() {
            self.tried.push((name, false));
            return Vec::new();
        }
        // A proof compares a lesson's checks itself, and the shipped ones may be older.
        let help = self.shelf.as_ref().and_then(|_| self.help(&name).ok());
        let lack = checks::lack(source, ticks.len(), help.as_ref().and_then(Help::model));
        self.tried.push((name.clone(), lack.is_none()));
        if let Some(lack) = lack {
            return vec![format!("note: exercise `{short}` does not count yet, since {lack}")];
        }
        ticks.iter().for_each(|claim| running.tick(claim));
        let complaint = self.record.add(&name);
        complaint.into_iter().chain([format!("✓ Exercise `{short}` is solved.")]).collect()
    }

    /// For the exercise that is named, or else the likeliest.
    pub fn asked(&self, named: Option<&str>) -> Result<Asked> {
        let last = self.tried.iter().rfind(|(_, has_passed)| !has_passed);
        let guess = || {
            let (name, has_passed) = last.or(self.tried.last())?;
            let why = if *has_passed { "" } else { " and that did not pass" };
            let why = format!(", the last that you ran{why}. For another, add its name");
            Some((name.clone(), why))
        };
        let (name, why) = (named.or(self.own.as_deref()).map(|it| (it.to_owned(), String::new())))
            .or_else(|| Some((self.above()?, ", the one above this cell".to_owned())))
            .or_else(guess)
            .ok_or_else(|| {
                Diagnostic::error(Code::UnknownName, "no exercise has been run yet")
                    .help("run the exercise's cell first, with its line `// exercise: NAME` in it")
            })?;
        let heading = format!("Exercise **{}**{why}.", overview::as_text(&name));
        Ok(Asked { help: self.help(&name)?, heading })
    }

    /// Known only if the notebook has been saved since the running cell was added.
    fn above(&self) -> Option<String> {
        let (id, open) = (self.cell_id.as_ref()?, self.shelf.as_ref()?.open()?);
        let place = open.cells.iter().position(|cell| cell.id.as_ref() == Some(id))?;
        open.cells[..place].iter().rev().find_map(SavedCell::exercise).map(str::to_owned)
    }

    fn help(&self, name: &str) -> Result<Help> {
        let own = || self.shelf.iter().flat_map(Shelf::notebooks);
        let all = || own().chain(Saved::shipped()).flat_map(Saved::into_help);
        all().find(|help| help.exercise == name).ok_or_else(|| {
            let names: Vec<String> = all().map(|help| help.exercise).collect();
            let otherwise = "hints come from the course, and from lessons in the notebook's folder";
            Diagnostic::unknown("exercise", name, names.iter().map(String::as_str), otherwise)
        })
    }

    /// As Markdown.
    pub fn progress(&self) -> String {
        let own = self.shelf.as_ref().map(|shelf| Saved::in_folder(&shelf.folder));
        overview::of(own, &self.record.solved())
    }
}

/// An exercise's name as it may be typed after a directive.
pub fn name_in(word: &str) -> Option<&str> {
    Some(word.trim_matches(['"', '\'', '`', ' '])).filter(|name| !name.is_empty())
}
