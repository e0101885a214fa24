//! The buffer that a decoder's pixels go into.

use super::orientation::Orientation;
use crate::window::Window;
use crate::{Loaded, Target, bad_file};
use clbook_language::{Number, Scalar, Type};
use clbook_report::{Code, Diagnostic, Result, words};

/// A small file can unpack to an enormous picture.
const MOST_PIXELS: usize = 1 << 27;
const OPAQUE: u32 = 65535;

pub struct Canvas {
    loaded: Loaded,
    /// Rows and columns, as the file has them.
    stored: [usize; 2],
    orientation: Orientation,
    window: Window,
    lane: Scalar,
    lanes: usize,
    size: usize,
    is_cut: bool,
    lost_colour: bool,
    lost_alpha: bool,
}

impl Canvas {
    pub fn new(stored: [usize; 2], orientation: Orientation, target: &Target) -> Result<Self> {
        let (file, element) = (&target.file, target.element);
        let is_lane =
            |lane: Scalar| lane.is_float() || [Scalar::UChar, Scalar::UShort].contains(&lane);
        let lane = match *element {
            Type::Scalar(lane) | Type::Vector(lane, ..=4) if is_lane(lane) => lane,
            _ => {
                let message = format!("the picture {file} cannot be loaded into `{element}`");
                return Err(bad_file(message)
                    .help("use `uchar` or `float` for grey, and `uchar4` or `float4` for colour"));
            }
        };
        if !target.columns.is_empty() {
            return Err(bad_file(format!("{file} is a picture, and has no columns to choose"))
                .help("name the file alone; a slice such as `load(…)[:100][:200]` takes a part"));
        }
        let sides @ [height, width] = orientation.sides(stored);
        let mut holds =
            format!("{} of {}", words::count(height, "row"), words::count(width, "pixel"));
        if width.saturating_mul(height) > MOST_PIXELS {
            let message =
                format!("{file} has {holds}; the limit is {} pixels", words::number(MOST_PIXELS));
            return Err(
                Diagnostic::error(Code::LimitExceeded, message).help("scale the picture down")
            );
        }
        let window = target.window(&sides, &mut holds)?;
        Ok(Canvas {
            loaded: target.for_elements(&window.sides, &holds)?,
            stored,
            orientation,
            window,
            lane,
            lanes: target.leaves.len(),
            size: element.size(),
            is_cut: false,
            lost_colour: false,
            lost_alpha: false,
        })
    }

    /// A pixel has 1 to 4 samples, each of 1 byte or 2 big-endian ones.
    pub fn put(&mut self, at: [usize; 2], pixel: &[u8], sample_size: usize) {
        let [row, column] = self.orientation.place(at, self.stored);
        let (rows, columns) = (self.window.range(0), self.window.range(1));
        if !rows.contains(&row) || !columns.contains(&column) {
            return;
        }
        let mut channels @ [red, green, blue, alpha] = rgba(pixel, sample_size);
        if self.lanes < 3 {
            self.lost_colour |= red != green || green != blue;
            // Rec. 601's weights.
            channels = [(299 * red + 587 * green + 114 * blue + 500) / 1000, alpha, 0, 0];
        }
        self.lost_alpha |= self.lanes % 2 == 1 && alpha != OPAQUE;
        self.is_cut |= sample_size == 2 && self.lane == Scalar::UChar;
        let slot = (row - rows.start) * columns.len() + column - columns.start;
        let out = &mut self.loaded.bytes[slot * self.size..];
        for (nth, &value) in channels[..self.lanes].iter().enumerate() {
            match self.lane {
                Scalar::UChar => out[nth] = ((value + 128) / 257) as u8,
                Scalar::UShort => {
                    out[2 * nth..][..2].copy_from_slice(&(value as u16).to_le_bytes())
                }
                Scalar::Float => out[4 * nth..][..4]
                    .copy_from_slice(&(value as f32 / OPAQUE as f32).to_le_bytes()),
                lane => {
                    let share = Number::Float(f64::from(value) / f64::from(OPAQUE));
                    lane.write(share, &mut out[nth * lane.size()..]).expect("a float holds 0 to 1");
                }
            }
        }
    }

    /// `remark` is the decoder's own.
    pub fn finish(mut self, remark: Option<&str>) -> Loaded {
        let losses = [
            remark,
            self.is_cut.then_some("scaled its 16 bits down to 8"),
            self.lost_colour.then_some("turned its colours to grey"),
            self.lost_alpha.then_some("dropped its transparency"),
        ];
        self.loaded.remarks.extend(self.orientation.remark());
        self.loaded.remarks.extend(losses.into_iter().flatten().map(str::to_owned));
        self.loaded
    }
}

/// Each from 0 to 65535.
fn rgba(pixel: &[u8], sample_size: usize) -> [u32; 4] {
    // Repeating a lone byte scales it exactly.
    let sample = |index: usize| {
        let bytes = &pixel[index * sample_size..];
        u32::from(u16::from_be_bytes([bytes[0], bytes[sample_size - 1]]))
    };
    match pixel.len() >> (sample_size - 1) {
        1 => [sample(0), sample(0), sample(0), OPAQUE],
        2 => [sample(0), sample(0), sample(0), sample(1)],
        3 => [sample(0), sample(1), sample(2), OPAQUE],
        _ => [0, 1, 2, 3].map(sample),
    }
}

pub fn damaged(format: &str, says: impl ToString, target: &Target) -> Diagnostic {
    bad_file(format!("{} is damaged or cut short", target.file))
        .because(format!(
            "the {format} decoder says: {}",
            words::clip(says.to_string().trim(), 200)
        ))
        .help("save or upload it again")
}
