//! Frames as an animated PNG that fits a number of bytes.

use super::canvas::{self, Canvas};
use super::frame::Frame;
use super::scene::Scene;

pub const MOST_FRAMES: usize = 256;
/// Frames are left out down to about so many, and only then made coarser.
const ENOUGH_FRAMES: usize = 24;
const MOST_COARSENESS: usize = 32;
/// In milliseconds: a whole run, the least and most for a frame, and the rest at the end.
const RUN: usize = 8000;
const DELAYS: (usize, usize) = (40, 600);
const REST: u16 = 1000;

pub struct Film {
    pub png: Vec<u8>,
    pub frames: usize,
    /// Every so many frames were taken, and the last.
    pub step: usize,
    pub coarseness: usize,
}

pub fn make(scene: Scene, frames: &[Frame], most_bytes: usize) -> Film {
    let last = frames.len() - 1;
    let letters = frames.iter().map(|frame| frame.label.len()).max().unwrap_or(0);
    let film = |step: usize, coarseness: usize| {
        let taken = Vec::from_iter((0..last).step_by(step).chain([last]));
        let draw = |&nth: &usize| {
            scene.draw(&frames[nth], coarseness, (nth + 1) as f64 / frames.len() as f64, letters)
        };
        let png = encode(taken.iter().map(draw)).expect("the frames are of one size");
        Film { png, frames: taken.len(), step, coarseness }
    };
    let step_for = |frames: usize| last.div_ceil(frames.clamp(2, MOST_FRAMES) - 1).max(1);
    let room = |film: &Film| most_bytes * film.frames / film.png.len();
    // A few frames tell how many will fit.
    let mut best = film(step_for(5), 1);
    while room(&best) < ENOUGH_FRAMES.min(frames.len())
        && best.coarseness < MOST_COARSENESS
        && !matches!(scene, Scene::Curve { .. })
    {
        best = film(best.step, best.coarseness + best.coarseness.div_ceil(3));
    }
    let mut step = step_for(room(&best) * 9 / 10);
    loop {
        if step != best.step {
            best = film(step, best.coarseness);
        }
        if best.png.len() <= most_bytes || best.frames <= 2 {
            return best;
        }
        step = step_for(room(&best) * 9 / 10).max(step + 1);
    }
}

fn encode(canvases: impl ExactSizeIterator<Item = Canvas>) -> Result<Vec<u8>, png::EncodingError> {
    let (count, mut canvases, mut bytes) = (canvases.len(), canvases.peekable(), Vec::new());
    let first = canvases.peek().expect("there is a frame");
    let mut encoder = png::Encoder::new(&mut bytes, first.width as u32, first.height as u32);
    // The learner waits for this, perhaps after an interrupt.
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    if first.is_rgba {
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_filter(png::Filter::Paeth);
    } else {
        let palette = canvas::palette();
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_filter(png::Filter::Up);
        encoder.set_palette(Vec::from_iter(palette.iter().flat_map(|it| [it[0], it[1], it[2]])));
        encoder.set_trns(Vec::from_iter(palette.iter().map(|it| it[3])));
    }
    encoder.set_animated(count as u32, 0)?;
    let (mut writer, delay) = (encoder.write_header()?, (RUN / count).clamp(DELAYS.0, DELAYS.1));
    for (nth, canvas) in canvases.enumerate() {
        writer.set_frame_delay(if nth + 1 == count { REST } else { delay as u16 }, 1000)?;
        writer.write_image_data(&canvas.bytes)?;
    }
    writer.finish().map(|()| bytes)
}
