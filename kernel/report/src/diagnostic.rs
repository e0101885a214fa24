//! What is wrong, where, and what to write instead.

use crate::{Code, Span};
use serde::Serialize;
use std::ops::{Deref, DerefMut};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// Boxed, because it is the error type of nearly every `Result` in clbook.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
pub struct Details {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    pub help: String,
    pub span: Option<Span>,
    pub label: String,
    pub related: Vec<(Span, String)>,
    pub notes: Vec<String>,
    /// For a warning: the code under which the checker tells the same mistake, with more to say.
    pub foretells: Option<Code>,
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl Diagnostic {
    pub fn new(severity: Severity, code: Code, message: impl Into<String>) -> Self {
        Diagnostic(Box::new(Details {
            severity,
            code,
            message: message.into(),
            help: String::new(),
            span: None,
            label: String::new(),
            related: Vec::new(),
            notes: Vec::new(),
            foretells: None,
        }))
    }

    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    pub fn note(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, message)
    }

    /// The error for an allocation that the system refuses.
    pub fn no_memory(what: &str, bytes: usize) -> Self {
        let size = crate::words::bytes(bytes as u64);
        Self::error(Code::LimitExceeded, format!("there is no {size} of memory for {what}"))
            .help("use smaller buffers; `%who` lists them, and `%buffer char NAME[1]` frees the one of that name")
    }

    /// The error for a name that means nothing here, with the nearest name that does.
    pub fn unknown<'a>(
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
        otherwise: &str,
    ) -> Self {
        let help = match crate::words::nearest(name, known) {
            Some(near) => format!("did you mean `{near}`?"),
            None => otherwise.to_owned(),
        };
        let name = crate::words::clip(name, 60);
        Self::error(Code::UnknownName, format!("there is no {kind} named `{name}`")).help(help)
    }

    pub fn at(mut self, span: impl Into<Option<Span>>) -> Self {
        self.span = span.into();
        self
    }

    /// Gives the diagnostic a place if it has none.
    pub fn or_at(mut self, span: impl Into<Option<Span>>) -> Self {
        self.span = self.span.take().or(span.into());
        self
    }

    /// The words beside the caret.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.0.label = label.into();
        self
    }

    pub fn also(mut self, span: impl Into<Option<Span>>, label: impl Into<String>) -> Self {
        self.related.extend(span.into().map(|span| (span, label.into())));
        self
    }

    pub fn because(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = help.into();
        self
    }

    pub fn foretelling(mut self, code: Code) -> Self {
        self.foretells = Some(code).filter(|_| !self.is_error());
        self
    }

    /// Whether one of its marks is on the line where `other` is.
    pub fn marks_line_of(&self, other: &Diagnostic) -> bool {
        let mut marked = self.span.iter().chain(self.related.iter().map(|(span, _)| span));
        other.span.as_ref().is_some_and(|at| {
            marked.any(|span| span.source == at.source && span.line() == at.line())
        })
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn line(&self) -> Option<usize> {
        self.span.as_ref().map(Span::line)
    }

    /// The one error output of a cell, which shows all of its errors and is named for the first.
    pub fn failure(diagnostics: &[Diagnostic]) -> Option<serde_json::Value> {
        let errors: Vec<&Diagnostic> = diagnostics.iter().filter(|d| d.is_error()).collect();
        let text = errors.iter().map(|d| d.render_colored()).collect::<Vec<_>>().join("\n\n");
        let (first, traceback) = (errors.first()?, text.lines().collect::<Vec<_>>());
        Some(
            serde_json::json!({ "ename": first.code.name(), "evalue": first.message, "traceback": traceback }),
        )
    }

    /// The form that graders read from a reply's metadata.
    pub fn to_json(&self) -> serde_json::Value {
        let mut related_lines: Vec<usize> = self.related.iter().map(|(s, _)| s.line()).collect();
        related_lines.sort_unstable();
        related_lines.dedup();
        serde_json::json!({
            "severity": self.severity,
            "code": self.code.name(),
            "message": self.message,
            "help": self.0.help,
            "line": self.line(),
            "related_lines": related_lines,
        })
    }
}
