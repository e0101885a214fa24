use super::{Directive, Run};
use crate::Notebook;
use crate::operands::CALL;
use crate::running::Running;
use clbook_language::launch::{Call, DEFINE, GLOBAL, LOCAL, Launch};
use clbook_language::options::{Options, Setting, Takes};
use clbook_report::Result;

pub const DIRECTIVE: Directive = Directive {
    name: "trace",
    help: "Draws which work-item read and wrote which element, and counts those accesses.

The picture has a part for each work-group, split at its barriers. Races and accesses out of bounds are \
marked, and do not fail the cell. The kernel runs on the checker alone: it prints nothing and changes no \
buffer.

Of a large launch one work-group is drawn: the first with a fault, or else the first.

In a `%%sycl` cell, a line `%trace` or `%trace group=N` draws the next kernel that is launched below it.",
    options: &[GLOBAL, LOCAL, GROUP, DEFINE],
    action: &Run(CALL, run),
};

pub const GROUP: Setting = Setting::new(
    "group=",
    Takes::Size("N"),
    "The work-group to draw: `3`, or `1x2` in two dimensions.",
);

fn run(
    notebook: &mut Notebook,
    call: Call,
    options: &Options,
    running: &mut Running,
) -> Result<()> {
    let picture = notebook.bench.trace(
        &Launch::new(call, options),
        options.size(&GROUP).as_deref(),
        running,
    )?;
    running.display(picture);
    Ok(())
}
