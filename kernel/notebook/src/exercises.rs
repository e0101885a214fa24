//! Which exercise the learner is working on, and how many of its hints they have had.

use clbook_course::{Help, exercise_in};
use clbook_report::{Code, Diagnostic, Result};
use std::collections::HashMap;
use std::path::PathBuf;

#[derive(Default)]
pub struct Exercises {
    /// That of the last exercise cell to run.
    current: Option<String>,
    hints_given: HashMap<String, usize>,
}

impl Exercises {
    pub fn notice(&mut self, code: &str) {
        if let Some(name) = exercise_in(code) {
            self.current = Some(name.to_owned());
        }
    }

    /// For the exercise that the directive names, or else the current one.
    pub fn help(&self, typed: &str) -> Result<Help> {
        let named = Some(typed.trim_matches(['"', '`', ' '])).filter(|name| !name.is_empty());
        let name = named.or(self.current.as_deref()).ok_or_else(|| {
            Diagnostic::error(Code::UnknownName, "no exercise has been run yet")
                .help("run the exercise's cell first, with its line `// exercise: NAME` in it")
        })?;
        // jupyter_server sets this to the notebook's path.
        let open = std::env::var_os("JPY_SESSION_NAME").map(PathBuf::from);
        let all = || Help::all(open.as_deref());
        all().find(|help| help.exercise == name).ok_or_else(|| {
            let names: Vec<String> = all().map(|help| help.exercise).collect();
            let otherwise = "hints come from the course, and from lessons in the notebook's folder";
            Diagnostic::unknown("exercise", name, names.iter().map(String::as_str), otherwise)
        })
    }

    /// Counts one request more, and returns how many there have been.
    pub fn count_hint(&mut self, exercise: &str) -> usize {
        let count = self.hints_given.entry(exercise.to_owned()).or_default();
        *count += 1;
        *count
    }
}
