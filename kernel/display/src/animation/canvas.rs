//! The pixels of a frame: places in a palette, which compress well, or else RGBA.

use crate::heatmap;
use crate::plot::{INK, LINE};

/// 3 by 5 dots, with an octal digit for each row. An animated PNG has no text of its own.
const GLYPHS: [(char, u16); 14] = [
    ('0', 0o25552),
    ('1', 0o26227),
    ('2', 0o61247),
    ('3', 0o61216),
    ('4', 0o55711),
    ('5', 0o74616),
    ('6', 0o34757),
    ('7', 0o71222),
    ('8', 0o75757),
    ('9', 0o75716),
    ('-', 0o00700),
    ('.', 0o00002),
    (',', 0o00024),
    ('e', 0o74647),
];
const DOT: usize = 2;
pub const LETTER: (usize, usize) = (4 * DOT, 5 * DOT);

/// Places in the palette, after the clear colour and before the heatmap's.
#[derive(Clone, Copy)]
pub enum Pen {
    Ink = 1,
    Faint,
    Line,
    NotFinite,
}

const FIRST_SHADE: u8 = 5;

fn pens() -> [[u8; 4]; FIRST_SHADE as usize] {
    let ink = |alpha| [INK.0, INK.1, INK.2, alpha];
    [[0; 4], ink(255), ink(70), [LINE.0, LINE.1, LINE.2, 255], heatmap::colour(f64::NAN)]
}

pub fn palette() -> Vec<[u8; 4]> {
    let last = u8::MAX - FIRST_SHADE;
    let shades = (0..=last).map(|shade| heatmap::colour(f64::from(shade) / f64::from(last)));
    pens().into_iter().chain(shades).collect()
}

/// The palette's place for a share of the heatmap's scale.
pub fn shade(share: f64) -> u8 {
    match share.is_nan() {
        true => Pen::NotFinite as u8,
        false => FIRST_SHADE + (share * f64::from(u8::MAX - FIRST_SHADE) + 0.5) as u8,
    }
}

pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pub is_rgba: bool,
    pub bytes: Vec<u8>,
}

impl Canvas {
    pub fn new(width: usize, height: usize, is_rgba: bool) -> Canvas {
        Canvas {
            width,
            height,
            is_rgba,
            bytes: vec![0; width * height * if is_rgba { 4 } else { 1 }],
        }
    }

    /// What lies outside is left out.
    pub fn fill(&mut self, (x, y): (usize, usize), (width, height): (usize, usize), pen: Pen) {
        for row in y..self.height.min(y + height) {
            let [start, end] = [x, x + width].map(|x| row * self.width + x.min(self.width));
            match self.is_rgba {
                true => self.bytes.as_chunks_mut().0[start..end].fill(pens()[pen as usize]),
                false => self.bytes[start..end].fill(pen as u8),
            }
        }
    }

    /// Rows of `width` pixels at the top left, each as a square of `zoom`.
    pub fn paste<const N: usize>(&mut self, pixels: &[[u8; N]], width: usize, zoom: usize) {
        let bands = self.bytes.as_chunks_mut::<N>().0.chunks_mut(self.width * zoom);
        for (band, row) in bands.zip(pixels.chunks(width)) {
            band.chunks_mut(zoom).zip(row).for_each(|(square, pixel)| square.fill(*pixel));
            (1..zoom).for_each(|line| band.copy_within(..self.width, line * self.width));
        }
    }

    pub fn write(&mut self, (x, y): (usize, usize), number: &str) {
        for (nth, letter) in number.chars().enumerate() {
            let dots = GLYPHS.iter().find(|glyph| glyph.0 == letter).map_or(0, |glyph| glyph.1);
            for dot in (0..15).filter(|dot| dots >> (14 - dot) & 1 == 1) {
                self.fill(
                    (x + nth * LETTER.0 + dot % 3 * DOT, y + dot / 3 * DOT),
                    (DOT, DOT),
                    Pen::Ink,
                );
            }
        }
    }

    /// The number ends at `x`.
    pub fn write_before(&mut self, (x, y): (usize, usize), number: &str) {
        self.write((x.saturating_sub(number.len() * LETTER.0), y), number);
    }
}
