//! A token of preprocessed text, and its place.

use clbook_language::lexer::Kind;
use std::sync::Arc;

/// Bytes of a unit's text.
pub type Place = std::ops::Range<usize>;

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub kind: Kind,
    pub text: Arc<str>,
    /// For a word from a macro's body, the macro's use.
    pub at: Place,
    /// Whether a blank stood before it, which `#` keeps.
    pub(crate) is_spaced: bool,
}
