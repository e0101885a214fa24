//! What the text of a cell tells without running it.

const RUN_FIRST: &str = "run first: the cell that defines";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `%%opencl`, a header, or directives alone.
    OpenCl,
    /// A whole program, which no other cell affects.
    Sycl,
    Rust,
}

pub fn kind(code: &str) -> Kind {
    match statements(code).next() {
        Some(line) if line.starts_with("%%sycl") => Kind::Sycl,
        Some(line) if line.starts_with('%') => Kind::OpenCl,
        _ => Kind::Rust,
    }
}

fn statements(code: &str) -> impl Iterator<Item = &str> {
    code.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"))
}

/// What follows the name on each line of this directive.
pub fn operands<'a>(code: &'a str, directive: &'a str) -> impl Iterator<Item = &'a str> {
    statements(code).filter_map(move |line| {
        let (name, rest) = line.split_once(char::is_whitespace)?;
        (name == directive).then_some(rest.trim())
    })
}

/// The text from the first directive onwards.
pub fn from_first_directive(code: &str) -> Option<String> {
    let is_directive = |line: &str| {
        line.trim_start().strip_prefix('%').is_some_and(|it| it.starts_with(char::is_alphabetic))
    };
    let lines: Vec<&str> = code.lines().skip_while(|line| !is_directive(line)).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// Each text in quotes, any of which may name a file.
pub fn quoted(code: &str) -> impl Iterator<Item = &str> {
    statements(code).flat_map(in_quotes)
}

fn in_quotes(line: &str) -> impl Iterator<Item = &str> {
    let texts = ['"', '\''].into_iter().flat_map(|quote| line.split(quote).skip(1).step_by(2));
    texts.filter(|text| !text.is_empty())
}

/// The words of `%save` and `%export` lines, among which are the files that they make.
pub fn saved(code: &str) -> impl Iterator<Item = &str> {
    let lines = operands(code, "%save").chain(operands(code, "%export"));
    lines.flat_map(|line| in_quotes(line).chain(line.split_whitespace()))
}

pub fn includes(code: &str) -> impl Iterator<Item = &str> {
    statements(code).filter_map(|line| {
        let rest = line.strip_prefix('#')?.trim_start().strip_prefix("include")?;
        rest.split(['"', '<', '>']).nth(1)
    })
}

pub fn include_folders(code: &str) -> impl Iterator<Item = &str> {
    let options = statements(code).next().filter(|line| line.starts_with("%%")).unwrap_or_default();
    options.split(" -I").skip(1).filter_map(|rest| match rest.trim_start() {
        rest if rest.starts_with('"') => in_quotes(rest).next(),
        rest => rest.split_whitespace().next(),
    })
}

/// The names in a cell's `// run first: the cell that defines NAME` lines.
pub fn run_first(code: &str) -> impl Iterator<Item = &str> {
    code.lines().filter_map(|line| {
        let comment = line.trim().strip_prefix("//")?.trim_start();
        let (label, rest) = comment.split_at_checked(RUN_FIRST.len())?;
        let name = rest.split_whitespace().next()?.trim_matches(['`', '"', '.', ',']);
        label.eq_ignore_ascii_case(RUN_FIRST).then_some(name)
    })
}

/// Whether the cell makes a kernel, type, macro, header, buffer, number, file or Rust item.
pub fn defines(code: &str, name: &str) -> bool {
    let first = code.trim_start().lines().next().filter(|line| line.starts_with("%%opencl"));
    let header = first.and_then(|line| {
        line.split_once("--header")?.1.trim_start_matches('=').split_whitespace().next()
    });
    if header.is_some_and(|it| it.trim_matches('"') == name)
        || name.contains('.') && saved(code).any(|file| file == name)
    {
        return true;
    }
    let mut tokens = Vec::new();
    for line in statements(code) {
        let line = line.split("//").next().unwrap_or_default();
        let own = self::tokens(line);
        let declared = match own[..] {
            ["%", "buffer", ..] => own.iter().take_while(|it| !["[", "="].contains(it)).last(),
            ["typedef", .., _, ";"] => own.get(own.len() - 2),
            _ => None,
        };
        if declared == Some(&name) {
            return true;
        }
        tokens.extend(own);
    }
    tokens.windows(3).any(|three| match *three {
        [_, word, _] if word != name => false,
        ["struct" | "union" | "enum", _, after] => ["{", "(", ";", "<"].contains(&after),
        ["const" | "static", _, ":"] | ["void", _, "("] | ["}", _, ";"] | ["mut", _, "=" | ":"] => {
            true
        }
        [before, ..] => ["fn", "let", "type", "trait", "mod", "define"].contains(&before),
        _ => false,
    })
}

/// Words, and each other character alone.
fn tokens(line: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let pieces = line.split_inclusive(|c| !is_word(c));
    let parts = pieces
        .flat_map(|it| <[_; 2]>::from(it.split_at(it.trim_end_matches(|c| !is_word(c)).len())));
    parts.filter(|token| !token.trim().is_empty()).collect()
}
