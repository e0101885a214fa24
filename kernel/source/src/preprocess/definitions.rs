//! A program's macros as they stand at each line of its cell, for the directives there.

use super::macros::Macros;
use super::words;
use clbook_language::lexer;
use clbook_report::Result;
use std::collections::BTreeMap;

/// For each name, what follows each `#define`, or `None` for an `#undef`, with its offset in the cell.
#[derive(Debug, Default)]
pub struct Definitions(BTreeMap<String, Vec<(usize, Option<String>)>>);

impl Definitions {
    pub(crate) fn add(&mut self, name: &str, offset: usize, line: Option<&str>) {
        self.0.entry(name.to_owned()).or_default().push((offset, line.map(str::to_owned)));
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// Directives run after the build wherever they stand, so one may use a macro that is defined below it.
    pub fn at(&self, name: &str, offset: usize) -> Option<&str> {
        let all = self.0.get(name)?;
        let (before, after) = all.split_at(all.partition_point(|(at, _)| *at <= offset));
        before.last().or(after.iter().find(|(_, line)| line.is_some()))?.1.as_deref()
    }

    pub fn expand(&self, text: &str, offset: usize) -> Result<String> {
        let (mut macros, mut waiting) = (Macros::default(), vec![text]);
        while let Some(text) = waiting.pop() {
            for token in lexer::tokens(text) {
                if let Some(line) = self.at(token.text, offset).filter(|_| !macros.has(token.text))
                {
                    macros.define(&Vec::from_iter(lexer::tokens(line)));
                    waiting.push(line);
                }
            }
        }
        let expanded = macros
            .expand(words(&Vec::from_iter(lexer::tokens(text))).collect())
            .map_err(|(error, _)| error)?;
        Ok(Vec::from_iter(expanded.iter().map(|word| &*word.text)).join(" "))
    }
}
