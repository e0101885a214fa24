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

/// Each text in quotes, and each word of `%save` and `%export`: all that may name a file.
pub fn file_names(code: &str) -> impl Iterator<Item = &str> {
    let quoted = statements(code)
        .flat_map(|line| ['"', '\''].into_iter().flat_map(|q| line.split(q).skip(1).step_by(2)));
    let bare = operands(code, "%save").chain(operands(code, "%export"));
    quoted.chain(bare.flat_map(str::split_whitespace)).filter(|name| !name.is_empty())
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
    let files = operands(code, "%%header").chain(operands(code, "%save"));
    if files.flat_map(str::split_whitespace).any(|word| word.trim_matches(['"', '\'']) == name) {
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
    let parts = pieces.flat_map(|it| <[_; 2]>::from(it.split_at(it.trim_end_matches(|c| !is_word(c)).len())));
    parts.filter(|token| !token.trim().is_empty()).collect()
}
