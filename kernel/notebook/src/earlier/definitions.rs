//! What an error misses, and the line of a cell that makes it.

use clbook_language::lexer::{self, Token};
use clbook_report::{Code, Diagnostic};

#[derive(Clone, Copy)]
enum Kind {
    Kernel,
    Buffer,
    Number,
    Type,
    Header,
    Rust,
}

pub struct Missing {
    pub name: String,
    kinds: &'static [Kind],
}

/// What stands before the name in a message, and what the name may be.
const COMPLAINTS: [(&str, &[Kind]); 5] = [
    ("there is no kernel named `", &[Kind::Kernel]),
    ("there is no buffer named `", &[Kind::Buffer, Kind::Number]),
    ("there is no number named `", &[Kind::Number, Kind::Buffer]),
    ("there is no number or buffer named `", &[Kind::Number, Kind::Buffer]),
    ("there is no type named `", &[Kind::Type]),
];

fn is_rust(code: &str) -> bool {
    lexer::tokens(code).next().is_none_or(|token| token.text != "%")
}

impl Missing {
    pub fn of(error: &Diagnostic, code: &str) -> Option<Missing> {
        let message = error.message.as_str();
        let quoted = || message.split(['`', '\'']).nth(1);
        let (name, kinds): (_, &[Kind]) = match error.code {
            Code::CompileError if is_rust(code) => {
                let misses =
                    ["cannot find ", "undeclared type"].iter().any(|it| message.contains(it));
                (quoted().filter(|_| misses)?, &[Kind::Rust])
            }
            Code::CompileError if message.contains("file not found") => {
                (quoted()?, &[Kind::Header])
            }
            _ => COMPLAINTS.iter().find_map(|(start, kinds)| {
                Some((message.split_once(start)?.1.split('`').next()?, *kinds))
            })?,
        };
        Some(Missing { name: name.trim_start_matches("struct ").to_owned(), kinds })
    }

    pub fn any(name: &str) -> Missing {
        use Kind::*;
        Missing { name: name.to_owned(), kinds: &[Kernel, Buffer, Number, Type, Header, Rust] }
    }

    pub fn line_in<'a>(&self, code: &'a str) -> Option<&'a str> {
        let tokens = Vec::from_iter(lexer::tokens(code));
        let start =
            self.kinds.iter().find_map(|kind| definition(*kind, &self.name, code, &tokens))?;
        let line = code[..start].rfind('\n').map_or(0, |at| at + 1);
        code[line..].lines().next().map(str::trim)
    }
}

/// The offset of a word on the defining line.
fn definition(kind: Kind, name: &str, code: &str, tokens: &[Token]) -> Option<usize> {
    let first_line = code.trim_start().lines().next()?;
    let (is_rust, is_opencl) = (is_rust(code), first_line.starts_with("%%opencl"));
    if let Kind::Header = kind {
        let mut words = first_line.split([' ', '=', '"']).skip_while(|word| *word != "--header");
        return (is_opencl && words.any(|word| word == name)).then(|| tokens[0].start);
    }
    let (mut depth, mut line_start) = (0, 0);
    (0..tokens.len()).find_map(|at| {
        let token = tokens[at];
        let text =
            |place: Option<usize>| place.and_then(|it| tokens.get(it)).map_or("", |it| it.text);
        let (before, after) = (text(at.checked_sub(1)), text(Some(at + 1)));
        depth += token.nesting();
        line_start = if token.starts_line { at } else { line_start };
        let directive =
            if tokens[line_start].text == "%" { text(Some(line_start + 1)) } else { "" };
        let is_it = match kind {
            Kind::Buffer if is_rust => {
                token.text.strip_prefix('"').and_then(|it| it.strip_suffix('"')) == Some(name)
                    && text(at.checked_sub(2)) == "buffer"
            }
            _ if token.text != name => false,
            Kind::Buffer => {
                directive == "buffer"
                    && ["[", "="].contains(&after)
                    && tokens[line_start..at].iter().all(|it| !["[", "="].contains(&it.text))
            }
            Kind::Number => directive == "let" && before == "let",
            Kind::Kernel => {
                is_opencl && depth == 0 && directive.is_empty() && before == "void" && after == "("
            }
            Kind::Type => {
                let is_alias = text(Some(line_start)) == "typedef" || before == "}";
                is_opencl
                    && depth == 0
                    && (is_alias && after == ";" || before == "struct" && after == "{")
            }
            Kind::Rust => {
                let makers = [
                    "let", "mut", "fn", "struct", "enum", "const", "static", "type", "trait", "mod",
                ];
                let is_import = text(Some(line_start)) == "use" && after != "::";
                is_rust && (is_import || depth == 0 && makers.contains(&before))
            }
            Kind::Header => false,
        };
        is_it.then_some(token.start)
    })
}
