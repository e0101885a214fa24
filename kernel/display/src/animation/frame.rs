//! What is kept of a buffer in one round: little, and not yet coloured, as the scale is not yet known.

use crate::points;
use crate::raster::Raster;
use crate::scale::{self, Extent, Limits, Scale};
use crate::series::Series;
use crate::sheet;
use clbook_language::View;
use clbook_report::{Code, Diagnostic, Result};

const LONGEST_SIDE: usize = 320;
pub const MOST_STRETCHES: usize = 512;
pub const MOST_POINTS: usize = 20_000;
const NOT_FINITE: u16 = u16::MAX;

/// How a view plays, and what its frames' channels are.
#[derive(Clone, Copy)]
pub enum Kind {
    /// The means of blocks, as a heatmap or else with a channel for each colour.
    Grid { raster: Raster, block: usize, is_image: bool },
    /// The least and the greatest of each stretch.
    Curve { count: usize },
    /// The x and y of every so many.
    Points { step: usize },
}

impl Kind {
    pub fn of(view: &View) -> Result<Kind> {
        let is_flat = view.is_2d() && sheet::line(view).is_none();
        match view.ty.leaf_count() {
            numbers @ (1 | 3 | 4) if is_flat && view.ty.part_count().max(1) == numbers => {
                let raster = Raster::new(view);
                let block = raster.longer().div_ceil(LONGEST_SIDE);
                Ok(Kind::Grid { raster: raster.reduced(block), block, is_image: numbers > 1 })
            }
            1 => Ok(Kind::Curve { count: view.count() }),
            _ if points::is_point(&view.ty) => {
                Ok(Kind::Points { step: view.count().div_ceil(MOST_POINTS) })
            }
            _ => {
                let message =
                    format!("a `{}` is no number, point or pixel, so it cannot be played", view.ty);
                let (part, _) = points::better_part(view);
                Err(Diagnostic::error(Code::BadValue, message)
                    .help(format!("name a part of it, as in `%show {part} as animation`")))
            }
        }
    }
}

/// Values as 16-bit places on a scale of their own, which is far finer than any picture.
pub struct Channel {
    /// Of the buffer's numbers, before they were reduced.
    pub extent: Extent,
    scale: Scale,
    levels: Vec<u16>,
}

impl Channel {
    fn new(extent: Extent, limits: Limits, values: impl IntoIterator<Item = f64>) -> Channel {
        let [least, most] = <[f64; 2]>::from(extent.unwrap_or_default()).map(|x| limits.clamp(x));
        let scale = Scale { least, most };
        let level = |x: f64| match scale.share(x) {
            share if share.is_nan() => NOT_FINITE,
            share => (share * f64::from(NOT_FINITE - 1) + 0.5) as u16,
        };
        Channel { extent, scale, levels: values.into_iter().map(level).collect() }
    }

    pub fn values(&self) -> Vec<f64> {
        let value = |&level: &u16| match level {
            NOT_FINITE => f64::NAN,
            _ => self.scale.at(f64::from(level) * (1.0 / f64::from(NOT_FINITE - 1))),
        };
        self.levels.iter().map(value).collect()
    }
}

pub struct Frame {
    /// The values of the loops' variables.
    pub label: String,
    /// The index at which a curve starts.
    pub first: usize,
    pub channels: Vec<Channel>,
}

impl Frame {
    pub fn new(view: &View, kind: Kind, limits: Limits, label: &str) -> Frame {
        let channels = match kind {
            Kind::Grid { block, .. } => {
                let channel = |(nth, series): (usize, &Series)| {
                    let means = Raster::new(view).means((block, block), |take| series.each(take));
                    // Alpha has no limits.
                    Channel::new(
                        series.extent,
                        if nth < 3 { limits } else { Limits::default() },
                        means,
                    )
                };
                Series::all(view, 4).iter().enumerate().map(channel).collect()
            }
            Kind::Curve { .. } => {
                let series = Series::new(view, &view.leaves(), 0);
                let extremes = series.extremes(MOST_STRETCHES);
                let channel = |nth: usize| {
                    Channel::new(series.extent, limits, extremes.iter().map(|it| it[nth].1))
                };
                vec![channel(0), channel(1)]
            }
            Kind::Points { step } => {
                let channel = |series: &Series| {
                    let kept = view.indices().step_by(step).map(|index| series.at(index));
                    let within = kept.map(|x| if limits.clamp(x) == x { x } else { f64::NAN });
                    Channel::new(series.extent, limits, within)
                };
                Series::all(view, 2).iter().map(channel).collect()
            }
        };
        Frame {
            label: label.to_owned(),
            first: sheet::line(view).map_or(0, |it| it.start),
            channels,
        }
    }

    pub fn size(&self) -> usize {
        self.channels.iter().map(|channel| channel.levels.len()).sum()
    }

    /// Of all its channels but alpha.
    pub fn extent(&self) -> Extent {
        scale::union(self.channels.iter().take(3).map(|channel| channel.extent))
    }

    pub fn has_gaps(&self) -> bool {
        self.channels.iter().any(|channel| channel.levels.contains(&NOT_FINITE))
    }
}
