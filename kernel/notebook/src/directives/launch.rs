use super::Directive;
use crate::Notebook;
use crate::running::Running;
use clbook_language::Parser;
use clbook_language::launch::Launch;
use clbook_report::Result;

pub const DIRECTIVE: Directive = Directive {
    name: "launch",
    usage: "%launch KERNEL(ARGUMENTS) global=G [local=L] [check=on|off]",
    help: "Runs a kernel on G work-items, in groups of L, and waits for it.

G and L are `8`, `8x8` or `4x4x4`. An argument is a buffer's name, a number, a vector or struct in \
braces, or `local(N)` for N elements of local memory. An `image2d_t` takes a 2-D buffer, and a \
`sampler_t` flags such as `CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR`.

The same launch runs on a checker, which gets half a second. `check=on` waits for it however long it \
takes, and `check=off` skips it.",
    run,
};

fn run(notebook: &mut Notebook, parser: &mut Parser, running: &mut Running) -> Result<()> {
    let launch = Launch::parse(parser, "check", |name| notebook.bench.buffers.has(name))?;
    notebook.bench.launch(&launch, running)
}
