//! What a launch would cost a GPU, line by line, and what to try. It runs and draws nothing.

pub mod advice;
mod lines;
pub mod roofline;
mod totals;

pub use clbook_simulator::costs::{Access, BANKS, Branch, Parting, Request, SECTOR, WARP, WORD};
pub use clbook_simulator::{Kind, Object, Space};
pub use lines::Line;
pub use totals::{TOTALS, Total, Totals};

use clbook_language::launch::format_size;
use clbook_report::Span;
use clbook_simulator::Site;
use clbook_simulator::costs::Costs;

/// The launch that was counted.
#[derive(Clone)]
pub struct Subject {
    /// Its name, or words such as "the kernel on line 9".
    pub kernel: String,
    pub global: Vec<usize>,
    pub local: Vec<usize>,
    /// Such as `-D TILE=8`.
    pub macros: Vec<String>,
    /// How many work-groups were counted, and how many it has.
    pub groups: (usize, usize),
    pub is_sycl: bool,
}

pub struct Profile {
    pub subject: Subject,
    /// The kernel's source and its helpers', in order. Long stretches that did not run are left out.
    pub lines: Vec<Line>,
    pub totals: Totals,
    /// What the counts leave out or assume, beyond what holds for every profile.
    pub remarks: Vec<String>,
    /// The checker found an error in the same run.
    pub is_faulty: bool,
}

impl Subject {
    pub fn is_estimate(&self) -> bool {
        self.groups.0 < self.groups.1
    }

    /// `global=64x64 local=8x8 -D TILE=8`.
    pub fn setting(&self) -> String {
        let macros = String::from_iter(self.macros.iter().map(|it| format!(" {it}")));
        format!("global={} local={}{macros}", format_size(&self.global), format_size(&self.local))
    }
}

impl Profile {
    /// `place` gives the learner's own code at a site.
    pub fn new(subject: Subject, costs: &Costs, place: impl Fn(&Site) -> Option<Span>) -> Profile {
        Profile {
            subject,
            lines: lines::of(costs, place),
            totals: Totals::of(costs),
            remarks: Vec::new(),
            is_faulty: false,
        }
    }
}
