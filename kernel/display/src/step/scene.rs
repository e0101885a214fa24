//! What a table is made from, and its names for work-items and lines.

use clbook_report::{Diagnostic, Source, Span};
use clbook_simulator::Site;
use clbook_simulator::steps::Table;
use std::ops::Range;

pub struct Scene<'a> {
    pub kernel: &'a str,
    pub global: &'a [usize],
    pub local: &'a [usize],
    pub table: &'a Table,
    /// Those that the table has notes for, by their numbers in the group.
    pub items: Range<usize>,
    pub chosen: Option<usize>,
    pub locate: &'a dyn Fn(&Site) -> Option<Span>,
    /// Lines of any other source are named with their home.
    pub cell: Option<&'a Source>,
    pub faults: Vec<Diagnostic>,
    pub remarks: Vec<String>,
    /// Why the run did not reach its end.
    pub cut: Option<&'a str>,
}

impl Scene<'_> {
    fn id(&self, id: [usize; 3]) -> String {
        let sides = Vec::from_iter(id[..self.global.len()].iter().map(usize::to_string));
        if sides.len() == 1 { sides.concat() } else { format!("({})", sides.join(",")) }
    }

    pub(super) fn local_id(&self, item: usize) -> String {
        let ids = &self.table.ids;
        self.id(std::array::from_fn(|side| ids[item][side] - ids[0][side]))
    }

    /// `None` where it is the local one.
    pub(super) fn global_id(&self, item: usize) -> Option<String> {
        (self.table.ids[0] != [0; 3]).then(|| self.id(self.table.ids[item]))
    }

    pub(super) fn place(&self, at: &Span) -> String {
        match self.cell.is_some_and(|cell| std::ptr::eq(cell, &*at.source)) {
            true => format!("line {}", at.line()),
            false => format!("line {} of {}", at.line(), at.source.name),
        }
    }

    pub(super) fn fault(&self, fault: &Diagnostic) -> String {
        let place = fault.span.as_ref().map(|at| format!(", {}", self.place(at)));
        format!("{}{}: {}", fault.code, place.unwrap_or_default(), fault.message)
    }
}
