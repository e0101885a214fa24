//! Macro definitions and their expansion.

use super::Word;
use crate::Place;
use clbook_language::lexer::{self, Kind, Token};
use clbook_language::limits;
use clbook_report::{Code, Diagnostic, words};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

/// Macros can double a program at every level. This bounds the words that they may produce.
const MOST_WORDS: usize = 2_000_000;

/// A limit that was exceeded, and where.
pub type Fault = (Diagnostic, Place);
type Result<T> = std::result::Result<T, Fault>;

struct Macro {
    parameters: Option<Vec<Arc<str>>>,
    variadic: bool,
    body: Vec<Word>,
}

/// A word, and the macros that made it, which it must not call again.
#[derive(Clone)]
struct Marked(Word, Rc<[Arc<str>]>);

#[derive(Default)]
pub struct Macros {
    table: HashMap<Arc<str>, Rc<Macro>>,
    produced: usize,
}

impl Macros {
    pub fn has(&self, name: &str) -> bool {
        self.table.contains_key(name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.table.remove(name);
    }

    /// `line` is what follows `#define`.
    pub fn define(&mut self, line: &[Token]) {
        let [name, rest @ ..] = line else { return };
        let takes_arguments =
            rest.first().is_some_and(|next| next.text == "(" && next.start == name.end());
        let close = rest.iter().position(|token| token.text == ")").filter(|_| takes_arguments);
        let (head, body) = rest.split_at(close.map_or(0, |close| close + 1));
        let parameter = |piece: &[Token]| match piece.first()?.text {
            "..." => Some("__VA_ARGS__".into()),
            name => Some(name.into()),
        };
        let parameters = close
            .map(|close| head[1..close].split(|t| t.text == ",").filter_map(parameter).collect());
        let variadic = head.iter().any(|token| token.text == "...");
        let body = super::words(body).collect();
        self.table.insert(name.text.into(), Rc::new(Macro { parameters, variadic, body }));
    }

    pub fn expand(&mut self, words: Vec<Word>) -> Result<Vec<Word>> {
        let none: Rc<[Arc<str>]> = Rc::new([]);
        let marked = words.into_iter().map(|word| Marked(word, none.clone())).collect();
        Ok(self.rescan(marked, 0)?.into_iter().map(|marked| marked.0).collect())
    }

    fn rescan(&mut self, mut input: Vec<Marked>, depth: usize) -> Result<Vec<Marked>> {
        input.reverse();
        let mut output = Vec::new();
        while let Some(Marked(word, makers)) = input.pop() {
            let found =
                self.table.get(&word.text).filter(|_| !makers.contains(&word.text)).cloned();
            let called = input.last().is_some_and(|next| &*next.0.text == "(");
            let Some(found) = found.filter(|found| called || found.parameters.is_none()) else {
                output.push(Marked(word, makers));
                continue;
            };
            if depth.max(makers.len()) > limits::NESTING {
                return Err((limits::too_deep(), word.at));
            }
            let (arguments, end) = take_arguments(&found, &mut input);
            let at = word.at.start..end.max(word.at.end);
            let makers = makers.iter().cloned().chain([word.text]).collect();
            let mut body = self.substitute(&found, &arguments, &at, &makers, depth)?;
            body.iter_mut().take(1).for_each(|first| first.0.is_spaced = word.is_spaced);
            input.extend(body.into_iter().rev());
        }
        Ok(output)
    }

    fn substitute(
        &mut self,
        found: &Macro,
        arguments: &[Vec<Marked>],
        at: &Place,
        makers: &Rc<[Arc<str>]>,
        depth: usize,
    ) -> Result<Vec<Marked>> {
        let made = |kind, text: Arc<str>| {
            Marked(Word { kind, text, at: at.clone(), is_spaced: false }, makers.clone())
        };
        let argument = |word: &Word| {
            let index = found.parameters.as_ref()?.iter().position(|name| *name == word.text)?;
            Some(arguments.get(index).map_or(&[][..], Vec::as_slice))
        };
        let (mut output, mut rest) = (Vec::<Marked>::new(), found.body.as_slice());
        let (mut pasting, mut left_is_empty) = (false, false);
        while let Some(word) = rest.split_off_first() {
            if &*word.text == "##" {
                pasting = true;
                continue;
            }
            let quoted = rest.first().filter(|_| &*word.text == "#").and_then(argument);
            // Paid for before it is copied, or expanded at yet another level.
            let paid = quoted.or(argument(word)).map_or(0, <[_]>::len).max(1);
            self.spend(paid, at)?;
            let mut piece = match (quoted, argument(word)) {
                (Some(words), _) => {
                    rest = &rest[1..];
                    self.spend(words.iter().map(|marked| marked.0.text.len()).sum(), at)?;
                    let spelt = |Marked(word, _): &Marked| {
                        format!("{}{}", if word.is_spaced { " " } else { "" }, word.text)
                    };
                    let text: String = words.iter().map(spelt).collect();
                    let text = text.trim_start().replace('\\', "\\\\").replace('"', "\\\"");
                    vec![made(Kind::String, format!("\"{text}\"").into())]
                }
                (_, Some(words))
                    if pasting || rest.first().is_some_and(|next| &*next.text == "##") =>
                {
                    words.to_vec()
                }
                (_, Some(words)) => {
                    let expanded = self.rescan(words.to_vec(), depth + 1)?.into_iter();
                    // A name that was refused once stays refused; others take this macro's mark.
                    let mark = |m: Marked| {
                        if m.1.contains(&m.0.text) { m } else { Marked(m.0, makers.clone()) }
                    };
                    expanded.map(mark).collect()
                }
                _ => vec![made(word.kind, word.text.clone())],
            };
            self.spend(piece.len().saturating_sub(paid), at)?;
            piece.iter_mut().take(1).for_each(|first| first.0.is_spaced = word.is_spaced);
            let piece_is_empty = piece.is_empty();
            if pasting
                && !left_is_empty
                && let Some(left) = output.pop()
            {
                match (&*left.0.text, piece.first_mut()) {
                    // `, ## __VA_ARGS__` drops its comma when there are no more arguments.
                    (",", None) => {}
                    (",", _) | (_, None) => output.push(left),
                    (left, Some(right)) => {
                        let text = format!("{left}{}", right.0.text);
                        self.spend(text.len(), at)?;
                        let kind =
                            lexer::tokens(&text).next().map_or(Kind::Stray, |token| token.kind);
                        *right = made(kind, text.into());
                    }
                }
            }
            left_is_empty = piece_is_empty && (left_is_empty || !pasting);
            pasting = false;
            output.extend(piece);
        }
        Ok(output)
    }

    fn spend(&mut self, words: usize, at: &Place) -> Result<()> {
        self.produced += words;
        if self.produced <= MOST_WORDS {
            return Ok(());
        }
        let message =
            format!("macros expand this program by more than {} tokens", words::number(MOST_WORDS));
        let error = Diagnostic::error(Code::LimitExceeded, message);
        Err((error.help("use a loop or a function instead"), at.clone()))
    }
}

/// Takes a call's arguments from the reversed `input`, and tells where the call ends.
fn take_arguments(found: &Macro, input: &mut Vec<Marked>) -> (Vec<Vec<Marked>>, usize) {
    let Some(parameters) = &found.parameters else { return (Vec::new(), 0) };
    let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
    input.pop();
    while let Some(next) = input.pop() {
        let in_tail = found.variadic && arguments.len() + 1 == parameters.len();
        match &*next.0.text {
            ")" if depth == 0 => {
                arguments.push(current);
                return (arguments, next.0.at.end);
            }
            "," if depth == 0 && !in_tail => arguments.push(std::mem::take(&mut current)),
            text => {
                depth += i32::from(text == "(") - i32::from(text == ")");
                current.push(next);
            }
        }
    }
    (arguments, 0)
}
