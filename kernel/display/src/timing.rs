//! How long a kernel took, beside how long it took the time before.

use crate::grid::{Entry, Grid};
use crate::picture;
use clbook_report::Bundle;
use maud::html;

/// Medians closer than this are called the same.
const NOTICEABLE: f64 = 1.1;

/// What the bytes of [`Moved`] are.
pub(crate) const COUNTING: &str = "the bytes that the kernel reads from each buffer and those that it writes, each up to the buffer's size";

#[derive(Clone)]
pub struct Timing {
    /// `global=8 local=4`.
    pub sizes: String,
    /// `-D TILE=8`, or nothing.
    pub defines: String,
    pub device: String,
    pub runs: Runs,
    /// `None` unless the checker ran a work-group to its end.
    pub moved: Option<Moved>,
}

/// In nanoseconds.
#[derive(Clone, Copy)]
pub struct Runs {
    count: usize,
    fastest: u64,
    pub(crate) median: u64,
    /// The ends of the middle half.
    pub(crate) spread: (u64, u64),
    slowest: u64,
}

/// What a launch must move to and from the device's memory.
#[derive(Clone, Copy)]
pub struct Moved {
    pub bytes: u64,
    /// Scaled up from some of the work-groups.
    pub is_estimate: bool,
}

impl Runs {
    pub fn new(mut runs: Vec<u64>) -> Self {
        runs.sort_unstable();
        let count = runs.len();
        let [fastest, low, median, high, slowest] = [0, 1, 2, 3, 4]
            .map(|quarters| runs.get(count * quarters / 4).or(runs.last()).map_or(0, |it| *it));
        Runs { count, fastest, median, spread: (low, high), slowest }
    }

    /// How many times faster these are, if that stands out from the spread of both.
    pub(crate) fn lead_over(&self, other: &Runs) -> Option<f64> {
        let ratio = other.median.max(1) as f64 / self.median.max(1) as f64;
        (ratio >= NOTICEABLE && self.spread.1 < other.spread.0).then_some(ratio)
    }

    /// In GB/s, which is bytes to a nanosecond.
    pub(crate) fn rate(&self, moved: Moved) -> Option<String> {
        (moved.bytes > 0 && self.median > 0)
            .then(|| three_digits(moved.bytes as f64 / self.median as f64))
    }
}

impl Timing {
    fn bandwidth(&self) -> Option<String> {
        let moved = self.moved?;
        let about = if moved.is_estimate { "about " } else { "" };
        Some(format!(
            "{} GB/s, counting {about}{}: {COUNTING}",
            self.runs.rate(moved)?,
            size(moved.bytes)
        ))
    }

    fn verdict(&self, previous: &Timing) -> String {
        let verdict =
            match (self.runs.lead_over(&previous.runs), previous.runs.lead_over(&self.runs)) {
                (Some(ratio), _) => format!("{ratio:.1}× faster than"),
                (_, Some(ratio)) => format!("{ratio:.1}× slower than"),
                _ => "about the same as".to_owned(),
            };
        let sizes = (previous.sizes != self.sizes).then(|| format!(" with {}", previous.sizes));
        let defines = (previous.defines != self.defines).then(|| match &previous.defines[..] {
            "" => " built without -D".to_owned(),
            defines => format!(" built with {defines}"),
        });
        let device = (previous.device != self.device).then(|| format!(" on {}", previous.device));
        let setting: String = [sizes, defines, device].into_iter().flatten().collect();
        format!("{verdict} its previous timing, {}{setting}", duration(previous.runs.median))
    }
}

pub fn show(kernel: &str, now: &Timing, previous: Option<&Timing>) -> Bundle {
    let Runs { count, fastest, median, slowest, .. } = now.runs;
    let [fastest, median, slowest] = [fastest, median, slowest].map(duration);
    let line = format!("{kernel}: median {median}, from {fastest} to {slowest} in {count} runs");
    let (bandwidth, comparison) = (now.bandwidth(), previous.map(|it| comparison(now, it)));
    let markup = html! {
        div style="font-family:monospace" { (line) }
        @if let Some(bandwidth) = &bandwidth { (picture::remark(bandwidth)) }
        @if let Some(grid) = &comparison { (grid.markup()) }
    };
    let lines = [Some(line), bandwidth, comparison.map(|grid| grid.footer)];
    crate::bundle(Vec::from_iter(lines.into_iter().flatten()).join("\n"), markup)
}

fn comparison(now: &Timing, previous: &Timing) -> Grid {
    let longest = now.runs.median.max(previous.runs.median);
    let row = |(when, timing): (&str, &Timing)| {
        vec![Entry::heading(when), bar(timing.runs.median, longest)]
    };
    let rows = [("previous", previous), ("now", now)].map(row).to_vec();
    Grid { rows, footer: now.verdict(previous), ..Grid::default() }
}

pub(crate) fn bar(nanoseconds: u64, longest: u64) -> Entry {
    Entry::from(duration(nanoseconds)).with_bar(160.0 * nanoseconds as f64 / longest.max(1) as f64)
}

pub(crate) fn duration(nanoseconds: u64) -> String {
    scaled(nanoseconds, ["ns", "µs", "ms", "s"])
}

/// In powers of 1,000, as GB/s is.
pub(crate) fn size(bytes: u64) -> String {
    scaled(bytes, ["B", "kB", "MB", "GB"])
}

fn scaled(amount: u64, units: [&str; 4]) -> String {
    match (amount.max(1).ilog10() / 3).min(3) {
        0 => format!("{amount} {}", units[0]),
        power => format!(
            "{} {}",
            three_digits(amount as f64 / 1000f64.powi(power as i32)),
            units[power as usize]
        ),
    }
}

fn three_digits(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).max(0.0) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timing(runs: [u64; 5]) -> Timing {
        let [sizes, defines, device] = ["global=8", "", "a CPU"].map(str::to_owned);
        Timing { sizes, defines, device, runs: Runs::new(runs.to_vec()), moved: None }
    }

    #[test]
    fn a_difference_counts_only_if_it_stands_out_from_the_spread() {
        let (slow, fast) =
            (timing([3000, 2900, 3100, 9000, 2950]), timing([990, 1000, 1010, 1020, 980]));
        assert_eq!(fast.verdict(&slow), "3.0× faster than its previous timing, 3.00 µs");
        assert_eq!(slow.verdict(&fast), "3.0× slower than its previous timing, 1.00 µs");
        let noisy = timing([500, 900, 1500, 2000, 4000]);
        assert_eq!(noisy.verdict(&fast), "about the same as its previous timing, 1.00 µs");
        let larger = Timing { sizes: "global=64".to_owned(), ..slow };
        assert!(fast.verdict(&larger).ends_with("3.00 µs with global=64"));
    }

    #[test]
    fn a_rate_keeps_three_digits_however_small() {
        let rate = |bytes| timing([4000; 5]).runs.rate(Moved { bytes, is_estimate: false });
        assert_eq!([5, 50_000, 8_000_000].map(|it| rate(it).unwrap()), ["0.00125", "12.5", "2000"]);
        assert_eq!(rate(0), None);
    }
}
