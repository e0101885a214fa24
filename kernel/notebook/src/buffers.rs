//! The notebook's buffers, by name.

use crate::heavy;
use crate::settings::{BUFFER_MIB, SETTINGS};
use clbook_device::Freshness;
use clbook_language::Buffer;
use clbook_report::{Code, Diagnostic, Result, words};
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Buffers {
    all: BTreeMap<String, Buffer>,
    /// Those that a loop keeps on the device, each with its slot there.
    kept: BTreeMap<String, (usize, Freshness)>,
}

impl Buffers {
    pub fn all(&self) -> impl Iterator<Item = &Buffer> {
        self.all.values()
    }

    pub fn find(&self, name: &str) -> Option<&Buffer> {
        self.all.get(name)
    }

    pub fn get(&self, name: &str) -> Result<&Buffer> {
        self.find(name).ok_or_else(|| Buffer::unknown(name, self.all.keys().map(String::as_str)))
    }

    pub fn room_for(&self, name: &str) -> Room {
        let others = self.all().filter(|buffer| buffer.name != name);
        let sizes = Vec::from_iter(others.map(|buffer| (buffer.bytes.len(), &buffer.name)));
        Room {
            name: name.to_owned(),
            others: sizes.iter().map(|(size, _)| size).sum(),
            largest: sizes.iter().max().map(|(_, name)| name.to_string()),
        }
    }

    pub fn put(&mut self, buffer: Buffer) {
        self.kept.entry(buffer.name.clone()).and_modify(|it| it.1 = Freshness::Behind);
        self.all.insert(buffer.name.clone(), buffer);
    }

    pub fn swap(&mut self, [one, other]: [&str; 2]) {
        let taken = [one, other].map(|name| (self.all.remove(name), self.kept.remove(name)));
        for (name, (buffer, kept)) in std::iter::zip([other, one], taken) {
            self.all
                .extend(buffer.map(|it| (name.to_owned(), Buffer { name: name.to_owned(), ..it })));
            self.kept.extend(kept.map(|it| (name.to_owned(), it)));
        }
    }

    /// A buffer's slot on the device, which it is given if it has none.
    pub fn slot(&mut self, name: &str) -> &mut (usize, Freshness) {
        let next = self.kept.len();
        self.kept.entry(name.to_owned()).or_insert((next, Freshness::Behind))
    }

    /// Whether the device has newer contents than these.
    pub fn is_stale(&self, name: &str) -> bool {
        self.kept.get(name).is_some_and(|it| it.1 == Freshness::Ahead)
    }

    pub fn stale(&self) -> Vec<String> {
        self.kept.keys().filter(|name| self.is_stale(name)).cloned().collect()
    }

    pub fn forget_device(&mut self) {
        self.kept.clear();
    }
}

/// What the other buffers leave for one.
pub struct Room {
    name: String,
    others: usize,
    largest: Option<String>,
}

impl Room {
    /// Asked before the bytes are made, so that an absurd size costs nothing.
    pub fn check(&self, size: usize) -> Result<()> {
        let name = &self.name;
        if size == 0 {
            return Err(Diagnostic::error(Code::BadValue, "a buffer cannot be empty")
                .help("give it at least one element"));
        }
        if size.saturating_add(self.others) <= SETTINGS.buffer_bytes {
            return heavy::check_memory(&format!("`{name}`"), size);
        }
        let help = match self.largest.as_ref().filter(|_| size <= SETTINGS.buffer_bytes) {
            Some(largest) => format!(
                "make it smaller, or free a buffer that you no longer need, as `%buffer char {largest}[1]` does; `%who` lists them"
            ),
            None => "make it smaller".to_owned(),
        };
        let [size, others, most] =
            [size, self.others, SETTINGS.buffer_bytes].map(|bytes| words::bytes(bytes as u64));
        Err(Diagnostic::error(
            Code::LimitExceeded,
            format!("`{name}` would take {size}, and all buffers together may take {most}"),
        )
        .because(format!("the other buffers take {others}; {BUFFER_MIB} sets the limit"))
        .help(help))
    }
}
