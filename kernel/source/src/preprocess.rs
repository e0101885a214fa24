//! The C preprocessor. Every word that comes out knows its place in the unit.

mod definitions;
mod macros;
mod state;

pub use definitions::Definitions;
pub use state::{Defines, State};

use crate::{Place, Word};
use clbook_language::lexer::{self, Token};

pub fn words(tokens: &[Token]) -> impl Iterator<Item = Word> {
    tokens.iter().enumerate().map(|(index, token)| Word {
        kind: token.kind,
        text: token.text.into(),
        at: token.range(),
        is_spaced: index == 0 || tokens[index - 1].end() < token.start,
    })
}

pub struct Preprocessed {
    pub words: Vec<Word>,
    /// The names in each `#include` that is left for the driver.
    pub includes: Vec<Place>,
    pub decided: Vec<(Place, bool)>,
}

pub fn preprocess(text: &str, defines: &Defines) -> Result<Preprocessed, macros::Fault> {
    let mut state = State::new(defines);
    let tokens: Vec<Token> = lexer::tokens(text).collect();
    let (mut output, mut pending, mut includes) = (Vec::new(), Vec::new(), Vec::new());
    for line in tokens.chunk_by(|_, next| !next.starts_line) {
        if line[0].text != "#" {
            pending.extend(words(line).filter(|_| state.is_active()));
            continue;
        }
        output.extend(state.macros.expand(std::mem::take(&mut pending))?);
        if let [_, name, first, ..] = line
            && name.text == "include"
            && state.is_active()
        {
            includes.push(first.start..line[line.len() - 1].end());
        }
        state.follow(line)?;
    }
    output.extend(state.macros.expand(pending)?);
    Ok(Preprocessed { words: output, includes, decided: state.decided })
}
