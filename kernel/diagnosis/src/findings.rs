//! The simulator's findings, in the words of OpenCL C and the learner's own names.

mod arithmetic;
mod bounds;
mod context;
mod divergence;
mod launch_shape;
pub mod mismatch;
mod race;
mod reading;
mod uninitialized;
mod waiting;

pub use bounds::host_address;
pub use context::{Region, Run};

use clbook_report::Diagnostic;
use clbook_simulator::Finding;

/// One diagnostic for each cause.
pub fn diagnose(run: &Run, findings: &[Finding]) -> Vec<Diagnostic> {
    // After this, all else that went wrong may follow from it.
    if let Some(diagnostic) = findings.iter().find_map(|it| divergence::diagnose(run, it)) {
        return vec![diagnostic];
    }
    let mut found = bounds::diagnose(run, findings);
    found.extend(race::diagnose(run, findings));
    let shape = findings.iter().find_map(|it| launch_shape::diagnose(run, it, &mut found));
    found.extend(shape);
    found.extend(uninitialized::diagnose(run, findings));
    found.extend(arithmetic::diagnose(run, findings));
    found.extend(findings.iter().filter_map(|it| waiting::diagnose(run, it)));
    found.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.line()));
    found
}
