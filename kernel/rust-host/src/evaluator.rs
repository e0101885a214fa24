//! evcxr's context, with `cl` and `opencl3` in scope.

use crate::compiled::Compiled;
use crate::definitions::Definitions;
use crate::syntax;
use clbook_rust_wire::{Aftermath, CELLS, CompileError, Mark, Outcome, Reply};
use evcxr::{CommandContext, CompilationError, Error, EvalContext, EvalOutputs};
use std::path::{Path, PathBuf};

/// It also has evcxr allow `?` from the start, which would otherwise cost a cell a second compile.
const PRELUDE: &str = "use cl::cell_eprintln as eprintln; Ok::<(), cl::Error>(())?;";
/// Loops stay fast, and a cell compiles sooner than with evcxr's own settings.
const QUICK: &str = ":opt 1\n:build_env CARGO_PROFILE_DEV_LTO=off";

pub struct Evaluator {
    context: CommandContext,
    /// The folder that holds the sources of `cl` and opencl3.
    crates: PathBuf,
    compiled: Compiled,
    has_opencl3: bool,
    definitions: Definitions,
    /// Since the last cell.
    restarted: bool,
}

impl Evaluator {
    /// Called in an empty folder, so that evcxr reads no `evcxr.toml`, which can name a program to run.
    pub fn new(crates: &Path, folder: &Path) -> Result<Self, Error> {
        let compiled = Compiled::new(crates, &std::env::current_dir()?.join(CELLS));
        let mut command = crate::runtime::command()?;
        command.current_dir(folder);
        let (context, _unused_outputs) = EvalContext::with_subprocess_command(command)?;
        std::env::set_current_dir(folder)?;
        let mut context = CommandContext::with_eval_context(context);
        context.execute(&format!("{QUICK}\n{}", crate::wrapper::commands()?))?;
        Ok(Evaluator {
            context,
            crates: crates.to_owned(),
            compiled,
            has_opencl3: false,
            definitions: Definitions::default(),
            restarted: false,
        })
    }

    /// Adds what `code` needs, in one step, since each makes rust-analyzer start over. `:clear`
    /// removes it again. opencl3 slows every compile a little, so it waits until it is named.
    pub fn prepare(&mut self, code: &str) -> Result<(), Error> {
        self.revive();
        let dependency = |name: &str| {
            let path = serde_json::Value::from(self.crates.join(name).to_string_lossy());
            format!(":dep {name} = {{ path = {path} }}\n")
        };
        let mut missing = String::new();
        if !self.context.defined_item_names().any(|name| name == "eprintln") {
            self.has_opencl3 = false;
            missing = dependency("cl") + PRELUDE;
        }
        self.has_opencl3 |= code.lines().any(|line| line.trim_start().starts_with(":dep opencl3"));
        if code.contains("opencl3") && !self.has_opencl3 {
            let missing = dependency("opencl3") + &missing;
            self.compiled.around(|| self.context.execute(&missing))?;
            self.has_opencl3 = true;
        } else if !missing.is_empty() {
            self.context.execute(&missing)?;
        }
        Ok(())
    }

    /// evcxr notices that its runtime has ended only by failing to run something, which must not be
    /// the user's cell.
    fn revive(&mut self) {
        let runtime = self.context.process_handle();
        let has_ended = runtime.lock().is_ok_and(|mut it| matches!(it.try_wait(), Ok(Some(_))));
        if has_ended {
            let _ = self.context.execute("();");
            self.restarted = true;
        }
    }

    pub fn evaluate(&mut self, code: &str) -> Reply {
        // evcxr's `:restart` leaves it believing in variables that are gone, and `:quit` ends the process.
        let safe =
            |line| if matches!(str::trim(line), ":restart" | ":quit") { ":clear" } else { line };
        let code = code.lines().map(safe).collect::<Vec<_>>().join("\n");
        let mut outdated = Vec::new();
        let outcome = match self.execute(&code, &mut outdated) {
            Ok(outputs) => Outcome::Done(outputs.content_by_mime_type),
            Err(Error::CompilationErrors(errors)) => {
                Outcome::Rejected(errors.iter().map(plain).collect())
            }
            Err(Error::SubprocessTerminated(how)) => Outcome::Died(how),
            Err(error) => Outcome::Failed(error.to_string()),
        };
        self.definitions.retain(|name| self.context.defined_item_names().any(|it| it == name));
        let restarted = std::mem::take(&mut self.restarted);
        Reply::Evaluated(outcome, Aftermath { variables: self.variables(), outdated, restarted })
    }

    fn execute(&mut self, code: &str, dropped: &mut Vec<String>) -> Result<EvalOutputs, Error> {
        self.prepare(code)?;
        let (newer, mut variables) = (Definitions::of(code), self.variables());
        if code.lines().any(|line| line.trim() == ":clear") {
            variables.clear();
        }
        let outdated = variables.iter().filter(|(_, ty)| self.definitions.is_outdated(ty, &newer));
        let outdated: Vec<String> = outdated.map(|(name, _)| name.clone()).collect();
        if !outdated.is_empty() {
            // A cell that does not compile defines nothing, and so must cost no variable.
            let mut errors = self.context.check(code)?;
            errors.retain(|error| error.level() == "error" && error.is_from_user_code());
            if !errors.is_empty() {
                return Err(Error::CompilationErrors(errors));
            }
            self.forget(&outdated)?;
            *dropped = outdated;
        }
        let exists = |name: &str| variables.iter().any(|(known, _)| known == name);
        let outputs = self.context.execute(&syntax::with_plain_bindings(code, exists))?;
        self.definitions.add(newer);
        Ok(outputs)
    }

    /// evcxr forgets a variable that is moved away, so each is first shadowed by one that can be.
    fn forget(&mut self, variables: &[String]) -> Result<(), Error> {
        let away = |name| format!("let {name} = ::std::vec![0u8]; ::std::mem::drop({name});\n");
        self.context.execute(&variables.iter().map(away).collect::<String>()).map(drop)
    }

    fn variables(&self) -> Vec<(String, String)> {
        let mut all: Vec<_> = self
            .context
            .variables_and_types()
            .map(|(name, ty)| (name.to_owned(), ty.to_owned()))
            .collect();
        all.sort();
        all
    }

    /// evcxr runs the commands in `code` in order to complete it, so the kernel sends none.
    pub fn complete(&mut self, code: &str, cursor: usize) -> Reply {
        let found = self.context.completions(code, cursor).unwrap_or_default();
        let matches =
            found.completions.into_iter().map(|c| (c.code, c.kind.to_owned(), c.label)).collect();
        Reply::Completions { start: found.start_offset, end: found.end_offset, matches }
    }

    /// `path` is one line, such as `cl::launch` or `v.len(`.
    pub fn describe(&mut self, path: &str) -> Option<String> {
        let mut outputs = self.context.execute(&format!(":doc {}", path.lines().next()?)).ok()?;
        outputs
            .content_by_mime_type
            .remove("text/plain")
            .filter(|text| !text.starts_with("No documentation"))
    }
}

fn plain(error: &CompilationError) -> CompileError {
    let mut messages: Vec<_> = error.spanned_messages().iter().collect();
    messages.sort_by_key(|message| !message.is_primary);
    let marks = messages.into_iter().filter_map(|message| {
        let span = message.span.as_ref()?;
        let end_column = (span.end_line == span.start_line).then_some(span.end_column);
        Some(Mark {
            line: span.start_line,
            column: span.start_column,
            end_column,
            label: message.label.clone(),
        })
    });
    let help =
        error.help().into_iter().chain(error.evcxr_extra_hint().map(str::to_owned)).collect();
    CompileError {
        message: error.message(),
        code: error.code().map(str::to_owned),
        marks: marks.collect(),
        help,
    }
}
