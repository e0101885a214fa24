//! Draws a frame, on the scale of all of them.

use super::canvas::{self, Canvas, LETTER, Pen};
use super::frame::{Channel, Frame, MOST_STRETCHES};
use crate::image::Tones;
use crate::raster::Raster;
use crate::scale::Scale;
use crate::{plot, points, series};
use clbook_language::Scalar;
use std::ops::Range;

/// A small grid is enlarged towards this.
const SIDE: usize = 320;
const LEAST_WIDTH: usize = 160;
const CURVE_HEIGHT: usize = 160;
pub const MOST_BARS: usize = 128;
/// Left of a chart, for its axis's numbers.
const MARGIN: usize = 9 * LETTER.0;
/// A line of numbers, or the bar of progress.
const LINE: usize = LETTER.1 + 8;

#[derive(Clone, Copy)]
pub enum Scene {
    Heatmap(Raster, Scale),
    Image(Raster, Tones),
    Curve { count: usize, scalar: Scalar, scale: Scale },
    Points([Scale; 2]),
}

impl Scene {
    /// `coarseness` reduces a grid further, or thins points. A label has at most `letters`.
    pub fn draw(self, frame: &Frame, coarseness: usize, progress: f64, letters: usize) -> Canvas {
        let mut channels = Vec::from_iter(frame.channels.iter().map(Channel::values));
        let mut grid = |raster: Raster, is_rgba| {
            if coarseness > 1 {
                let means =
                    |values: &Vec<f64>| raster.means((coarseness, coarseness), |take| take(values));
                channels = channels.iter().map(means).collect();
            }
            let raster = raster.reduced(coarseness);
            let zoom = (SIDE / raster.longer()).max(1);
            let width = (raster.width * zoom).max(LEAST_WIDTH);
            (Canvas::new(width, raster.height * zoom + LINE, is_rgba), raster.width, zoom)
        };
        let (mut canvas, left) = match self {
            Scene::Heatmap(raster, scale) => {
                let (mut canvas, width, zoom) = grid(raster, false);
                let pixels = channels[0].iter().map(|x| [canvas::shade(scale.share(*x))]);
                canvas.paste(&Vec::from_iter(pixels), width, zoom);
                (canvas, 0)
            }
            Scene::Image(raster, tones) => {
                let (mut canvas, width, zoom) = grid(raster, true);
                let count = channels.len();
                let pixel = |at: usize| {
                    tones.rgba(&[0, 1, 2, count - 1].map(|nth| channels[nth][at])[..count])
                };
                canvas.paste(&Vec::from_iter((0..channels[0].len()).map(pixel)), width, zoom);
                (canvas, 0)
            }
            Scene::Curve { count, scalar, scale } => {
                (curve(&channels, frame.first..frame.first + count, scalar, scale), MARGIN)
            }
            Scene::Points(axes) => (dots(&channels, axes, coarseness), MARGIN),
        };
        let (y, room) = (canvas.height - LETTER.1 - 2, canvas.width - left);
        let length = room - (letters * LETTER.0 + 6).min(room * 3 / 4);
        canvas.fill((left, y + 2), (length, 6), Pen::Faint);
        canvas.fill((left, y + 2), ((length as f64 * progress).round() as usize, 6), Pen::Line);
        canvas.write_before((canvas.width, y), &frame.label);
        canvas
    }

    pub fn text(self, frame: &Frame) -> String {
        let [first, second] = [0, 1].map(|nth| frame.channels[nth % frame.channels.len()].values());
        match self {
            Scene::Heatmap(raster, scale) | Scene::Image(raster, Tones { scale, .. }) => {
                raster.text(|take| take(&second), |x| scale.share(x))
            }
            Scene::Curve { scale, .. } => {
                let middles =
                    first.iter().zip(&second).map(|(least, most)| least / 2.0 + most / 2.0);
                plot::sparkline(middles.step_by(first.len().div_ceil(64)), scale)
            }
            Scene::Points(axes) => {
                points::text(axes, first.into_iter().zip(second).map(Into::into))
            }
        }
    }
}

/// Axes, with the numbers at their left, right, bottom and top ends.
fn chart(
    (width, height): (usize, usize),
    [left, right]: [String; 2],
    [bottom, top]: [String; 2],
) -> Canvas {
    let mut canvas = Canvas::new(MARGIN + width, height + 2 * LINE, false);
    canvas.fill((MARGIN - 1, 0), (1, height + 1), Pen::Ink);
    canvas.fill((MARGIN, height), (width, 1), Pen::Ink);
    canvas.write_before((MARGIN - 3, 0), &top);
    canvas.write_before((MARGIN - 3, height - LETTER.1), &bottom);
    canvas.write((MARGIN, height + 5), &left);
    canvas.write_before((canvas.width, height + 5), &right);
    canvas
}

/// An axis's numbers, which have to fit the margin.
fn ends(scalar: Scalar, axis: Scale) -> [String; 2] {
    let fitted = |mut text: String| {
        if text.len() > 8 && text.find('.').is_some_and(|at| at < 7) && !text.contains('e') {
            text.truncate(8);
        }
        text.parse::<f64>().ok().filter(|_| text.len() > 8).map_or(text, |x| format!("{x:.1e}"))
    };
    series::ends(scalar, (axis.least, axis.most)).map(fitted)
}

fn curve(channels: &[Vec<f64>], indices: Range<usize>, scalar: Scalar, scale: Scale) -> Canvas {
    let (stretches, has_bars) = (channels[0].len(), indices.len() <= MOST_BARS);
    let pitch = MOST_STRETCHES / stretches;
    let across = [indices.start, indices.end - 1].map(|index| index.to_string());
    let mut canvas = chart((stretches * pitch, CURVE_HEIGHT), across, ends(scalar, scale));
    let row = |y: f64| ((1.0 - scale.share(y)) * (CURVE_HEIGHT - 2) as f64).round() as usize;
    let mut previous = None;
    for (nth, (&least, &most)) in channels[0].iter().zip(&channels[1]).enumerate() {
        let x = MARGIN + nth * pitch;
        if least.is_nan() {
            canvas.fill((x, 0), (pitch, CURVE_HEIGHT), Pen::NotFinite);
            previous = None;
            continue;
        }
        let own = (row(most), row(least));
        // A curve reaches to its neighbour, and a bar to zero.
        let (above, below) = if has_bars { (row(0.0), row(0.0)) } else { previous.unwrap_or(own) };
        let (top, bottom) = (own.0.min(below), own.1.max(above));
        canvas.fill((x, top), (pitch - usize::from(has_bars), bottom - top + 2), Pen::Line);
        previous = Some(own);
    }
    canvas
}

fn dots(channels: &[Vec<f64>], axes @ [x, y]: [Scale; 2], step: usize) -> Canvas {
    let mut canvas = chart((SIDE, SIDE), ends(Scalar::Double, x), ends(Scalar::Double, y));
    let size = match channels[0].len() / step {
        ..=100 => 5,
        101..=1000 => 3,
        1001..=5000 => 2,
        _ => 1,
    };
    for (&x, &y) in channels[0].iter().zip(&channels[1]).step_by(step) {
        if let Some((x, y)) = points::cell(axes, [x, y], SIDE) {
            canvas.fill(
                (MARGIN + x - size / 2, y.saturating_sub(size / 2)),
                (size, size),
                Pen::Line,
            );
        }
    }
    canvas
}
