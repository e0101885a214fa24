//! Pictures, turned upright and converted to the buffer's pixels.

mod canvas;
pub mod jpeg;
mod orientation;
pub mod png;
