use super::Directive;
use crate::Notebook;
use crate::running::Running;
use clbook_language::Parser;
use clbook_report::Result;

pub const DIRECTIVE: Directive = Directive {
    name: "reset",
    usage: "%reset",
    help: "Forgets every kernel, buffer, type, header and Rust variable. The device stays the same.",
    run,
};

fn run(notebook: &mut Notebook, parser: &mut Parser, running: &mut Running) -> Result<()> {
    // IPython wants `-f` before it resets without asking.
    if parser.eat("-") {
        parser.expect("f")?;
    }
    parser.finish()?;
    let bench = &mut notebook.bench;
    (bench.programs, bench.buffers, bench.history, notebook.rust) = Default::default();
    running.say("The notebook's state is empty again.");
    Ok(())
}
