//! A cell's text and places in it.

use std::ops::Range;
use std::sync::Arc;

/// The text of a cell or header, with the name that diagnostics call it by.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
}

impl Source {
    /// Drops a byte order mark and turns every line ending into `\n`.
    pub fn new(name: impl Into<String>, text: &str) -> Arc<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let after_newlines = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(after_newlines).collect();
        Arc::new(Source { name: name.into(), text, line_starts })
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// The line, counting from 1, that holds a byte.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The bytes of a line without its newline. A line out of range stands for the nearest.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let index = line.clamp(1, self.line_count()) - 1;
        let end = self.line_starts.get(index + 1).map_or(self.text.len(), |next| next - 1);
        self.line_starts[index]..end
    }

    pub fn line(&self, line: usize) -> &str {
        &self.text[self.line_range(line)]
    }
}

/// A stretch of one line of a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    /// The range is cut to its first line and widened to whole characters.
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        let start = source.text.floor_char_boundary(range.start);
        let line_end = source.line_range(source.line_of(start)).end;
        let end = source.text.ceil_char_boundary(range.end.clamp(start, line_end));
        Span { source: source.clone(), range: start..end }
    }

    /// A whole line, less the blanks around it.
    pub fn of_line(source: &Arc<Source>, line: usize) -> Self {
        let (range, text) = (source.line_range(line), source.line(line));
        let start = range.end - text.trim_start().len();
        Span::new(source, start..start + text.trim().len())
    }

    pub fn line(&self) -> usize {
        self.source.line_of(self.range.start)
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }
}
