//! Pausing for JupyterLab's debugger, before a launch runs as usual. Each pause is a run of its own on
//! the simulator, from the start, and leaves nothing behind.

use super::prepared::Prepared;
use super::step::idle_lines;
use super::time_limit;
use crate::Bench;
use crate::running::{Running, interrupted};
use clbook_checker::{ABSENCE, Check, Excuse, WHOLE, cure_of_absence};
use clbook_debugger::{Debugger, Order, Stop};
use clbook_diagnosis::{Subject, findings};
use clbook_language::launch::Launch;
use clbook_report::{Code, Diagnostic, Result, Span};
use clbook_simulator::Ending;
use clbook_simulator::steps::{Followed, Following, Until, Wish};

impl Bench {
    pub(super) fn debug(&mut self, launch: &Launch, running: &mut Running) -> Result<()> {
        let wishes =
            self.debugger.wishes().filter(|it| it.has_breakpoints || it.at_findings || it.at_once);
        let Some(wishes) = wishes else { return Ok(()) };
        let (program, _) =
            self.variant(launch, running).map_err(|it| it.or_at(launch.call_span.clone()))?;
        if !wishes.at_findings
            && !wishes.at_once
            && breakpoints(&self.debugger, &program.subject).is_empty()
        {
            return Ok(());
        }
        let (prepared, mut has_paused) = (self.prepare(launch, running)?, false);
        let depth = wishes.at_once.then_some(usize::MAX);
        let note = self.pause_in(&prepared, depth, &mut has_paused, running);
        if has_paused {
            running.progress(None);
        }
        if running.interrupt.is_wished() {
            return Err(interrupted("the launch").at(launch.call_span.clone()));
        }
        note?.into_iter().for_each(|it| running.report(it.at(launch.call_span.clone())));
        Ok(())
    }

    /// Gives a note if there may have been more to pause at.
    fn pause_in(
        &mut self,
        prepared: &Prepared,
        mut depth: Option<usize>,
        has_paused: &mut bool,
        running: &mut Running,
    ) -> Result<Option<Diagnostic>> {
        let (subject, launch, mut after) = (&*prepared.program.subject, prepared.launch, 0);
        while let Some(wishes) = self.debugger.wishes() {
            let lines = breakpoints(&self.debugger, subject);
            if lines.is_empty() && depth.is_none() && !wishes.at_findings {
                break;
            }
            let is_awaited =
                depth.is_some() || lines.iter().any(|it| can_reach(subject, &launch.kernel, *it));
            let check =
                self.run_until(prepared, Until { after, lines: lines.clone(), depth }, running)?;
            let Some((execution, Followed::Pause(pause))) =
                check.as_ref().ok().and_then(|it| Some((it, it.followed.as_ref()?)))
            else {
                return Ok(shortfall(&check).filter(|_| is_awaited));
            };
            after = pause.moment;
            let found = findings::diagnose(&prepared.run(execution), pause.finding.as_slice());
            let finding =
                found.first().filter(|_| launch.check != Some(false)).map(|it| it.message.clone());
            let frames = &pause.site.0;
            if pause.finding.is_some() && finding.is_none() || frames.is_empty() {
                continue;
            }
            let places = Vec::from_iter(frames.iter().map(|it| place(subject, it.line)));
            running.progress(Some(format!(
                "`{}` is paused {} line {}, in work-group {}{}\nF10 runs a line, and F9 goes on. To stop, interrupt the kernel: nothing will be lost.",
                launch.kernel,
                if finding.is_some() { "after" } else { "before" },
                places[0].line(),
                pause.group,
                finding.as_ref().map_or(".".to_owned(), |it| format!(": {it}")),
            )));
            *has_paused = true;
            let is_at_breakpoint = lines.contains(&frames[0].line);
            let stop =
                Stop { pause, places, sides: launch.global.len(), finding, is_at_breakpoint };
            depth = match self.debugger.pause(&stop, &running.interrupt) {
                None => break,
                Some(Order::Continue) => None,
                Some(Order::StepIn) => Some(usize::MAX),
                Some(Order::StepOver) => Some(frames.len()),
                Some(Order::StepOut) => Some(frames.len() - 1).filter(|it| *it > 0),
            };
        }
        Ok(None)
    }

    fn run_until(
        &mut self,
        prepared: &Prepared,
        until: Until,
        running: &mut Running,
    ) -> Result<Check> {
        let mut simulation = prepared.simulation(&self.checker);
        // The limit decides the order of the groups, so it must be the same each time.
        if prepared.launch.check != Some(true) {
            simulation.launch.limits.steps = WHOLE;
        }
        let idle_lines = idle_lines(prepared.program.subject.unit.text());
        simulation.launch.following = Some(Following { idle_lines, wish: Wish::Pause(until) });
        time_limit::within(running, |running| {
            self.simulate(prepared, simulation, Some(true), running)
        })
    }
}

fn place(subject: &Subject, line: usize) -> Span {
    subject.span(&subject.unit.place_at(line, 0))
}

/// As lines of the program's flat text.
fn breakpoints(debugger: &Debugger, subject: &Subject) -> Vec<usize> {
    let all = Vec::from_iter(
        (1..).zip(subject.unit.text().lines()).map(|(line, _)| (line, place(subject, line))),
    );
    let stretches = all.chunk_by(|a, b| std::sync::Arc::ptr_eq(&a.1.source, &b.1.source));
    Vec::from_iter(stretches.flat_map(|stretch| {
        let wanted = debugger.breakpoints(&stretch[0].1.source);
        stretch.iter().filter(move |it| wanted.contains(&it.1.line())).map(|it| it.0)
    }))
}

/// A cell may hold other kernels too.
fn can_reach(subject: &Subject, kernel: &str, line: usize) -> bool {
    let functions = &subject.model.functions;
    let holder = functions.iter().rposition(|it| subject.unit.line_of(&it.at) <= line);
    let kernel = functions.iter().position(|it| it.name == kernel);
    kernel
        .zip(holder)
        .is_none_or(|(kernel, holder)| subject.model.reachable(kernel).contains(&holder))
}

fn shortfall(check: &Check) -> Option<Diagnostic> {
    let smaller = "debug a smaller launch";
    let (code, why, help) = match check.as_ref().map(|it| &it.ending) {
        Ok(Ending::Complete | Ending::Halted | Ending::RecordFull) => return None,
        Ok(Ending::OutOfSteps) => (
            Code::LimitExceeded,
            "its budget of steps ran out",
            "debug a smaller launch, or add `check=on` to follow all of it",
        ),
        Ok(Ending::OutOfMemory) => {
            (Code::LimitExceeded, "the simulator's memory was full", smaller)
        }
        Err(Excuse::Stopped) => {
            (Code::LimitExceeded, "it ran into the limit on a launch's time", smaller)
        }
        Err(Excuse::Absent) => (
            Code::NotChecked,
            &*format!("{ABSENCE}, or the checker is turned off"),
            &*cure_of_absence(),
        ),
        Ok(Ending::Unsupported(what, _)) => (
            Code::NotChecked,
            &*format!("the kernel uses {what}, which the simulator lacks"),
            "use `printf` to see its values",
        ),
        Ok(Ending::Malformed(_)) | Err(_) => (
            Code::NotChecked,
            "the simulator itself failed",
            "use `printf` to see the kernel's values",
        ),
    };
    let message = format!(
        "the debugger did not follow this launch to its end, so a breakpoint may have been passed: {why}"
    );
    Some(Diagnostic::note(code, message).help(help))
}
