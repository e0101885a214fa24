//! A drawing with its size, and the room that several take on a page.

use crate::picture;
use maud::Markup;

/// A notebook's outputs are taken to be this wide.
const PAGE: usize = 900;

pub type Size = (usize, usize);

pub struct Figure {
    pub size: Size,
    pub markup: Markup,
    /// How to read it, if that needs saying.
    pub key: Option<&'static str>,
}

impl Figure {
    pub fn new(size: Size, description: &str, body: Markup, key: Option<&'static str>) -> Figure {
        Figure { size, markup: picture::drawing(size, description, body), key }
    }
}

/// The size of boxes that are set side by side, and wrap as words do.
pub fn wrapped(boxes: impl IntoIterator<Item = Size>) -> Size {
    let (mut widest, mut above, mut row) = (0, 0, (0, 0));
    for (width, height) in boxes {
        if row.0 + width > PAGE {
            (widest, above, row) = (PAGE, above + row.1, (0, 0));
        }
        row = (row.0 + width, row.1.max(height));
    }
    (widest.max(row.0), above + row.1)
}
