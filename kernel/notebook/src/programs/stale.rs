//! Kernels whose latest text gave no kernel. To launch the older one would hide the edit.

use super::{Program, Programs};
use clbook_language::lexer::{self, Kind, Token};
use clbook_language::limits::CELL_BYTES;
use clbook_report::{Code, Diagnostic, Source, Span};
use std::sync::Arc;

const MOST_WORDS_OF_A_HEAD: usize = 1000;

pub enum Stale {
    /// Its name in a cell that failed.
    Unbuilt(Span),
    /// Its name in a program that built, with no `kernel` before it.
    Plain(Span),
}

impl Stale {
    /// `has_older` says whether a kernel of that name was ever built.
    pub(super) fn refusal(&self, name: &str, has_older: bool) -> Diagnostic {
        let (Stale::Unbuilt(span) | Stale::Plain(span)) = self;
        let cell = &span.source.name;
        let (what, help) = match self {
            Stale::Unbuilt(_) => ("failed to build", format!("mend {cell}, and run it again")),
            Stale::Plain(_) => (
                "is a plain function",
                format!("in {cell}, write `kernel void {name}`, and run it again"),
            ),
        };
        let error = match has_older {
            true => Diagnostic::error(Code::StaleKernel, format!("the latest `{name}` {what}"))
                .because("the one that was built before it is not run, since it lacks your edit"),
            false => Diagnostic::error(
                Code::UnknownName,
                format!("there is no kernel named `{name}`, since it {what}"),
            ),
        };
        error.help(help)
    }
}

impl Programs {
    /// For a cell that failed before its program could be read.
    pub fn mark_unread(&mut self, source: &Arc<Source>) {
        let is_magic = source.text.trim_start().starts_with('%');
        // In Rust, a string may go on for lines, and hold a kernel for opencl3.
        let is_code = |it: &Token| {
            is_magic || it.kind != Kind::String || it.text.len() > 1 && it.text.ends_with('"')
        };
        let text = &source.text[..source.text.floor_char_boundary(CELL_BYTES)];
        let tokens: Vec<Token> = lexer::tokens(text).take_while(is_code).collect();
        let texts: Vec<&str> = tokens.iter().map(|token| token.text).collect();
        self.mark(&texts, |index| Span::new(source, tokens[index].range()));
    }

    pub(super) fn mark_unbuilt(&mut self, program: &Program) {
        let (subject, words) = (&program.subject, &program.subject.model.words);
        let texts: Vec<&str> = words.iter().map(|word| &*word.text).collect();
        self.mark(&texts, |index| subject.span(&words[index].at));
    }

    /// A helper may share its name with another program's kernel, but one that nothing calls is no helper.
    pub(super) fn mark_plain(&mut self, program: &Program) {
        let (subject, model) = (&program.subject, &program.subject.model);
        let called: std::collections::HashSet<&str> =
            model.calls.iter().map(|call| call.name.as_str()).collect();
        for function in model.functions.iter().filter(|it| !it.is_kernel) {
            let span = subject.span(&function.at);
            let is_void = subject.unit.text()[..function.at.start].trim_end().ends_with("void");
            if is_void
                && span.source == program.piece.source
                && !called.contains(function.name.as_str())
            {
                self.stale.insert(function.name.clone(), Stale::Plain(span));
            }
        }
    }

    fn mark(&mut self, words: &[&str], span: impl Fn(usize) -> Span) {
        for index in definitions(words, |name| self.kernels.contains_key(name)) {
            self.stale.insert(words[index].to_owned(), Stale::Unbuilt(span(index)));
        }
    }
}

/// Where a text that may have any slip in it seems to define a kernel.
fn definitions(words: &[&str], is_known: impl Fn(&str) -> bool) -> Vec<usize> {
    let is_qualifier = |word: &&str| matches!(*word, "kernel" | "__kernel" | "__global__");
    let defines = |&index: &usize| {
        let (before, name, after) =
            (&words[index.saturating_sub(2)..index], words[index], &words[index + 1..]);
        let is_headed = match is_known(name) {
            true => before.last() == Some(&"void") || before.iter().any(is_qualifier),
            false => matches!(before, [first, "void"] if is_qualifier(first)),
        };
        let is_prototype = || {
            let end =
                after.iter().take(MOST_WORDS_OF_A_HEAD).position(|word| matches!(*word, ";" | "{"));
            end.is_some_and(|end| after[..=end].ends_with(&[")", ";"]))
                && after[..end.unwrap_or(0)].iter().filter(|word| **word == "(").count() == 1
        };
        is_headed && !is_prototype()
    };
    (0..words.len()).filter(defines).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn defined(text: &str) -> Vec<&str> {
        let words: Vec<&str> = lexer::tokens(text).map(|token| token.text).collect();
        definitions(&words, |name| name == "old").into_iter().map(|at| words[at]).collect()
    }

    #[test]
    fn a_definition_is_found_through_a_slip_in_its_head() {
        for head in ["kernl void old(", "kernel viod old(", "kernel old(", "__kernel void old "] {
            assert_eq!(defined(&format!("{head}global int *a) {{ a[0] = 1; }}")), ["old"]);
        }
        assert_eq!(defined("kernel void new(int n) int i = get_global_id(0); }"), ["new"]);
    }

    #[test]
    fn a_call_a_prototype_and_a_helper_define_no_kernel() {
        assert!(defined("kernel void old(int n); void helper() { old(1); }").is_empty());
    }
}
