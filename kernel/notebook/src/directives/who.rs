use super::{Directive, Run};
use crate::running::Running;
use crate::{Notebook, launch};
use clbook_display::Grid;
use clbook_language::Scalar;
use clbook_language::options::Options;
use clbook_report::{Result, words};

pub const DIRECTIVE: Directive = Directive {
    name: "who",
    help: "Lists the notebook's kernels, buffers, numbers, types, headers and Rust variables.",
    options: &[],
    action: &Run((), run),
};

fn run(notebook: &mut Notebook, (): (), _: &Options, running: &mut Running) -> Result<()> {
    let (programs, mut rows) = (&notebook.bench.programs, Vec::new());
    let mut add =
        |kind: &str, what: String, detail: String| rows.push(vec![kind.to_owned(), what, detail]);
    let home = |program: &crate::programs::Program| format!("from {}", program.home());
    for (name, program) in &programs.kernels {
        let stale = if programs.stale.contains_key(name) { ", and stale" } else { "" };
        add("kernel", launch::signature(program, name), home(program) + stale);
    }
    for buffer in notebook.bench.buffers.all() {
        add("buffer", buffer.declaration(), words::bytes(buffer.bytes.len() as u64));
    }
    for (name, value) in &notebook.bench.numbers {
        add("number", format!("{name} = {}", Scalar::Double.format(*value)), String::new());
    }
    programs.types.iter().for_each(|(name, program)| add("type", name.clone(), home(program)));
    programs.headers.keys().for_each(|name| add("header", name.clone(), String::new()));
    notebook
        .rust
        .variables()
        .iter()
        .for_each(|(name, ty)| add("Rust variable", format!("{name}: {ty}"), String::new()));
    match rows.is_empty() {
        true => running.say("Nothing is defined yet."),
        false => running.display(Grid::list("", &["kind", "name", ""], rows).bundle()),
    }
    Ok(())
}
