//! The totals by their names, and how they differ from the last profile's.

use super::part::{self, Part};
use crate::grid::{Entry, Grid};
use crate::picture;
use clbook_profile::{Profile, Subject, TOTALS, Totals};
use maud::html;

pub fn show(profile: &Profile) -> Part {
    let is_estimate = profile.subject.is_estimate();
    let rows = TOTALS.iter().zip(profile.totals.0).map(|(total, value)| {
        vec![
            format!("profile.{}", total.name),
            part::total(value, is_estimate),
            total.about.to_owned(),
        ]
    });
    let mut grid = Grid::list("", &["name", "value", "counts"], rows);
    let title = match is_estimate {
        true => "Totals, which `%expect` takes only when every work-group is counted",
        false => "Totals, by the names that `%expect` takes",
    };
    let markup = html! {
        details { summary style="opacity:0.75;font-size:90%;cursor:pointer" { (picture::prose(title)) } (grid.markup()) }
    };
    grid.rows.remove(0);
    grid.rows.iter_mut().for_each(|row| row.truncate(2));
    Part { plain: format!("{title}:\n{}", grid.plain()), markup }
}

pub fn change(profile: &Profile, (earlier, totals): &(Subject, Totals)) -> Part {
    let (subject, setting) = (&profile.subject, earlier.setting());
    let with =
        if setting == subject.setting() { String::new() } else { format!(", with {setting}") };
    let pairs = TOTALS.iter().zip(totals.0.into_iter().zip(profile.totals.0));
    // A share counts as changed only if that shows in its figures.
    let differing = pairs.filter(|(_, (a, b))| part::total(*a, false) != part::total(*b, false));
    let rows = Vec::from_iter(differing.map(|(total, (before, now))| {
        let ratio = ratio(before.as_f64(), now.as_f64());
        let (before, now) =
            (part::total(before, earlier.is_estimate()), part::total(now, subject.is_estimate()));
        [total.name, &before, &now, &ratio].map(Entry::from).to_vec()
    }));
    if rows.is_empty() {
        return Part::remark(format!(
            "There is no change in the totals since its previous profile{with}."
        ));
    }
    let headings = ["", "before", "now", "change"].map(Entry::heading).to_vec();
    let grid = Grid { rows: [vec![headings], rows].concat(), numeric: true, ..Grid::default() };
    let lead = format!("Since its previous profile{with}:");
    Part {
        plain: format!("{lead}\n{}", grid.plain()),
        markup: html! { div { (lead) } (grid.markup()) },
    }
}

fn ratio(before: f64, now: f64) -> String {
    let (times, way) =
        if now < before { (before / now, "lower") } else { (now / before, "higher") };
    match times {
        _ if before == 0.0 => "new".to_owned(),
        _ if now == 0.0 => "gone".to_owned(),
        ..1.01 => format!("under 1% {way}"),
        ..1.1 => format!("{:.0}% {way}", 100.0 * (now - before).abs() / before),
        _ => format!("{}× {way}", format!("{times:.1}").trim_end_matches(".0")),
    }
}
