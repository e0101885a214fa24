//! `%%sycl` cells, which share nothing with the rest of the notebook but its checker and its outputs.

use crate::directives::profile::WHOLE;
use crate::directives::step::{self, ITEM};
use crate::directives::trace::GROUP;
use crate::launch::profile::{allowance, counted};
use crate::launch::step::{Grid, Stepped, Wanted, usable};
use crate::launch::{History, Traced};
use crate::running::Running;
use crate::{Notebook, script};
use clbook_language::cell::{self, Body, Directive};
use clbook_language::options::{Options, Setting};
use clbook_profile::{Profile, Space, Subject};
use clbook_report::{Diagnostic, Interrupt, Result, Source, Span, Stream};
use clbook_simulator::Site;
use clbook_simulator::costs::Costs;
use clbook_sycl::{Marked, Program};
use clbook_trace::{Line, Trace};
use std::collections::BTreeSet;
use std::sync::Arc;

const REVERSED: &str = "sizes and ids list SYCL's last dimension first";

/// What a directive asks of the launch below it.
#[derive(Clone)]
enum Mark {
    Trace { group: Option<Vec<usize>> },
    Step(Wanted),
    Profile { is_whole: bool },
}

impl Mark {
    fn read(line: &Directive) -> Result<Mark> {
        let options = |usage: &'static str, declared: &[Setting]| {
            Options::parse(&mut line.parser(usage, &())?, declared).map_err(|error| {
                error.help(format!(
                    "in a SYCL cell, write `{usage}` on a line of its own, above the launch"
                ))
            })
        };
        Ok(match line.name.as_str() {
            "profile" => {
                Mark::Profile { is_whole: options("%profile [check=on]", &[WHOLE])?.has(&WHOLE) }
            }
            "step" => Mark::Step(step::wanted(&options(
                "%step [group=N] [item=N]",
                &[step::GROUP, ITEM],
            )?)),
            _ => Mark::Trace { group: options("%trace [group=N]", &[GROUP])?.size(&GROUP) },
        })
    }
}

pub fn run(
    notebook: &mut Notebook,
    source: &Arc<Source>,
    options: Vec<String>,
    body: Body,
    running: &mut Running,
) -> Result<()> {
    let (checks, marking): (Vec<_>, Vec<_>) =
        body.directives.into_iter().partition(|it| it.name == "expect");
    let history = &mut notebook.bench.history;
    let profiles = marking.iter().filter(|it| it.name == "profile").count();
    history.totals.take_if(|_| profiles > 0);
    history.printed = None;
    let marks = marking.iter().map(Mark::read).collect::<Result<_>>()?;
    let program = Program {
        source: source.clone(),
        code: body.code,
        options,
        marks: marking.iter().map(Directive::span).collect(),
    };
    let first_line = cell::first_line(source);
    let (outcome, printed) = running.transcribe(|running| {
        let mut cell = SyclCell { running, history, first_line, marks, profiled: Vec::new() };
        let outcome = notebook.sycl.run(&program, &mut notebook.bench.checker, &mut cell);
        // Otherwise one launch's totals might be taken for another's.
        cell.history.totals.take_if(|_| cell.profiled.len() < profiles);
        outcome.map_err(|error| error.or_at(cell.first_line))
    });
    outcome?;
    if running.has_failed() {
        return Ok(());
    }
    history.printed = Some(printed);
    script::run(notebook, &checks, running)
}

struct SyclCell<'a, 'r> {
    running: &'a mut Running<'r>,
    history: &'a mut History,
    /// For a diagnostic that names no line of the program.
    first_line: Span,
    marks: Vec<Mark>,
    /// For each profile so far, the names of the global memory that its kernel uses.
    profiled: Vec<BTreeSet<String>>,
}

impl SyclCell<'_, '_> {
    fn trace(&mut self, launch: Marked, group: Option<&[usize]>) -> Result<()> {
        let traced = Traced {
            kernel: &launch.name,
            global: launch.global,
            local: launch.local,
            group,
            remark: (launch.global.len() > 1).then_some(REVERSED),
        };
        let line = |site: &Site| Some(Line { number: site.0.first()?.line, home: None });
        let picture = traced.draw(
            |recording| {
                let check = (launch.simulate)(&|it| it.recording = Some(recording));
                traced.usable(check, self.running)
            },
            |execution| Trace::new(execution, Vec::new(), line),
        )?;
        self.running.display(picture);
        Ok(())
    }

    fn step(&mut self, launch: Marked, wanted: &Wanted) -> Result<()> {
        let source = &self.first_line.source;
        let stepped = Stepped {
            kernel: &launch.name,
            grid: Grid { global: launch.global, local: launch.local },
            wanted,
            program: &source.text,
            cell: Some(source),
            remarks: Vec::from_iter(
                (launch.global.len() > 1).then(|| format!("in the headings, {REVERSED}")),
            ),
        };
        let table = stepped.show(
            |adjust| usable((launch.simulate)(adjust), self.running),
            &|site| Some(Span::of_line(source, site.0.first()?.line)),
            launch.diagnose,
        )?;
        self.running.display(table);
        Ok(())
    }

    fn profile(&mut self, launch: Marked, is_whole: bool) -> Result<()> {
        let check = (launch.simulate)(&|it| {
            (it.counts_costs, it.limits.steps) = (true, allowance(is_whole))
        });
        let (execution, mut costs) = counted(check, &launch.name, self.running)?;
        let omitted = costs.accesses.extract_if(.., |it| it.site.0.is_empty()).count();
        let subject = Subject {
            kernel: launch.name,
            global: launch.global.to_vec(),
            local: launch.local.to_vec(),
            macros: Vec::new(),
            groups: execution.groups,
            is_sycl: true,
        };
        let line = |site: &Site| Some(Span::of_line(&self.first_line.source, site.0.first()?.line));
        let mut profile = Profile::new(subject, &costs, line);
        let remarks = [
            (
                launch.is_local_chosen,
                "the size of a work-group was chosen for you; an `nd_range` sets it",
            ),
            (launch.global.len() > 1, REVERSED),
            (
                omitted > 0,
                "what SYCL itself does, as for a `stream` or a `reduction`, is left out, except from `barriers` and the two `most_` totals",
            ),
        ];
        profile.remarks.extend(remarks.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()));
        let (identity, now) =
            (self.identify(&costs), (profile.subject.clone(), profile.totals.clone()));
        self.history.totals = Some(now.clone());
        let previous = self.history.profiles.insert(identity, now);
        self.running.display(clbook_display::profile::show(&profile, previous.as_ref()));
        Ok(())
    }

    /// A lambda has no name, and its line moves. It is known again by the memory that it works on,
    /// and by its turn among those of its cell that work on the same.
    fn identify(&mut self, costs: &Costs) -> String {
        let global = costs.accesses.iter().filter(|it| it.object.space == Space::Global);
        let names = BTreeSet::from_iter(global.map(|it| it.object.name.clone()));
        let identity =
            format!("{names:?} {}", self.profiled.iter().filter(|it| **it == names).count());
        self.profiled.push(names);
        identity
    }
}

impl clbook_sycl::Cell for SyclCell<'_, '_> {
    fn print(&mut self, stream: Stream, bytes: &[u8]) {
        self.running.print(stream, bytes);
    }

    fn status(&mut self, line: Option<&str>) {
        self.running.status(line);
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.running.report(diagnostic.or_at(self.first_line.clone()));
    }

    fn log(&mut self, title: &str, text: &str) {
        self.running.display(clbook_display::folded(title, text));
    }

    fn interrupt(&self) -> Interrupt {
        self.running.interrupt.clone()
    }

    fn observe(&mut self, mark: usize, launch: Marked) -> Result<()> {
        match self.marks[mark].clone() {
            Mark::Trace { group } => self.trace(launch, group.as_deref()),
            Mark::Step(wanted) => self.step(launch, &wanted),
            Mark::Profile { is_whole } => self.profile(launch, is_whole),
        }
    }
}
