//! A rectangle of elements as a PNG of a sensible size, and as characters.

use crate::series::Series;
use crate::{picture, sheet};
use clbook_language::View;
use maud::Markup;

/// A small picture is enlarged towards the first size, and a large one reduced to the second.
/// Noise does not compress, so it is reduced further, to so many bytes.
const ROOM: (usize, usize, usize) = (256, 512, 200_000);
const LAYER_ROOM: (usize, usize, usize) = (192, 256, 60_000);
/// Even noise is shown at full size, with sides of this length.
const UNREDUCED: usize = 200;
const TEXT_SIZE: (usize, usize) = (64, 16);
const SHADES: &[u8] = b" .:-=+*#%@";

/// Values in rows, of which the last may be short.
#[derive(Clone, Copy)]
pub struct Raster {
    pub width: usize,
    pub height: usize,
}

impl Raster {
    /// A view of a single dimension is folded into a square.
    pub fn new(view: &View) -> Self {
        let width = match view.is_2d() {
            true => sheet::sides(view)[1].len(),
            false => view.count().isqrt().next_power_of_two(),
        };
        Raster { width, height: view.count().div_ceil(width) }
    }

    pub fn longer(self) -> usize {
        self.width.max(self.height)
    }

    pub fn reduced(self, block: usize) -> Raster {
        Raster { width: self.width.div_ceil(block), height: self.height.div_ceil(block) }
    }

    /// The mean of each block that has values. `each` gives them in order, in batches.
    pub fn means(
        self,
        (wide, high): (usize, usize),
        each: impl FnOnce(&mut dyn FnMut(&[f64])),
    ) -> Vec<f64> {
        let across = self.width.div_ceil(wide);
        let mut sums = vec![(0.0, 0); across * self.height.div_ceil(high)];
        // Divided first, since a sum of doubles may not fit one.
        let (whole, mut row, mut column) = ((wide * high).next_power_of_two() as f64, 0, 0);
        let weight = 1.0 / whole;
        each(&mut |mut batch| {
            while !batch.is_empty() {
                let (mut run, rest) = batch.split_at(batch.len().min(self.width - column));
                let mut room = wide - column % wide;
                let blocks = &mut sums[row / high * across + column / wide..];
                column += run.len();
                for (sum, count) in blocks {
                    let (part, more) = run.split_at(run.len().min(room));
                    *sum += part.iter().map(|x| x * weight).sum::<f64>();
                    *count += part.len();
                    (run, room) = (more, wide);
                    if run.is_empty() {
                        break;
                    }
                }
                if column == self.width {
                    (row, column) = (row + 1, 0);
                }
                batch = rest;
            }
        });
        let filled = sums.into_iter().take_while(|(_, count)| *count > 0);
        filled.map(|(sum, count)| sum / count as f64 * whole).collect()
    }

    /// `brightness` takes a mean to 0 to 1, or to NaN.
    pub fn text(
        self,
        each: impl FnOnce(&mut dyn FnMut(&[f64])),
        brightness: impl Fn(f64) -> f64,
    ) -> String {
        let block = (self.width.div_ceil(TEXT_SIZE.0), self.height.div_ceil(TEXT_SIZE.1));
        let shade = |mean: &f64| match brightness(*mean) {
            share if share.is_nan() => '?',
            share => SHADES[(share * (SHADES.len() - 1) as f64).round() as usize].into(),
        };
        let across = self.width.div_ceil(block.0);
        let line =
            |means: &[f64]| format!("|{:across$}|", String::from_iter(means.iter().map(shade)));
        Vec::from_iter(self.means(block, each).chunks(across).map(line)).join("\n")
    }

    /// The picture, and how many elements lie along a side of each of its pixels.
    pub fn image(
        self,
        channels: &[&Series],
        is_layer: bool,
        description: &str,
        colour: impl Fn(&[f64]) -> [u8; 4],
    ) -> (Markup, usize) {
        let (least, most, most_bytes) = if is_layer { LAYER_ROOM } else { ROOM };
        let (mut block, zoom) = (self.longer().div_ceil(most), (least / self.longer()).max(1));
        loop {
            let mean = |series: &&Series| self.means((block, block), |take| series.each(take));
            let (means, size) = (Vec::from_iter(channels.iter().map(mean)), self.reduced(block));
            let pixel = |at: usize| match at < means[0].len() {
                true => {
                    colour(&[0, 1, 2, 3].map(|nth| means[nth % means.len()][at])[..means.len()])
                }
                false => [0; 4],
            };
            let row = |y: usize| {
                let pixels = (0..size.width).flat_map(|x| pixel(y * size.width + x).repeat(zoom));
                Vec::from_iter(pixels).repeat(zoom)
            };
            let pixels = Vec::from_iter((0..size.height).map(row)).concat();
            let png =
                encode(size.width * zoom, size.height * zoom, &pixels).expect("the sizes agree");
            if png.len() <= most_bytes {
                return (picture::image("image/png", &png, description), block);
            }
            block += block.div_ceil(4);
        }
    }
}

pub fn encode(width: usize, height: usize, rgba: &[u8]) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgba)?;
    writer.finish().map(|()| bytes)
}

pub fn reduction(block: usize) -> Option<String> {
    (block > 1).then(|| format!("each pixel is the mean of {block}×{block} elements"))
}

/// What to tell the learner of a still picture that was reduced.
pub fn closer(view: &View, form: &str, block: usize) -> Option<String> {
    let part = sheet::label(&sheet::middle(view, UNREDUCED));
    Some(format!("{}; `%show {part} as {form}` shows a part at full size", reduction(block)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn means_do_not_depend_on_how_the_values_arrive() {
        for (count, width, wide, high) in
            [(35, 7, 3, 2), (33, 8, 2, 2), (9, 1, 4, 4), (50, 50, 7, 1)]
        {
            let raster = Raster { width, height: usize::div_ceil(count, width) };
            let mut blocks = std::collections::BTreeMap::<_, Vec<f64>>::new();
            let values = Vec::from_iter((0..count).map(|at| (at * at % 17) as f64));
            for (at, value) in values.iter().enumerate() {
                blocks.entry((at / width / high, at % width / wide)).or_default().push(*value);
            }
            let wanted =
                Vec::from_iter(blocks.values().map(|it| it.iter().sum::<f64>() / it.len() as f64));
            for batch in 1..=count {
                assert_eq!(
                    raster.means((wide, high), |take| values.chunks(batch).for_each(take)),
                    wanted
                );
            }
        }
    }
}
