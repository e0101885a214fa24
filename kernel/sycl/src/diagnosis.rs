//! A SYCL program's mistakes, at the cell's own lines.

use crate::{CELL_FILE, Program};
use clbook_diagnosis::log::{self, Entry};
use clbook_diagnosis::sycl::Text;
use clbook_language::{brackets, lexer, typographic};
use clbook_report::{Code, Diagnostic, Severity, Span, words};

const MOST_SHOWN: usize = 5;
const HOST_OUTPUT: [&str; 6] = ["cout", "cerr", "clog", "printf", "fprintf", "puts"];

/// Each error or warning, with the first place in the cell that it or its notes name.
fn complaints(log: &str) -> Vec<(Entry, Option<Entry>)> {
    let entries = log::parse(log);
    let placed = |group: &[Entry]| {
        (group[0].clone(), group.iter().find(|entry| entry.file == CELL_FILE).cloned())
    };
    entries.chunk_by(|_, next| next.severity == Severity::Note).map(placed).collect()
}

pub fn blames_the_cell(log: &str) -> bool {
    !log.contains("Stack dump")
        && complaints(log)
            .iter()
            .any(|(entry, place)| entry.severity == Severity::Error && place.is_some())
}

/// A build that failed gets an error, whatever its log says.
pub fn compiled(program: &Program, log: &str, succeeded: bool) -> Vec<Diagnostic> {
    let severity = if succeeded { Severity::Warning } else { Severity::Error };
    if !succeeded && let Some(slip) = unpaired(program, log) {
        return vec![slip];
    }
    let mut found: Vec<Diagnostic> = Vec::new();
    for (entry, place) in complaints(log) {
        if entry.severity != severity || (succeeded && entry.file != CELL_FILE) {
            continue;
        }
        let diagnostic = translate(program, &entry, place.map(|place| token_at(program, &place)));
        // These bring dozens of errors along, most of them inside the library's headers.
        if diagnostic.code != Code::CompileError && !succeeded {
            return vec![diagnostic];
        }
        if !found
            .iter()
            .any(|known| known.line() == diagnostic.line() || diagnostic.line().is_none())
        {
            found.push(diagnostic);
        }
        if entry.is_syntax() || found.len() == MOST_SHOWN || is_old_alias(&entry) {
            break;
        }
    }
    if found.iter().any(|diagnostic| diagnostic.line().is_some()) {
        found.retain(|diagnostic| diagnostic.line().is_some());
    }
    if !succeeded && found.is_empty() || log.contains("undefined reference") {
        found = vec![unlinked(log)];
    }
    found
}

/// A bracket with no partner, in a program plain enough for its brackets to be counted.
fn unpaired(program: &Program, log: &str) -> Option<Diagnostic> {
    let is_error = |(entry, _): &(Entry, _)| entry.severity == Severity::Error;
    let noticed = token_at(program, &complaints(log).into_iter().find(is_error)?.1?);
    let tokens: Vec<_> = lexer::tokens(&program.code).collect();
    // C's lexer knows neither `R"(…)"` nor `1'000`.
    let is_beyond_c = tokens.windows(2).any(|pair| match (pair[0].kind, pair[1].kind) {
        (lexer::Kind::Name, lexer::Kind::String) => pair[0].text.ends_with('R'),
        (lexer::Kind::Number, lexer::Kind::Character) => true,
        _ => pair[0].text == "#" && pair[1].text.starts_with("if"),
    });
    let (mut code, mut preprocessor) = (Vec::new(), Vec::new());
    for line in tokens.chunk_by(|_, next| !next.starts_line) {
        if line[0].text == "#" { &mut preprocessor } else { &mut code }.extend_from_slice(line);
    }
    let is_plain = !is_beyond_c
        && !log.contains("unterminated /*")
        && !program.code.contains(['“', '”', '‘', '’'])
        && preprocessor
            .chunk_by(|_, next| !next.starts_line)
            .all(|line| brackets::are_paired(line.iter().map(|token| token.text)));
    let span = |range| Span::new(&program.source, range);
    is_plain.then(|| brackets::unpaired(&program.code, &code, Some(noticed.range.start), span))?
}

fn token_at(program: &Program, place: &Entry) -> Span {
    let line = program.source.line_range(place.line);
    let start = program
        .source
        .text
        .floor_char_boundary((line.start + place.column.saturating_sub(1)).min(line.end));
    let length =
        lexer::tokens(&program.source.text[start..line.end]).next().map_or(0, |token| token.end());
    Span::new(&program.source, start..start + length)
}

/// The first of some names on the chosen lines.
fn find_name(program: &Program, names: &[&str], lines: impl Fn(usize) -> bool) -> Option<Span> {
    let mut tokens = lexer::tokens(&program.code).filter(|token| names.contains(&token.text));
    tokens
        .find(|token| lines(program.source.line_of(token.start)))
        .map(|token| Span::new(&program.source, token.range()))
}

fn is_old_alias(entry: &Entry) -> bool {
    entry.message.contains("redefinition of 'sycl'")
}

fn translate(program: &Program, entry: &Entry, at: Option<Span>) -> Diagnostic {
    let says = |part: &str| entry.message.contains(part);
    let on_its_line = |names: &[&str]| {
        find_name(program, names, |line| Some(line) == at.as_ref().map(Span::line))
    };
    let in_kernel = says("SYCL kernel cannot");
    if let Some(slip) = at.as_ref().and_then(typographic) {
        return slip;
    }
    if let Some(used) = on_its_line(&HOST_OUTPUT).filter(|_| in_kernel) {
        return Diagnostic::error(Code::HostIo, format!("a kernel cannot use `{}`: the device has no host streams", used.text())).at(used).help(
            "make a stream in the command group, before the kernel, and print to that:\n\
             sycl::stream out(1024, 256, h);   // bytes in all, bytes for each work-item, the handler\n\
             h.parallel_for(…, [=](sycl::id<1> i) { out << acc[i] << sycl::endl; });",
        );
    }
    if says("implicit capture of 'this'") {
        let member = at.as_ref().map_or("member", Span::text).to_owned();
        return Diagnostic::error(Code::HostPointer, format!("to reach `{member}`, the kernel captures `this`, which is a host address"))
            .at(at)
            .because("`[=]` copies the pointer `this`, not the object's members")
            .help(format!("before the kernel, write `auto &copy = this->{member};` and use `copy` in it: `[=]` then copies the values"));
    }
    if let Some(capture) = by_reference(program, entry, at.as_ref()) {
        return Diagnostic::error(Code::CompileError, "a kernel cannot capture by reference")
            .at(capture)
            .because("a reference is a host address, and the variable may be gone when the kernel runs")
            .help("write `[=]` on the kernel, which copies what it uses; `[&]` is for the command group around it. A result comes back only through USM or an accessor");
    }
    let (code, help) = match () {
        () if is_old_alias(entry) => (
            Code::CompileError,
            "delete this line: `sycl` is the namespace's own name now, and `cl::sycl` still works",
        ),
        () if says("cannot call a recursive function") => {
            (Code::Recursion, "write the function as a loop")
        }
        () if says("cannot allocate storage") => {
            (Code::DynamicMemory, "use an array of fixed size, or pass in a buffer or USM memory")
        }
        () if says("is uninitialized when") || says("is used uninitialized") => {
            (Code::UninitializedRead, "give it a value where it is declared")
        }
        () if in_kernel || says("not device copyable") || says("kernel parameter") => (
            Code::CompileError,
            "a kernel can use only plain values, accessors and USM pointers: no `std::string`, `std::vector`, exceptions or changing globals",
        ),
        () if entry.severity == Severity::Warning => {
            (Code::CompileWarning, "the program was built all the same")
        }
        () if says("unknown argument") || says("no such file") => {
            (Code::CompileError, "check the options after `%%sycl`")
        }
        () => (Code::CompileError, "the compiler's full log is folded away above"),
    };
    Diagnostic::new(entry.severity, code, words::clip(&entry.message, 400)).at(at).help(help)
}

/// The `&` among the captures of the kernel that the compiler complains of.
fn by_reference(program: &Program, entry: &Entry, at: Option<&Span>) -> Option<Span> {
    let is_reference = entry.message.contains("cannot be used as the type of a kernel parameter")
        && entry.message.contains('&');
    let (text, at) = (Text::new(&program.source, &program.code), at.filter(|_| is_reference)?);
    let column = at.range.start - program.source.line_range(at.line()).start + 1;
    let sign = (0..=text.at(at.line(), column)).rev().find(|it| {
        text.word(*it) == "&"
            && ["[", ","].contains(&text.before(*it))
            && text.around(*it).next().is_some_and(|it| text.word(it.start) == "[")
    })?;
    Some(text.span(text.around(sign).next()?))
}

fn unlinked(log: &str) -> Diagnostic {
    let name =
        log.split_once("undefined reference to `").and_then(|(_, rest)| rest.split('\'').next());
    let (message, help) = match name {
        Some("main") => (
            "this program has no `main`".to_owned(),
            "a `%%sycl` cell is a whole program: add `int main() { … }`",
        ),
        Some(name) => (
            format!("`{name}` is used, but has no body"),
            "define it in this cell: each `%%sycl` cell is a program of its own",
        ),
        None => {
            let last =
                log.lines().find(|line| line.contains("error")).unwrap_or("it gave no reason");
            (
                format!("the compiler failed: {}", words::clip(last, 300)),
                "check the options after `%%sycl`; the full log is folded away above",
            )
        }
    };
    Diagnostic::error(Code::CompileError, message).help(help)
}

/// For a program that prints from a kernel, and has nothing that waits for it.
pub fn missing_wait(program: &Program) -> Option<Diagnostic> {
    let waits = ["wait", "wait_and_throw", "buffer", "host_accessor", "get_profiling_info"];
    let tokens: Vec<_> = lexer::tokens(&program.code).collect();
    let declared = tokens
        .windows(2)
        .find(|pair| pair[0].text == "stream" && pair[1].kind == lexer::Kind::Name)?;
    let diagnostic = Diagnostic::warning(
        Code::MissingWait,
        "this program can end before its kernel has printed",
    )
    .at(Span::new(&program.source, declared[0].range()))
    .because("clbook waited for it, so the output is all here; elsewhere it is often lost")
    .help("call `wait()` on the queue before `main` ends");
    find_name(program, &waits, |_| true).is_none().then_some(diagnostic)
}
