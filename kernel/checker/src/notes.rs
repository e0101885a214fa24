//! Saying when a launch was not checked to the end, so that silence never stands for "checked".

use crate::{Check, Checker, Excuse};
use clbook_front_end::CHOICE;
use clbook_report::{Code, Diagnostic, Span, words};
use clbook_simulator::{Ending, Site};
use clbook_system::{Part, how_to_install};

pub const ABSENCE: &str = "clang and llvm-spirv are not installed";

pub fn cure_of_absence() -> String {
    format!(
        "install the two at one version, then restart the kernel:\n{}",
        how_to_install(Part::FrontEnd)
    )
}

impl Checker {
    /// A loop gets its note once. `whole` tells how to have all of a launch checked.
    pub fn note(
        &mut self,
        check: &Check,
        at: Option<Span>,
        place: impl Fn(&Site) -> Option<Span>,
        whole: &str,
    ) -> Option<Diagnostic> {
        let result = "the result is the device's";

        let (message, help) = match check.as_ref().map(|it| (&it.ending, it.groups)) {
            Ok((Ending::Complete | Ending::Halted | Ending::RecordFull, _)) => return None,
            Err(Excuse::Absent) if std::mem::replace(&mut self.has_told_of_absence, true) => {
                return None;
            }
            Err(Excuse::Absent) => (
                format!(
                    "launches in this notebook are not checked, since {ABSENCE} or {CHOICE} turns the checker off"
                ),
                &*cure_of_absence(),
            ),
            Err(Excuse::Declined) => ("not checked".to_owned(), "remove `check=off` to check it"),
            Err(Excuse::Stopped) => (
                "not checked: the checker ran into the limit on a launch's time".to_owned(),
                "check a smaller launch",
            ),
            Err(Excuse::Crashed) | Ok((Ending::Malformed(_), _)) => {
                ("not checked to the end: the checker itself failed".to_owned(), result)
            }
            Ok((Ending::Unsupported(what, _), _)) => (
                format!("not checked to the end: this kernel uses {what}, which the checker lacks"),
                result,
            ),
            Ok((Ending::OutOfSteps, (0, _))) => (
                "not checked to the end: the checker's budget ran out within one work-group"
                    .to_owned(),
                whole,
            ),
            Ok((Ending::OutOfSteps, groups)) => {
                (format!("checked in part: {}, the corners and edges first", share(groups)), whole)
            }
            Ok((Ending::OutOfMemory, groups)) => (
                format!("checked in part: the checker's memory was full after {}", share(groups)),
                "check a smaller launch",
            ),
        };

        if self.noted.contains(&at) {
            return None;
        }
        self.noted.push(at.clone());
        let there = check.as_ref().ok().and_then(|it| match &it.ending {
            Ending::Unsupported(_, Some(site)) => place(site),
            _ => None,
        });
        Some(Diagnostic::note(Code::NotChecked, message).at(at).also(there, "here").help(help))
    }
}

fn share((run, all): (usize, usize)) -> String {
    format!("{} of {}", words::number(run), words::count(all, "work-group"))
}
