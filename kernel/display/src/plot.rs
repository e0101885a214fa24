//! A buffer's values against their indices.

use crate::picture;
use crate::series::{self, Series};
use clbook_language::View;
use clbook_report::Bundle;
use plotters::prelude::*;
use std::error::Error;

const SIZE: (u32, u32) = (520, 200);
/// More values than this are thinned to the least and greatest of each stretch.
const MOST_STRETCHES: usize = 450;
const MOST_DOTS: usize = 64;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const INK: RGBColor = RGBColor(0x7a, 0x7a, 0x7a);
const LINE: RGBColor = RGBColor(0x2f, 0x80, 0xd8);

pub fn show(view: &View) -> Bundle {
    series::panels(view, |series| {
        let svg = draw(series).expect("drawing into a string cannot fail");
        (sparkline(series), picture::image("image/svg+xml", svg.as_bytes(), &series.summary()))
    })
}

/// Each stretch's extremes with their indices, in order. One with no finite value gives NaN.
fn thinned(series: &Series, stretches: usize) -> Vec<Vec<(usize, f64)>> {
    let length = series.view.count().div_ceil(stretches);
    let mut points = series.view.indices().map(|index| (index, series.at(index)));
    let stretch = || {
        let first = points.next()?;
        let (mut least, mut most) = (first, first);
        for point in points.by_ref().take(length - 1).filter(|(_, y)| y.is_finite()) {
            least = if least.1.is_finite() && least.1 <= point.1 { least } else { point };
            most = if most.1.is_finite() && most.1 >= point.1 { most } else { point };
        }
        let mut extremes = if least.0 < most.0 { vec![least, most] } else { vec![most, least] };
        extremes.dedup_by_key(|(index, _)| *index);
        Some(extremes)
    };
    std::iter::from_fn(stretch).collect()
}

fn sparkline(series: &Series) -> String {
    let bar = |extremes: Vec<(usize, f64)>| {
        let share =
            extremes.iter().map(|(_, y)| series.share(*y)).sum::<f64>() / extremes.len() as f64;
        if share.is_nan() { '?' } else { BARS[(share * 7.0).round() as usize] }
    };
    thinned(series, MOST_DOTS).into_iter().map(bar).collect()
}

fn draw(series: &Series) -> Result<String, Box<dyn Error>> {
    let points = thinned(series, MOST_STRETCHES).concat();
    // The axis cannot span all that a double can, nor a range lost in rounding.
    let tame = |y: f64| y.clamp(-1e300, 1e300);
    let (least, most) = series.range.map_or((0.0, 0.0), |(a, b)| (tame(a), tame(b)));
    let margin = match most - least {
        0.0 => most.abs().max(1.0) / 2.0,
        span => (span / 20.0).max(most.abs() * 1e-9).max(1e-290),
    };
    let (first, last) = (points[0].0, points[points.len() - 1].0);
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .margin(8)
        .margin_right(24)
        .x_label_area_size(20)
        .y_label_area_size(64)
        .build_cartesian_2d(first..last.max(first + 1), least - margin..most + margin)?;
    chart
        .configure_mesh()
        .x_labels(8)
        .y_labels(5)
        .y_label_formatter(&|y| tick(*y))
        // With 0, plotters never stops looking for the ticks of an integer axis.
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(INK.mix(0.2))
        .axis_style(INK)
        .label_style(("monospace", 14).into_font().color(&INK))
        .draw()?;
    for piece in points.split(|(_, y)| !y.is_finite()) {
        let has_dots = points.len() <= MOST_DOTS || piece.len() == 1;
        let line = LineSeries::new(
            piece.iter().map(|&(x, y)| (x, tame(y))),
            LINE.filled().stroke_width(2),
        );
        chart.draw_series(line.point_size(if has_dots { 3 } else { 0 }))?;
    }
    area.present()?;
    drop((chart, area));
    Ok(svg)
}

fn tick(y: f64) -> String {
    let (plain, scientific) = (format!("{}", y as f32), format!("{y:.2e}"));
    if plain.len() <= 8 && (y as f32).is_normal() || y == 0.0 { plain } else { scientific }
}
