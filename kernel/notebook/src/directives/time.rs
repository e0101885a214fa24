use super::{Directive, Run};
use crate::Notebook;
use crate::operands::CALL;
use crate::running::Running;
use clbook_display::timing::{self, Timing};
use clbook_language::launch::{CHECK, Call, GLOBAL, LOCAL, Launch, format_size};
use clbook_language::options::Options;
use clbook_report::Result;

pub const DIRECTIVE: Directive = Directive {
    name: "time",
    help: "Measures how long a kernel takes on the device.

It runs 5 to 25 times from the same buffer contents, after one run to warm up, and the device's own \
clock times each. The runs print nothing and change no buffer. The checker goes first, as for `%launch`, and \
a kernel in which it finds an error is not timed.

The result is compared with the previous timing of a kernel of that name.",
    options: &[GLOBAL, LOCAL, CHECK],
    action: &Run(CALL, run),
};

fn run(
    notebook: &mut Notebook,
    call: Call,
    options: &Options,
    running: &mut Running,
) -> Result<()> {
    let bench = &mut notebook.bench;
    let launch = Launch::new(call, options);
    let runs = bench.time(&launch, running)?;
    let local = launch.local.as_deref().map(|local| format!(" local={}", format_size(local)));
    let device = &bench.hardware.device(running)?.0.name;
    let sizes = format!("global={}{}", format_size(&launch.global), local.unwrap_or_default());
    let now = Timing::new(sizes, device.clone(), runs);
    let previous = bench.history.timings.insert(launch.kernel.clone(), now.clone());
    running.display(timing::show(&launch.kernel, &now, previous.as_ref()));
    Ok(())
}
