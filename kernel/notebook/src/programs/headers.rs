//! Where an `#include` finds its header.

use super::{Program, Programs, values_of};
use clbook_report::{Code, Diagnostic, Source};
use clbook_source::{Include, Piece};
use std::path::{Component, Path, PathBuf};

const LARGEST_FILE: u64 = 1 << 24;

impl Programs {
    /// Among the header cells, beside the including file, in the notebook's folder, and under each `-I`.
    pub(super) fn header(&self, include: &Include, options: &[String]) -> Option<Piece> {
        let beside = include.from.as_ref().and_then(|from| Path::new(from).parent());
        let given = values_of("-I", options);
        let folders = beside.into_iter().chain([Path::new("")]).chain(given.iter().map(Path::new));
        let mut paths = folders.map(|folder| plain(&folder.join(&include.name)));
        let cell = |name: &Path| self.headers.get(name.to_str()?).cloned();
        cell(Path::new(&include.name))
            .or_else(|| paths.find_map(|it| cell(&it).or_else(|| file(&it))))
    }

    /// A program keeps the headers that it was built with, which a learner who edits one may not expect.
    pub fn changed_header(&self, kernel: &str, program: &Program) -> Option<Diagnostic> {
        let (include, _) = program.subject.unit.headers.iter().find(|(include, then)| {
            let now = then.as_ref().and_then(|_| self.header(include, &program.options));
            now.zip(then.as_ref()).is_some_and(|(now, then)| now.code.trim() != then.code.trim())
        })?;
        let message = format!("`{}` has changed since `{kernel}` was built", include.name);
        let help = format!("to use the new text, run the kernel's cell, {}, again", program.home());
        Some(Diagnostic::note(Code::StaleKernel, message).help(help))
    }
}

/// One spelling for each file, by which `#pragma once` knows it.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        let goes_back = part == Component::ParentDir && plain.file_name().is_some();
        if goes_back && !plain.is_symlink() {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

fn file(path: &Path) -> Option<Piece> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() < LARGEST_FILE)?;
    let text = std::fs::read(path).ok()?;
    let source = Source::new(path.to_string_lossy(), &encoding_rs::UTF_8.decode(&text).0);
    Some(Piece { code: source.text.clone(), source })
}
