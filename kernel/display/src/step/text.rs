//! The table as plain text: each statement, and below it what the work-items did.

use super::outline::Part;
use super::scene::Scene;
use super::statements::{Remark, Statement};
use clbook_report::words;

/// In characters. The cells of one statement go on to further lines.
const WIDTH: usize = 110;

pub fn lines(scene: &Scene, parts: &[Part]) -> Vec<String> {
    let (first, last) = (scene.items.start, scene.items.end - 1);
    let ids = scene.global_id(first).zip(scene.global_id(last)).map(|(from, to)| {
        let (first, last) = (scene.local_id(first), scene.local_id(last));
        format!("items {first} to {last} have global ids {from} to {to}")
    });
    ids.into_iter().chain(of_parts(scene, parts, &mut None)).collect()
}

fn of_parts(scene: &Scene, parts: &[Part], home: &mut Option<String>) -> Vec<String> {
    let mut lines = Vec::new();
    for part in parts {
        match part {
            Part::Statement(it) => lines.extend(statement(scene, it, home)),
            Part::Round(round) => lines.push(format!("round {round}")),
            Part::Omitted(count) => {
                lines.push(format!("… {} left out", words::count(*count, "statement")))
            }
            Part::Fold { title, parts, .. } => {
                lines.push(format!("{title}:"));
                lines.extend(of_parts(scene, parts, home).iter().map(|it| format!("  {it}")));
            }
        }
    }
    lines
}

fn statement(scene: &Scene, it: &Statement, home: &mut Option<String>) -> Vec<String> {
    let is_at_home = home.replace(it.at.source.name.clone()).as_ref() == Some(&it.at.source.name);
    let place = if is_at_home { format!("line {}", it.at.line()) } else { scene.place(&it.at) };
    let mut lines = vec![format!("{place}: {}", it.source)];
    let mut item = scene.items.start;
    let cells = it.cells.chunk_by(|a, b| a == b).map(|same| {
        let (first, last) = (scene.local_id(item), scene.local_id(item + same.len() - 1));
        item += same.len();
        match same {
            [only] => format!("item {first}: {}", cell(only)),
            _ => format!("items {first}-{last}: {}", cell(&same[0])),
        }
    });
    if !it.is_bare_barrier() {
        lines.extend(wrapped(cells, " | "));
    }
    lines.extend(it.faults.iter().map(|fault| format!("    ! {fault}")));
    lines.extend(it.row.barrier.iter().map(|_| format!("    {:-^60}", " barrier ")));
    for memory in &it.memory {
        let values = Vec::from_iter(memory.elements.iter().map(|it| it.text())).join(", ");
        lines.push(format!("    local {}: {values}", memory.name));
    }
    lines
}

fn cell(remarks: &Option<Vec<Remark>>) -> String {
    match remarks.as_deref() {
        None => "sat out".to_owned(),
        Some([]) => "ran".to_owned(),
        Some(all) => Vec::from_iter(all.iter().map(|it| it.text.as_str())).join("; "),
    }
}

fn wrapped(pieces: impl Iterator<Item = String>, joint: &str) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for piece in pieces {
        match lines.last_mut().filter(|line| line.len() + piece.len() < WIDTH) {
            Some(line) => line.extend([joint, &piece]),
            None => lines.push(format!("    {piece}")),
        }
    }
    lines
}
