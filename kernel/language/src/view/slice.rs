//! `3`, or `2:6` with either end left out. As in Python, `-1` is the last, and an end may lie beyond it.

use crate::Parser;
use clbook_report::{Code, Diagnostic, Result, Span, words};
use std::ops::Range;

#[derive(Clone)]
pub struct Slice {
    start: i128,
    /// `None` for one index.
    end: Option<i128>,
    pub(super) span: Span,
}

impl Slice {
    /// Those of so many sides at most. `[1, 2]` is `[1][2]`.
    pub(crate) fn parse_all(parser: &mut Parser, most: usize) -> Result<Vec<Slice>> {
        let (mut slices, mut is_open) = (Vec::new(), false);
        while is_open || slices.len() < most && parser.eat("[") {
            slices.push(Slice::parse(parser)?);
            is_open = slices.len() < most && parser.eat(",");
            if !is_open {
                parser.expect("]")?;
            }
        }
        Ok(slices)
    }

    fn parse(parser: &mut Parser) -> Result<Slice> {
        let at = parser.here();
        // Only a sign that is written counts from the end: `t - 1` may be negative by mistake.
        let place = |parser: &mut Parser| match parser.peek(0) {
            "-" => parser.whole("an index").map(|(n, _)| n),
            _ => parser.count("an index").map(|n| n as i128),
        };
        let start = if parser.peek(0) == ":" { 0 } else { place(parser)? };
        let end = match parser.eat(":") {
            false => None,
            true if ["]", ","].contains(&parser.peek(0)) => Some(i128::MAX),
            true => Some(place(parser)?),
        };
        Ok(Slice { start, end, span: parser.since(&at) })
    }

    pub(super) fn is_index(&self) -> bool {
        self.end.is_none()
    }

    pub(super) fn within(&self, length: usize, noun: &str) -> Result<Range<usize>> {
        let placed = |n: i128| if n < 0 { n + length as i128 } else { n };
        let (start, end) =
            (placed(self.start), self.end.map_or(placed(self.start).saturating_add(1), placed));
        let [start, end] = [start, end].map(|n| n.clamp(0, length as i128) as usize);
        if start < end {
            return Ok(start..end);
        }
        let message = format!(
            "`{}` picks none of the {}",
            words::clip(self.span.text(), 40),
            words::count(length, noun)
        );
        Err(Diagnostic::error(Code::BadValue, message).at(self.span.clone()).help(format!(
            "`START:END` runs from START up to but not including END, within 0:{length}"
        )))
    }
}
