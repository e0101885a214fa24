//! Where a struct's members lie, and the padding between them.

use crate::grid::{Entry, Grid};
use crate::tint;
use clbook_language::Struct;
use clbook_report::{Bundle, words};

/// A member, or with no name a gap.
struct Stretch<'a> {
    member: Option<(&'a str, &'a str)>,
    offset: usize,
    size: usize,
}

fn stretches(layout: &Struct) -> Vec<Stretch<'_>> {
    let (mut all, mut end) = (Vec::new(), 0);
    let gap = |from: usize, to: usize| {
        (to > from).then(|| Stretch { member: None, offset: from, size: to - from })
    };
    for field in &layout.fields {
        all.extend(gap(end, field.offset));
        all.push(Stretch {
            member: Some((&field.name, &field.spelling)),
            offset: field.offset,
            size: field.ty.size(),
        });
        end = end.max(field.offset + field.ty.size());
    }
    all.extend(gap(end, layout.size));
    all
}

pub fn show(layout: &Struct) -> Bundle {
    let stretches = stretches(layout);
    let row = |stretch: &Stretch| {
        let (name, ty) = stretch.member.unwrap_or(("(padding)", ""));
        vec![stretch.offset.to_string(), stretch.size.to_string(), name.to_owned(), ty.to_owned()]
    };
    let caption = format!(
        "{}: size {}, alignment {}",
        layout.name,
        words::count(layout.size, "byte"),
        layout.align
    );
    let mut grid =
        Grid::list(&caption, &["offset", "size", "member", "type"], stretches.iter().map(row));
    for (row, _) in
        grid.rows[1..].iter_mut().zip(&stretches).filter(|(_, stretch)| stretch.member.is_none())
    {
        row[2] = Entry::from("(padding)").tinted(tint::AMBER);
    }
    let padding: usize = stretches
        .iter()
        .filter(|stretch| stretch.member.is_none())
        .map(|stretch| stretch.size)
        .sum();
    if padding > 0 {
        grid.footer = format!(
            "{} of padding, which the host's struct must have too",
            words::count(padding, "byte")
        );
    }
    grid.bundle()
}
