//! What can stand at each place in a directive, by the operands and options that it declares.

use super::catalogue::OPENCL;
use super::cursor::Cursor;
use super::declared::Role;
use super::{Entry, Known, Offer, program};
use crate::directives::{self, Directive, help};
use crate::{launch, operands};
use clbook_language::lexer::{self, Kind, Token};
use clbook_language::options::{Setting, Takes, Word};
use clbook_language::{Buffer, Contents, Type};
use clbook_report::words;
use clbook_source::CType;
use std::cmp::Ordering;
use std::collections::HashSet;

const LOCAL: Word =
    Word("local(N)", "For a `local` pointer: sets aside N elements for each work-group.");

/// A directive, as far as the cursor.
pub struct Line<'a> {
    pub directive: &'static Directive,
    /// The tokens after the name.
    words: &'a [Token<'a>],
    /// How many brackets are open.
    depth: isize,
}

impl<'a> Line<'a> {
    pub fn at(cursor: &'a Cursor) -> Option<Self> {
        let sign =
            cursor.before.iter().rposition(|token| token.starts_line && token.text == "%")?;
        let (name, words) = cursor.before[sign + 1..].split_first()?;
        let mut depth = 0;
        for token in words.iter().chain(&cursor.word) {
            if token.starts_line && depth <= 0 {
                return None;
            }
            depth += token.nesting();
        }
        let directive = Directive::named(name.text)?;
        (name.start == cursor.before[sign].end()).then_some(Line { directive, words, depth })
    }

    pub fn offer(&self, known: Known, cursor: &Cursor) -> Option<Offer> {
        let mut words = self.words;
        for kind in self.directive.operands() {
            match self.length(kind, words, cursor) {
                Some(length) => words = &words[length..],
                None => return self.operand(kind, words, known, cursor),
            }
        }
        Some(Offer { start: cursor.name()?.start, entries: self.options(words) })
    }

    /// How many of the words make up an operand. `None` while the cursor is in it.
    fn length(&self, kind: operands::Kind, words: &[Token], cursor: &Cursor) -> Option<usize> {
        use operands::Kind::*;
        let text = |at: usize| words.get(at).map_or("", |token| token.text);
        // Up to the bracket that closes the one at `from`.
        let closed = |from: usize| {
            let mut depth = 0;
            (from..words.len())
                .find(|at| {
                    depth += words[*at].nesting();
                    depth == 0
                })
                .map(|at| at + 1)
        };
        let length = match kind {
            Type => {
                1 + usize::from(matches!(
                    (text(0), text(1)),
                    ("struct" | "union" | "enum", _)
                        | ("unsigned" | "signed", "char" | "short" | "int" | "long")
                ))
            }
            Buffer => 1,
            Call if text(1) == "(" => closed(1)?,
            Comparand => closed(if text(2) == "(" { 2 } else { 1 })?,
            Views => (1..words.len())
                .find(|at| text(at - 1) != "." && self.option_at(words, *at).is_some())?,
            Folder => {
                let start = |at: usize| words.get(at).or(cursor.word.as_ref()).map(|it| it.start);
                (1..=words.len()).find(|at| start(*at) != Some(words[at - 1].end()))?
            }
            Call | Declarator | Text(_) | Topic => return None,
        };
        (length <= words.len()).then_some(length)
    }

    /// What goes on from the operand's first `words`.
    fn operand(
        &self,
        kind: operands::Kind,
        words: &[Token],
        known: Known,
        cursor: &Cursor,
    ) -> Option<Offer> {
        use operands::Kind::*;
        if let Topic = kind {
            let entries = help::topics().map(|topic| Entry::new(topic, Entry::PAGE, "", ""));
            return Some(Offer { start: cursor.after_blank(), entries: entries.collect() });
        }
        let (typed, last) = (cursor.name()?, words.last().map_or("", |token| token.text));
        let values = || entries(&Contents::FORMS, "function");
        let entries = match (kind, self.depth, last) {
            (Type, ..) => types(known, cursor),
            (Declarator, 0, "=") => values(),
            (Call, _, "") => kernels(known, cursor),
            (Call, 1, "|") => OPENCL.at("sampler"),
            (Call, 1, "(" | ",") => {
                // They would swamp the buffers, so they wait for their first letter.
                let samplers =
                    if typed.text.is_empty() { Vec::new() } else { OPENCL.at("sampler") };
                [buffers(known, cursor), entries(&[LOCAL], "function"), samplers].concat()
            }
            (Views, _, ".") => self.members(known).unwrap_or_default(),
            (Buffer | Views, _, "") => buffers(known, cursor),
            (Views, 0, _) => [self.options(&[]), buffers(known, cursor)].concat(),
            (Comparand, _, "==") => [buffers(known, cursor), values()].concat(),
            (Text(choices), _, "") => entries(choices, "keyword"),
            _ => Vec::new(),
        };
        Some(Offer { start: typed.start, entries })
    }

    /// The option whose name begins at that word, and the number of words in its name and sign.
    fn option_at(&self, words: &[Token], at: usize) -> Option<(&Setting, usize)> {
        let text = |at: usize| words.get(at).map_or("", |token| token.text);
        self.directive.options.iter().find_map(|option| {
            let length = option.name_in(text(at), text(at + 1))?;
            Some((option, length + usize::from(option.has_sign())))
        })
    }

    /// After these words of the options: the last one's choices, or the options not yet given.
    fn options(&self, words: &[Token]) -> Vec<Entry> {
        let mut unused = Vec::from_iter(self.directive.options);
        for at in 0..words.len() {
            let Some((option, length)) = self.option_at(words, at) else { continue };
            match (at + length).cmp(&words.len()) {
                Ordering::Greater => return Vec::new(),
                Ordering::Equal if option.takes != Takes::Nothing => {
                    return entries(option.choices(), "keyword");
                }
                _ => unused.retain(|other| *other != option),
            }
        }
        let entry = |option: &Setting| {
            let Word(name, about) = option.word;
            Entry::new(
                name,
                if option.has_sign() { "param" } else { "keyword" },
                option.form(),
                about,
            )
        };
        let is_outside = self.depth == 0 && words.last().is_none_or(|token| token.text != "=");
        unused.into_iter().filter(|_| is_outside).map(entry).collect()
    }

    /// After `bodies[0:4].position.`, the parts of a position.
    fn members(&self, known: Known) -> Option<Vec<Entry>> {
        let (mut path, mut depth) = (Vec::new(), 0);
        for token in self.words {
            depth += token.nesting();
            path.extend((depth == 0 && token.nesting() == 0).then_some(token.text));
        }
        let first = (0..path.len().checked_sub(1)?)
            .rev()
            .step_by(2)
            .find(|&at| at == 0 || path[at - 1] != ".")?;
        let parts = |ty: &Type| -> Vec<(String, Type)> {
            let count =
                if matches!(ty, Type::Scalar(_) | Type::Array(..)) { 0 } else { ty.part_count() };
            let part = |index| (ty.part_name(index)[1..].to_owned(), ty.part(index).1);
            (0..count.min(super::MOST_MATCHES)).map(part).collect()
        };
        let mut ty = known.buffers.get(path[first]).ok()?.element.clone();
        for member in path[first..].iter().step_by(2).skip(1) {
            ty = parts(&ty).into_iter().find(|(name, _)| name == member)?.1;
        }
        let entry =
            |(name, ty): &(String, Type)| Entry::new(name, "property", format!("{ty} {name}"), "");
        Some(parts(&ty).iter().map(entry).collect())
    }
}

/// `fill(VALUE)` completes as `fill`.
fn entries(words: &[Word], kind: &'static str) -> Vec<Entry> {
    let entry = |Word(form, about): &Word| {
        Entry::new(form.split('(').next().unwrap_or_default(), kind, *form, *about)
    };
    words.iter().map(entry).collect()
}

/// After a `%` that begins a line.
pub fn names(cursor: &Cursor) -> Option<Offer> {
    let sign = cursor.before.last().filter(|token| token.starts_line && token.text == "%")?;
    let entry = |directive: &Directive| {
        Entry::new(&format!("%{}", directive.name), Entry::PAGE, directive.usage(), "")
    };
    let entries = directives::ALL.iter().map(entry).collect();
    (cursor.name()?.start == sign.end()).then_some(Offer { start: sign.start, entries })
}

/// What the cell itself defines comes first, since the cell is about to replace the notebook's.
fn in_cell(known: Known, cursor: &Cursor, wanted: Role) -> impl Iterator<Item = Entry> {
    let names = program::own_names(known, cursor, false).into_iter();
    names.filter(move |(role, _)| *role == wanted).map(|(_, entry)| entry)
}

fn kernels(known: Known, cursor: &Cursor) -> Vec<Entry> {
    let built = known.programs.kernels.iter().map(|(name, program)| {
        let signature = format!("kernel void {}", launch::signature(program, name));
        Entry::new(name, "function", signature, format!("A kernel from {}.", program.home()))
    });
    in_cell(known, cursor, Role::Kernel).chain(built).collect()
}

fn types(known: Known, cursor: &Cursor) -> Vec<Entry> {
    let built = known.programs.types.iter().map(|(name, program)| {
        let model = &program.subject.model;
        let signature = match &model.types[name] {
            CType::Record(record) => {
                let members = model.records[*record].members.iter();
                let members = members.map(|m| format!("{} {}; ", model.spell(&m.ty), m.name));
                format!("{name} {{ {}}}", words::clip(&members.collect::<String>(), 500))
            }
            ty => format!("typedef {} {name}", model.spell(ty)),
        };
        let about = format!("A type from {}. `%layout {name}` shows its bytes.", program.home());
        Entry::new(name.rsplit(' ').next().unwrap_or(name), "class", signature, about)
    });
    let built_in = OPENCL.at("code").into_iter().filter(|entry| Type::named(&entry.name).is_some());
    in_cell(known, cursor, Role::Type).chain(built).chain(built_in).collect()
}

pub fn buffer(buffer: &Buffer) -> Entry {
    let (count, size) =
        (words::count(buffer.count(), "element"), words::bytes(buffer.bytes.len() as u64));
    Entry::new(
        &buffer.name,
        "instance",
        buffer.declaration(),
        format!("A buffer of {count}, {size}."),
    )
}

/// The notebook's buffers, and those that the cell's own lines will make.
fn buffers(known: Known, cursor: &Cursor) -> Vec<Entry> {
    let existing: HashSet<String> = known.buffers.all().map(Buffer::declaration).collect();
    let mut entries = Vec::new();
    for line in cursor.text.lines().filter_map(|line| line.trim_start().strip_prefix("%buffer")) {
        let declaration = line.split(['=', '/']).next().unwrap_or_default().trim();
        let head = declaration.split_once('[').and_then(|(head, _)| lexer::tokens(head).last());
        let Some(name) = head.filter(|name| name.kind == Kind::Name) else { continue };
        let entry =
            Entry::new(name.text, "instance", declaration, "A buffer that this cell makes.");
        // One that exists as declared has more to say.
        if !existing.contains(declaration) {
            entries.push(entry);
        }
    }
    entries.extend(known.buffers.all().map(buffer));
    entries
}
