//! Holds what a cell did against what its lesson claims.

use crate::reading::{self, Kind};
use crate::run::Record;
use crate::{Cell, Ending};
use clbook_report::words::{clip, names};
use clbook_report::{Code, Output, Severity, Stream};

/// The most characters of a cell's output that a complaint quotes.
const QUOTED: usize = 2000;

/// A wrong answer that fails in one of these ways never met the exercise's checks.
const SLIPS: [Code; 4] =
    [Code::CompileError, Code::DirectiveSyntax, Code::UnknownName, Code::InternalError];

/// As much of a cell's result as a lesson can make claims about, from a run or from a notebook.
#[derive(Default)]
pub struct Outcome {
    /// The first error's code. Codes are text here, since a stored notebook may hold any.
    pub error: Option<String>,
    pub warnings: Vec<String>,
    pub stdout: String,
    /// The plain form of each display and result.
    pub shown: Vec<String>,
}

impl Outcome {
    pub fn of(record: &Record) -> Self {
        let warnings = record.diagnostics.iter().filter(|d| d.severity == Severity::Warning);
        let mut outcome = Outcome {
            error: record.errors().next().map(|error| error.code.to_string()),
            warnings: warnings.map(|warning| warning.code.to_string()).collect(),
            ..Outcome::default()
        };
        for output in &record.outputs {
            match output {
                Output::Text(Stream::Stdout, text) => outcome.stdout.push_str(text),
                Output::Display(b) | Output::Value(b) => outcome.shown.push(b.plain().to_owned()),
                Output::Text(Stream::Stderr, _) | Output::Status(_) => {}
            }
        }
        outcome
    }

    /// The first of the cell's claims that is untrue, worded to follow "this cell".
    pub fn contradiction(&self, cell: &Cell) -> Option<String> {
        self.wrong_ending(cell)
            .or_else(|| self.wrong_stdout(cell.prints.as_ref()?))
            .or_else(|| cell.shows.iter().find_map(|text| self.not_shown(text)))
    }

    /// The warnings that the lesson does not state, and that leave its claims standing.
    pub fn unforeseen(&self, cell: &Cell) -> Option<String> {
        let codes = Vec::from_iter(self.warnings.iter().filter(|it| is_unforeseen(cell, it)));
        (!codes.is_empty()).then(|| format!("warned of {}", names(codes)))
    }

    fn wrong_ending(&self, cell: &Cell) -> Option<String> {
        let error = self.error.as_ref();
        let warnings = Vec::from_iter(self.warnings.iter().filter(|it| !is_unforeseen(cell, it)));
        let (holds, should) = match &cell.ending {
            Ending::Clean => (error.is_none() && warnings.is_empty(), "end cleanly".to_owned()),
            Ending::Fails(code) => {
                (error.is_some_and(|e| e == code.name()), format!("fail with `{code}`"))
            }
            Ending::Rejected => return self.not_rejected(),
            Ending::Warns(code) => {
                let only_that = !warnings.is_empty() && warnings.iter().all(|w| *w == code.name());
                (error.is_none() && only_that, format!("warn of `{code}`"))
            }
        };
        let did = match error {
            Some(code) => format!("failed with `{code}`"),
            None if warnings.is_empty() => "ended cleanly".to_owned(),
            None => format!("warned of {}", names(warnings)),
        };
        (!holds).then(|| format!("should {should}, but {did}"))
    }

    fn not_rejected(&self) -> Option<String> {
        let Some(code) = &self.error else {
            return Some(
                "passes\nhelp: give the exercise a check that this answer fails".to_owned(),
            );
        };
        SLIPS.iter().any(|slip| slip.name() == code).then(|| {
            format!(
                "failed with `{code}`, which says nothing of the checks\n\
                 help: mend it, or open its block with `wrong fails={code}`"
            )
        })
    }

    fn wrong_stdout(&self, claimed: &[String]) -> Option<String> {
        let mut left: Vec<&str> = self.stdout.lines().map(str::trim_end).collect();
        for line in claimed {
            let Some(at) = left.iter().position(|printed| printed == line) else {
                return Some(format!("should print `{line}`, but printed {}", quote(&self.stdout)));
            };
            left.remove(at);
        }
        let extra = clip(left.first()?, QUOTED);
        Some(format!("printed `{extra}`, which is not in its `prints` block"))
    }

    fn not_shown(&self, text: &str) -> Option<String> {
        let missing = !self.shown.iter().any(|shown| shown.contains(text));
        missing
            .then(|| format!("should show `{text}`, but showed {}", quote(&self.shown.join("\n"))))
    }
}

/// Format version 1 had no way to state these warnings, and its sources must still build: it lacks
/// two of the codes, and its checker did not follow Rust and SYCL programs.
fn is_unforeseen(cell: &Cell, warning: &str) -> bool {
    let code = Code::named(warning);
    let is_unstated = match cell.ending {
        Ending::Clean => true,
        Ending::Warns(stated) => code != Some(stated),
        Ending::Fails(_) | Ending::Rejected => false,
    };
    is_unstated
        && match reading::kind(&cell.code) {
            Kind::OpenCl => matches!(code, Some(Code::Arithmetic | Code::LaunchShape)),
            Kind::Rust | Kind::Sycl => code != Some(Code::CompileWarning),
        }
}

fn quote(output: &str) -> String {
    match output.trim_end() {
        "" => "nothing".to_owned(),
        output => format!("this:\n{}", clip(output, QUOTED)),
    }
}
