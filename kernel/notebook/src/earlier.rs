//! A name is often unknown only because the learner began in the middle. This finds the cell that
//! they passed over.

mod definitions;

use crate::shelf::Shelf;
use clbook_course::{Saved, SavedCell, exercise_in, run_first};
use clbook_report::{Diagnostic, words};
use definitions::Missing;
use std::cell::LazyCell;

/// Rewrites the help of each error that running an earlier cell would cure.
pub fn advise(diagnostics: &mut [Diagnostic], code: &str, id: Option<&str>, shelf: Option<&Shelf>) {
    let above = LazyCell::new(|| cells_above(code, id, shelf?));
    let witnesses = Vec::from_iter(run_first(code));
    for error in diagnostics.iter_mut().filter(|it| it.is_error()) {
        let Some(missing) = Missing::of(error, code).filter(|it| it.line_in(code).is_none()) else {
            continue;
        };
        let help = above.as_ref().and_then(|cells| named_cell(cells, &missing, &witnesses));
        let is_slip = above.is_some() || error.help.starts_with("did you mean");
        let witness = witnesses.iter().find(|name| **name == missing.name);
        let witness = witness.or(witnesses.first().filter(|_| !is_slip));
        let told =
            || Some(format!("run the cell that defines `{}` first, then this one", witness?));
        if let Some(help) = help.or_else(told) {
            error.help = help;
        }
    }
}

/// In the open notebook, or else in the lesson that has this cell. A cell that is not saved yet
/// may be anywhere in the open notebook.
fn cells_above(code: &str, id: Option<&str>, shelf: &Shelf) -> Option<Vec<SavedCell>> {
    let place = |saved: &Saved, id: Option<&str>| {
        let find = |test: &dyn Fn(&SavedCell) -> bool| saved.cells.iter().position(test);
        find(&|cell| id.is_some() && cell.id.as_deref() == id)
            .or_else(|| find(&|cell| cell.is_code && cell.text.trim() == code.trim()))
            .or_else(|| exercise_in(code).and_then(|it| find(&|cell| cell.exercise() == Some(it))))
    };
    let above = |mut saved: Saved, id| {
        saved.cells.truncate(place(&saved, id)?);
        Some(saved.cells)
    };
    match shelf.open() {
        Some(open) if place(&open, id).is_some() => above(open, id),
        open => (Saved::shipped().find_map(|it| above(it, None))).or(open.map(|it| it.cells)),
    }
}

fn named_cell(cells: &[SavedCell], missing: &Missing, witnesses: &[&str]) -> Option<String> {
    let code = cells.iter().enumerate().rev().filter(|(_, cell)| cell.is_code);
    let makers =
        Vec::from_iter(code.filter_map(|(at, cell)| Some((at, missing.line_in(&cell.text)?))));
    let witnessed = makers.iter().find_map(|(at, _)| {
        witnesses
            .iter()
            .find_map(|name| Some((*at, *name, Missing::any(name).line_in(&cells[*at].text)?)))
    });
    let (at, name, line) =
        witnessed.or_else(|| makers.first().map(|it| (it.0, &*missing.name, it.1)))?;
    let heading = cells[..at].iter().flat_map(SavedCell::headings).last();
    let under = heading.map(|it| format!("under \"{}\", and ", words::clip(it, 60)));
    Some(format!(
        "run the cell that defines `{name}` first, then this one: it is {}has the line `{}`",
        under.unwrap_or_else(|| "in this notebook, and ".to_owned()),
        words::clip(line.trim_end_matches(['{', ' ']), 60)
    ))
}
