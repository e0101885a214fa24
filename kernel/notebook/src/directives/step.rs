use super::{Directive, Run};
use crate::Notebook;
use crate::launch::step::Wanted;
use crate::operands::CALL;
use crate::running::{Gathering, Running};
use clbook_language::launch::{Call, DEFINE, GLOBAL, LOCAL, Launch};
use clbook_language::options::{Options, Setting, Takes};
use clbook_report::{Bundle, Result};

pub const DIRECTIVE: Directive = Directive {
    name: "step",
    help: "Shows one work-group's run line by line, with each work-item's values side by side.

The table has a row for each statement that ran, and a column for each work-item: what it assigned, and which way it \
branched. Local memory is shown at each barrier. Faults are marked, and do not fail the cell. The kernel runs on the \
checker alone: it prints nothing and changes no buffer.

Unless you choose one, the work-group is the first with a fault, or else the first.

In a `%%sycl` cell, a line `%step [group=N] [item=N]` shows the next kernel that is launched below it.",
    options: &[GLOBAL, LOCAL, GROUP, ITEM, DEFINE],
    action: &Run(CALL, run),
};

pub const GROUP: Setting = Setting::new(
    "group=",
    Takes::Size("N"),
    "The work-group to show: `3`, or `1x2` in two dimensions.",
);

pub const ITEM: Setting = Setting::new(
    "item=",
    Takes::Size("N"),
    "The work-item to keep in view, by its local id: `3`, or `1x2`. One beyond the group is a global id, and chooses its group.",
);

pub fn wanted(options: &Options) -> Wanted {
    Wanted { group: options.size(&GROUP), item: options.size(&ITEM) }
}

fn run(
    notebook: &mut Notebook,
    call: Call,
    options: &Options,
    running: &mut Running,
) -> Result<()> {
    let table = notebook.bench.step(&Launch::new(call, options), &wanted(options), running)?;
    match running.round.is_empty() {
        true => running.display(table),
        false => running.gathered(&options.span, Latest::default).0 = Some(table),
    }
    Ok(())
}

#[derive(Default)]
struct Latest(Option<Bundle>);

impl Gathering for Latest {
    fn finish(self: Box<Self>, running: &mut Running) {
        self.0.into_iter().for_each(|table| running.display(table));
    }
}
