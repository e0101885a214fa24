use super::{Directive, Run};
use crate::operands::CALL;
use crate::running::{Gathering, Running};
use crate::{Bench, Notebook};
use clbook_display::profile::rounds::Rounds;
use clbook_language::launch::{Call, DEFINE, GLOBAL, LOCAL, Launch};
use clbook_language::options::{Options, Setting, Takes, Word};
use clbook_profile::{Profile, Subject, Totals};
use clbook_report::{Result, Span};

pub const DIRECTIVE: Directive = Directive {
    name: "profile",
    help: "Counts what a launch would cost a GPU, line by line, on any machine.

A GPU runs 32 work-items together, as a *warp*, and one access by a warp is a *request*. A request to global memory \
costs the 32-byte *sectors* that it touches. One to local memory takes as many *passes* as it has words in one of 32 \
*banks*. This is a model of the source as written, with no caches, and not a time. The kernel runs on the checker \
alone: it prints nothing and changes no buffer. Of a large launch, a sample of work-groups is counted and scaled.

Until the next profile an expression can name its totals, as in `%expect profile.global_read_sectors <= 128`.

| `profile.` | counts |
|---|---|
| `global_read_requests`, `global_write_requests` | requests to global memory |
| `global_read_sectors`, `global_write_sectors` | the distinct sectors of each, summed |
| `local_read_requests`, `local_write_requests` | requests to local memory |
| `local_read_passes`, `local_write_passes` | the passes of each, summed |
| `atomics`, `flops` | operations, over all work-items |
| `barriers`, `most_global_reads`, `most_global_writes` | the most for one work-item |
| `active_lanes` | the mean share of a warp that took part in an instruction, from 0 to 1 |

In a `%%sycl` cell, a line `%profile` counts the next kernel that is launched below it.",
    options: &[GLOBAL, LOCAL, WHOLE, DEFINE],
    action: &Run(CALL, run),
};

pub const WHOLE: Setting = Setting::new(
    "check=",
    Takes::Choice("a setting", &[Word("on", "Counts every work-group, however long that takes.")]),
    "Left out, a large launch is sampled, and its totals cannot be named.",
);

fn run(
    notebook: &mut Notebook,
    call: Call,
    options: &Options,
    running: &mut Running,
) -> Result<()> {
    let profile = notebook.bench.profile(&Launch::new(call, options), running)?;
    if running.round.is_empty() {
        show(&mut notebook.bench, &profile, running);
        return Ok(());
    }
    remember(&mut notebook.bench, &profile);
    let (variables, values) = running.round.iter().cloned().unzip();
    // All the `%profile` lines of a loop gather at the cell's second character, as `%time` has its first.
    let source = &options.span.source;
    let second = source.text.ceil_char_boundary(1);
    let tables = running.gathered(&Span::new(source, second..second), Tables::default);
    tables.over(variables).add(options.span.line(), values, &profile);
    Ok(())
}

/// Beside the kernel's previous one.
pub fn show(bench: &mut Bench, profile: &Profile, running: &mut Running) {
    let previous = remember(bench, profile);
    running.display(clbook_display::profile::show(profile, previous.as_ref()));
}

/// Gives the one that it replaces.
fn remember(bench: &mut Bench, profile: &Profile) -> Option<(Subject, Totals)> {
    let now = (profile.subject.clone(), profile.totals.clone());
    bench.history.profiles.insert(profile.subject.kernel.clone(), now)
}

#[derive(Default)]
struct Tables(Vec<Rounds>);

impl Tables {
    fn over(&mut self, variables: Vec<String>) -> &mut Rounds {
        let at = self.0.iter().position(|it| it.variables == variables).unwrap_or_else(|| {
            self.0.push(Rounds::new(variables));
            self.0.len() - 1
        });
        &mut self.0[at]
    }
}

impl Gathering for Tables {
    fn finish(self: Box<Self>, running: &mut Running) {
        self.0.iter().for_each(|table| running.display(table.show()));
    }
}
