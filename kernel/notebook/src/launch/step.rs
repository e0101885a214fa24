//! Following one work-group of a launch on the simulator, for a table of its statements.

mod choice;

pub use choice::{Grid, Wanted, group_number};

use super::time_limit;
use crate::Bench;
use crate::running::{self, Running};
use clbook_checker::{ABSENCE, Adjust, Check, Excuse, WHOLE, cure_of_absence};
use clbook_diagnosis::work_size::total;
use clbook_display::step::{self, Scene};
use clbook_front_end::CHOICE;
use clbook_language::launch::Launch;
use clbook_language::lexer;
use clbook_report::{Bundle, Code, Diagnostic, Result, Source, Span, words};
use clbook_simulator::steps::{Followed, Following, Wish};
use clbook_simulator::{Ending, Execution, Site};

/// With `}).wait();`, which ends a SYCL kernel.
const IDLE: [&str; 10] = ["{", "}", "else", "do", "(", ")", ";", ".", "wait", "wait_and_throw"];

/// The lines that hold no statement. A compiler still puts jumps there.
pub fn idle_lines(text: &str) -> Vec<usize> {
    let is_idle = |line: &str| lexer::tokens(line).all(|it| IDLE.contains(&it.text));
    (1..).zip(text.lines()).filter(|(_, line)| is_idle(line)).map(|it| it.0).collect()
}

/// A launch that is to be stepped through.
pub struct Stepped<'a> {
    pub kernel: &'a str,
    pub grid: Grid<'a>,
    pub wanted: &'a Wanted,
    /// The text that the sites' lines count in.
    pub program: &'a str,
    /// The cell that asks. Lines of any other are named with their home.
    pub cell: Option<&'a Source>,
    pub remarks: Vec<String>,
}

impl Bench {
    pub fn step(
        &mut self,
        launch: &Launch,
        wanted: &Wanted,
        running: &mut Running,
    ) -> Result<Bundle> {
        let prepared = self.prepare(launch, running)?;
        let round = Some(running::describe(&running.round)).filter(|it| !it.is_empty());
        let stepped = Stepped {
            kernel: &launch.kernel,
            grid: Grid { global: &launch.global, local: &prepared.group },
            wanted,
            program: prepared.program.subject.unit.text(),
            cell: launch.call_span.as_ref().map(|it| &*it.source),
            remarks: Vec::from_iter(
                round.map(|it| format!("this is the loop's last round, with {it}")),
            ),
        };
        let simulate = |adjust: Adjust| {
            let mut simulation = prepared.simulation(&self.checker);
            adjust(&mut simulation.launch);
            time_limit::within(running, |running| {
                usable(self.simulate(&prepared, simulation, Some(true), running)?, running)
            })
        };
        let run = prepared.run(&Execution::default());
        stepped.show(simulate, &|site| run.span(site), |execution| prepared.findings(execution))
    }
}

impl Stepped<'_> {
    pub fn show(
        mut self,
        mut simulate: impl FnMut(Adjust) -> Result<Execution>,
        locate: &dyn Fn(&Site) -> Option<Span>,
        diagnose: impl Fn(&Execution) -> Vec<Diagnostic>,
    ) -> Result<Bundle> {
        let (grid, mut why) = (self.grid, "");
        let mut choice = grid.choose(self.wanted)?;
        if self.wanted.group.is_none() && self.wanted.item.is_none() && !grid.is_shown_whole() {
            let checked = simulate(&|it| it.limits.steps = WHOLE)?;
            if let Some(first) = checked.findings.first() {
                (choice, why) = (grid.of_event(&first.event), ", which has the first fault");
            }
        }
        let items = grid.shown(choice);
        let wish = Wish::Table { group: choice.group, items: items.clone() };
        let following = Following { idle_lines: idle_lines(self.program), wish };
        let execution =
            simulate(&|it| (it.following, it.limits.steps) = (Some(following.clone()), WHOLE))?;
        let Some(Followed::Table(table)) = &execution.followed else {
            return Err(cannot("it does not get as far as that work-group")
                .help("step through a smaller launch"));
        };
        let groups = total(&grid.groups());
        let remarks = [
            (groups > 1).then(|| {
                let (group, all) = (choice.group, words::number(groups));
                format!("this is work-group {group} of {all}{why}; `group=N` chooses another")
            }),
            (items.len() < table.ids.len()).then(|| {
                format!(
                    "only work-items {} to {} of the group's {} are shown; `item=N` chooses others",
                    items.start,
                    items.end - 1,
                    words::number(table.ids.len())
                )
            }),
            table.is_alone.then(|| {
                "not all the groups before it were run, so it may miss what they write".to_owned()
            }),
        ];
        self.remarks.extend(remarks.into_iter().flatten());
        Ok(step::show(&Scene {
            kernel: self.kernel,
            global: grid.global,
            local: grid.local,
            table,
            items,
            chosen: choice.item,
            locate,
            cell: self.cell,
            faults: diagnose(&execution),
            remarks: self.remarks,
            cut: cut(&execution.ending),
        }))
    }
}

fn cut(ending: &Ending) -> Option<&'static str> {
    Some(match ending {
        Ending::OutOfSteps => "the run was cut short: it is very long, or a loop never ends",
        Ending::OutOfMemory => "the run was cut short: it fills the simulator's memory",
        Ending::RecordFull => "the run was cut short, some way after its first fault",
        Ending::Halted => "the run was cut short: after its fault it cannot go on",
        _ => return None,
    })
}

fn cannot(why: &str) -> Diagnostic {
    Diagnostic::error(Code::NoTrace, format!("this kernel cannot be stepped through: {why}"))
        .help("step through a simpler form of the kernel")
}

pub fn usable(check: Check, running: &Running) -> Result<Execution> {
    let execution = check.map_err(|excuse| match excuse {
        Excuse::Absent => {
            cannot(&format!("that takes the simulator, and {ABSENCE} or {CHOICE} turns it off"))
                .help(cure_of_absence())
        }
        Excuse::Stopped => time_limit::halted("`%step`", running),
        Excuse::Declined | Excuse::Crashed => cannot("the simulator failed"),
    })?;
    match &execution.ending {
        Ending::Unsupported(what, _) | Ending::Malformed(what) => {
            Err(cannot(&format!("it uses {what}, which the simulator lacks")))
        }
        _ => Ok(execution),
    }
}
