//! `cl::show`, which is a `%show` with its words in a string.

use crate::operands::VIEWS;
use crate::running::Running;
use crate::{Notebook, directives};
use clbook_language::cell::{self, Cell};
use clbook_language::{Number, lexer};
use clbook_report::{Code, Diagnostic, Result, Source, Span, words};
use std::collections::HashMap;

/// Those of one cell. To `as animation`, the calls from one line are the rounds of a loop.
#[derive(Default)]
pub struct Shows {
    /// How many each line has made, by its offset.
    calls: HashMap<usize, i128>,
}

impl Shows {
    pub fn show(
        &mut self,
        notebook: &mut Notebook,
        text: &str,
        call: &Option<Span>,
        running: &mut Running,
    ) -> Result<()> {
        let line = directive(text)?;
        let shown =
            directives::read(notebook, &line, &VIEWS, running).and_then(|(views, mut options)| {
                // An animation is gathered under the place of its options.
                options.span = call.clone().unwrap_or(line.span());
                let calls = self.calls.entry(options.span.range.start).or_default();
                if views.iter().all(|(view, _)| view.layers.len() == 1) {
                    running.round.push(("frame".to_owned(), Number::Int(*calls)));
                }
                *calls += 1;
                directives::show::run(notebook, views, &options, running)
            });
        running.round.clear();
        shown.map_err(|error| moved(error, call))
    }
}

fn directive(text: &str) -> Result<cell::Directive> {
    // On one line, no part of it can be another directive.
    let line = text.replace(['\n', '\r'], " ");
    let line = line.trim().strip_prefix("%show ").unwrap_or(&line);
    let source = Source::new("the text for `cl::show`", &format!("%show {line}"));
    match cell::parse(&source, &["show"])? {
        Cell::Directives(mut lines) if lexer::tokens(line).next().is_some() => Ok(lines.remove(0)),
        _ => Err(Diagnostic::error(Code::DirectiveSyntax, "this names no buffer to show")
            .help("pass `&buffer`, or a string such as `\"m as heatmap\"`")),
    }
}

/// From the text to the call, where that is known.
fn moved(mut error: Diagnostic, call: &Option<Span>) -> Diagnostic {
    if let (Some(call), Some(part)) = (call, error.span.clone()) {
        if error.label.is_empty() && !part.text().is_empty() {
            error.label = format!("at `{}`", words::clip(part.text(), 40));
        }
        error.span = Some(call.clone());
    }
    error
}
