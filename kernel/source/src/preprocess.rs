//! The C preprocessor's directives. Every word that comes out knows its place in the unit.

mod macros;

use crate::{Place, Unit, constant};
use clbook_language::lexer::{self, Kind, Token};
use clbook_report::Result;
use macros::Macros;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub kind: Kind,
    pub text: Arc<str>,
    /// For a word from a macro's body, the macro's use.
    pub at: Place,
}

impl From<&Token<'_>> for Word {
    fn from(token: &Token) -> Word {
        Word { kind: token.kind, text: token.text.into(), at: token.range() }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// No branch of this `#if` has been taken yet.
    Waiting,
    Done,
}

/// The words, and the names in each `#include` that is left for the driver. `defines` are what
/// follows `-D`: `N`, `N=4` or `SQ(x)=x*x`.
pub fn preprocess(unit: &Unit, defines: &[String]) -> Result<(Vec<Word>, Vec<Place>)> {
    let mut macros = Macros::new(unit);
    for define in defines {
        let (name, body) = define.split_once('=').unwrap_or((define, "1"));
        macros.define(&lexer::tokens(&format!("{name} {body}")).collect::<Vec<_>>());
    }
    let tokens: Vec<Token> = lexer::tokens(unit.text()).collect();
    let (mut output, mut pending, mut branches) = (Vec::new(), Vec::new(), Vec::new());
    let mut includes = Vec::new();
    for line in tokens.chunk_by(|_, next| !next.starts_line) {
        let active = branches.last().is_none_or(|branch| *branch == Branch::Taken);
        if line[0].text != "#" {
            pending.extend(line.iter().filter(|_| active).map(Word::from));
            continue;
        }
        output.extend(macros.expand(std::mem::take(&mut pending))?);
        let [_, name, rest @ ..] = line else { continue };
        match name.text {
            "define" if active => macros.define(rest),
            "include" if active => {
                includes.extend(rest.first().zip(rest.last()).map(|(a, z)| a.start..z.end()))
            }
            "undef" if active => rest.iter().for_each(|name| macros.undefine(name.text)),
            "if" | "ifdef" | "ifndef" if !active => branches.push(Branch::Done),
            "if" | "ifdef" | "ifndef" => branches.push(test(&mut macros, name.text, rest)?),
            "elif" | "else" => match branches.pop() {
                Some(Branch::Waiting) => branches.push(test(&mut macros, name.text, rest)?),
                Some(_) => branches.push(Branch::Done),
                None => {}
            },
            "endif" => drop(branches.pop()),
            _ => {}
        }
    }
    output.extend(macros.expand(pending)?);
    Ok((output, includes))
}

fn test(macros: &mut Macros, directive: &str, mut rest: &[Token]) -> Result<Branch> {
    let holds = match directive {
        "else" => true,
        "ifdef" | "ifndef" => {
            rest.first().is_some_and(|name| macros.has(name.text)) == (directive == "ifdef")
        }
        _ => {
            let mut words = Vec::new();
            while let Some(token) = rest.split_off_first() {
                let mut word = Word::from(token);
                if token.text == "defined" {
                    let bracketed = rest.first().is_some_and(|next| next.text == "(");
                    let known =
                        rest.get(usize::from(bracketed)).is_some_and(|name| macros.has(name.text));
                    rest = rest.get(if bracketed { 3 } else { 1 }..).unwrap_or_default();
                    word = Word {
                        kind: Kind::Number,
                        text: u8::from(known).to_string().into(),
                        ..word
                    };
                }
                words.push(word);
            }
            constant::evaluate(&macros.expand(words)?, &|_| Some(0)).is_some_and(|value| value != 0)
        }
    };
    Ok(if holds { Branch::Taken } else { Branch::Waiting })
}
