use super::Directive;
use crate::Notebook;
use crate::running::Running;
use clbook_export::{Form, folder};
use clbook_language::{Parser, expand_home, typographic};
use clbook_report::{Code, Diagnostic, Result, words};
use std::path::{Path, PathBuf};

pub const DIRECTIVE: Directive = Directive {
    name: "export",
    usage: "%export FOLDER [as rust|c] [overwrite]",
    help: "Writes the last launch as a stand-alone host program, to read and to run.

`as rust`, the default, gives a Cargo project that uses opencl3, and `as c` a C program with a \
Makefile. Either starts from the buffers as they were before that launch, and prints those that the \
kernel can write.

Put FOLDER in quotation marks if it has a space. Files that exist are replaced only with `overwrite`.",
    run,
};

/// The C program keeps its data in static arrays, and linkers stop at twice this.
const MOST_BYTES: usize = 1 << 30;

fn run(notebook: &mut Notebook, parser: &mut Parser, running: &mut Running) -> Result<()> {
    let path = path(parser)?;
    let (mut form, mut overwrite) = (None, false);
    while !parser.at_end() {
        let at = parser.here();
        if parser.eat("overwrite") {
            overwrite = true;
        } else if !parser.eat("as") {
            return Err(parser
                .expected("`as` or `overwrite`")
                .because("a folder's name needs quotation marks if it has a space"));
        } else if form.replace(language(parser)?).is_some() {
            return Err(parser.error("`as` is given twice".to_owned(), at));
        }
    }
    let form = form.unwrap_or(Form::Rust);
    let record = notebook.bench.history.last.as_ref().ok_or_else(|| {
        Diagnostic::error(Code::ExportRefused, "there is no launch to export")
            .help("run a kernel to its end first, with `%launch` or `cl::launch`")
    })?;
    let launch = record.for_export();
    let size: usize = launch.memories.iter().map(|memory| memory.buffer.bytes.len()).sum();
    if size > MOST_BYTES {
        let [size, most] = [size, MOST_BYTES].map(|bytes| words::bytes(bytes as u64));
        let message = format!("the launch's buffers take {size}, and an export may hold {most}");
        return Err(Diagnostic::error(Code::LimitExceeded, message)
            .help("launch with smaller buffers first"));
    }
    let files = form.files(&launch);
    folder::write(&path, &files, overwrite)?;
    let names: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
    // To `cd`, a name that begins with a dash is an option.
    let shown =
        if path.to_string_lossy().starts_with('-') { Path::new(".").join(&path) } else { path };
    let shown = shown.to_string_lossy();
    running.say(format!(
        "Exported the launch of {} to {shown}: {}.\nIn a terminal: cd {} && {}",
        launch.kernel,
        names.join(", "),
        shlex::try_quote(&shown).unwrap_or_default(),
        form.command()
    ));
    Ok(())
}

fn language(parser: &mut Parser) -> Result<Form> {
    let form = match parser.peek(0).to_lowercase().as_str() {
        "rust" => Form::Rust,
        "c" => Form::C,
        _ => return Err(parser.expected("`rust` or `c`")),
    };
    parser.take();
    Ok(form)
}

/// Text in quotation marks, or all up to the next blank.
fn path(parser: &mut Parser) -> Result<PathBuf> {
    let (start, what) = (parser.here(), "a folder's name");
    let text = if start.text().starts_with(['"', '\'']) {
        parser.string(what)?
    } else {
        let rest = &start.source.text[start.range.start..];
        let word = rest.split(char::is_whitespace).next().unwrap_or_default();
        if parser.at_end() || matches!(word, "as" | "overwrite") || typographic(&start).is_some() {
            return Err(parser.expected(what));
        }
        while !parser.at_end() && parser.here().range.start < start.range.start + word.len() {
            parser.take();
        }
        // C's comments and quotes hide the end of the name.
        let taken = parser.since(&start);
        if taken.text() != word.strip_suffix(';').unwrap_or(word) {
            return Err(parser.error("this folder's name needs quotation marks".to_owned(), taken));
        }
        taken.text().to_owned()
    };
    if text.trim().is_empty() {
        return Err(parser.error("the folder's name is empty".to_owned(), start));
    }
    Ok(expand_home(&text))
}
