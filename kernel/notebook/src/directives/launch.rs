use super::{Directive, Run};
use crate::Notebook;
use crate::operands::CALL;
use crate::running::Running;
use clbook_language::launch::{CHECK, Call, DEFINE, GLOBAL, LOCAL, Launch};
use clbook_language::options::Options;
use clbook_report::Result;

pub const DIRECTIVE: Directive = Directive {
    name: "launch",
    help: "Runs a kernel on G work-items, in groups of L, and waits for it.

An argument is a buffer's name or `NULL`, a number or expression, a vector or struct in \
braces, or `local(N)` for N elements of local memory. An `image2d_t` takes a 2-D buffer, an `image3d_t` a 3-D one, and a \
`sampler_t` flags such as `CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR`.",
    options: &[GLOBAL, LOCAL, CHECK, DEFINE],
    action: &Run(CALL, run),
};

fn run(
    notebook: &mut Notebook,
    call: Call,
    options: &Options,
    running: &mut Running,
) -> Result<()> {
    notebook.bench.launch(&Launch::new(call, options), running)
}
