//! The variables that a cell took away, which the user must hear of.

use clbook_report::{Code, Diagnostic, words};
use clbook_rust_wire::Aftermath;
use std::collections::BTreeSet;

type Variables = [(String, String)];

const REMAKE: &str = "run the cells that made what was lost again";
/// Errors whose own message names what was lost.
const ABRUPT: [Code; 4] = [Code::RustPanic, Code::RustError, Code::RustCrash, Code::Interrupted];

/// The names that were variables once, and are not now.
#[derive(Default)]
pub struct Losses(BTreeSet<String>);

impl Losses {
    /// For a process that ended between two cells. The host holds the definitions too.
    pub fn while_idle(&mut self, variables: &Variables, was_host: bool) -> Option<Diagnostic> {
        let names: Vec<&String> = variables.iter().map(|(name, _)| name).collect();
        self.0.extend(names.iter().copied().cloned());
        let mut lost = Vec::from_iter((!names.is_empty()).then(|| named(&names)));
        lost.extend(was_host.then(|| "every Rust function, type and `:dep`".to_owned()));
        let message = format!(
            "the process that runs Rust cells ended before this cell, and with it went {}",
            lost.join(", and ")
        );
        let help = format!("kernels and buffers are kept; {REMAKE}");
        (!lost.is_empty()).then(|| Diagnostic::warning(Code::VariablesLost, message).help(help))
    }

    /// Adds to a cell's diagnostics.
    pub fn account(
        &mut self,
        before: &Variables,
        now: &Aftermath,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        let Aftermath { variables: after, outdated, .. } = now;
        let exists = |name: &String| after.iter().any(|(known, _)| known == name);
        let gone = before.iter().map(|(name, _)| name).filter(|name| !exists(name));
        self.0.retain(|name| !exists(name));
        self.0.extend(gone.clone().cloned());
        diagnostics.iter_mut().for_each(|diagnostic| self.explain(diagnostic));
        let (outdated, lost): (Vec<_>, Vec<_>) = gone.partition(|name| outdated.contains(name));
        // In a cell that succeeds, what is missing was moved on purpose.
        if !lost.is_empty() && diagnostics.iter().any(Diagnostic::is_error) {
            match diagnostics
                .iter_mut()
                .find(|error| error.is_error() && ABRUPT.contains(&error.code))
            {
                Some(error) => {
                    error.message.push_str(&format!(", and with it went {}", named(&lost)));
                    error.help = format!("kernels and buffers are kept; {REMAKE}");
                }
                None => {
                    let message = format!("the cell failed, and with it went {}", named(&lost));
                    diagnostics
                        .push(Diagnostic::warning(Code::VariablesLost, message).help(REMAKE));
                }
            }
        }
        if !outdated.is_empty() {
            let message = format!("a type was defined anew, which drops {}", named(&outdated));
            diagnostics.push(
                Diagnostic::warning(Code::VariablesLost, message)
                    .because("a value of the old type is not a value of the new one")
                    .help(REMAKE),
            );
        }
    }

    /// rustc does not know that the variable ever existed.
    fn explain(&self, diagnostic: &mut Diagnostic) {
        let name = diagnostic.message.strip_prefix("cannot find value `");
        if let Some(name) = name.and_then(|rest| self.0.get(rest.split('`').next()?)) {
            diagnostic.help = format!(
                "`{name}` existed, but was moved away or lost: run the cell that made it again"
            );
        }
    }
}

fn named(variables: &[&String]) -> String {
    let plural = if variables.len() == 1 { "" } else { "s" };
    format!("the variable{plural} {}", words::names(variables))
}
