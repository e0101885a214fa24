//! The names in a piece of C or C++, and where each is declared.
//!
//! The text is half typed, so this goes by neighbouring tokens and parses nothing. It expands no
//! macro either, which keeps its time in step with the length of the cell.

use super::Entry;
use clbook_language::lexer::{self, Kind, Token};
use clbook_report::words;
use clbook_source::{CType, Space};
use std::collections::{BTreeMap, HashSet};

/// A name after one of these is being used.
const USES: [&str; 12] = [
    "return", "else", "case", "goto", "do", "new", "if", "ifdef", "ifndef", "undef", "pragma",
    "throw",
];
const TAGS: [&str; 4] = ["struct", "union", "enum", "class"];
/// No more of a declaration than this is looked at or shown.
const MOST_TOKENS: usize = 120;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Kernel,
    Function,
    Variable,
    Member,
    Type,
    Macro,
    /// No declaration was found.
    Unknown,
}

#[derive(Clone, Copy)]
struct Declaration {
    role: Role,
    /// The indices of its first token and of its name.
    start: usize,
    name: usize,
}

pub struct Declared<'a> {
    code: &'a str,
    tokens: Vec<Token<'a>>,
    /// By name and by whether it is a member's.
    found: BTreeMap<(&'a str, bool), Declaration>,
}

/// What is known of the code within one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The index of the first token of the statement or parameter.
    start: usize,
    is_record: bool,
    in_parentheses: bool,
    /// The statement has declared a name, so a comma leads to another.
    declaring: bool,
    /// The statement has defined a struct.
    after_record: bool,
}

impl<'a> Declared<'a> {
    /// Where a name is declared more than once, the last declaration before `cursor` counts.
    pub fn new(code: &'a str, cursor: usize) -> Self {
        let tokens: Vec<Token> = lexer::tokens(code).collect();
        let mut declared = Declared { code, tokens, found: BTreeMap::new() };
        let (mut level, mut outer, mut types) = (Level::default(), Vec::new(), HashSet::new());
        let mut in_preprocessor = false;
        for index in 0..declared.tokens.len() {
            let token = declared.tokens[index];
            if token.starts_line && (in_preprocessor || token.text == "#") {
                level = Level { start: index, declaring: false, ..level };
                in_preprocessor = token.text == "#";
            }
            if token.kind == Kind::Name {
                let role = match in_preprocessor {
                    true if declared.text(index, -1) == "define" => Role::Macro,
                    true => continue,
                    false => declared.role(index, level, &types),
                };
                level.declaring |= role != Role::Unknown;
                types.extend((role == Role::Type).then_some(token.text));
                declared.add(Declaration { role, start: level.start, name: index }, cursor);
            } else if token.nesting() > 0 {
                let tagged =
                    [-1, -2].iter().any(|back| TAGS.contains(&declared.text(index, *back)));
                let (is_record, in_parentheses) = (token.text == "{" && tagged, token.text == "(");
                let inner =
                    Level { start: index + 1, is_record, in_parentheses, ..Level::default() };
                outer.push(std::mem::replace(&mut level, inner));
            } else if token.nesting() < 0 {
                let was_record = level.is_record;
                level = outer.pop().unwrap_or_default();
                level.after_record |= was_record;
                if token.text == "}" && !was_record && declared.text(index, 1) != "," {
                    level = level.anew(index + 1);
                }
            } else if token.text == ";"
                || token.text == "," && level.in_parentheses && !level.is_loop(&declared)
            {
                level = level.anew(index + 1);
            }
        }
        declared
    }

    fn text(&self, index: usize, offset: isize) -> &'a str {
        let token = index.checked_add_signed(offset).and_then(|index| self.tokens.get(index));
        token.map_or("", |token| token.text)
    }

    fn role(&self, index: usize, level: Level, types: &HashSet<&str>) -> Role {
        let is_name = |text: &str| text.starts_with(|c: char| c.is_alphabetic() || c == '_');
        let is_type = |text: &str| CType::builtin(text).is_some() || types.contains(text);
        let stars = (1..4).take_while(|back| matches!(self.text(index, -*back), "*" | "&")).count();
        let (previous, next) = (self.text(index, -1 - stars as isize), self.text(index, 1));
        if TAGS.contains(&previous) {
            return if next == "{" { Role::Type } else { Role::Unknown };
        }
        let qualified = Space::named(self.text(index, -2 - stars as isize)).is_some();
        let declares = match previous {
            _ if is_name(next) || next == "::" || next == "<" || next == "*" => false,
            _ if CType::builtin(self.text(index, 0)).is_some() => false,
            _ if TAGS.contains(&self.text(index, 0)) => false,
            "," => level.declaring,
            "}" => level.after_record,
            ">" => matches!(next, "(" | "{") && !level.in_parentheses && !level.declaring,
            _ if stars > 0 => is_type(previous) || qualified || previous == "auto",
            _ => is_name(previous) && !USES.contains(&previous) && index > level.start,
        };
        let mut statement = self.tokens[level.start.min(index)..index].iter().take(MOST_TOKENS);
        match next {
            _ if !declares || self.text(index, 0) == "__attribute__" => Role::Unknown,
            _ if self.text(level.start, 0) == "typedef" => Role::Type,
            _ if level.is_record => Role::Member,
            "(" if statement.any(|token| matches!(token.text, "kernel" | "__kernel")) => {
                Role::Kernel
            }
            "(" => Role::Function,
            _ => Role::Variable,
        }
    }

    fn add(&mut self, new: Declaration, cursor: usize) {
        let token = self.tokens[new.name];
        let is_being_typed = (token.start..=token.end()).contains(&cursor);
        if new.role == Role::Unknown && is_being_typed {
            return;
        }
        let is_member = new.role == Role::Member || matches!(self.text(new.name, -1), "." | "->");
        let known = self.found.entry((token.text, is_member)).or_insert(new);
        if new.role != Role::Unknown && (known.role == Role::Unknown || token.start <= cursor) {
            *known = new;
        }
    }

    /// The names that begin with `prefix`, of members or of all else.
    pub fn entries(&self, prefix: &str, members: bool) -> impl Iterator<Item = (Role, Entry)> {
        let wanted = move |name: &str, is_member| is_member == members && name.starts_with(prefix);
        let found = self.found.iter().filter(move |((name, member), _)| wanted(name, *member));
        found.take(super::MOST_MATCHES).map(|((name, _), declaration)| {
            let kind = match declaration.role {
                Role::Kernel | Role::Function => "function",
                Role::Type => "class",
                Role::Member => "property",
                Role::Macro => "constant",
                Role::Variable | Role::Unknown => "instance",
            };
            (declaration.role, Entry::new(name, kind, self.quote(declaration), ""))
        })
    }

    /// A declaration on one line, without a function's body.
    fn quote(&self, &Declaration { role, start, name }: &Declaration) -> String {
        if role == Role::Unknown {
            return String::new();
        }
        let (mut end, mut depth) = (name, 0);
        for token in self.tokens[name + 1..].iter().take(MOST_TOKENS) {
            let is_over = match role {
                Role::Macro => token.starts_line,
                Role::Kernel | Role::Function => depth == 0 && end > name,
                _ => depth == 0 && (matches!(token.text, ";" | ",") || token.nesting() < 0),
            };
            if is_over {
                break;
            }
            (end, depth) = (end + 1, depth + token.nesting());
        }
        let mut text = String::new();
        for index in start.clamp(name.saturating_sub(MOST_TOKENS), name)..=end {
            let token = self.tokens[index];
            let spaced =
                self.code[..token.start].ends_with(char::is_whitespace) && !text.is_empty();
            text.push_str(if spaced { " " } else { "" });
            text.push_str(&words::clip(token.text, 80));
        }
        text
    }

    /// The names in `#include "NAME"`.
    pub fn includes(&self) -> impl Iterator<Item = &'a str> {
        let lines = self.tokens.windows(3).filter(|w| w[0].text == "#" && w[1].text == "include");
        lines.map(|line| line[2].text.trim_matches('"'))
    }
}

impl Level {
    fn anew(self, start: usize) -> Level {
        Level { start, declaring: false, after_record: false, ..self }
    }

    /// In `for (int i = 0, j = 1; …`, a comma does not end the declaration.
    fn is_loop(self, declared: &Declared) -> bool {
        declared.text(self.start, -2) == "for"
    }
}
