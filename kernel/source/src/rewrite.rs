//! A program's text, changed for another reader. Lines keep their numbers.

use crate::{Model, Unit, Word};
use clbook_language::lexer::{self, Token};
use std::collections::HashSet;
use std::ops::Range;

/// One argument of a call.
pub struct Operand {
    pub text: String,
    /// The text between the quotation marks, if it is a string literal.
    pub literal: Option<String>,
}

/// With each `#if` that asks about the driver's macros answered, so that any compiler takes the
/// branches that the driver's does.
pub fn settle_conditions(unit: &Unit, model: &Model) -> String {
    let (text, mut output, mut copied) = (unit.text(), String::new(), 0);
    for (at, holds) in &model.decided {
        let word = if text[at.start..].starts_with("elif") { "elif" } else { "if" };
        let lines = "\n".repeat(text[at.clone()].matches('\n').count());
        output += &format!("{}{word} {}{lines}", &text[copied..at.start], u8::from(*holds));
        copied = at.end;
    }
    output + &text[copied..]
}

/// Replaces the calls of one function. Each macro use that holds part of one is written out.
pub fn replace_calls(
    unit: &Unit,
    model: &Model,
    function: &str,
    new: &dyn Fn(Vec<Operand>) -> String,
) -> String {
    let (text, words) = (unit.text(), model.words.as_slice());
    let tokens: Vec<Token> = lexer::tokens(text).collect();
    let definitions = tokens.windows(3).filter(|it| it[0].text == "#" && it[1].text == "define");
    let macros: HashSet<&str> = definitions.map(|it| it[2].text).collect();
    let speller = Speller { function, new };
    let (mut output, mut copied) = (String::new(), 0);
    for run in runs(words, function) {
        let run = &words[run];
        // The compiler would expand a macro that names itself a second time.
        if run.iter().any(|word| macros.contains(&*word.text)) {
            continue;
        }
        let places = || run.iter().map(|word| &word.at);
        let start = places().map(|at| at.start).min().unwrap_or(copied);
        let end = places().map(|at| at.end).max().unwrap_or(copied);
        let old = text.get(start..end).filter(|old| start >= copied && is_whole(old));
        let Some(old) = old else { continue };
        output.push_str(&text[copied..start]);
        output.push_str(&speller.spell(run));
        for line in old.split('\n').skip(1) {
            output.push('\n');
            output.push_str(if line.trim_start().starts_with('#') { line } else { "" });
        }
        copied = end;
    }
    output + &text[copied..]
}

/// False for a stretch that begins or ends inside the brackets of a macro's use.
fn is_whole(text: &str) -> bool {
    let step = |token: Token| isize::from(token.text == "(") - isize::from(token.text == ")");
    lexer::tokens(text).map(step).sum::<isize>() == 0
}

/// The shortest stretches of words that hold whole calls and come from whole stretches of text.
fn runs(words: &[Word], function: &str) -> Vec<Range<usize>> {
    let mut least_start = vec![usize::MAX; words.len() + 1];
    for (index, word) in words.iter().enumerate().rev() {
        least_start[index] = least_start[index + 1].min(word.at.start);
    }
    let (mut found, mut start, mut reach, mut call_end, mut depth) = (Vec::new(), 0, 0, 0, 0);
    for (index, word) in words.iter().enumerate() {
        // At file scope it can only be a declaration.
        if depth > 0 && index >= call_end {
            call_end = call(&words[index..], function).map_or(call_end, |(_, len)| index + len);
        }
        depth += i32::from(&*word.text == "{") - i32::from(&*word.text == "}");
        reach = reach.max(word.at.end);
        if index + 1 >= call_end && least_start[index + 1] >= reach {
            found.extend((call_end > start).then_some(start..index + 1));
            start = index + 1;
        }
    }
    found
}

/// The arguments and the length of the call that the words begin with.
fn call<'a>(words: &'a [Word], function: &str) -> Option<(Vec<&'a [Word]>, usize)> {
    if &*words[0].text != function || &*words.get(1)?.text != "(" {
        return None;
    }
    let (mut arguments, mut start, mut depth) = (Vec::new(), 2, 0);
    for (index, word) in words.iter().enumerate().skip(1) {
        depth += lexer::nesting(&word.text);
        if depth == 0 || depth == 1 && &*word.text == "," {
            arguments.push(&words[std::mem::replace(&mut start, index + 1)..index]);
        }
        if depth == 0 {
            return Some((arguments, index + 1));
        }
    }
    None
}

struct Speller<'a> {
    function: &'a str,
    new: &'a dyn Fn(Vec<Operand>) -> String,
}

impl Speller<'_> {
    fn spell(&self, mut words: &[Word]) -> String {
        let mut text = String::from(" ");
        while let Some(word) = words.first() {
            let (piece, length) = match call(words, self.function) {
                Some((arguments, length)) => {
                    ((self.new)(arguments.iter().map(|it| self.operand(it)).collect()), length)
                }
                None => (word.text.to_string(), 1),
            };
            text = text + &piece + " ";
            words = &words[length..];
        }
        text
    }

    fn operand(&self, words: &[Word]) -> Operand {
        let parts = words.iter().map(|word| word.text.strip_prefix('"')?.strip_suffix('"'));
        Operand { text: self.spell(words), literal: parts.collect() }
    }
}
