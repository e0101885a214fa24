//! Putting each header's text in the place of its `#include`.

use super::{Include, Piece, Place, Run};
use crate::preprocess::{Definitions, State, words};
use clbook_language::lexer::{self, Token};
use clbook_language::limits;
use clbook_report::{Code, Diagnostic, Result, Span};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

const MOST_BYTES: usize = 2 * limits::CELL_BYTES;

pub struct Splicer<'a> {
    find: &'a dyn Fn(&Include) -> Option<Piece>,
    pub state: State<'a>,
    pub text: String,
    pub runs: Vec<Run>,
    pub headers: BTreeMap<Include, Option<Arc<Piece>>>,
    /// From each offset of the main piece on, whether its lines are skipped.
    pub skipped: Vec<(usize, bool)>,
    pub definitions: Definitions,
    /// Of the line of the main piece that is being followed.
    offset: usize,
    open: Vec<String>,
    /// The headers with `#pragma once`, and whether each is sure to have been read.
    only_once: HashMap<String, bool>,
}

impl<'a> Splicer<'a> {
    pub fn new(find: &'a dyn Fn(&Include) -> Option<Piece>, state: State<'a>) -> Self {
        let (text, runs, headers, skipped, definitions, open, only_once) = Default::default();
        Splicer {
            find,
            state,
            text,
            runs,
            headers,
            skipped,
            definitions,
            offset: 0,
            open,
            only_once,
        }
    }

    pub fn add(&mut self, piece: &Piece) -> Result<()> {
        let tokens: Vec<Token> = lexer::tokens(&piece.code).collect();
        limits::check_nesting(&tokens, |token| Span::new(&piece.source, token.range()))?;
        let placed = |(error, at): (Diagnostic, Place)| error.at(Span::new(&piece.source, at));
        let (mut copied, is_sure, mut is_guarded) = (0, self.state.is_unconditional(), false);
        let lines = tokens.chunk_by(|_, next| !next.starts_line);
        for line in lines.filter(|line| line[0].text == "#") {
            let range = line[0].start..line[line.len() - 1].end();
            let texts: Vec<&str> = line.iter().take(3).map(|token| token.text).collect();
            if self.open.is_empty() {
                self.offset = range.start;
            }
            if let ["define" | "undef", name] = texts[1..]
                && self.state.is_active()
            {
                if self.state.fixed.iter().any(|it| it == name) {
                    self.copy(piece, std::mem::replace(&mut copied, range.end)..range.start)?;
                    continue;
                }
                let line = (texts[1] == "define").then(|| &piece.code[line[2].start..range.end]);
                self.definitions.add(name, self.offset, line);
            }
            match texts[1..] {
                ["pragma", "once"] => {
                    self.copy(piece, std::mem::replace(&mut copied, range.end)..range.start)?;
                    is_guarded = is_guarded || self.guard(is_sure);
                }
                ["include", first] => {
                    let name = match first.starts_with(['"', '<']) {
                        true => piece.code[line[2].start..range.end].to_owned(),
                        false => self.computed(&line[2..]).map_err(placed)?,
                    };
                    let Some(header) = self.header(&name) else { continue };
                    self.copy(piece, std::mem::replace(&mut copied, range.end)..range.start)?;
                    self.include(&header)
                        .map_err(|error| error.or_at(Span::new(&piece.source, range)))?;
                }
                _ => {
                    self.state.follow(line).map_err(placed)?;
                    if self.open.is_empty() {
                        self.skipped.push((range.end, self.state.is_skipped()));
                    }
                }
            }
        }
        self.copy(piece, copied..piece.code.len())?;
        self.text.push_str(if is_guarded { "\n#endif\n" } else { "\n" });
        Ok(())
    }

    /// The name, with its marks, that the macros of `#include H` make.
    fn computed(&mut self, tokens: &[Token]) -> Result<String, (Diagnostic, Place)> {
        let expanded = self.state.macros.expand(words(tokens).collect())?;
        Ok(expanded.iter().map(|word| &*word.text).collect())
    }

    fn header(&mut self, marked: &str) -> Option<Arc<Piece>> {
        let name = marked.strip_prefix(['"', '<'])?.trim_end_matches(['"', '>']).to_owned();
        let from = self.open.last().filter(|_| marked.starts_with('"')).cloned();
        let entry = self.headers.entry(Include { name, from });
        entry.or_insert_with_key(|include| (self.find)(include).map(Arc::new)).clone()
    }

    /// Stands for `#pragma once`. Under an `#if`, only the compiler knows for sure which copy of a
    /// header counts, so this opens a guard, and says that it did.
    fn guard(&mut self, is_sure: bool) -> bool {
        let Some(name) = self.open.last() else { return false };
        let is_first = self.only_once.insert(name.clone(), is_sure).is_none();
        let needs_guard = !(is_sure && is_first);
        if needs_guard {
            let hex: String = name.bytes().map(|byte| format!("{byte:02x}")).collect();
            self.text.push_str(&format!("#ifndef CLBOOK_ONCE_{hex}\n#define CLBOOK_ONCE_{hex}"));
        }
        needs_guard
    }

    fn include(&mut self, header: &Piece) -> Result<()> {
        let name = &header.source.name;
        // Inside itself, a guarded header would be empty.
        if self.open.contains(name) || self.only_once.get(name) == Some(&true) {
            return Ok(());
        }
        if self.open.len() >= limits::NESTING {
            return Err(limits::too_deep());
        }
        self.open.push(name.clone());
        self.add(header)?;
        self.open.pop();
        Ok(())
    }

    fn copy(&mut self, piece: &Piece, range: Place) -> Result<()> {
        if self.text.len() + range.len() > MOST_BYTES {
            let limit = clbook_report::words::bytes(MOST_BYTES as u64);
            return Err(Diagnostic::error(
                Code::LimitExceeded,
                format!("with its headers, this program is over {limit}"),
            )
            .help("put `#pragma once` at the top of each header"));
        }
        self.runs.push(Run {
            start: self.text.len(),
            source: piece.source.clone(),
            offset: range.start,
        });
        self.text.push_str(&piece.code[range]);
        Ok(())
    }
}
