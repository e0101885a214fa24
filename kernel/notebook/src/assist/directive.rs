//! What can stand at each place in a directive.

use super::catalogue::{DIRECTIVES, OPENCL};
use super::cursor::Cursor;
use super::declared::Role;
use super::{Entry, Known, Offer, program};
use crate::directives::{self, help};
use crate::launch;
use clbook_language::lexer::{self, Kind, Token};
use clbook_language::{Buffer, Type};
use clbook_report::words;
use clbook_source::CType;
use std::collections::HashSet;

/// A directive, as far as the cursor.
pub struct Line<'a> {
    pub name: &'a str,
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
        let is_known =
            name.start == cursor.before[sign].end() && directives::names().contains(&name.text);
        is_known.then_some(Line { name: name.text, words, depth })
    }

    fn has(&self, text: &str) -> bool {
        self.words.iter().any(|token| token.text == text)
    }

    /// The word before the cursor's, or with `back` 1 the one before that.
    fn last(&self, back: usize) -> &str {
        self.words.iter().nth_back(back).map_or("", |token| token.text)
    }

    pub fn offer(&self, known: Known, cursor: &Cursor) -> Option<Offer> {
        if self.name == "help" {
            let entries = help::topics().map(|topic| Entry::new(topic, Entry::PAGE, "", ""));
            return Some(Offer { start: cursor.after_blank(), entries: entries.collect() });
        }
        let (start, is_first) = (cursor.name()?.start, self.words.is_empty());
        let unused = |place: &str| -> Vec<Entry> {
            DIRECTIVES.at(place).into_iter().filter(|entry| !self.has(&entry.name)).collect()
        };
        let entries = match (self.name, self.last(0)) {
            ("launch" | "time" | "trace", _) => self.launch(known, cursor),
            ("buffer" | "layout", "" | "struct" | "union") => types(known, cursor),
            ("buffer", "=") if self.depth == 0 => DIRECTIVES.at("values"),
            ("show" | "expect", ".") => self.members(known).unwrap_or_default(),
            _ if self.depth > 0 => Vec::new(),
            ("show" | "export", "as") if self.words.len() > 1 => DIRECTIVES.at(self.name),
            ("show" | "expect", "") => buffers(known, cursor),
            ("show", _) if !self.has("as") => [unused("as"), buffers(known, cursor)].concat(),
            ("expect", "==") => [buffers(known, cursor), DIRECTIVES.at("values")].concat(),
            ("expect", _) if self.has("==") => unused("within"),
            ("export", _) if !is_first && cursor.after_blank() == start => {
                [unused("as"), unused("overwrite")].concat()
            }
            ("device", "") => DIRECTIVES.at("device"),
            _ => Vec::new(),
        };
        Some(Offer { start, entries })
    }

    fn launch(&self, known: Known, cursor: &Cursor) -> Vec<Entry> {
        let is_given = |entry: &Entry| {
            self.words.windows(2).any(|pair| pair[1].text == "=" && pair[0].text == entry.word())
        };
        match (self.depth, self.last(1), self.last(0)) {
            (_, _, "") => kernels(known, cursor),
            (1, _, "|") => OPENCL.at("sampler"),
            (1, _, "(" | ",") if self.words.iter().any(|token| token.text == "(") => {
                let mut entries = [buffers(known, cursor), DIRECTIVES.at("argument")].concat();
                // They would swamp the buffers, so they wait for their first letter.
                if cursor.name().is_some_and(|word| !word.text.is_empty()) {
                    entries.extend(OPENCL.at("sampler"));
                }
                entries
            }
            (0, "check", "=") => DIRECTIVES.at("check"),
            (0, _, last) if last != "=" && self.has(")") => {
                let options = [DIRECTIVES.at("size"), DIRECTIVES.at(self.name)].concat();
                options.into_iter().filter(|entry| !is_given(entry)).collect()
            }
            _ => Vec::new(),
        }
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

/// After a `%` that begins a line.
pub fn names(cursor: &Cursor) -> Option<Offer> {
    let sign = cursor.before.last().filter(|token| token.starts_line && token.text == "%")?;
    let entry = |directive: &directives::Directive| {
        Entry::new(&format!("%{}", directive.name), Entry::PAGE, directive.usage, "")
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
