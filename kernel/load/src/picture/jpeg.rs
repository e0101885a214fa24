//! JPEG pictures.

use super::canvas::{Canvas, damaged};
use super::orientation::Orientation;
use crate::{Loaded, Target, bad_file};
use clbook_report::Result;
use std::io::{BufRead, Seek};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::options::DecoderOptions;

/// The decoder works on whole blocks, and holds some rows of them.
const MARGIN: usize = 64;

pub fn read(mut from: impl BufRead + Seek, target: &Target) -> Result<Loaded> {
    let rare = |why: String| {
        bad_file(format!("{} is a rare kind of JPEG, which `load` cannot read", target.file))
            .because(why)
            .help("open it in an editor, and export it as JPEG or PNG")
    };
    let failed = |error| match error {
        DecodeErrors::Unsupported(kind) => rare(format!("the JPEG decoder says: {kind:?}")),
        _ => damaged("JPEG", error, target),
    };
    let orientation = Orientation::read(&mut from, target)?;
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    // Cameras leave stray bytes between headers, which do no harm.
    let mut decoder = JpegDecoder::new_with_options(from, options.set_strict_mode(false));
    decoder.decode_headers().map_err(failed)?;
    // But what is missing of the picture itself would be filled in with grey.
    decoder.set_options(decoder.options().set_strict_mode(true));
    if let Some(bits) = decoder.info().map(|info| info.pixel_density).filter(|bits| *bits != 8) {
        return Err(rare(format!("its samples have {bits} bits")));
    }
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let mut canvas = Canvas::new([height, width], orientation, target)?;

    let samples = decoder.input_colorspace().map_or(3, |space| space.num_components());
    let rows_held = if decoder.buffers_all_coefficients() == Some(false) { 0 } else { height };
    let coefficients = 2 * samples * (width + MARGIN) * (rows_held + MARGIN);
    target.check_memory(3 * width * height + coefficients)?;
    let rgb = decoder.decode().map_err(failed)?;
    for (row, pixels) in rgb.chunks_exact(3 * width).take(height).enumerate() {
        for (column, pixel) in pixels.chunks_exact(3).enumerate() {
            canvas.put([row, column], pixel, 1);
        }
    }
    Ok(canvas.finish((samples == 4).then_some("turned its CMYK to RGB")))
}
