//! The host's library: streams, files and the heap.

use super::is_own;
use crate::Subject;
use clbook_language::lexer::Kind;
use clbook_report::{Code, Diagnostic};
use clbook_source::{Place, Word};

const STREAMS: [&str; 7] = ["cout", "cerr", "clog", "cin", "endl", "ofstream", "ifstream"];
const IO_FUNCTIONS: [&str; 20] = [
    "puts", "putchar", "putc", "fputs", "fputc", "fprintf", "sprintf", "snprintf", "perror",
    "fflush", "scanf", "fscanf", "getchar", "fgets", "fopen", "fclose", "fread", "fwrite", "print",
    "println",
];
const HEAP_FUNCTIONS: [&str; 6] =
    ["malloc", "calloc", "realloc", "free", "alloca", "aligned_alloc"];
const HOST_HEADERS: &str = "stdio stdlib string math stdint stddef stdbool stdarg assert time limits float ctype \
    inttypes unistd iostream iomanip fstream sstream vector array algorithm memory CL/cl CL/opencl OpenCL/opencl";

/// The uses of any of these functions that the program does not define.
fn calls<'a>(subject: &'a Subject, names: &'a [&str]) -> impl Iterator<Item = &'a Word> {
    let words = &subject.model.words;
    let is_declaration = |before: &Word| matches!(&*before.text, "*" | "void" | "int");
    let called = move |&index: &usize| {
        names.contains(&&*words[index].text)
            && &*words[index + 1].text == "("
            && !is_declaration(&words[index - 1])
    };
    (1..words.len().saturating_sub(1))
        .filter(called)
        .map(|index| &words[index])
        .filter(|word| !is_own(subject, &word.text))
}

fn host_includes(subject: &Subject) -> Vec<(Place, String)> {
    let include = |place: &Place| {
        let name = subject.unit.text()[place.clone()].trim_matches(['<', '>', '"']);
        let base = name.trim_end_matches(".h");
        let known = HOST_HEADERS
            .split_whitespace()
            .any(|header| header == base || Some(header) == base.strip_prefix('c'));
        known.then(|| (place.clone(), name.to_owned()))
    };
    subject.model.includes.iter().filter_map(include).collect()
}

pub fn io(subject: &Subject) -> Option<Diagnostic> {
    let words = &subject.model.words;
    let stream = words
        .iter()
        .position(|word| STREAMS.contains(&&*word.text) && !is_own(subject, &word.text));
    let used = stream.map(|index| &words[index]).or_else(|| calls(subject, &IO_FUNCTIONS).next());
    let cure = match (stream, used.map(|word| &*word.text)) {
        (Some(index), Some("cout" | "cerr" | "clog")) => format!("write `{}`", as_printf(subject, &words[index + 1..])),
        (_, Some("cin" | "ifstream" | "scanf" | "fscanf" | "getchar" | "fgets" | "fread" | "fopen")) => {
            "read on the host, and pass what you read as an argument or in a buffer".to_owned()
        }
        _ => "use `printf(\"…\\n\", …)`, which is built in, or write results to a buffer and `%show` it".to_owned(),
    };
    let includes = host_includes(subject);
    let Some(((at, name), others)) = includes.split_first() else {
        let word = used?;
        let diagnostic = Diagnostic::error(
            Code::HostIo,
            format!("a kernel cannot use `{}`", word.text),
        )
        .at(subject.span(&word.at))
        .because("streams and files belong to the host's operating system, and the device has none")
        .help(cure);
        return Some(diagnostic);
    };
    let mut help =
        "delete the line: `printf`, the maths functions and types such as `uint` are built in"
            .to_owned();
    help.extend(used.map(|word| format!("\nin place of `{}`, {cure}", word.text)));
    let diagnostic = Diagnostic::error(Code::HostIo, format!("a kernel cannot include `{name}`"))
        .at(subject.span(at))
        .also(used.map(|word| subject.span(&word.at)), "nor use this")
        .because("that header describes a library on the host, and the device has no such library")
        .help(help);
    Some(
        others
            .iter()
            .fold(diagnostic, |diagnostic, (at, _)| diagnostic.also(subject.span(at), "nor this")),
    )
}

/// The printf that does what `<< a << b;` would.
fn as_printf(subject: &Subject, rest: &[Word]) -> String {
    let statement = rest.split(|word| &*word.text == ";").next().unwrap_or_default();
    let (mut format, mut values) = (String::new(), String::new());
    for item in statement.split(|word| &*word.text == "<<") {
        let (Some(first), Some(last)) = (item.first(), item.last()) else { continue };
        if &*last.text == "endl" {
            format.push_str("\\n");
        } else if matches!(first.kind, Kind::String | Kind::Character) {
            format.push_str(&first.text.trim_matches(['"', '\'']).replace('%', "%%"));
        } else {
            let variable = subject
                .model
                .variables
                .iter()
                .rfind(|v| v.name == *first.text && v.at.start < first.at.start);
            let element = variable.map(|v| v.ty.target().unwrap_or(&v.ty).flattened().0);
            let scalar = element.and_then(|ty| ty.scalar());
            let is_float = scalar.is_some_and(|scalar| scalar.is_float());
            let plain = is_float || scalar.is_some_and(|scalar| scalar.size() <= 4);
            let text = subject.quote(&(first.at.start..last.at.end.max(first.at.end)));
            format.push_str(if is_float { "%f" } else { "%d" });
            values.push_str(&format!(", {}{text}", if plain { "" } else { "(int)" }));
        }
    }
    // Without a newline, the work-items' outputs would run together.
    format!("printf(\"{}\\n\"{values});", format.trim_end_matches("\\n"))
}

pub fn heap(subject: &Subject) -> Option<Diagnostic> {
    let cpp =
        subject.model.words.windows(3).find_map(|words| match [0, 1, 2].map(|i| &*words[i].text) {
            ["=", "new", _] if words[2].kind == Kind::Name => Some(&words[1]),
            ["std", "::", "vector"] => Some(&words[2]),
            _ => None,
        });
    let word = calls(subject, &HEAP_FUNCTIONS).next().or(cpp)?;
    let on_line = |at: &Place| subject.unit.line_of(at) == subject.unit.line_of(&word.at);
    let holder = subject
        .model
        .variables
        .iter()
        .rfind(|v| !v.is_parameter && on_line(&v.at) && v.ty.target().is_some());
    let (element, name) = holder.map_or(("float".to_owned(), "scratch"), |variable| {
        (subject.model.spell(variable.ty.target().unwrap_or(&variable.ty)), variable.name.as_str())
    });
    let diagnostic = Diagnostic::error(
        Code::DynamicMemory,
        format!("a kernel cannot use `{}`: the device has no heap", word.text),
    )
    .at(subject.span(&word.at))
    .because("all the memory that a kernel uses is set aside before it starts")
    .help(format!(
        "for a small size that is known beforehand, declare an array, `{element} {name}[16];`\n\
             otherwise add a parameter `global {element} *{name}` and pass it a `%buffer`"
    ));
    Some(diagnostic)
}
