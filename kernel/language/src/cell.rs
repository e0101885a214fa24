//! What a cell is, and which of its lines are directives.

use crate::lexer::{self, Kind, Token};
use crate::{Parser, Scope, limits};
use clbook_report::{Code, Diagnostic, Result, Source, Span, words};
use std::ops::Range;
use std::sync::Arc;

/// The directive that erases the notebook's state, and so is never offered as a guess.
pub const ERASING: &str = "reset";
/// The directives that a SYCL program can hold. Each but `%expect` marks the launch below it.
pub const IN_SYCL: [&str; 4] = ["trace", "step", "profile", "expect"];

#[derive(Debug, PartialEq)]
pub enum Cell {
    Program { options: Vec<String>, body: Body },
    Header { name: String, body: Body },
    Sycl { options: Vec<String>, body: Body },
    Directives(Vec<Directive>),
    Rust,
}

#[derive(Debug, PartialEq)]
pub struct Body {
    /// The cell with all but its C blanked out, so that every byte keeps its place.
    pub code: String,
    pub directives: Vec<Directive>,
}

/// A directive is parsed when its turn comes, so that the ones before a faulty one still run.
#[derive(Debug, PartialEq)]
pub struct Directive {
    pub source: Arc<Source>,
    pub name: String,
    range: Range<usize>,
}

impl Directive {
    pub fn span(&self) -> Span {
        Span::new(&self.source, self.range.clone())
    }

    pub fn parser<'a>(&'a self, usage: &'a str, scope: &'a dyn Scope) -> Result<Parser<'a>> {
        Parser::new(
            &self.source,
            self.range.start + 1 + self.name.len()..self.range.end,
            usage,
            scope,
        )
    }
}

/// The first line that is not blank, which decides what a cell is.
pub fn first_line(source: &Arc<Source>) -> Span {
    Span::of_line(source, source.line_of(source.text.len() - source.text.trim_start().len()))
}

/// `known` are the directives' names: any other line that begins with `%` stays C.
pub fn parse(source: &Arc<Source>, known: &[&str]) -> Result<Cell> {
    limits::check_cell_size(&source.text)?;
    let first = first_line(source);
    if let Some(magic) = first.text().strip_prefix("%%") {
        let (kind, rest) = magic.split_once(char::is_whitespace).unwrap_or((magic, ""));
        let options = options(rest).ok_or_else(|| {
            syntax("a quotation mark in the options is never closed", &first)
                .help("add the closing mark")
        })?;
        return match kind {
            "opencl" => opencl(&first, options, body(source, first.range.end, known)),
            "sycl" => limits::check_source_nesting(source)
                .map(|()| Cell::Sycl { options, body: body(source, first.range.end, &IN_SYCL) }),
            _ => Err(Diagnostic::unknown(
                "kind of cell",
                &format!("%%{kind}"),
                ["%%opencl", "%%sycl"],
                "a cell can begin with `%%opencl` or `%%sycl`",
            )
            .at(first)),
        };
    }
    if lexer::tokens(&source.text).next().is_none_or(|token| token.text != "%") {
        return Ok(Cell::Rust);
    }
    let Body { code, directives } = body(source, 0, known);
    let stray = lexer::tokens(&code).next().map(|token| source.line_of(token.start));
    match stray {
        Some(line) => Err(not_a_directive(&Span::of_line(source, line), known)),
        None => Ok(Cell::Directives(directives)),
    }
}

/// The error for a line that stands where only a directive can.
pub fn not_a_directive(line: &Span, known: &[&str]) -> Diagnostic {
    if line.text().starts_with("%%") {
        return syntax("a `%%` line must be the first line of its cell", line)
            .help("move it to the top, above any comment, or into a cell of its own");
    }
    let Some(word) = line.text().strip_prefix('%') else {
        return syntax("this line is not a directive, and this cell holds directives only", line)
            .help(
                "for OpenCL C, make `%%opencl` the cell's first line; Rust needs a cell of its own",
            );
    };
    let first = lexer::tokens(word).next();
    let word = first.map_or("", |token| token.text);
    let guesses = || known.iter().copied().filter(|name| *name != ERASING);
    // A right name comes here when a blank parts it from its sign.
    let near = guesses()
        .find(|name| *name == word)
        .or_else(|| words::nearest(word, guesses().chain(["%opencl", "%sycl"])));
    let help =
        near.map_or("`%help` lists the directives".to_owned(), |n| format!("did you mean `%{n}`?"));
    let from = first.map_or(0, |token| 1 + token.start);
    let end =
        line.text()[from..].find(char::is_whitespace).map_or(line.text().len(), |at| from + at);
    let name = words::clip(&line.text()[..end], 40);
    Diagnostic::error(Code::UnknownName, format!("there is no directive named `{name}`"))
        .at(line.clone())
        .help(help)
}

fn syntax(message: &str, at: &Span) -> Diagnostic {
    Diagnostic::error(Code::DirectiveSyntax, message).at(at.clone())
}

fn options(text: &str) -> Option<Vec<String>> {
    let comment = format!(" {text}").find(" //").unwrap_or(text.len());
    shlex::split(&text[..comment])
}

fn opencl(first: &Span, options: Vec<String>, body: Body) -> Result<Cell> {
    if !options.iter().any(|option| option.starts_with("--header")) {
        return Ok(Cell::Program { options, body });
    }
    let name = match options.as_slice() {
        [flag, name] if flag == "--header" => Some(name.as_str()),
        [joined] => joined.strip_prefix("--header="),
        _ => None,
    };
    match name.filter(|name| !name.is_empty()) {
        Some(name) => Ok(Cell::Header { name: name.to_owned(), body }),
        None => Err(syntax("`--header` takes one name and no other option", first).help(
            "write `%%opencl --header NAME.h`; build options go on the cell that includes it",
        )),
    }
}

/// The text `from` an offset, parted into C and the `known` directives.
pub fn body(source: &Arc<Source>, from: usize, known: &[&str]) -> Body {
    let text = blank(&source.text, std::iter::once(0..from));
    let tokens: Vec<Token> = lexer::tokens(&text).collect();
    let is_start = |pair: &[Token]| {
        let (sign, name) = (pair[0], pair[1]);
        let touching = sign.end() == name.start && name.kind == Kind::Name;
        sign.starts_line && sign.text == "%" && touching && known.contains(&name.text)
    };
    let starts: Vec<usize> =
        tokens.windows(2).enumerate().filter(|(_, p)| is_start(p)).map(|(i, _)| i).collect();
    let ends = starts.iter().copied().skip(1).chain([tokens.len()]);
    let directives: Vec<Directive> = std::iter::zip(&starts, ends)
        .map(|(&start, next)| Directive {
            source: source.clone(),
            name: tokens[start + 1].text.to_owned(),
            range: tokens[start].start..extent(&tokens[start..next]),
        })
        .collect();
    Body { code: blank(&text, directives.iter().map(|d| d.range.clone())), directives }
}

/// A directive ends with its line, or with the later line that closes its brackets. The rows of a
/// list that lacks a bracket are still its own, so that they are not blamed for being bad C.
fn extent(tokens: &[Token]) -> usize {
    let nesting = |line: &[Token]| line.iter().map(Token::nesting).sum::<isize>();
    let mut lines = tokens.chunk_by(|_, next| !next.starts_line).peekable();
    let (mut depth, mut unclosed_end, mut lacks_opener) = (0, None, false);
    while let Some(line) = lines.next() {
        let last = line[line.len() - 1];
        depth += nesting(line);
        let dangles = matches!(last.text, "," | "=" | "==") || last.nesting() > 0;
        let goes_on = lines.peek().is_some_and(|next| match next[0].text {
            "#" => false,
            _ if next[0].nesting() < 0 => depth > 0 || depth == 0 && lacks_opener,
            _ if next[0].kind == Kind::Name => {
                dangles && (depth > 0 || nesting(next) < 0 || next[next.len() - 1].text == ",")
            }
            _ => dangles,
        });
        if !goes_on && depth <= 0 {
            return last.end();
        }
        lacks_opener |= depth <= 0;
        unclosed_end = unclosed_end.or((!goes_on).then_some(last.end()));
    }
    unclosed_end.unwrap_or_default()
}

fn blank(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        bytes[range].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    String::from_utf8(bytes).expect("the ranges hold whole characters")
}
