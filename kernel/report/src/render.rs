//! Diagnostics as text, in the manner of rustc.

use crate::{Diagnostic, Severity, Span};
use annotate_snippets::renderer::{AnsiColor, Effects, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// Source lines longer than this are trimmed around the caret.
const WIDTH: usize = 120;

impl Diagnostic {
    pub fn render(&self) -> String {
        self.render_with(Renderer::plain())
    }

    /// With those ANSI colours that JupyterLab draws legibly in both of its themes.
    pub fn render_colored(&self) -> String {
        let bold = Style::new().effects(Effects::BOLD);
        let (red, blue) = (AnsiColor::Red.on_default(), AnsiColor::Blue.on_default());
        self.render_with(Renderer::styled().error(red).line_num(blue).context(blue).help(bold))
    }

    fn render_with(&self, renderer: Renderer) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(&self.message).id(self.code.name()));
        let primary = self.span.iter().map(|span| (span, &self.label, AnnotationKind::Primary));
        let related = self.related.iter().map(|(s, label)| (s, label, AnnotationKind::Context));
        let mut marks: Vec<(&Span, &String, AnnotationKind)> = primary.chain(related).collect();
        while let Some(source) = marks.first().map(|(span, ..)| &span.source) {
            let (here, elsewhere) = marks.iter().partition(|(span, ..)| span.source == *source);
            let annotations = Vec::into_iter(here).map(
                |(span, label, kind): (&Span, &String, AnnotationKind)| {
                    kind.span(span.range.clone())
                        .label((!label.is_empty()).then_some(label.as_str()))
                },
            );
            group = group
                .element(Snippet::source(&source.text).path(&source.name).annotations(annotations));
            marks = elsewhere;
        }
        group = group.elements(self.notes.iter().map(|note| Level::NOTE.message(note)));
        if !self.help.is_empty() {
            group = group.element(Level::HELP.message(&self.help));
        }
        renderer.term_width(WIDTH).render(&[group])
    }
}
