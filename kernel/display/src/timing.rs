//! How long a kernel took, beside how long it took the time before.

use crate::grid::{Entry, Grid};
use clbook_report::Bundle;
use maud::html;

/// Medians closer than this are called the same.
const NOTICEABLE: f64 = 1.1;

#[derive(Clone)]
pub struct Timing {
    /// `global=8 local=4`.
    sizes: String,
    device: String,
    /// In nanoseconds, sorted.
    runs: Vec<u64>,
}

impl Timing {
    pub fn new(sizes: String, device: String, mut runs: Vec<u64>) -> Self {
        runs.sort_unstable();
        Timing { sizes, device, runs }
    }

    /// The run so many quarters of the way from the fastest to the slowest.
    fn quartile(&self, quarters: usize) -> u64 {
        self.runs[(self.runs.len() * quarters / 4).min(self.runs.len() - 1)]
    }

    fn verdict(&self, previous: &Timing) -> String {
        let ratio = previous.quartile(2).max(1) as f64 / self.quartile(2).max(1) as f64;
        let overlap =
            self.quartile(1) <= previous.quartile(3) && previous.quartile(1) <= self.quartile(3);
        let verdict = match ratio {
            NOTICEABLE.. if !overlap => format!("{ratio:.1}× faster than"),
            _ if !overlap && 1.0 / ratio >= NOTICEABLE => {
                format!("{:.1}× slower than", 1.0 / ratio)
            }
            _ => "about the same as".to_owned(),
        };
        let sizes = (previous.sizes != self.sizes).then(|| format!(" with {}", previous.sizes));
        let device = (previous.device != self.device).then(|| format!(" on {}", previous.device));
        let setting: String = sizes.into_iter().chain(device).collect();
        format!("{verdict} its previous timing, {}{setting}", duration(previous.quartile(2)))
    }
}

pub fn show(kernel: &str, now: &Timing, previous: Option<&Timing>) -> Bundle {
    let [fastest, median, slowest] = [0, 2, 4].map(|quarters| duration(now.quartile(quarters)));
    let line = format!(
        "{kernel}: median {median}, from {fastest} to {slowest} in {} runs",
        now.runs.len()
    );
    let headline = html! { div style="font-family:monospace" { (line) } };
    let Some(previous) = previous else { return crate::bundle(line, headline) };
    let longest = now.quartile(2).max(previous.quartile(2)).max(1) as f64;
    let row = |(when, timing): (&str, &Timing)| {
        let median = timing.quartile(2);
        vec![
            Entry::heading(when),
            Entry::from(duration(median)).with_bar(160.0 * median as f64 / longest),
        ]
    };
    let rows = [("previous", previous), ("now", now)].map(row).to_vec();
    let grid = Grid { rows, footer: now.verdict(previous), ..Grid::default() };
    crate::bundle(format!("{line}\n{}", grid.footer), html! { (headline) (grid.markup()) })
}

/// To three significant digits.
fn duration(nanoseconds: u64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let (scale, unit) =
        units.into_iter().find(|(scale, _)| nanoseconds as f64 >= *scale).unwrap_or((1.0, "ns"));
    let value = nanoseconds as f64 / scale;
    format!("{value:.*} {unit}", usize::from(value < 100.0) + usize::from(value < 10.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_counts_only_if_it_stands_out_from_the_spread() {
        let timing =
            |runs: [u64; 5]| Timing::new("global=8".to_owned(), "a CPU".to_owned(), runs.to_vec());
        let (slow, fast) =
            (timing([3000, 2900, 3100, 9000, 2950]), timing([990, 1000, 1010, 1020, 980]));
        assert_eq!(fast.verdict(&slow), "3.0× faster than its previous timing, 3.00 µs");
        assert_eq!(slow.verdict(&fast), "3.0× slower than its previous timing, 1.00 µs");
        let noisy = timing([500, 900, 1500, 2000, 4000]);
        assert_eq!(noisy.verdict(&fast), "about the same as its previous timing, 1.00 µs");
        let larger = Timing { sizes: "global=64".to_owned(), ..slow };
        assert!(fast.verdict(&larger).ends_with("3.00 µs with global=64"));
    }
}
