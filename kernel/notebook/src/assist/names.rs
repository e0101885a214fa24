//! The learner's own names that a directive can use: the notebook's, and those that the cell gives.

use super::catalogue::OPENCL;
use super::cursor::Cursor;
use super::declared::Role;
use super::line::{self, Line, quote};
use super::{Entry, Known, program};
use crate::launch;
use clbook_language::lexer::{self, Kind, Token};
use clbook_language::{Buffer, Number, Scalar, Type};
use clbook_report::words;
use clbook_source::CType;
use std::collections::HashSet;

/// What the cell itself defines comes first, since the cell is about to replace the notebook's.
fn in_cell(known: Known, cursor: &Cursor, wanted: Role) -> impl Iterator<Item = Entry> {
    let names = program::own_names(known, cursor, false).into_iter();
    names.filter(move |(role, _)| *role == wanted).map(|(_, entry)| entry)
}

pub fn kernels(known: Known, cursor: &Cursor) -> Vec<Entry> {
    let built = known.programs.kernels.iter().map(|(name, program)| {
        let signature = format!("kernel void {}", launch::signature(program, name));
        Entry::new(name, "function", signature, format!("A kernel from {}.", program.home()))
    });
    in_cell(known, cursor, Role::Kernel).chain(built).collect()
}

pub fn types(known: Known, cursor: &Cursor) -> Vec<Entry> {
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
pub fn buffers(known: Known, cursor: &Cursor) -> Vec<Entry> {
    let existing: HashSet<String> = known.buffers.all().map(Buffer::declaration).collect();
    let tokens = Vec::from_iter(lexer::tokens(cursor.text));
    let made = declarations(&tokens).map(|(name, words)| {
        Entry::new(name, "instance", quote(words), "A buffer that this cell makes.")
    });
    // One that exists as declared has more to say.
    let made = made.filter(|entry| !existing.contains(&entry.signature));
    made.chain(known.buffers.all().map(buffer)).collect()
}

/// The name of each `%buffer`, with what precedes its `=`.
fn declarations<'a>(tokens: &'a [Token]) -> impl Iterator<Item = (&'a str, &'a [Token<'a>])> {
    Line::all(tokens).filter(|line| line.directive.name == "buffer").filter_map(|line| {
        let words = line.words.split(|token| token.text == "=").next()?;
        let name = words.split(|token| token.text == "[").next()?.last()?;
        // Until a bracket or `=` follows, the word may be a part of the type.
        let is_followed = Some(name) != line.words.last();
        (is_followed && name.kind == Kind::Name).then_some((name.text, words))
    })
}

/// How many sides a buffer has, or will have at the cursor.
pub fn rank(known: Known, cursor: &Cursor, name: &str) -> Option<usize> {
    let made = declarations(&cursor.before).filter(|(its, _)| *its == name).last();
    let held = || known.buffers.all().find(|it| it.name == name).map(|it| it.sides.len());
    made.map(|(_, words)| declared_rank(words)).or_else(held)
}

/// With no sides written, the values may give it any.
pub fn declared_rank(words: &[Token]) -> usize {
    match line::outermost(words).filter(|at| words[*at].text == "[").count() {
        0 => clbook_language::shape::MOST_SIDES,
        sides => sides,
    }
}

/// The variables of the loops around the cursor, the `%let`s, and the cell's macros.
pub fn numbers(known: Known, cursor: &Cursor) -> Vec<Entry> {
    let (mut loops, mut lets) = (Vec::new(), Vec::new());
    let mut earlier = Vec::from_iter(Line::all(&cursor.before));
    earlier.pop();
    for Line { directive, words, .. } in earlier {
        let entry = |about: &str| {
            let name = words.first().filter(|name| name.kind == Kind::Name)?;
            let signature = format!("%{} {}", directive.name, quote(words));
            Some(Entry::new(name.text, "constant", signature, about))
        };
        match directive.name {
            "for" => loops.push(entry("The loop's variable.")),
            "end" => drop(loops.pop()),
            "let" => lets.push(entry(&match known.numbers.get(line::text(words, 0)) {
                Some(value) => {
                    format!("A number that this cell sets. It is now {}.", spell(*value))
                }
                None => "A number that this cell sets.".to_owned(),
            })),
            _ => {}
        }
    }
    let kept =
        known.numbers.iter().map(|(name, value)| number(name, *value, "A number from `%let`."));
    let loops = loops.into_iter().rev().flatten();
    let lets = lets.into_iter().rev().flatten();
    loops.chain(in_cell(known, cursor, Role::Macro)).chain(lets).chain(kept).collect()
}

pub fn number(name: &str, value: Number, about: &str) -> Entry {
    Entry::new(name, "constant", format!("{name} = {}", spell(value)), about)
}

fn spell(value: Number) -> String {
    Scalar::Double.format(value)
}

/// Those that a launch of the kernel can give another value.
pub fn macros(known: Known, cursor: &Cursor, kernel: &str) -> Vec<Entry> {
    let built = known.programs.kernels.get(kernel).into_iter().flat_map(|program| {
        let definitions = &program.subject.unit.definitions;
        definitions.names().filter_map(|name| {
            let signature =
                format!("#define {}", words::clip(definitions.at(name, usize::MAX)?, 200));
            Some(Entry::new(
                name,
                "constant",
                signature,
                format!("A macro from {}.", program.home()),
            ))
        })
    });
    let has_kernel = lexer::tokens(cursor.text)
        .zip(lexer::tokens(cursor.text).skip(1))
        .any(|(a, b)| (a.text, b.text) == ("void", kernel));
    let own = in_cell(known, cursor, Role::Macro).filter(|_| has_kernel);
    own.chain(built).filter(|it| !it.signature.contains(&format!("define {}(", it.name))).collect()
}

/// After `bodies[0:4].position.`, the parts of a position.
pub fn members(known: Known, mut words: &[Token]) -> Option<Vec<Entry>> {
    let mut path = Vec::new();
    while let [before @ .., dot] = words
        && dot.text == "."
    {
        words = before;
        while words.last()?.text == "]" {
            let mut depth = 0;
            let opens = |token: &Token| {
                depth += token.nesting();
                depth == 0
            };
            words = &words[..words.iter().rposition(opens)?];
        }
        let (name, before) = words.split_last()?;
        path.push(name.text);
        words = before;
    }
    let parts = |ty: &Type| -> Vec<(String, Type)> {
        let count =
            if matches!(ty, Type::Scalar(_) | Type::Array(..)) { 0 } else { ty.part_count() };
        let part = |index| (ty.part_name(index)[1..].to_owned(), ty.part(index).1);
        (0..count.min(super::MOST_MATCHES)).map(part).collect()
    };
    let name = path.pop()?;
    let mut ty = known.buffers.all().find(|it| it.name == name)?.element.clone();
    for member in path.into_iter().rev() {
        ty = parts(&ty).into_iter().find(|(name, _)| name == member)?.1;
    }
    let entry =
        |(name, ty): &(String, Type)| Entry::new(name, "property", format!("{ty} {name}"), "");
    Some(parts(&ty).iter().map(entry).collect())
}
