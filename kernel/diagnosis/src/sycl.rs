//! The simulator's findings and the host's slips, at a SYCL cell's own lines and in SYCL's words.

mod bounds;
mod context;
mod copies;
mod host;
mod numbers;
mod own;
mod pointers;
mod race;
mod reading;
mod sizes;
mod steps;
mod stream;
mod teamwork;
mod uninitialized;

pub use context::{Run, Scene};
pub use copies::unawaited_copy;
pub use host::slip;
pub use own::keep_own;
pub use reading::Text;
pub use sizes::{refused_size, uneven_size};

use clbook_report::Diagnostic;
use clbook_simulator::Finding;

/// One diagnostic for each cause. The findings have been through [`keep_own`].
pub fn diagnose(run: &Run, findings: &[Finding]) -> Vec<Diagnostic> {
    // After one of these, all else that went wrong may follow from it.
    let first = |explain: fn(&Run, &Finding) -> Option<Diagnostic>| {
        findings.iter().find_map(|it| explain(run, it))
    };
    if let Some(diagnostic) = first(pointers::diagnose).or_else(|| first(teamwork::divergence)) {
        return vec![diagnostic];
    }
    let mut found = bounds::diagnose(run, findings);
    found.extend(race::diagnose(run, findings));
    found.extend(uninitialized::diagnose(run, findings));
    found.extend(findings.iter().filter_map(|it| numbers::diagnose(run, it)));
    found.extend(first(teamwork::waiting));
    found.extend(stream::diagnose(run, findings));
    found.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.line()));
    found
}
