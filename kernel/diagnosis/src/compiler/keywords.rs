//! A misspelt keyword, known by a new name that stands where only a keyword can.

use super::log::Entry;
use crate::Subject;
use clbook_language::Type;
use clbook_language::lexer::{Kind, Token};
use clbook_report::{Code, Diagnostic, words};
use clbook_source::CType;
use std::collections::HashSet;

const QUALIFIERS: &str = "kernel __kernel global __global local __local constant __constant private \
    __private const volatile restrict static inline extern typedef read_only __read_only write_only \
    __write_only read_write __read_write unsigned signed";
const TYPES: &str = "void bool size_t ptrdiff_t";
const TAGS: &str = "struct union enum";
const OTHERS: &str = "if else for while do switch case default break continue return goto sizeof \
    __attribute__ __attribute register generic __restrict __restrict__ __inline __inline__ __const";

fn among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry == word)
}

/// Only at the compiler's first error, or in a macro above it.
pub fn misspelt(subject: &Subject, lines: &[Vec<Token>], error: &Entry) -> Option<Diagnostic> {
    let (mut tokens, mut in_macro) = (Vec::new(), Vec::new());
    for line in lines {
        let is_macro = line[0].text == "#";
        if !is_macro || line.get(1).is_some_and(|name| name.text == "define") {
            tokens.extend(line);
            in_macro.resize(tokens.len(), is_macro);
        }
    }
    let compiled: HashSet<&str> = subject.model.words.iter().map(|word| &*word.text).collect();
    let (mut seen, types) = (HashSet::new(), Type::builtin_names());
    let (token, meant) = tokens.iter().enumerate().find_map(|(index, token): (_, &Token)| {
        let line = subject.unit.line_of(&token.range());
        let is_suspect = token.kind == Kind::Name
            && seen.insert(token.text)
            && line <= error.line
            && (in_macro[index] || line + 2 >= error.line)
            && compiled.contains(token.text)
            && !is_reserved(token.text);
        let place = is_suspect.then_some(Place { subject, tokens: &tokens, index })?;
        let mut fitting = place.statements(error);
        // These places suit a call or a variable too, so a looser likeness means little.
        fitting.retain(|word| words::differ_by_a_slip(token.text, word));
        fitting.extend(place.declaring(&types));
        Some((token, words::nearest(token.text, fitting)?))
    })?;
    let error = Diagnostic::error(Code::CompileError, format!("`{}` is not declared", token.text));
    Some(error.at(subject.span(&token.range())).help(format!("did you mean `{meant}`?")))
}

pub fn is_reserved(word: &str) -> bool {
    CType::builtin(word).is_some()
        || [QUALIFIERS, TAGS, OTHERS].iter().any(|list| among(list, word))
}

struct Place<'a> {
    subject: &'a Subject,
    tokens: &'a [Token<'a>],
    index: usize,
}

impl<'a> Place<'a> {
    fn token(&self, ahead: isize) -> Option<&Token<'a>> {
        self.tokens.get(self.index.checked_add_signed(ahead)?)
    }

    fn text(&self, ahead: isize) -> &'a str {
        self.token(ahead).map_or(";", |token| token.text)
    }

    fn is_name(&self, ahead: isize) -> bool {
        self.token(ahead).is_some_and(|token| token.kind == Kind::Name)
    }

    fn is_type(&self, ahead: isize) -> bool {
        let name = self.text(ahead);
        CType::builtin(name).is_some() || self.subject.model.types.contains_key(name)
    }

    /// The words of statements and expressions that could stand here.
    fn statements(&self, error: &Entry) -> Vec<&'a str> {
        let (before, after) = (self.text(-1), self.text(1));
        let begins = matches!(before, ";" | "{" | "}" | ")" | ":" | "else" | "do");
        let is_assigned = after.ends_with('=') || matches!(after, "[" | "." | "->" | "++" | "--");
        let group = self.group();
        let beyond = group.len() as isize + 1;
        let governs = self.is_name(beyond) || matches!(self.text(beyond), "{" | "*" | "++" | "--");
        let has_clauses = group.iter().any(|token| token.text == ";");
        let fits = [
            ("if while switch", begins && after == "(" && governs && !has_clauses),
            ("for", has_clauses),
            ("while", before == "}" && error.message.contains("'while'")),
            ("else", matches!(before, ";" | "}") && (after == "{" || self.is_name(1))),
            ("do", begins && after == "{"),
            ("break continue", begins && after == ";"),
            ("return", begins && !is_assigned),
            ("case", begins && (1..5).any(|ahead| self.text(ahead) == ":")),
            ("sizeof", after == "(" && !begins && !self.is_type(-1)),
            ("__attribute__", after == "(" && self.text(2) == "("),
        ];
        fits.into_iter().filter(|(_, fits)| *fits).flat_map(|(words, _)| words.split(' ')).collect()
    }

    /// The parentheses that follow, with what they hold.
    fn group(&self) -> &[Token<'a>] {
        let (rest, mut depth) = (&self.tokens[self.index + 1..], 0);
        let closes = |token: &Token| {
            depth += token.nesting();
            depth == 0
        };
        let end = (self.text(1) == "(").then(|| rest.iter().position(closes)).flatten();
        &rest[..end.map_or(0, |end| end + 1)]
    }

    /// The words of declarations that could stand here.
    fn declaring(&self, types: &'a [String]) -> Vec<&'a str> {
        let (before, after) = (self.text(-1), self.text(1));
        // A name at the end of its line more likely lacks a `;`.
        let leads = self.is_name(1) && self.token(1).is_some_and(|next| !next.starts_line);
        let is_pointee = after == "*" && (among(QUALIFIERS, before) || self.is_type(-1));
        let is_typed = self.is_type(-1) && !matches!(before, "long" | "short");
        let type_follows = self.is_type(1) || among(QUALIFIERS, after) || among(TAGS, after);
        // Between two types stands a variable that lacks its `,`.
        if among(TAGS, before) || before == "define" || self.is_type(-1) && type_follows {
            return Vec::new();
        }
        let mut words = Vec::new();
        if leads || is_pointee {
            words.extend(QUALIFIERS.split_whitespace());
        }
        if (leads || is_pointee) && !is_typed {
            words.extend(types.iter().map(String::as_str).chain(TYPES.split(' ')));
            words.extend(self.subject.model.types.keys().map(String::as_str));
        }
        if (leads || after == "{") && !is_typed {
            words.extend(TAGS.split(' '));
        }
        words
    }
}
