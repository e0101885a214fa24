//! PNG pictures, as grey or as RGBA.

use crate::{Loaded, Target, bad_file};
use clbook_language::{Scalar, Type};
use clbook_report::{Code, Diagnostic, Result, words};
use png::{BitDepth, Decoder, DecodingError, InterlaceInfo, Transformations};
use std::io::{BufRead, Seek};

/// A small file can unpack to an enormous picture.
const MOST_PIXELS: usize = 1 << 27;
/// The decoder holds several rows, in a vector that doubles as it grows.
const ROWS_HELD: usize = 12;
const OPAQUE: u32 = 65535;

pub fn read(from: impl BufRead + Seek, target: &Target) -> Result<Loaded> {
    let file = &target.file;
    let (Type::Scalar(lane @ (Scalar::UChar | Scalar::Float))
    | Type::Vector(lane @ (Scalar::UChar | Scalar::Float), 4)) = *target.element
    else {
        let message = format!("the picture {file} cannot be loaded into `{}`", target.element);
        return Err(bad_file(message)
            .help("use `uchar` or `float` for grey, and `uchar4` or `float4` for colour"));
    };
    let damaged = |error: DecodingError| {
        bad_file(format!("{file} is damaged or cut short"))
            .because(format!("the PNG decoder says: {error}"))
            .help("save or upload it again")
    };
    let mut decoder = Decoder::new(from);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    let (width, height) = (width as usize, height as usize);
    let holds = format!("{} of {}", words::count(height, "row"), words::count(width, "pixel"));
    if width.saturating_mul(height) > MOST_PIXELS {
        let message =
            format!("{file} has {holds}; the limit is {} pixels", words::number(MOST_PIXELS));
        return Err(Diagnostic::error(Code::LimitExceeded, message).help("scale the picture down"));
    }
    let mut loaded = target.for_elements(&[height, width], &holds)?;
    let (size, raw_row) =
        (target.element.size(), decoder.read_header_info().map_err(damaged)?.raw_row_length());
    let working = ROWS_HELD * raw_row + width * (size + 8);
    std::hint::black_box(&mut Vec::<u8>::new())
        .try_reserve_exact(working)
        .map_err(|_| Diagnostic::no_memory(&format!("decoding {file}"), working))?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (colours, depth) = reader.output_color_type();
    let sample_size = if depth == BitDepth::Sixteen { 2 } else { 1 };
    let (is_grey, mut has_colour, mut has_holes) = (target.leaves.len() == 1, false, false);
    let mut convert = |pixel: &[u8], out: &mut [u8]| {
        let mut channels @ [red, green, blue, alpha] = rgba(pixel, sample_size);
        if is_grey {
            has_colour |= red != green || green != blue;
            has_holes |= alpha != OPAQUE;
            // Rec. 601's weights.
            channels[0] = (299 * red + 587 * green + 114 * blue + 500) / 1000;
        }
        for (value, out) in channels.into_iter().zip(out.chunks_exact_mut(lane.size())) {
            match lane {
                Scalar::UChar => out[0] = ((value + 128) / 257) as u8,
                _ => out.copy_from_slice(&(value as f32 / OPAQUE as f32).to_le_bytes()),
            }
        }
    };
    let (mut converted, mut start) = (vec![0; width * size], 0);
    while let Some(row) = reader.next_interlaced_row().map_err(damaged)? {
        let pixels = row.data().chunks_exact(colours.samples() * sample_size);
        pixels.zip(converted.chunks_exact_mut(size)).for_each(|(pixel, out)| convert(pixel, out));
        let stride = converted.len();
        match row.interlace() {
            InterlaceInfo::Adam7(pass) => {
                let length = row.data().len() / (colours.samples() * sample_size) * size;
                let (pixels, bits) = (&converted[..length], 8 * size as u8);
                png::expand_interlaced_row(&mut loaded.bytes, stride, pixels, pass, bits);
            }
            InterlaceInfo::Null(_) => loaded.bytes[start..][..stride].copy_from_slice(&converted),
        }
        start += stride;
    }
    let is_cut = depth == BitDepth::Sixteen && lane == Scalar::UChar;
    loaded.remarks.extend(
        reader.info().animation_control.is_some().then(|| "took only its first frame".to_owned()),
    );
    loaded.remarks.extend(is_cut.then(|| "scaled its 16 bits down to 8".to_owned()));
    loaded.remarks.extend(has_colour.then(|| "turned its colours to grey".to_owned()));
    loaded.remarks.extend(has_holes.then(|| "dropped its transparency".to_owned()));
    Ok(loaded)
}

/// Each from 0 to 65535.
fn rgba(pixel: &[u8], sample_size: usize) -> [u32; 4] {
    // Repeating a lone byte scales it exactly.
    let sample = |index: usize| {
        let bytes = &pixel[index * sample_size..];
        u32::from(u16::from_be_bytes([bytes[0], bytes[sample_size - 1]]))
    };
    match pixel.len() / sample_size {
        1 => [sample(0), sample(0), sample(0), OPAQUE],
        2 => [sample(0), sample(0), sample(0), sample(1)],
        3 => [sample(0), sample(1), sample(2), OPAQUE],
        _ => [0, 1, 2, 3].map(sample),
    }
}
