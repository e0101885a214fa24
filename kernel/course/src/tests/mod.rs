//! Tests against a toy language, so that they need no device.

mod authoring;
mod building;
mod notebooks;
mod parsing;
mod proving;
mod released;

use crate::Lesson;
use clbook_report::{
    Bundle, Code, Completeness, Completions, Diagnostic, Frontend, Language, Output, Stream,
};
use std::path::Path;

const EXERCISE: &str = "\
```clbook exercise=one fails=bad-value
// exercise: one
fail
%expect x
```
```hint
Do not fail.
```
```solution
// exercise: one
define
%expect x
```
";

fn lesson(text: &str) -> Lesson {
    Lesson::parse(Path::new("a.md"), text).unwrap()
}

/// Each line is a command. `define` sets the only state there is, and `use` fails without it.
#[derive(Default)]
struct Toy {
    defined: bool,
}

fn toy() -> Box<dyn Language> {
    Box::new(Toy::default())
}

impl Language for Toy {
    fn execute(&mut self, code: &str, _: usize, frontend: &mut dyn Frontend) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        for line in code.lines() {
            frontend.emit(Output::Status(Some("working".to_owned())));
            match line.split_once(' ').unwrap_or((line, "")) {
                ("print", text) => frontend.emit(Output::Text(Stream::Stdout, format!("{text}\n"))),
                ("show", text) => frontend.emit(Output::Value(Bundle::text(text))),
                ("where", _) => {
                    let path = std::env::temp_dir().join("scratch");
                    frontend.emit(Output::Display(Bundle::text(path.display().to_string())));
                }
                ("warn", _) => {
                    let warning = Diagnostic::warning(Code::DataRace, "this is odd");
                    frontend.emit(Output::Display(Bundle::text(warning.render_colored())));
                    diagnostics.push(warning);
                }
                ("fail", _) => diagnostics.push(Diagnostic::error(Code::BadValue, "this is bad")),
                ("%reset" | "forget", _) => self.defined = false,
                ("%save", name) if std::fs::File::create_new(name).is_err() => {
                    diagnostics.push(Diagnostic::error(Code::BadFile, "it exists"));
                }
                ("define", _) => self.defined = true,
                ("use" | "%use", _) if !self.defined => {
                    diagnostics.push(Diagnostic::error(Code::UnknownName, "no"))
                }
                _ => {}
            }
        }
        diagnostics
    }

    fn completeness(&self, _: &str) -> Completeness {
        Completeness::Complete
    }

    fn complete(&mut self, _: &str, _: usize) -> Completions {
        Completions::default()
    }

    fn inspect(&mut self, _: &str, _: usize) -> Option<Bundle> {
        None
    }
}
