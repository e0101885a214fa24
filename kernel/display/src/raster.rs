//! A rectangle of elements as a PNG of a sensible size, and as characters.

use crate::picture;
use clbook_language::View;
use maud::Markup;

/// A small picture is enlarged towards the first size, and a large one reduced to the second.
const SIDES: (usize, usize) = (256, 512);
/// Noise does not compress, so it is reduced further.
const MOST_BYTES: usize = 200_000;
const TEXT_SIZE: (usize, usize) = (64, 16);
const SHADES: &[u8] = b" .:-=+*#%@";

/// The elements of a view in rows. One of a single dimension is folded into a square.
pub struct Raster<'a> {
    view: &'a View,
    pub width: usize,
    pub height: usize,
}

impl<'a> Raster<'a> {
    pub fn new(view: &'a View) -> Self {
        let width = if view.is_2d() {
            view.columns.len()
        } else {
            view.count().isqrt().next_power_of_two()
        };
        Raster { view, width, height: view.count().div_ceil(width) }
    }

    /// The mean of `value` over the block of `size` elements at a column and row of blocks.
    fn mean<const N: usize>(
        &self,
        (x, y): (usize, usize),
        size: (usize, usize),
        value: &impl Fn(usize) -> [f64; N],
    ) -> Option<[f64; N]> {
        let (mut sum, mut count) = ([0.0; N], 0);
        for row in (y * size.1..self.height).take(size.1) {
            for column in (x * size.0..self.width).take(size.0) {
                let index = match self.view.is_2d() {
                    true => self
                        .view
                        .index(self.view.rows.start + row, self.view.columns.start + column),
                    false if row * self.width + column >= self.view.count() => break,
                    false => self.view.columns.start + row * self.width + column,
                };
                std::iter::zip(&mut sum, value(index)).for_each(|(sum, value)| *sum += value);
                count += 1;
            }
        }
        (count > 0).then(|| sum.map(|sum| sum / f64::from(count)))
    }

    /// `brightness` is from 0 to 1, or NaN.
    pub fn text(&self, brightness: impl Fn(usize) -> f64) -> String {
        let block = (self.width.div_ceil(TEXT_SIZE.0), self.height.div_ceil(TEXT_SIZE.1));
        let shade = |x, y| match self.mean((x, y), block, &|index| [brightness(index)]) {
            Some([mean]) if mean.is_nan() => '?',
            Some([mean]) => SHADES[(mean * (SHADES.len() - 1) as f64).round() as usize].into(),
            None => ' ',
        };
        let line = |y| (0..self.width.div_ceil(block.0)).map(|x| shade(x, y)).collect::<String>();
        Vec::from_iter((0..self.height.div_ceil(block.1)).map(|y| format!("|{}|", line(y))))
            .join("\n")
    }

    /// The picture, and how many elements lie along a side of each of its pixels.
    pub fn image<const N: usize>(
        &self,
        description: &str,
        value: impl Fn(usize) -> [f64; N],
        colour: impl Fn([f64; N]) -> [u8; 4],
    ) -> (Markup, usize) {
        let longer = self.width.max(self.height);
        let (mut block, zoom) = (longer.div_ceil(SIDES.1), (SIDES.0 / longer).max(1));
        loop {
            let (width, height) = (self.width.div_ceil(block), self.height.div_ceil(block));
            let mut pixels = Vec::new();
            for y in 0..height {
                let pixel = |x| self.mean((x, y), (block, block), &value).map_or([0; 4], &colour);
                let row: Vec<u8> = (0..width).flat_map(|x| pixel(x).repeat(zoom)).collect();
                pixels.extend(row.repeat(zoom));
            }
            let png = encode(width * zoom, height * zoom, &pixels).expect("the sizes agree");
            if png.len() <= MOST_BYTES {
                return (picture::image("image/png", &png, description), block);
            }
            block += 1;
        }
    }
}

fn encode(width: usize, height: usize, rgba: &[u8]) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgba)?;
    writer.finish().map(|()| bytes)
}

/// What to tell the learner of a picture that was reduced.
pub fn reduction(block: usize) -> Option<String> {
    (block > 1).then(|| format!("each pixel is the mean of {block}×{block} elements"))
}
