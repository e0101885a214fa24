//! The profiles of a loop's rounds, as one table.

use super::part::{self, MODEL};
use crate::grid::{Entry, Grid, abridged_around};
use clbook_language::{Number, Scalar};
use clbook_profile::Profile;
use clbook_report::{Bundle, words};
use std::collections::BTreeSet;

const MOST_ROWS: usize = 48;
const MOST_KEPT: usize = 100_000;

/// Each heading, and the totals that it sums. The share of active lanes follows them.
const COLUMNS: [(&str, &[&str]); 8] = [
    (
        "requests",
        &[
            "global_read_requests",
            "global_write_requests",
            "local_read_requests",
            "local_write_requests",
        ],
    ),
    ("read sectors", &["global_read_sectors"]),
    ("write sectors", &["global_write_sectors"]),
    ("read passes", &["local_read_passes"]),
    ("write passes", &["local_write_passes"]),
    ("atomics", &["atomics"]),
    ("flops", &["flops"]),
    ("barriers", &["barriers"]),
];

/// Of all the `%profile` lines that lie within loops over the same variables.
pub struct Rounds {
    /// From the outermost.
    pub variables: Vec<String>,
    /// Each line's number and kernel.
    lines: BTreeSet<(usize, String)>,
    rows: Vec<Row>,
    remarks: BTreeSet<String>,
    left_out: usize,
}

struct Row {
    line: usize,
    values: Vec<Number>,
    counts: [u64; COLUMNS.len()],
    /// In percent.
    active: u64,
    is_estimate: bool,
}

impl Row {
    /// The least is the best.
    fn rank(&self) -> [u64; 3] {
        let [_, read, written, read_passes, write_passes, atomics, ..] = self.counts;
        [read + written + atomics, read_passes + write_passes, 100 - self.active.min(100)]
    }
}

impl Rounds {
    pub fn new(variables: Vec<String>) -> Rounds {
        Rounds {
            variables,
            lines: BTreeSet::new(),
            rows: Vec::new(),
            remarks: BTreeSet::new(),
            left_out: 0,
        }
    }

    pub fn add(&mut self, line: usize, values: Vec<Number>, profile: &Profile) {
        if self.rows.len() == MOST_KEPT {
            return self.left_out += 1;
        }
        let total = |name: &&str| profile.totals.get(name).map_or(0.0, |it| it.as_f64());
        self.lines.insert((line, profile.subject.kernel.clone()));
        self.remarks.extend(profile.remarks.iter().cloned());
        self.rows.push(Row {
            line,
            values,
            counts: COLUMNS.map(|(_, names)| names.iter().map(total).sum::<f64>() as u64),
            active: (100.0 * total(&"active_lanes")).round() as u64,
            is_estimate: profile.subject.is_estimate(),
        });
    }

    /// A line's kernel, with the line's number if another has that kernel too.
    fn name(&self, line: usize) -> String {
        let kernel = self.lines.iter().find(|it| it.0 == line).map_or("", |it| &it.1);
        let is_shared = self.lines.iter().filter(|it| it.1 == kernel).count() > 1;
        if is_shared { format!("{kernel} (line {line})") } else { kernel.to_owned() }
    }

    pub fn show(&self) -> Bundle {
        let least = self.rows.iter().map(Row::rank).min();
        let best = least.filter(|least| self.rows.iter().any(|it| it.rank() != *least));
        let (has_names, is_best) = (self.lines.len() > 1, |row: &Row| Some(row.rank()) == best);
        let columns = Vec::from_iter(
            (0..COLUMNS.len()).filter(|at| self.rows.iter().any(|it| it.counts[*at] > 0)),
        );
        let headings = (self.variables.iter().map(String::as_str))
            .chain(has_names.then_some("kernel"))
            .chain(columns.iter().map(|at| COLUMNS[*at].0))
            .chain(["active lanes"])
            .chain(best.map(|_| ""));
        let headings = Vec::from_iter(headings.map(Entry::heading));
        let entries = |at: usize| {
            let row = &self.rows[at];
            let texts = (row.values.iter().map(|it| Scalar::Double.format(*it)))
                .chain(has_names.then(|| self.name(row.line)))
                .chain(columns.iter().map(|at| part::sum(row.counts[*at], row.is_estimate)))
                .chain([format!("{}%", row.active)]);
            let mark = best.map(|_| {
                if is_best(row) { Entry::from("best").marked() } else { Entry::default() }
            });
            Vec::from_iter(texts.map(Entry::from).chain(mark))
        };
        let shown = abridged_around(self.rows.len(), MOST_ROWS, self.rows.iter().position(is_best));
        let gap = || vec![Entry::from("⋮"); headings.len()];
        let body = Vec::from_iter(shown.into_iter().map(|at| at.map_or_else(gap, entries)));
        let names = Vec::from_iter(self.lines.iter().map(|it| self.name(it.0))).join(", ");
        let caption = format!(
            "{} over {}: {}",
            words::clip(&names, 80),
            self.variables.join(" and "),
            words::count(self.rows.len(), "profile")
        );
        let footer = self.footer(best.is_some());
        Grid { caption, rows: [vec![headings], body].concat(), numeric: true, footer }.bundle()
    }

    fn footer(&self, has_best: bool) -> String {
        let later = format!("{} left out.", words::count(self.left_out, "later profile"));
        let sentences = [
            (
                has_best,
                "The best has the fewest sectors and atomics, then the fewest passes, then the most active lanes.",
            ),
            (!has_best && self.rows.len() > 1, "No round is better than another."),
            (self.rows.len() > MOST_ROWS, "The middle rows are left out."),
            (self.left_out > 0, &later),
            (
                self.rows.iter().any(|it| it.is_estimate),
                "≈ marks an estimate, scaled up from the work-groups that were sampled.",
            ),
            (true, "A `%profile` outside a loop shows each line, and what to try."),
            (true, MODEL),
        ];
        let said = sentences.into_iter().filter(|it| it.0).map(|it| it.1.to_owned());
        let remarks = self.remarks.iter().map(|it| format!("{}.", part::capitalised(it)));
        Vec::from_iter(said.chain(remarks)).join(" ")
    }
}
