//! What can stand in the code of an `%%opencl` or `%%sycl` cell.

use super::catalogue::{Catalogue, OPENCL, SYCL};
use super::cursor::Cursor;
use super::declared::{Declared, Role};
use super::{Entry, Known, Offer};
use crate::directives;
use clbook_language::cell::{self, Cell};
use clbook_report::Source;
use std::collections::BTreeSet;

pub fn opencl(known: Known, cursor: &Cursor) -> Option<Offer> {
    if let Some(start) = cursor.string_start().filter(|_| cursor.follows(&["#", "include"])) {
        let header = |name: &String| Entry::new(name, "path", name, "A header cell.");
        return Some(Offer { start, entries: known.programs.headers.keys().map(header).collect() });
    }
    let mut offer = code(known, cursor, &OPENCL)?;
    if !is_member(cursor) && !cursor.follows(&["#"]) {
        offer.entries.extend(OPENCL.at("sampler"));
    }
    Some(offer)
}

pub fn sycl(known: Known, cursor: &Cursor) -> Option<Offer> {
    match cursor.follows(&["sycl", "::"]) {
        true => Some(Offer { start: cursor.name()?.start, entries: SYCL.at("code") }),
        false => code(known, cursor, &SYCL),
    }
}

fn is_member(cursor: &Cursor) -> bool {
    cursor.follows(&["."]) || cursor.follows(&["->"])
}

fn code(known: Known, cursor: &Cursor, catalogue: &Catalogue) -> Option<Offer> {
    let word = cursor.name()?;
    if cursor.follows(&["#"]) {
        return Some(Offer { start: word.start, entries: OPENCL.at("preprocessor") });
    }
    let members = is_member(cursor);
    let (unknown, own): (Vec<_>, Vec<_>) =
        own_names(known, cursor, members).into_iter().partition(|(role, _)| *role == Role::Unknown);
    // The cell's own meaning of a name comes first, and a name that it only mentions last.
    let entries = |names: Vec<(Role, Entry)>| names.into_iter().map(|(_, entry)| entry);
    let built_in = catalogue.at(if members { "member" } else { "code" });
    let entries = entries(own).chain(built_in).chain(entries(unknown)).collect();
    Some(Offer { start: word.start, entries })
}

/// The names in the cell's code, and in the header cells that it includes, that go on from the cursor's.
pub fn own_names(known: Known, cursor: &Cursor, members: bool) -> Vec<(Role, Entry)> {
    let code = match cell::parse(&Source::new("", cursor.text), &directives::names()) {
        Ok(Cell::Program { body, .. } | Cell::Header { body, .. }) => body.code,
        Ok(Cell::Sycl { body, .. }) => body.code,
        Ok(Cell::Rust) => cursor.text.to_owned(),
        Ok(Cell::Directives(_)) | Err(_) => return Vec::new(),
    };
    let prefix = cursor.name().map_or("", |word| word.text);
    let (mut names, mut seen, mut waiting) =
        (Vec::new(), BTreeSet::new(), vec![(&code, cursor.at)]);
    while let Some((code, at)) = waiting.pop() {
        let declared = Declared::new(code, at);
        names.extend(declared.entries(prefix, members));
        let included = declared.includes().filter(|name| seen.insert(*name));
        let headers = included.filter_map(|name| known.programs.headers.get(name));
        waiting.extend(headers.map(|header| (&header.code, usize::MAX)));
    }
    names
}
