//! Times against a loop's variable.

use super::axis::Axis;
use crate::picture;
use crate::plot::{INK, LINE};
use crate::timing::{Runs, duration};
use clbook_language::{Number, Scalar};
use maud::{Markup, html};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::error::Error;

const SIZE: (u32, u32) = (640, 260);
const MOST_POINTS: usize = 400;
/// A curve of more points has no spreads, and markers at only some.
const MOST_MARKED: usize = 32;

pub const MOST_CURVES: usize = 8;
const COLOURS: [RGBColor; MOST_CURVES] = [
    LINE,
    RGBColor(0xe0, 0x70, 0x00),
    RGBColor(0x1f, 0x9d, 0x63),
    RGBColor(0xc8, 0x50, 0xb0),
    RGBColor(0xe5, 0x39, 0x35),
    RGBColor(0x88, 0x70, 0xe0),
    RGBColor(0xa0, 0x88, 0x10),
    RGBColor(0x10, 0x98, 0xa8),
];
/// The outlines of the first four, which the others repeat hollow.
const OUTLINES: [&[(i32, i32)]; 4] = [
    &[(0, -5), (5, 0), (0, 5), (-5, 0), (0, -5)],
    &[(0, -5), (5, 4), (-5, 4), (0, -5)],
    &[(-4, -4), (4, -4), (4, 4), (-4, 4), (-4, -4)],
    &[(0, 5), (5, -4), (-5, -4), (0, 5)],
];
const MARKERS: [char; MOST_CURVES] = ['◆', '▲', '■', '▼', '◇', '△', '□', '▽'];

pub struct Curve {
    pub name: String,
    /// In the order of the variable's values.
    pub points: Vec<(f64, Runs)>,
}

/// `None` if the variable took only one value.
pub fn draw(variable: &str, curves: &[Curve]) -> Option<Markup> {
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let x = Axis::of_values(points().map(|it| it.0))?;
    let y = Axis::of_times(
        points().map(|it| it.1.spread.0).min()?,
        points().map(|it| it.1.spread.1).max()?,
    );
    let titled = |title: &str, axis: &Axis| {
        format!("{title}{}", if axis.is_log { " (log scale)" } else { "" })
    };
    let titles = [titled(variable, &x), titled("median time", &y)];
    let svg = svg(curves, [&x, &y], &titles).expect("drawing into a string cannot fail");
    Some(html! {
        div { (picture::image("image/svg+xml", svg.as_bytes(), &format!("{} over {}", titles[1], titles[0]))) }
        @if curves.len() > 1 {
            div style="font-family:monospace" {
                @for (at, curve) in curves.iter().enumerate() {
                    @let RGBColor(r, g, b) = COLOURS[at];
                    span style="display:inline-block;margin-right:18px" {
                        span style={ "color:rgb(" (r) "," (g) "," (b) ")" } { (MARKERS[at]) } " " (curve.name)
                    }
                }
            }
        }
    })
}

fn svg(
    curves: &[Curve],
    [x, y]: [&Axis; 2],
    titles: &[String; 2],
) -> Result<String, Box<dyn Error>> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
    let (left, right, top, bottom) = (-0.04, 1.04, 1.04, 0.0);
    let mut chart = ChartBuilder::on(&area)
        .margin(26)
        .margin_left(72)
        .margin_bottom(44)
        .build_cartesian_2d(left..right, bottom..top)?;
    let corner = chart.backend_coord(&(left, top));
    let label = |text: &str, (x, y): (i32, i32), (dx, dy): (i32, i32), side: HPos| {
        let style = ("monospace", 14).into_font().color(&INK).pos(Pos::new(side, VPos::Center));
        area.draw_text(text, &style, (x + dx, y + dy))
    };
    label(&titles[0], chart.backend_coord(&(0.5, bottom)), (0, 32), HPos::Center)?;
    label(&titles[1], corner, (0, -14), HPos::Left)?;
    for &tick in &x.ticks {
        let at = x.place(tick);
        chart.draw_series(LineSeries::new([(at, bottom), (at, top)], INK.mix(0.2)))?;
        label(&spell(tick), chart.backend_coord(&(at, bottom)), (0, 13), HPos::Center)?;
    }
    for &tick in &y.ticks {
        let at = y.place(tick);
        chart.draw_series(LineSeries::new([(left, at), (right, at)], INK.mix(0.2)))?;
        label(
            &duration(tick.round() as u64),
            chart.backend_coord(&(left, at)),
            (-6, 0),
            HPos::Right,
        )?;
    }
    chart.draw_series(LineSeries::new([(left, top), (left, bottom), (right, bottom)], INK))?;
    let place = |value: f64, time: u64| (x.place(value), y.place(time as f64));
    for (at, Curve { points, .. }) in curves.iter().enumerate() {
        let (colour, outline) = (COLOURS[at], OUTLINES[at % OUTLINES.len()]);
        let medians = |most: usize| {
            let kept = points.iter().step_by(points.len().div_ceil(most).max(1));
            kept.map(|(value, runs)| place(*value, runs.median))
        };
        chart.draw_series(LineSeries::new(medians(MOST_POINTS), colour.stroke_width(2)))?;
        let spread = |&(value, runs): &(f64, Runs)| {
            PathElement::new([place(value, runs.spread.0), place(value, runs.spread.1)], colour)
        };
        chart.draw_series(points.iter().filter(|_| points.len() <= MOST_MARKED).map(spread))?;
        let fill = colour.mix(if at < OUTLINES.len() { 1.0 } else { 0.0 });
        let marker = |point| {
            EmptyElement::at(point)
                + Polygon::new(outline, fill)
                + PathElement::new(outline, colour)
        };
        chart.draw_series(medians(MOST_MARKED).map(marker))?;
    }
    area.present()?;
    drop((chart, area));
    Ok(svg)
}

/// A round number without the dust of its arithmetic.
fn spell(tick: f64) -> String {
    let is_whole = tick.fract() == 0.0 && tick.abs() < 1e15;
    if is_whole { tick.to_string() } else { Scalar::Float.format(Number::Float(tick)) }
}
