//! PNG pictures: grey, grey and alpha, RGB or RGBA.

use crate::refusal;
use clbook_language::{Scalar, Shape, Type, View};
use clbook_report::{Result, words};
use png::{BitDepth, ColorType, Compression, Encoder};
use std::io::{self, Write};

const COLOURS: [(ColorType, &str); 4] = [
    (ColorType::Grayscale, "grey"),
    (ColorType::GrayscaleAlpha, "grey and alpha"),
    (ColorType::Rgb, "RGB"),
    (ColorType::Rgba, "RGBA"),
];

pub struct Picture<'a> {
    view: &'a View,
    height: usize,
    width: usize,
    lane: Scalar,
}

impl<'a> Picture<'a> {
    pub fn of(view: &'a View) -> Result<Self> {
        let (name, ty, sides) = (view.name(), &view.ty, view.sides());
        let refused = |why: String, cure: String| {
            refusal(format!("`{name}` is no picture, since {why}"))
                .help(format!("save it as .npy, or {cure}"))
        };
        let copy = |ty: String, shape: String| {
            format!("copy it first: `%buffer {ty} picture{shape} = {name}`")
        };
        let (Type::Scalar(lane) | Type::Vector(lane, ..=4)) = *ty else {
            let cure = format!("save a part, such as `{name}{}`", ty.leaf_name(0));
            return Err(refused(format!("a `{ty}` is no pixel"), cure));
        };
        let (height, width) = match sides[..] {
            [height, width] | [1, height, width] => (height, width),
            [length] => {
                let rows = (1..=length.isqrt()).rfind(|rows| length.is_multiple_of(*rows));
                let cure = copy(ty.to_string(), format!("[{}][]", rows.unwrap_or(1)));
                return Err(refused("it has no rows".to_owned(), cure));
            }
            _ => {
                let cure =
                    format!("save one layer, such as `{}`", view.layer(view.layers.start).name());
                return Err(refused("it has layers".to_owned(), cure));
            }
        };
        if !lane.is_float() && ![Scalar::UChar, Scalar::UShort].contains(&lane) {
            let pixel = ty.to_string().replace(lane.name(), "uchar");
            let why = format!("a pixel holds `uchar`, `ushort` or floats, not `{}`", lane.name());
            let cure = copy(pixel, Shape::exactly(&[height, width]).to_string());
            return Err(refused(why, format!("if its numbers run from 0 to 255, {cure}")));
        }
        Ok(Picture { view, height, width, lane })
    }

    pub fn write(&self, out: impl Write) -> io::Result<Vec<String>> {
        let (view, leaves) = (self.view, self.view.leaves());
        let (colours, kind) = COLOURS[leaves.len() - 1];
        let depth = if self.lane == Scalar::UShort { BitDepth::Sixteen } else { BitDepth::Eight };
        let [width, height] = [self.width, self.height].map(|side| side.try_into().unwrap_or(0));
        let mut encoder = Encoder::new(out, width, height);
        encoder.set_color(colours);
        encoder.set_depth(depth);
        // The default takes many seconds over a photo, for a file that is little smaller.
        encoder.set_compression(Compression::Fast);
        let mut writer = encoder.write_header().map_err(cause)?;
        let mut stream = writer.stream_writer_with_size(1 << 16).map_err(cause)?;
        let (mut row, mut losses, mut is_seen) = (Vec::new(), Losses::default(), false);
        for (index, count) in view.indices().zip(1usize..) {
            for leaf in &leaves {
                let number = view.buffer.read(index, leaf).as_f64();
                match self.lane {
                    Scalar::UChar => row.push(number as u8),
                    Scalar::UShort => row.extend((number as u16).to_be_bytes()),
                    _ => row.push(losses.level(number)),
                }
            }
            is_seen |= row[row.len() - depth as usize / 8..].iter().any(|byte| *byte > 0);
            if count.is_multiple_of(self.width) {
                stream.write_all(&row)?;
                row.clear();
            }
        }
        stream.finish().and_then(|()| writer.finish()).map_err(cause)?;
        let (rows, pixels) = (words::count(self.height, "row"), words::count(self.width, "pixel"));
        let mut remarks = vec![format!("{rows} of {pixels}, in {}-bit {kind}", depth as u8)];
        remarks.extend(losses.remarks());
        let is_clear = leaves.len().is_multiple_of(2) && !is_seen;
        remarks.extend(is_clear.then(|| "it is all transparent, since its last lane is 0".into()));
        Ok(remarks)
    }
}

/// Keeps the kind of an error in writing, which tells of a full disk.
fn cause(error: png::EncodingError) -> io::Error {
    match error {
        png::EncodingError::IoError(error) => error,
        other => other.into(),
    }
}

/// What 8 bits cannot hold of floats.
#[derive(Default)]
struct Losses {
    is_rounded: bool,
    outside: usize,
    nans: usize,
}

impl Losses {
    fn level(&mut self, number: f64) -> u8 {
        let level = (number * 255.0).round();
        match level {
            0.0..=255.0 => self.is_rounded |= (level / 255.0) as f32 != number as f32,
            _ if level.is_nan() => self.nans += 1,
            _ => self.outside += 1,
        }
        level as u8
    }

    fn remarks(&self) -> impl Iterator<Item = String> {
        let [outside, nans] = [(self.outside, "number"), (self.nans, "NaN")]
            .map(|(count, noun)| (count > 0).then(|| words::count(count, noun)));
        let remarks = [
            self.is_rounded.then(|| "rounded its floats to 256 levels".to_owned()),
            outside.map(|count| format!("clamped {count} to the range from 0 to 1")),
            nans.map(|count| format!("wrote {count} as 0")),
        ];
        remarks.into_iter().flatten()
    }
}
