//! Which way up a picture is. A camera stores what its sensor saw, and a tag for how it was held.

use crate::{Target, file};
use clbook_report::Result;
use exif::{In, Reader, Tag};
use std::io::{BufRead, Seek};

/// What sets a picture upright, step by step.
#[derive(Clone, Copy)]
pub struct Orientation {
    reverses_rows: bool,
    reverses_columns: bool,
    transposes: bool,
    deed: Option<&'static str>,
}

impl Orientation {
    /// A tag that is missing or damaged counts as upright, as it does for a viewer.
    pub fn read(from: &mut (impl BufRead + Seek), target: &Target) -> Result<Self> {
        let exif = Reader::new().continue_on_error(true).read_from_container(from);
        from.rewind().map_err(|error| file::unreadable(target, error))?;
        let exif = exif.or_else(|error| error.distill_partial_result(drop)).ok();
        let tag =
            exif.and_then(|it| it.get_field(Tag::Orientation, In::PRIMARY)?.value.get_uint(0));
        let (reverses_rows, reverses_columns, transposes, deed) = match tag {
            Some(2) => (false, true, false, Some("mirrored it")),
            Some(3) => (true, true, false, Some("turned it by 180°")),
            Some(4) => (true, false, false, Some("flipped it")),
            Some(5) => (false, false, true, Some("turned it by 90° and mirrored it")),
            Some(6) => (true, false, true, Some("turned it by 90° clockwise")),
            Some(7) => (true, true, true, Some("turned it by 90° and mirrored it")),
            Some(8) => (false, true, true, Some("turned it by 90° anticlockwise")),
            _ => (false, false, false, None),
        };
        Ok(Orientation { reverses_rows, reverses_columns, transposes, deed })
    }

    /// Rows and columns, upright.
    pub fn sides(self, [height, width]: [usize; 2]) -> [usize; 2] {
        if self.transposes { [width, height] } else { [height, width] }
    }

    /// Where a pixel goes, of a picture that is stored with these sides.
    pub fn place(self, [row, column]: [usize; 2], [height, width]: [usize; 2]) -> [usize; 2] {
        self.sides([
            if self.reverses_rows { height - 1 - row } else { row },
            if self.reverses_columns { width - 1 - column } else { column },
        ])
    }

    pub fn remark(self) -> Option<String> {
        self.deed.map(|deed| format!("{deed}, as its EXIF tag asks"))
    }
}
