//! The timings of a loop's rounds, as one table and one plot.

mod axis;
mod chart;

use crate::grid::{Entry, Grid, abridged_around};
use crate::picture;
use crate::timing::{self, COUNTING, Moved, Runs};
use chart::Curve;
use clbook_language::{Number, Scalar};
use clbook_report::{Bundle, words};
use maud::html;

const MOST_ROWS: usize = 48;
const MOST_KEPT: usize = 100_000;

/// Of all the `%time` lines that lie within loops over the same variables.
pub struct Sweep {
    /// From the outermost.
    pub variables: Vec<String>,
    /// Each line's number and kernel.
    lines: Vec<(usize, String)>,
    rows: Vec<Row>,
    left_out: usize,
}

struct Row {
    /// An index into [`Sweep::lines`].
    line: usize,
    values: Vec<Number>,
    runs: Runs,
    moved: Option<Moved>,
}

impl Sweep {
    pub fn new(variables: Vec<String>) -> Self {
        Sweep { variables, lines: Vec::new(), rows: Vec::new(), left_out: 0 }
    }

    pub fn add(
        &mut self,
        (number, kernel): (usize, &str),
        values: Vec<Number>,
        runs: Runs,
        moved: Option<Moved>,
    ) {
        if self.rows.len() == MOST_KEPT {
            return self.left_out += 1;
        }
        let line = self.lines.iter().position(|it| it.0 == number).unwrap_or_else(|| {
            self.lines.push((number, kernel.to_owned()));
            self.lines.len() - 1
        });
        self.rows.push(Row { line, values, runs, moved });
    }

    pub fn show(&self) -> Bundle {
        let (winner, verdict) = self.verdict();
        let (grid, (curves, has_more)) = (self.grid(winner), self.curves());
        let cut = (self.left_out > 0)
            .then(|| format!("{} left out.", words::count(self.left_out, "later timing")));
        let remarks = Vec::from_iter([verdict, cut, Some(self.counting())].into_iter().flatten());
        let chart = chart::draw(&self.variables[self.variables.len() - 1], &curves);
        let markup = html! {
            (grid.markup())
            @if let Some(chart) = chart {
                (chart)
                @if has_more { (picture::remark(&format!("Only the first {} curves are drawn.", curves.len()))) }
            }
            @for remark in &remarks { (picture::remark(remark)) }
        };
        crate::bundle(format!("{}\n{}", grid.plain(), remarks.join("\n")), markup)
    }

    /// A line's kernel, with the line's number if another has that kernel too.
    fn name(&self, line: usize) -> String {
        let (number, kernel) = &self.lines[line];
        let is_shared = self.lines.iter().filter(|it| it.1 == *kernel).count() > 1;
        if is_shared { format!("{kernel} (line {number})") } else { kernel.clone() }
    }

    /// `tiled, N = 64`, as far as there are values.
    fn describe(&self, line: usize, values: &[Number]) -> String {
        let name = (self.lines.len() > 1).then(|| self.name(line));
        let values = std::iter::zip(&self.variables, values)
            .map(|(name, it)| format!("{name} = {}", spell(it)));
        Vec::from_iter(name.into_iter().chain(values)).join(", ")
    }

    /// The row that stands out from all the others, and the words for that.
    fn verdict(&self) -> (Option<usize>, Option<String>) {
        let rows = || self.rows.iter().enumerate();
        let best = rows().min_by_key(|(_, row)| row.runs.median);
        let Some((at, best)) = best.filter(|_| self.rows.len() > 1) else { return (None, None) };
        let leads =
            rows().filter(|(other, _)| *other != at).map(|(_, row)| best.runs.lead_over(&row.runs));
        let name = self.describe(best.line, &best.values);
        match leads.collect::<Option<Vec<f64>>>() {
            Some(leads) => {
                let lead = leads.into_iter().fold(f64::INFINITY, f64::min);
                (Some(at), Some(format!("The fastest is {name}, {lead:.1}× faster than the next.")))
            }
            None => (
                None,
                Some(format!(
                    "The least median is at {name}, but it is too close to another to call it the winner."
                )),
            ),
        }
    }

    fn has_rates(&self) -> bool {
        self.rows.iter().any(|row| row.moved.is_some_and(|it| it.bytes > 0))
    }

    fn counting(&self) -> String {
        let lacks = self.rows.iter().any(|row| row.moved.is_none());
        let why = "the checker, which counts the bytes, was off or finished no work-group";
        let spread = "The spread is the middle half of the runs.";
        if !self.has_rates() {
            let why = if lacks { why } else { "no buffer was read or written" };
            return format!("{spread} There is no GB/s, since {why}.");
        }
        let mut text = format!("{spread} GB/s is bytes over the median, counting {COUNTING}.");
        if self.rows.iter().any(|row| row.moved.is_some_and(|it| it.is_estimate)) {
            text += " ≈ marks a count that is scaled up from a sample of the work-groups.";
        }
        if lacks {
            text += &format!(" Where it is blank, {why}.");
        }
        text
    }

    fn grid(&self, winner: Option<usize>) -> Grid {
        let (has_names, has_rates) = (self.lines.len() > 1, self.has_rates());
        let headings = (self.variables.iter().map(String::as_str))
            .chain(has_names.then_some("kernel"))
            .chain(["median", "spread"])
            .chain(["bytes", "GB/s"].into_iter().filter(|_| has_rates))
            .chain(winner.map(|_| ""));
        let headings = Vec::from_iter(headings.map(Entry::heading));
        let longest = self.rows.iter().map(|row| row.runs.median).max().unwrap_or(0);
        let entries = |at: usize| {
            let Row { line, values, runs, moved } = &self.rows[at];
            let mut row = Vec::from_iter(values.iter().map(|it| Entry::from(spell(it))));
            row.extend(has_names.then(|| self.name(*line).into()));
            let [low, high] = [runs.spread.0, runs.spread.1].map(timing::duration);
            row.extend([timing::bar(runs.median, longest), format!("{low} to {high}").into()]);
            if has_rates {
                let bytes = moved.map(|it| {
                    format!("{}{}", if it.is_estimate { "≈ " } else { "" }, timing::size(it.bytes))
                });
                row.extend(
                    [bytes, moved.and_then(|it| runs.rate(it))]
                        .map(|it| it.unwrap_or_default().into()),
                );
            }
            row.extend(winner.map(|it| {
                if it == at { Entry::from("fastest").marked() } else { Entry::default() }
            }));
            row
        };
        let shown = abridged_around(self.rows.len(), MOST_ROWS, winner);
        let gap = || vec![Entry::from("⋮"); headings.len()];
        let body = Vec::from_iter(shown.into_iter().map(|at| at.map_or_else(gap, entries)));
        let names = Vec::from_iter((0..self.lines.len()).map(|line| self.name(line))).join(", ");
        let caption = format!(
            "{} over {}: {}",
            words::clip(&names, 80),
            self.variables.join(" and "),
            words::count(self.rows.len(), "timing")
        );
        let footer = if self.rows.len() > MOST_ROWS { "The middle rows are left out." } else { "" };
        Grid {
            caption,
            rows: [vec![headings], body].concat(),
            numeric: true,
            footer: footer.to_owned(),
        }
    }

    /// One for each line and each value of the outer variables, and whether there are too many.
    fn curves(&self) -> (Vec<Curve>, bool) {
        let (mut keys, mut curves, mut has_more) = (Vec::new(), Vec::<Curve>::new(), false);
        for row in &self.rows {
            let (x, outer) = row.values.split_last().expect("a loop has a variable");
            let at = keys.iter().position(|key| *key == (row.line, outer)).unwrap_or(keys.len());
            if at == chart::MOST_CURVES {
                has_more = true;
                continue;
            }
            if at == keys.len() {
                keys.push((row.line, outer));
                curves.push(Curve { name: self.describe(row.line, outer), points: Vec::new() });
            }
            // No axis can span all that a double can.
            curves[at].points.extend((x.as_f64().abs() < 1e300).then_some((x.as_f64(), row.runs)));
        }
        curves.iter_mut().for_each(|curve| curve.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
        (curves, has_more)
    }
}

fn spell(value: &Number) -> String {
    Scalar::Double.format(*value)
}

#[cfg(test)]
mod tests;
