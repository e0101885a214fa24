//! PNG pictures, as grey or as RGBA.

use crate::{Loaded, Target, bad_file};
use clbook_language::{Scalar, Type};
use clbook_report::{Diagnostic, Result, words};
use png::{BitDepth, Decoder, DecodingError, Transformations};
use std::io::{BufRead, Seek};

/// A small file can unpack to an enormous picture, which takes up to 8 bytes a pixel to decode.
const MOST_PIXELS: usize = 1 << 27;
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
        return Err(Diagnostic::error("limit-exceeded", message).help("scale the picture down"));
    }
    let mut loaded = target.for_elements(&[height, width], &holds)?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut frame = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let layout = reader.next_frame(&mut frame).map_err(damaged)?;
    let sample_size = if layout.bit_depth == BitDepth::Sixteen { 2 } else { 1 };
    let pixels = frame.chunks_exact(layout.color_type.samples() * sample_size);
    let (is_grey, mut has_colour, mut has_holes) = (target.leaves.len() == 1, false, false);
    for (pixel, out) in pixels.zip(loaded.bytes.chunks_exact_mut(target.element.size())) {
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
    }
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
