//! The numbers of buffers as points in a plane.

use crate::scale::{Extent, Limits, Scale};
use crate::series::Series;
use crate::sheet;
use clbook_language::{Type, View};
use clbook_report::{Code, Diagnostic, Result, Span, words};

/// Axes whose spans differ by more than this get scales of their own.
const MOST_UNEQUAL: f64 = 4.0;

/// Whether an element's first two numbers are its x and y.
pub fn is_point(ty: &Type) -> bool {
    (2..=4).contains(&ty.leaf_count()) && ty.part_count() == ty.leaf_count()
}

/// The part of an element to show in its place: its first point, or else its first number.
pub fn better_part(view: &View) -> (String, bool) {
    match (0..view.ty.part_count()).find(|part| is_point(&view.ty.part(*part).1)) {
        Some(part) => (sheet::label(view) + &view.ty.part_name(part), true),
        None => (sheet::label(view) + &view.ty.leaf_name(0), false),
    }
}

/// Each set of points, with its caption.
pub fn sets(views: &[(View, Span)]) -> Result<Vec<(String, [Series; 2])>> {
    let has_pairs = |view: &View| view.is_2d() && view.columns.len() == 2 && view.count() > 2;
    let is_axis = |view: &View| view.ty.leaf_count() == 1 && !has_pairs(view);
    let first = |view: &View| {
        let mut series = Series::new(view, &view.leaves(), 0);
        series.name = sheet::label(view);
        series
    };
    if let [(x, _), (y, at)] = views
        && is_axis(x)
        && is_axis(y)
    {
        let [across, up] = [x, y].map(sheet::label);
        if x.count() != y.count() {
            let (ours, theirs) = (words::count(x.count(), "number"), words::number(y.count()));
            let message =
                format!("`{across}` has {ours} but `{up}` has {theirs}, so they do not pair up");
            let help = format!(
                "slice the longer one to {}",
                words::count(x.count().min(y.count()), "element")
            );
            return Err(Diagnostic::error(Code::BadValue, message).at(at.clone()).help(help));
        }
        return Ok(vec![(format!("{up} against {across}"), [x, y].map(first))]);
    }
    let set = |(view, at): &(View, Span)| {
        let axes = if is_point(&view.ty) {
            [0, 1].map(|place| Series::new(view, &view.leaves(), place))
        } else if view.ty.leaf_count() == 1 && has_pairs(view) {
            [0, 1].map(|nth| {
                let mut column = view.clone();
                column.columns = view.columns.start + nth..view.columns.start + nth + 1;
                first(&column)
            })
        } else {
            return Err(no_points(view).at(at.clone()));
        };
        Ok((view.caption(), axes))
    };
    views.iter().map(set).collect()
}

fn no_points(view: &View) -> Diagnostic {
    let name = sheet::label(view);
    let help = match better_part(view) {
        (part, true) => format!("name the member that holds them, as in `%show {part} as scatter`"),
        (x, _) if view.ty.leaf_count() > 1 => {
            format!(
                "name an x and a y, as in `%show {x} {name}{} as scatter`",
                view.ty.leaf_name(1)
            )
        }
        _ => format!(
            "points are `float2`s, rows of two, or two buffers of x and y; `%show {name} as plot` draws it over its indices"
        ),
    };
    let message = format!("an element of `{name}` is a `{}`, which is no point", view.ty);
    Diagnostic::error(Code::BadValue, message).help(help)
}

/// Across and up, and whether a unit is as long on both, so that a circle is round.
pub fn axes(extents: [Extent; 2], limits: Limits) -> ([Scale; 2], bool) {
    let axes = extents.map(|extent| limits.scale(extent).padded());
    let spans = axes.map(|axis| axis.most - axis.least);
    let longer = spans[0].max(spans[1]);
    if longer > MOST_UNEQUAL * spans[0].min(spans[1]) {
        return (axes, false);
    }
    let widened = |axis: Scale| {
        let more = (longer - (axis.most - axis.least)) / 2.0;
        Scale { least: axis.least - more, most: axis.most + more }
    };
    (axes.map(widened), true)
}

/// The cell of a square grid that a point lies in, from the top left.
pub fn cell(axes: [Scale; 2], point: [f64; 2], side: usize) -> Option<(usize, usize)> {
    let [x, y] = [0, 1].map(|nth| axes[nth].share(point[nth]));
    let place = |share: f64| ((share * side as f64) as usize).min(side - 1);
    (!x.is_nan() && !y.is_nan()).then(|| (place(x), place(1.0 - y)))
}

/// Characters that grow darker with the number of points.
pub fn text(axes: [Scale; 2], points: impl Iterator<Item = [f64; 2]>) -> String {
    const SIDE: usize = 36;
    let mut counts = [[0usize; SIDE]; SIDE / 3];
    for (x, y) in points.filter_map(|point| cell(axes, point, SIDE)) {
        counts[y / 3][x] += 1;
    }
    let most = counts.as_flattened().iter().fold(1, |most, count| most.max(*count));
    let mark = |count: &usize| [' ', '.', 'o', '@'][(3 * count).div_ceil(most)];
    counts.map(|row| format!("|{}|", String::from_iter(row.iter().map(mark)))).join("\n")
}
