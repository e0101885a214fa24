//! Points in a plane, with axes.

use crate::plot::{INK, LINE, tick};
use crate::scale::{Limits, Scale, Shared};
use crate::series::Series;
use crate::{picture, points, raster, sheet};
use clbook_language::View;
use clbook_report::{Bundle, Result, Span, words};
use maud::html;
use plotters::prelude::*;
use std::error::Error;

const SIDE: u32 = 320;
/// More points than this are counted in a grid of half as many cells a side as pixels.
const MOST_DOTS: usize = 1500;

pub fn show(views: &[(View, Span)], limits: Limits) -> Result<Vec<Bundle>> {
    let (sets, mut shared) = (points::sets(views)?, Shared::default());
    for ((_, [x, y]), (view, _)) in sets.iter().zip(views) {
        shared.add("x", sheet::label(view), x.extent);
        shared.add("y", sheet::label(view), y.extent);
    }
    let (axes, is_square) = points::axes(["x", "y"].map(|axis| shared.extent(axis)), limits);
    let shown = |(caption, [x, y]): &(String, [Series; 2])| {
        let count = x.view.count();
        let points = || {
            let all = x.values().zip(y.values()).map(<[f64; 2]>::from);
            all.filter(|point| point.iter().all(|it| it.is_finite() && limits.clamp(*it) == *it))
        };
        let svg =
            draw(axes, points(), count > MOST_DOTS).expect("drawing into a string cannot fail");
        let missing = count - points().count();
        let about = [
            Some(words::count(count, "point")),
            (count > MOST_DOTS).then(|| "the stronger the colour, the more lie there".to_owned()),
            (!is_square).then(|| "the axes have different scales".to_owned()),
            shared.remark("x"),
            (missing > 0).then(|| {
                format!(
                    "{} left out, as NaN, infinite or beyond the limits",
                    words::number(missing)
                )
            }),
        ];
        let remarks = [
            format!("across, {}", x.summary()),
            format!("up, {}", y.summary()),
            Vec::from_iter(about.into_iter().flatten()).join("; "),
        ];
        let markup = html! {
            (picture::title(caption))
            div { (picture::image("image/svg+xml", svg.as_bytes(), caption)) }
            @for remark in &remarks { (picture::remark(remark)) }
        };
        crate::bundle(
            format!("{caption}\n{}\n{}", points::text(axes, points()), remarks.join("\n")),
            markup,
        )
    };
    Ok(sets.iter().map(shown).collect())
}

fn draw(
    axes @ [x, y]: [Scale; 2],
    points: impl Iterator<Item = [f64; 2]>,
    is_crowd: bool,
) -> std::result::Result<String, Box<dyn Error>> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (SIDE + 104, SIDE + 36)).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .margin(8)
        .margin_right(32)
        .x_label_area_size(20)
        .y_label_area_size(64)
        .build_cartesian_2d(x.least..x.most, y.least..y.most)?;
    chart
        .configure_mesh()
        .x_labels(5)
        .y_labels(5)
        .x_label_formatter(&|x| tick(*x))
        .y_label_formatter(&|y| tick(*y))
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(INK.mix(0.2))
        .axis_style(INK)
        .label_style(("monospace", 14).into_font().color(&INK))
        .draw()?;
    let mut crowd = String::new();
    if is_crowd {
        let (across, down) = chart.plotting_area().get_pixel_range();
        let source = picture::source("image/png", &density(axes, points)?);
        crowd = html! { image x=(across.start) y=(down.start) width=(SIDE) height=(SIDE) href=(source) {} }.into_string();
    } else {
        let dot = |[across, up]: [f64; 2]| {
            let at = (across.clamp(x.least, x.most), up.clamp(y.least, y.most));
            Circle::new(at, 3, LINE.mix(0.85).filled())
        };
        chart.draw_series(points.map(dot))?;
    }
    area.present()?;
    drop((chart, area));
    Ok(svg.replace("</svg>", &(crowd + "</svg>")))
}

/// A lone point still shows.
fn density(
    axes: [Scale; 2],
    points: impl Iterator<Item = [f64; 2]>,
) -> std::result::Result<Vec<u8>, png::EncodingError> {
    let side = SIDE as usize / 2;
    let mut counts = vec![0.0f64; side * side];
    for (x, y) in points.filter_map(|point| points::cell(axes, point, side)) {
        counts[y * side + x] += 1.0;
    }
    let most = counts.iter().copied().fold(1.0, f64::max);
    let pixel = |&count: &f64| match count {
        0.0 => [0; 4],
        _ => [LINE.0, LINE.1, LINE.2, (90.0 + 165.0 * (count / most).sqrt()) as u8],
    };
    let row =
        |row: &[f64]| Vec::from_iter(row.iter().flat_map(|it| [pixel(it); 2])).concat().repeat(2);
    raster::encode(2 * side, 2 * side, &Vec::from_iter(counts.chunks(side).map(row)).concat())
}
