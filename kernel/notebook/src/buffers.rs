//! The notebook's buffers, by name.

use crate::heavy;
use crate::settings::{BUFFER_MIB, SETTINGS};
use clbook_language::Buffer;
use clbook_report::{Code, Diagnostic, Result, words};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Buffers(BTreeMap<String, Buffer>);

impl Buffers {
    pub fn all(&self) -> impl Iterator<Item = &Buffer> {
        self.0.values()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn get(&self, name: &str) -> Result<&Buffer> {
        self.0.get(name).ok_or_else(|| {
            let otherwise =
                format!("make it first, as in `%buffer float {}[8]`", words::clip(name, 40));
            Diagnostic::unknown("buffer", name, self.0.keys().map(String::as_str), &otherwise)
        })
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
        self.0.insert(buffer.name.clone(), buffer);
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
