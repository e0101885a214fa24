//! Reads a lesson that was written as a notebook. Its cells' numbers stand in for lines.

use crate::fence::Fence;
use crate::markdown::{self, Block, Fault, Piece};
use crate::{Ending, outputs};
use clbook_report::Source;
use serde_json::Value;

pub fn pieces(cells: &[Value]) -> Result<Vec<Piece>, Fault> {
    let mut pieces = Vec::new();
    for (cell, number) in cells.iter().zip(1..) {
        pieces.extend(of_cell(cell, number).map_err(|message| (number, message))?);
    }
    Ok(pieces)
}

/// Whether any cell has an attribute or a block, which only a lesson would.
pub fn makes_claims(cells: &[Value]) -> bool {
    let plain = Fence::Cell { ending: Ending::Clean, exercise: None };
    let claims = |piece: &Piece| matches!(piece, Piece::Block(block) if block.fence != plain);
    cells.iter().flat_map(|cell| of_cell(cell, 0)).flatten().any(|piece| claims(&piece))
}

fn of_cell(cell: &Value, number: usize) -> Result<Vec<Piece>, String> {
    let source = Source::new("", &outputs::join(&cell["source"]));
    if cell["attachments"].as_object().is_some_and(|all| !all.is_empty()) {
        return Err("save this pasted picture beside the lesson, and link to it".to_owned());
    }
    match cell["cell_type"].as_str() {
        _ if source.text.trim().is_empty() && cell.get("source").is_some() => Ok(Vec::new()),
        Some("code") => Ok(vec![Piece::Block(code(cell, &source.text, number)?)]),
        Some("markdown") => {
            let mut pieces = markdown::pieces(&source).map_err(|(_, message)| message)?;
            for piece in &mut pieces {
                if let Piece::Block(block) = piece {
                    block.line = number;
                }
            }
            Ok(pieces)
        }
        _ => Err("make this a code cell or a Markdown cell".to_owned()),
    }
}

/// Its attributes are tags, or the words of a `// lesson:` line, which learners do not get.
fn code(cell: &Value, text: &str, line: usize) -> Result<Block, String> {
    let tags = cell["metadata"]["tags"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut attributes: Vec<&str> = tags.filter(|tag| tag.contains('=')).collect();
    let mut lines = Vec::new();
    for line in text.trim_end().lines() {
        match line.trim().strip_prefix("//").and_then(|comment| comment.split_once(':')) {
            Some((label, words))
                if label.trim().eq_ignore_ascii_case("lesson") && words.contains('=') =>
            {
                attributes.push(words);
            }
            _ => lines.push(line),
        }
    }
    let attributes = attributes.join(" ").split('=').map(str::trim).collect::<Vec<_>>().join("=");
    let fence = Fence::cell(attributes.split([' ', '\t', ',']).filter(|word| !word.is_empty()))?;
    Ok(Block { line, fence, body: lines.join("\n") })
}
