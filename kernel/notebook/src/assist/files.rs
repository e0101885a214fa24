//! The names of data files, inside `load("` and after `%save`.

use super::cursor::Cursor;
use super::{Entry, Offer};
use clbook_language::expand_home;
use clbook_language::lexer::Kind;
use std::fs::{self, DirEntry};

/// No more of a folder is read, so that Tab answers at once.
const MOST_READ: usize = 20_000;

/// The folders, and the files with those extensions. Hidden ones wait for their dot.
pub fn offer(cursor: &Cursor, extensions: &[&str]) -> Option<Offer> {
    let string = cursor.word.filter(|word| matches!(word.kind, Kind::String | Kind::Character))?;
    let (mark, typed) = string.text.split_at(1);
    let (folder, begun) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let entry = |file: DirEntry| {
        let name = file.file_name().into_string().ok()?;
        let is_wanted = name.starts_with(begun) && (!name.starts_with('.') || !begun.is_empty());
        let needs_escapes = name.contains(mark) || name.contains(['\\', '\n', '\r']);
        let path = (is_wanted && !needs_escapes).then(|| file.path())?;
        if path.is_dir() {
            return Some(Entry::new(&format!("{name}/"), "path", "", ""));
        }
        let extension = path.extension()?.to_str()?.to_lowercase();
        extensions.contains(&&*extension).then(|| Entry::new(&name, "path", "", ""))
    };
    let files = fs::read_dir(expand_home(if folder.is_empty() { "." } else { folder })).ok()?;
    let mut entries: Vec<Entry> = files.take(MOST_READ).flatten().filter_map(entry).collect();
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    Some(Offer { start: cursor.at - begun.len(), entries })
}
