//! Cells and their breakpoints. Both sides know a cell by a path made of its text's hash, where no
//! file need be.

use crate::statements;
use clbook_language::cell::{self, Cell};
use clbook_report::Source;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

pub const SEED: u32 = 0xc1b0;
/// JupyterLab shows a path as `Cell [3]` only if it holds `ipykernel_`.
pub const PREFIX: &str = "/clbook/ipykernel_style/";
pub const SUFFIX: &str = ".cl";

#[derive(Default)]
pub struct Cells {
    pub directives: Vec<&'static str>,
    sources: HashMap<String, Arc<Source>>,
    /// Only of the cells that have any.
    pub breakpoints: BTreeMap<String, Vec<usize>>,
}

fn path(text: &str) -> String {
    format!("{PREFIX}{}{SUFFIX}", murmur2::murmur2(text.as_bytes(), SEED))
}

impl Cells {
    pub fn add(&mut self, code: &str) -> String {
        self.sources.insert(path(code), Source::new("", code));
        path(code)
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        self.sources.get(path).map(|it| it.text.as_str())
    }

    /// A source has lost its carriage returns, which the front end's hash counts.
    pub fn path_of(&mut self, source: &Source) -> String {
        let known = self.sources.iter().filter(|(_, it)| it.text == source.text);
        let best = known.map(|it| it.0).max_by_key(|it| self.breakpoints.contains_key(*it));
        best.cloned().unwrap_or_else(|| self.add(&source.text))
    }

    pub fn has_breakpoints(&self) -> bool {
        !self.breakpoints.is_empty()
    }

    pub fn breakpoints_in(&self, source: &Source) -> Vec<usize> {
        let own = path(&source.text);
        let is_it = |path: &String| *path == own || self.text(path) == Some(&source.text);
        self.breakpoints.iter().filter(|it| is_it(it.0)).flat_map(|it| it.1).copied().collect()
    }

    /// Gives the line that each has moved to, if any statement follows it.
    pub fn set_breakpoints(&mut self, path: &str, lines: &[usize]) -> Vec<Option<usize>> {
        // After a restart, JupyterLab sets them again without sending the cells.
        let statements = self.sources.get(path).map(|source| self.statements(source));
        let moved = |line: &usize| match &statements {
            Some(all) => all.get(all.partition_point(|it| it < line)).copied(),
            None => Some(*line),
        };
        let moved = Vec::from_iter(lines.iter().map(moved));
        let mut kept =
            Vec::from_iter(std::iter::zip(&moved, lines).map(|(to, at)| to.unwrap_or(*at)));
        kept.sort();
        kept.dedup();
        match kept.is_empty() {
            true => self.breakpoints.remove(path),
            false => self.breakpoints.insert(path.to_owned(), kept),
        };
        moved
    }

    fn statements(&self, source: &Arc<Source>) -> Vec<usize> {
        match cell::parse(source, &self.directives) {
            Ok(Cell::Program { body, .. } | Cell::Header { body, .. }) => {
                statements::lines(&body.code)
            }
            _ => Vec::new(),
        }
    }
}
