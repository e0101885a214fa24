use super::Directive;
use crate::Notebook;
use crate::running::Running;
use clbook_language::Parser;
use clbook_language::launch::Launch;
use clbook_report::Result;

pub const DIRECTIVE: Directive = Directive {
    name: "time",
    usage: "%time KERNEL(ARGUMENTS) global=G [local=L]",
    help: "Measures how long a kernel takes on the device.

It runs 5 to 25 times from the same buffer contents, after one run to warm up, and the device's own \
clock times each. The runs print nothing, change no buffer and are not checked.",
    run,
};

fn run(notebook: &mut Notebook, parser: &mut Parser, running: &mut Running) -> Result<()> {
    let launch = Launch::parse(parser, |name| notebook.bench.buffers.has(name))?;
    let mut runs = notebook.bench.time(&launch, running)?;
    runs.sort_unstable();
    let [fastest, median, slowest] =
        [0, runs.len() / 2, runs.len() - 1].map(|rank| duration(runs[rank]));
    running.say(format!(
        "{}: median {median}, from {fastest} to {slowest} in {} runs",
        launch.kernel,
        runs.len()
    ));
    Ok(())
}

/// To three significant digits.
fn duration(nanoseconds: u64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let (scale, unit) =
        units.into_iter().find(|(scale, _)| nanoseconds as f64 >= *scale).unwrap_or((1.0, "ns"));
    let value = nanoseconds as f64 / scale;
    format!("{value:.*} {unit}", usize::from(value < 100.0) + usize::from(value < 10.0))
}
