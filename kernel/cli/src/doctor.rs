//! `clbook doctor`: each part is tried by running a cell that needs it.

use crate::kernelspec;
use clbook_notebook::Notebook;
use clbook_report::terminal::say;
use clbook_report::{Code, Diagnostic, Frontend, Interrupt, Language, Output};

/// A part, a cell that uses it, and what that cell must give.
struct Trial {
    part: &'static str,
    cell: &'static str,
    passes: fn(&str, &[Diagnostic]) -> bool,
}

const TRIALS: [Trial; 6] = [
    Trial { part: "OpenCL devices", cell: "%devices", passes: |_, found| found.is_empty() },
    Trial {
        part: "a kernel that computes and prints",
        cell: "%%opencl\nkernel void k(global int *a) { a[0] *= 6; printf(\"got %d\\n\", a[0]); }\n\
               %buffer int a[1] = {7}\n%launch k(a) global=1 check=off\n%expect a == {42}",
        passes: |shown, found| shown.contains("got 42") && !found.iter().any(Diagnostic::is_error),
    },
    Trial {
        part: "the checker",
        cell: "%%opencl\nkernel void k(global int *a) { int unset; a[0] = unset; }\n%buffer int a[1]\n%launch k(a) global=1",
        passes: |_, found| {
            found.iter().any(|diagnostic| diagnostic.code == Code::UninitializedRead)
        },
    },
    Trial {
        part: "traces",
        cell: "%%opencl\nkernel void k(global int *a) { a[0] = 1; }\n%buffer int a[1]\n%trace k(a) global=1",
        passes: |shown, _| shown.contains("a[0]"),
    },
    Trial {
        part: "Rust cells",
        cell: "cl::buffer(\"r\", &[6, 7])?.read()?.iter().product::<i32>()",
        passes: |shown, _| shown.contains("42"),
    },
    // This also compiles opencl3 into the user's cache, so that no lesson waits for that.
    Trial {
        part: "opencl3 in Rust cells",
        cell: "opencl3::platform::get_platforms()?.len() > 0",
        passes: |shown, _| shown.contains("true"),
    },
];

struct Transcript(String);

impl Frontend for Transcript {
    fn emit(&mut self, output: Output) {
        match output {
            Output::Text(_, text) => self.0.push_str(&text),
            Output::Display(bundle) | Output::Value(bundle) => self.0.push_str(bundle.plain()),
            Output::Status(_) => {}
        }
    }

    fn ask(&mut self, _prompt: &str, _password: bool) -> Option<String> {
        None
    }
}

pub fn run() -> anyhow::Result<()> {
    let (mut notebook, mut broken) = (Notebook::new(Interrupt::default()), 0);
    let mut tell = |part: &str, works: bool, details: &str| {
        say(format!("{} {part}", if works { "ok    " } else { "BROKEN" }))?;
        broken += usize::from(!works);
        details.lines().try_for_each(|line| say(format!("       {line}")))
    };
    let is_early = clbook_notebook::rust_is_being_built();
    for trial in TRIALS {
        if is_early && !trial.cell.starts_with('%') {
            say(format!("later  {}: the build is still running", trial.part))?;
            continue;
        }
        let mut shown = Transcript(String::new());
        let found = notebook.execute(trial.cell, 1, &mut shown);
        let works = (trial.passes)(&shown.0, &found);
        let details = match works {
            true if trial.cell == "%devices" => shown.0,
            true => String::new(),
            false if found.is_empty() => {
                format!("it gave no error, but not the right result either: {:?}", shown.0)
            }
            false => {
                found.iter().map(|diagnostic| diagnostic.clone().at(None).render() + "\n").collect()
            }
        };
        tell(trial.part, works, &details)?;
    }
    match kernelspec::registered() {
        Some(folder) => tell("the kernelspec", true, &folder.display().to_string()),
        None => tell(
            "the kernelspec",
            false,
            "Jupyter has no working kernel named clbook: run `clbook install`",
        ),
    }?;
    anyhow::ensure!(broken == 0, "{} to mend", clbook_report::words::count(broken, "part"));
    Ok(())
}
