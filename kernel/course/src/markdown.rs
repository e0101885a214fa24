//! Cuts Markdown into prose and the fenced blocks that mean something to a lesson.

use crate::fence::Fence;
use clbook_report::Source;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use std::ops::Range;

/// A line, and what is wrong on it.
pub type Fault = (usize, String);

pub enum Piece {
    Prose(String),
    Block(Block),
}

pub struct Block {
    pub line: usize,
    pub fence: Fence,
    pub body: String,
}

/// Prose is also cut at each heading, since JupyterLab folds a section by its cells.
pub fn pieces(source: &Source) -> Result<Vec<Piece>, Fault> {
    let text = &source.text;
    let mut pieces = Vec::new();
    let (mut prose_start, mut depth) = (0, 0);
    for (event, range) in events(text) {
        let tag = match event {
            Event::Start(tag) => tag,
            Event::End(_) => {
                depth -= 1;
                continue;
            }
            _ => continue,
        };
        depth += 1;
        match tag {
            Tag::Heading { .. } if depth == 1 => {
                pieces.extend(prose(&text[prose_start..range.start]));
                prose_start = range.start;
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                let line = source.line_of(range.start);
                let fence = Fence::parse(&info).map_err(|message| (line, message))?;
                let Some(fence) = fence else { continue };
                if depth > 1 {
                    return Err((line, "move this block out of its list or quotation".to_owned()));
                }
                let body = body(&text[range.clone()])
                    .ok_or_else(|| (line, "this block has no closing fence".to_owned()))?;
                pieces.extend(prose(&text[prose_start..range.start]));
                pieces.push(Piece::Block(Block { line, fence, body }));
                prose_start = range.end;
            }
            _ => {}
        }
    }
    pieces.extend(prose(&text[prose_start..]));
    Ok(pieces)
}

fn events(text: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter()
}

pub fn html_as_text(text: &str) -> String {
    let html = events(text).filter(|it| matches!(it.0, Event::Html(_) | Event::InlineHtml(_)));
    let mut escaped = text.to_owned();
    for (_, range) in html.collect::<Vec<_>>().into_iter().rev() {
        escaped.replace_range(range.clone(), &text[range].replace('<', "&lt;"));
    }
    escaped
}

pub fn pictures(text: &str) -> impl Iterator<Item = String> {
    events(text).filter_map(|(event, _)| match event {
        Event::Start(Tag::Image { dest_url, .. }) => Some(dest_url.replace("%20", " ")),
        _ => None,
    })
}

/// The lines between a block's fences, or `None` if the file ends first.
fn body(block: &str) -> Option<String> {
    let (opening, rest) = block.trim().split_once('\n')?;
    let (body, closing) = rest.rsplit_once('\n').unwrap_or(("", rest));
    let mark = opening.chars().next()?;
    let fence = &opening[..opening.len() - opening.trim_start_matches(mark).len()];
    let closing = closing.trim();
    (closing.starts_with(fence) && closing.chars().all(|c| c == mark)).then(|| body.to_owned())
}

/// The text, with links to lessons beside this one pointed at their notebooks.
fn prose(text: &str) -> Option<Piece> {
    let mut extensions: Vec<usize> = events(text)
        .filter_map(|(event, range)| {
            let Event::Start(Tag::Link { dest_url, .. }) = event else { return None };
            let file = dest_url.split('#').next()?;
            let stem = file
                .strip_suffix(".md")
                .filter(|stem| !stem.contains(['/', ':']) && *stem != "README")?;
            Some(range.start + text[range].rfind(&format!("]({file}"))? + "](".len() + stem.len())
        })
        .collect();
    extensions.sort_unstable();
    extensions.dedup();
    let mut text = text.to_owned();
    for at in extensions.into_iter().rev() {
        text.replace_range(at..at + ".md".len(), ".ipynb");
    }
    let text = text.trim_start_matches('\n').trim_end();
    (!text.is_empty()).then(|| Piece::Prose(text.to_owned()))
}
