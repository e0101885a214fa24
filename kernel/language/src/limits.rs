//! Limits on what a cell may hold. docs/limits.md states them.

use crate::lexer::{self, Token};
use clbook_report::{Code, Diagnostic, Result, Source, Span, words};
use std::sync::Arc;

pub const CELL_BYTES: usize = 4 << 20;
/// Compilers based on clang stop at 256.
pub const NESTING: usize = 250;

pub fn check_cell_size(text: &str) -> Result<()> {
    if text.len() <= CELL_BYTES {
        return Ok(());
    }
    let (size, limit) = (words::bytes(text.len() as u64), words::bytes(CELL_BYTES as u64));
    Err(Diagnostic::error(
        Code::LimitExceeded,
        format!("this cell holds {size} of text; the limit is {limit}"),
    )
    .help("split the cell, and make large data with `iota`, `random(SEED)` or a Rust cell"))
}

/// Refuses brackets nested so deeply that a recursive parser would overflow its stack.
pub fn check_nesting<'a>(
    tokens: impl IntoIterator<Item = &'a Token<'a>>,
    span: impl Fn(&Token) -> Span,
) -> Result<()> {
    let mut depth = 0usize;
    for token in tokens {
        depth = depth.saturating_add_signed(token.nesting());
        if depth > NESTING {
            return Err(too_deep().at(span(token)));
        }
    }
    Ok(())
}

/// For a cell that goes to a compiler as it stands.
pub fn check_source_nesting(source: &Arc<Source>) -> Result<()> {
    let tokens: Vec<Token> = lexer::tokens(&source.text).collect();
    check_nesting(&tokens, |token| Span::new(source, token.range()))
}

pub fn too_deep() -> Diagnostic {
    Diagnostic::error(
        Code::LimitExceeded,
        format!("this is nested more than {NESTING} levels deep"),
    )
    .help("look for brackets that are never closed, or flatten the code")
}
