//! PNG pictures, a row at a time.

use super::canvas::{Canvas, damaged};
use super::orientation::Orientation;
use crate::{Loaded, Target};
use clbook_report::Result;
use png::{BitDepth, Decoder, Transformations};
use std::io::{BufRead, Seek};

/// The decoder holds several rows, in a vector that doubles as it grows.
const ROWS_HELD: usize = 12;

/// The passes of an interlaced picture, each as its first row, its first column, and their steps.
const ADAM7: [[usize; 4]; 7] = [
    [0, 0, 8, 8],
    [0, 4, 8, 8],
    [4, 0, 8, 4],
    [0, 2, 4, 4],
    [2, 0, 4, 2],
    [0, 1, 2, 2],
    [1, 0, 2, 1],
];

pub fn read(mut from: impl BufRead + Seek, target: &Target) -> Result<Loaded> {
    let damaged = |error| damaged("PNG", error, target);
    let orientation = Orientation::read(&mut from, target)?;
    let mut decoder = Decoder::new(from);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let (height, width) = (header.height as usize, header.width as usize);
    let mut canvas = Canvas::new([height, width], orientation, target)?;
    target.check_memory(ROWS_HELD * header.raw_row_length() + 8 * width)?;

    let passes: &[[usize; 4]] = if header.interlaced { &ADAM7 } else { &[[0, 0, 1, 1]] };
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (colours, depth) = reader.output_color_type();
    let sample_size = if depth == BitDepth::Sixteen { 2 } else { 1 };
    let mut rows =
        passes.iter().filter(|pass| pass[1] < width).flat_map(|&[top, left, down, across]| {
            (top..height).step_by(down).map(move |row| (row, (left..width).step_by(across)))
        });
    while let Some((data, (row, columns))) = reader.next_row().map_err(damaged)?.zip(rows.next()) {
        for (pixel, column) in
            data.data().chunks_exact(colours.samples() * sample_size).zip(columns)
        {
            canvas.put([row, column], pixel, sample_size);
        }
    }
    Ok(canvas.finish(reader.info().animation_control.map(|_| "took only its first frame")))
}
