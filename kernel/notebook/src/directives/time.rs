use super::{Directive, Run};
use crate::Notebook;
use crate::operands::CALL;
use crate::running::{Gathering, Running};
use clbook_display::sweep::Sweep;
use clbook_display::timing::{self, Runs, Timing};
use clbook_language::launch::{CHECK, Call, DEFINE, GLOBAL, LOCAL, Launch, format_size};
use clbook_language::options::Options;
use clbook_report::{Result, Span};

pub const DIRECTIVE: Directive = Directive {
    name: "time",
    help: "Measures how long a kernel takes on the device.

It runs 5 to 25 times from the same buffer contents, after one run to warm up, and the device's own \
clock times each. The runs print nothing and change no buffer. The checker goes first, as for `%launch`, and \
a kernel in which it finds an error is not timed.

The result is compared with the previous timing of a kernel of that name. In a `%for`, the timings \
make one table and plot when the loop ends. GB/s counts the bytes that the kernel reads from each buffer \
and those that it writes, each up to the buffer's size.",
    options: &[GLOBAL, LOCAL, CHECK, DEFINE],
    action: &Run(CALL, run),
};

fn run(
    notebook: &mut Notebook,
    call: Call,
    options: &Options,
    running: &mut Running,
) -> Result<()> {
    let (bench, launch) = (&mut notebook.bench, Launch::new(call, options));
    let timed = bench.time(&launch, running)?;
    let local = launch.local.as_deref().map(|local| format!(" local={}", format_size(local)));
    let mut defines =
        Vec::from_iter(launch.defines.iter().map(|it| format!("-D {}={}", it.name, it.body)));
    defines.sort();
    let now = Timing {
        sizes: format!("global={}{}", format_size(&launch.global), local.unwrap_or_default()),
        defines: defines.join(" "),
        device: bench.hardware.device(running)?.0.name.clone(),
        runs: Runs::new(timed.nanoseconds),
        moved: timed.moved,
    };
    let previous = bench.history.timings.insert(launch.kernel.clone(), now.clone());
    if running.round.is_empty() {
        running.display(timing::show(&launch.kernel, &now, previous.as_ref()));
        return Ok(());
    }
    let (variables, values) = running.round.iter().cloned().unzip();
    // All the `%time` lines of a loop gather at the cell's start, where no line of a loop can be.
    let sweeps = running.gathered(&Span::new(&options.span.source, 0..0), Sweeps::default);
    sweeps.over(variables).add((options.span.line(), &launch.kernel), values, now.runs, now.moved);
    Ok(())
}

#[derive(Default)]
struct Sweeps(Vec<Sweep>);

impl Sweeps {
    fn over(&mut self, variables: Vec<String>) -> &mut Sweep {
        let at = self.0.iter().position(|it| it.variables == variables).unwrap_or_else(|| {
            self.0.push(Sweep::new(variables));
            self.0.len() - 1
        });
        &mut self.0[at]
    }
}

impl Gathering for Sweeps {
    fn finish(self: Box<Self>, running: &mut Running) {
        self.0.iter().for_each(|sweep| running.display(sweep.show()));
    }
}
