//! A buffer's values against their indices.

use crate::panels::{self, Panel};
use crate::scale::{Limits, Scale};
use crate::{picture, sheet};
use clbook_language::View;
use clbook_report::Bundle;
use plotters::prelude::*;
use std::error::Error;

const SIZE: (u32, u32) = (520, 200);
const LAYER_SIZE: (u32, u32) = (320, 140);
/// More values than this are thinned to the least and greatest of each stretch.
const MOST_STRETCHES: usize = 450;
const MOST_DOTS: usize = 64;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
pub(crate) const INK: RGBColor = RGBColor(0x7a, 0x7a, 0x7a);
pub(crate) const LINE: RGBColor = RGBColor(0x2f, 0x80, 0xd8);

pub fn show(views: &[View], limits: Limits) -> Vec<Bundle> {
    panels::show(views, limits, |panel| {
        let svg = draw(&panel).expect("drawing into a string cannot fail");
        let middle = |[least, most]: [(usize, f64); 2]| least.1 / 2.0 + most.1 / 2.0;
        let text = sparkline(panel.series.extremes(MOST_DOTS).into_iter().map(middle), panel.scale);
        (text, picture::image("image/svg+xml", svg.as_bytes(), &panel.series.summary()))
    })
}

pub(crate) fn sparkline(values: impl Iterator<Item = f64>, scale: Scale) -> String {
    let bar = |share: f64| if share.is_nan() { '?' } else { BARS[(share * 7.0).round() as usize] };
    values.map(|y| bar(scale.share(y))).collect()
}

fn draw(&Panel { series, scale, is_layer }: &Panel) -> Result<String, Box<dyn Error>> {
    // A rectangle's rows follow each other.
    let first = sheet::line(&series.view).map_or(0, |line| line.start);
    let mut points = series.extremes(MOST_STRETCHES).concat();
    points.sort_by_key(|(place, _)| *place);
    points.dedup_by_key(|(place, _)| *place);
    let (last, axis) = (first + (series.view.count() - 1).max(1), scale.padded());
    let (size, x_labels) = if is_layer { (LAYER_SIZE, 4) } else { (SIZE, 8) };
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .margin(8)
        .margin_right(24)
        .x_label_area_size(20)
        .y_label_area_size(64)
        .build_cartesian_2d(first..last, axis.least..axis.most)?;
    chart
        .configure_mesh()
        .x_labels(x_labels)
        .y_labels(5)
        .y_label_formatter(&|y| tick(*y))
        // With 0, plotters never stops looking for the ticks of an integer axis.
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(INK.mix(0.2))
        .axis_style(INK)
        .label_style(("monospace", 14).into_font().color(&INK))
        .draw()?;
    let tame = |y: f64| y.clamp(scale.least, scale.most).clamp(axis.least, axis.most);
    for piece in points.split(|(_, y)| !y.is_finite()) {
        let has_dots = points.len() <= MOST_DOTS || piece.len() == 1;
        let line = LineSeries::new(
            piece.iter().map(|&(x, y)| (first + x, tame(y))),
            LINE.filled().stroke_width(2),
        );
        chart.draw_series(line.point_size(if has_dots { 3 } else { 0 }))?;
    }
    area.present()?;
    drop((chart, area));
    Ok(svg)
}

pub(crate) fn tick(y: f64) -> String {
    let (plain, scientific) = (format!("{}", y as f32), format!("{y:.2e}"));
    if plain.len() <= 8 && (y as f32).is_normal() || y == 0.0 { plain } else { scientific }
}
