//! Displays, which take the same path as `%show`.

use crate::wire::Message;
use crate::{Buffer, Result};

/// Displays `&buffer`, or whatever can follow `%show`, such as `"m[0:8] as heatmap"`.
#[track_caller]
pub fn show(what: impl Shown) -> Result<()> {
    crate::hooks::flush();
    Message::request("show").with(what.words()).ask().map(drop)
}

/// What [`show`] takes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be shown",
    note = "pass `&buffer`, or a string such as \"m as heatmap\"; `cl::buffer` makes a buffer of Rust's values"
)]
pub trait Shown {
    #[doc(hidden)]
    fn words(&self) -> &str;
}

impl<T: Copy> Shown for Buffer<T> {
    fn words(&self) -> &str {
        self.name()
    }
}

impl Shown for str {
    fn words(&self) -> &str {
        self
    }
}

impl Shown for String {
    fn words(&self) -> &str {
        self
    }
}

impl<T: Shown + ?Sized> Shown for &T {
    fn words(&self) -> &str {
        T::words(self)
    }
}
