//! Leaving in a table of steps only the learner's own memory and functions, under the learner's names.

use super::Run;
use clbook_simulator::steps::{Nest, Note, Row};

/// `_arg_scale.factor` is the capture `scale.factor`. A large range has the kernel inside a wrapper.
pub(super) fn captured(name: &str) -> &str {
    let name = name.strip_prefix("_arg_").unwrap_or(name);
    name.rsplit("KernelFunc.").next().unwrap_or(name).trim_start_matches('.')
}

pub(super) fn keep(run: &Run, rows: &mut [Row]) {
    let text = run.text();
    let words = std::collections::HashSet::<&str>::from_iter(text.all().map(|it| text.word(it)));
    let streams = text.all().filter(|it| text.before(*it) == "stream" && text.is_name(*it));
    let streams = Vec::from_iter(streams.map(|it| text.word(it)));
    // USM that is reached through a pointer in memory has no name in the kernel.
    let rename = |name: &mut String| {
        let own = captured(name);
        let root = own.split(['.', '[']).next().unwrap_or_default();
        let is_kept = root.is_empty() || words.contains(root) && !streams.contains(&root);
        *name = format!("{}{own}", if root.is_empty() { "memory" } else { "" });
        is_kept
    };
    for row in rows {
        for notes in row.notes.iter_mut().flatten() {
            notes.retain_mut(|note| {
                let Note::Set(name, value) = note else { return true };
                value.text = value
                    .text
                    .replace("&_arg_", "&")
                    .replace("&KernelFunc.", "&")
                    .replace("&.", "&");
                rename(name)
            });
        }
        row.barrier.iter_mut().for_each(|all| all.retain_mut(|it| rename(&mut it.name)));
        // The compiler's names for functions are mangled, and a lambda has none.
        let calls = row.nest.iter_mut().filter(|it| matches!(it, Nest::Call(_)));
        for (call, from) in calls.zip(row.site.0.iter().rev()) {
            let at = text.callee(text.at(from.line, from.column)).end - 1;
            let is_named = text.is_name(at) && ["(", "<"].contains(&text.word(at + 1));
            *call = Nest::Call(if is_named { text.word(at) } else { "a function" }.to_owned());
        }
    }
}
