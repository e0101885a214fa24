//! A program as it was typed, before its macros are expanded.

use crate::Unit;
use crate::preprocess::State;
use clbook_language::lexer::{self, Token};

impl Unit {
    /// The tokens of each line that no `#if` leaves out, the preprocessor's own lines among them.
    pub fn written_lines(&self) -> Vec<Vec<Token<'_>>> {
        let mut state = State::new(&self.defines);
        let tokens: Vec<Token> = lexer::tokens(self.text()).collect();
        let counts = |line: &&[Token]| {
            let is_active = state.is_active();
            (line[0].text != "#" || state.follow(line).is_ok()) && is_active
        };
        tokens.chunk_by(|_, next| !next.starts_line).filter(counts).map(<[_]>::to_vec).collect()
    }
}
