use super::{ALL, Directive, Run};
use crate::Notebook;
use crate::operands::TOPIC;
use crate::running::Running;
use clbook_language::cell;
use clbook_language::options::{Options, Setting, Word};
use clbook_report::{Code, Diagnostic, Result, Span};
use include_dir::{Dir, include_dir};

pub const DIRECTIVE: Directive = Directive {
    name: "help",
    help: "Explains a directive, or a diagnostic's code such as `data-race`.",
    options: &[],
    action: &Run(TOPIC, run),
};

/// One page for each diagnostic code.
static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../docs/diagnostics");

const CELLS: &str = "A cell's first line decides what it is.

| first line | the cell is |
|---|---|
| `%%opencl [build options]` | an OpenCL C program, with directives among or after its lines |
| `%%opencl --header NAME.h` | a header that later cells `#include \"NAME.h\"` |
| `%%sycl [check=on] [compiler options]` | a whole SYCL C++ program, compiled and run |
| a directive | directives alone |
| anything else | Rust, in which `cl::buffer`, `cl::get` and `cl::launch` reach the same kernels and buffers |

```c
%%opencl
kernel void hello() { printf(\"hi from %d\\n\", (int)get_global_id(0)); }
%launch hello() global=4
```";

pub fn topics() -> impl Iterator<Item = &'static str> {
    let codes = Code::ALL.iter().map(|code| code.name());
    super::names().into_iter().chain(codes).chain(["opencl", "sycl", "rust", "cl"])
}

fn option(setting: &Setting) -> String {
    let choice = |Word(word, about): &Word| format!("  - `{word}`: {about}\n");
    let choices = String::from_iter(setting.choices().iter().map(choice));
    format!("- `{}`: {}\n{choices}", setting.form(), setting.word.1)
}

pub fn page(topic: &str) -> Option<String> {
    if let Some(directive) = Directive::named(topic) {
        let options = String::from_iter(directive.options.iter().map(option));
        return Some(format!("`{}`\n\n{}\n\n{options}", directive.usage(), directive.help));
    }
    if ["", "opencl", "sycl", "rust", "cl"].contains(&topic) {
        let line = |directive: &Directive| {
            format!(
                "- `{}`: {}\n",
                directive.usage(),
                directive.help.lines().next().unwrap_or_default()
            )
        };
        let directives: String = ALL.iter().map(line).collect();
        let codes = Code::index(|code| format!("`{code}`"));
        return Some(format!(
            "{CELLS}\n\n{directives}\n`%help CODE` explains each of these.\n\n{codes}"
        ));
    }
    PAGES.get_file(Code::named(topic)?.page())?.contents_utf8().map(str::to_owned)
}

fn run(_: &mut Notebook, span: Span, _: &Options, running: &mut Running) -> Result<()> {
    let topic = span
        .text()
        .trim_matches(['%', '[', ']', '`', '"'])
        .to_lowercase()
        .replace(['_', ' '], "-")
        .replace("ialis", "ializ");
    let text = page(&topic).ok_or_else(|| {
        let guesses = topics().filter(|topic| *topic != cell::ERASING);
        Diagnostic::unknown("help topic", &topic, guesses, "`%help` alone lists them").at(span)
    })?;
    running.display(clbook_display::markdown(&text));
    Ok(())
}
