//! Mistakes in the learner's terms, each from the source best placed to know: the program's own
//! text, the compiler's log, the launch, or the checker's run. Nothing here runs anything.

mod account;
mod compiler;
pub mod driver_error;
pub mod findings;
mod foreign;
pub mod launch;
mod lints;
pub mod printing;
pub mod samplers;
pub mod sycl;
pub mod work_size;

pub use compiler::log;

use clbook_device::Build;
use clbook_report::{Diagnostic, Result, Span};
use clbook_source::{Model, Place, Unit, Variable};

/// A program under diagnosis.
pub struct Subject {
    pub unit: Unit,
    pub model: Model,
}

/// The names that a build's errors are compared with, to suggest the one that was meant.
pub struct Known<'a> {
    pub headers: Vec<&'a str>,
    pub directives: &'a [&'a str],
    /// What followed `%%opencl`.
    pub options: &'a str,
}

impl Subject {
    pub fn new(unit: Unit) -> Result<Subject> {
        Ok(Subject { model: Model::new(&unit)?, unit })
    }

    pub fn span(&self, place: &Place) -> Span {
        self.unit.span(place)
    }

    fn quote(&self, place: &Place) -> String {
        self.unit.quote(place)
    }

    /// `float sum[N]`, with the lengths as the learner wrote them.
    fn declaration(&self, variable: &Variable) -> String {
        format!(
            "{} {}",
            self.model.spell(variable.ty.flattened().0),
            self.quote(&variable.declarator)
        )
    }

    /// What is wrong with the text alone, whatever a compiler makes of it.
    pub fn lint(&self) -> Vec<Diagnostic> {
        lints::ALL.iter().flat_map(|lint| lint(self)).collect()
    }

    /// One diagnostic for each cause. A build that failed gets an error, whatever its log says.
    pub fn diagnose(&self, build: &Build, known: &Known) -> Vec<Diagnostic> {
        let failed = build.kernels.is_err();
        let foreign = if failed { foreign::find(self) } else { Vec::new() };
        // Code in another language upsets a compiler so much that its errors only mislead.
        if !foreign.is_empty() {
            return foreign;
        }
        // So does a slip, and it misleads the lints too.
        if failed && let Some(slip) = compiler::slip(self, build, known) {
            return vec![slip];
        }
        let (mut found, mut compiled) = (self.lint(), compiler::diagnose(self, build, known));
        // A later stage, which knows no lines, refuses a printf on NVIDIA, and recursion on others.
        let is_late = failed
            && compiled.iter().all(|theirs| theirs.span.is_none())
            && ["printf", "recursi", "Recursi"].iter().any(|word| build.log.contains(word));
        if is_late && found.iter().any(Diagnostic::is_error) {
            return found;
        }
        if failed {
            // The model of a broken program is partial: trust it only where the compiler agrees.
            found.retain(|ours| {
                ours.is_error() && compiled.iter().any(|theirs| ours.marks_line_of(theirs))
            });
        }
        compiled.retain(|theirs| {
            !found.iter().any(|ours| ours.marks_line_of(theirs) && ours.severity <= theirs.severity)
        });
        found.extend(compiled);
        found.sort_by_key(|diagnostic| diagnostic.line());
        found
    }
}
