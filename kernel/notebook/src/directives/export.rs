use super::{Directive, Run};
use crate::Notebook;
use crate::operands::FOLDER;
use crate::running::Running;
use clbook_export::{Form, folder};
use clbook_language::options::{Options, Setting, Takes, Word};
use clbook_report::{Code, Diagnostic, Result, words};
use std::path::{Path, PathBuf};

pub const DIRECTIVE: Directive = Directive {
    name: "export",
    help: "Writes the last launch as a stand-alone host program, to read and to run.

The program starts from the buffers as they were before that launch, and prints those that the kernel \
can write. Put FOLDER in quotation marks if it has a space.",
    options: &[AS, OVERWRITE],
    action: &Run(FOLDER, run),
};

const AS: Setting =
    Setting::new("as", Takes::Choice("a language", &LANGUAGES), "The host program's language.");

const LANGUAGES: [Word; 2] = [
    Word("rust", "A Cargo project that uses opencl3. This is the default."),
    Word("c", "A C program with a Makefile."),
];

const OVERWRITE: Setting = Setting::new(
    "overwrite",
    Takes::Nothing,
    "Replaces the export's files if the folder already holds them.",
);

/// The C program keeps its data in static arrays, and linkers stop at twice this.
const MOST_BYTES: usize = 1 << 30;

fn run(
    notebook: &mut Notebook,
    path: PathBuf,
    options: &Options,
    running: &mut Running,
) -> Result<()> {
    let form = if options.choice(&AS) == Some("c") { Form::C } else { Form::Rust };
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
    folder::write(&path, &files, options.has(&OVERWRITE))?;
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
