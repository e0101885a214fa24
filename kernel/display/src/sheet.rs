//! A view as one rectangle of elements, or as several layers.

use clbook_language::View;
use clbook_report::words;
use std::ops::Range;

/// Whether it is too thick for one rectangle.
pub fn is_solid(view: &View) -> bool {
    [&view.layers, &view.rows, &view.columns].iter().all(|side| side.len() > 1)
}

/// Its rectangles, and what to say of those left out. An odd `most` takes in the middle one.
pub fn layers(view: &View, most: usize) -> (Vec<View>, Option<String>) {
    let (first, count) = (view.layers.start, view.layers.len());
    if !is_solid(view) {
        return (vec![view.clone()], None);
    }
    if count <= most {
        return (view.layers.clone().map(|layer| view.layer(layer)).collect(), None);
    }
    let spread = (0..most).map(|nth| view.layer(first + (nth * count / (most - 1)).min(count - 1)));
    let (all, another) = (words::count(count, "layer"), label(&view.layer(first + 1)));
    (spread.collect(), Some(format!("{most} of {all}, evenly spread; `{another}` picks one")))
}

/// Its name, without the slices that take a whole side at its end.
pub fn label(view: &View) -> String {
    match view.buffer.sides[..] {
        [_, rows, columns] if (view.rows.len(), view.columns.len()) == (rows, columns) => {
            view.name().replacen(&format!("][0:{rows}][0:{columns}]"), "]", 1)
        }
        _ => view.name(),
    }
}

/// What runs down and across a rectangle. A cut through layers has them as its rows.
pub fn sides(view: &View) -> [Range<usize>; 2] {
    match (view.layers.len(), view.rows.len()) {
        (1, _) => [&view.rows, &view.columns],
        (_, 1) => [&view.layers, &view.columns],
        _ => [&view.layers, &view.rows],
    }
    .map(Range::clone)
}

/// The place in the buffer of an element, by its places on the [`sides`].
pub fn index(view: &View, down: usize, across: usize) -> usize {
    match (view.layers.len(), view.rows.len()) {
        (1, _) => view.index(down, across),
        (_, 1) => view.layer(down).index(view.rows.start, across),
        _ => view.layer(down).index(across, view.columns.start),
    }
}

/// The indices along it, if it is one row or one column.
pub fn line(view: &View) -> Option<Range<usize>> {
    let sides = [&view.columns, &view.rows, &view.layers];
    sides.into_iter().find(|side| side.len() == view.count()).cloned()
}

/// The part in its middle with sides of at most this length.
pub fn middle(view: &View, most: usize) -> View {
    let most = if view.is_2d() { most } else { most * most };
    let mut part = view.clone();
    for side in [&mut part.layers, &mut part.rows, &mut part.columns] {
        let start = side.start + side.len().saturating_sub(most) / 2;
        *side = start..side.end.min(start + most);
    }
    part
}
