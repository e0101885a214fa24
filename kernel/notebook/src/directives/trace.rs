use super::Directive;
use crate::Notebook;
use crate::running::Running;
use clbook_language::Parser;
use clbook_language::launch::Launch;
use clbook_report::Result;

pub const DIRECTIVE: Directive = Directive {
    name: "trace",
    usage: "%trace KERNEL(ARGUMENTS) global=G [local=L] [group=N]",
    help: "Draws which work-item read and wrote which element, and counts those accesses.

The picture has a part for each work-group, split at its barriers. Races and accesses out of bounds are \
marked, and do not fail the cell. The kernel runs on the checker alone: it prints nothing and changes no \
buffer.

Of a large launch one work-group is drawn: the first with a fault, or else the first. `group=3` chooses \
another, as does `group=1x2` in two dimensions.",
    run,
};

fn run(notebook: &mut Notebook, parser: &mut Parser, running: &mut Running) -> Result<()> {
    let launch = Launch::parse(parser, "group", |name| notebook.bench.buffers.has(name))?;
    let picture = notebook.bench.trace(&launch, running)?;
    running.display(picture);
    Ok(())
}
