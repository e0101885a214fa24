//! The OpenCL programs that Rust cells hold as strings, and where they stand.

use super::literals;
use crate::programs::Program;
use clbook_report::Source;
use clbook_source::Piece;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

const MOST_CELLS: usize = 200;
const MOST_PROGRAMS: usize = 32;

/// The latest come first.
#[derive(Default)]
pub struct Texts {
    cells: VecDeque<Arc<Source>>,
    /// Each with its text and options. They are read afresh in each cell, which may follow a `%device`.
    programs: VecDeque<((String, String), Rc<Program>)>,
}

impl Texts {
    pub fn remember(&mut self, cell: &Arc<Source>) {
        self.programs.clear();
        if cell.text.contains("kernel") {
            self.cells.truncate(MOST_CELLS - 1);
            self.cells.push_front(cell.clone());
        }
    }

    pub fn program<E>(
        &mut self,
        text: &str,
        options: &str,
        read: impl FnOnce(Piece) -> Result<Rc<Program>, E>,
    ) -> Result<Rc<Program>, E> {
        let is_it = |((its_text, its_options), _): &&((String, String), _)| {
            its_text == text && its_options == options
        };
        if let Some((_, known)) = self.programs.iter().find(is_it) {
            return Ok(known.clone());
        }
        let program = read(self.piece(text))?;
        self.programs.truncate(MOST_PROGRAMS - 1);
        self.programs.push_front(((text.to_owned(), options.to_owned()), program.clone()));
        Ok(program)
    }

    /// A text that was put together, or read from a file, stands by itself.
    fn piece(&self, text: &str) -> Piece {
        let own = Source::new("the program's text", text);
        let found = self.cells.iter().find_map(|cell| within(cell, &own.text));
        found.unwrap_or(Piece { code: own.text.clone(), source: own })
    }
}

/// The cell as it reads with the text in place of the string that spells it, line for line.
fn within(cell: &Arc<Source>, text: &str) -> Option<Piece> {
    let bare = |text: &str| {
        text.replace("\\n", "")
            .replace("\\t", "")
            .replace(|c: char| c == '\\' || c.is_whitespace(), "")
    };
    let (wanted, lines) = (bare(text), text.lines().count());
    let string = literals::strings(&cell.text).into_iter().find_map(|it| {
        let spelled = &cell.text[it.clone()];
        let spelled = spelled.strip_prefix("\\\n").unwrap_or(spelled);
        (spelled.lines().count() == lines && bare(spelled) == wanted)
            .then_some(it.end - spelled.len()..it.end)
    })?;
    let (before, after) = (&cell.text[..string.start], &cell.text[string.end..]);
    let blanks = String::from_iter(before.bytes().map(|it| if it == b'\n' { '\n' } else { ' ' }));
    let whole = format!("{before}{text}{after}");
    let source = if whole == cell.text { cell.clone() } else { Source::new(&cell.name, &whole) };
    Some(Piece { source, code: blanks + text })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_keeps_its_lines_however_its_string_is_spelled() {
        let text = "kernel void k() {\nprintf(\"é\\n\");\n}";
        for (string, line) in [
            (format!("r#\"{text}\"#"), Some(3)),
            ("\"kernel void k() {\nprintf(\\\"é\\\\n\\\");\n}\"".to_owned(), Some(3)),
            (
                "\"\\\n  kernel void k() {\\n\\\n  printf(\\\"é\\\\n\\\");\\n\\\n}\"".to_owned(),
                Some(4),
            ),
            (format!("{text:?}"), None),
        ] {
            let found = within(&Source::new("cell", &format!("// \"é\nlet s = {string};")), text);
            assert_eq!(
                found.map(|it| it.source.line_of(it.code.find("printf").unwrap())),
                line,
                "{string}"
            );
        }
    }
}
