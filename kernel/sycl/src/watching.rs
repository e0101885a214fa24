//! Hearing the layer while a program runs: each launch is checked, and each slip worded.

use crate::progress::Progress;
use crate::{Cell, Program};
use clbook_checker::{
    Adjust, Check, Checker, Excuse, MOST_SEEN, Seen, group_of, lacking, stalls, touches,
};
use clbook_device::Origin;
use clbook_diagnosis::sycl::{self, Run, Scene};
use clbook_report::{Code, Diagnostic, words};
use clbook_simulator::{Ending, Execution, Fault, Waiting};
use clbook_watcher::Caller;
use clbook_watcher::wire::{self, Answer, Report};
use std::time::{Duration, Instant};

const WHOLE: &str = "add `check=on` after `%%sycl` to wait for all of it";
/// For a device that the checker has found to be stuck.
const PATIENCE: Duration = Duration::from_secs(3);

/// A launch that a directive marks, before it has run.
pub struct Marked<'a> {
    pub name: String,
    pub global: &'a [usize],
    pub local: &'a [usize],
    /// The program left `local` to the driver.
    pub is_local_chosen: bool,
    /// Its sites keep only the learner's lines, so that those of the library's own work are empty.
    pub simulate: &'a mut dyn FnMut(Adjust) -> Check,
    pub diagnose: &'a dyn Fn(&Execution) -> Vec<Diagnostic>,
}

pub struct Watching<'a> {
    program: &'a Program,
    scene: &'a Scene<'a>,
    checker: &'a mut Checker,
    pub progress: Progress,
    /// The marks that have yet to meet their launch.
    marks: Vec<usize>,
    found: Vec<Diagnostic>,
    /// It counts only if the program has to be interrupted.
    suspicion: Vec<Diagnostic>,
    /// The latest launch, and how much had been found before it.
    latest: Option<(wire::Launch, usize)>,
    pub refused: Option<wire::Launch>,
    launches: usize,
    is_present: bool,
    has_withdrawn: bool,
    pub hopeless_after: Option<Instant>,
}

impl<'a> Watching<'a> {
    pub fn new(program: &'a Program, scene: &'a Scene<'a>, checker: &'a mut Checker) -> Self {
        Watching {
            program,
            scene,
            checker,
            progress: Progress::new(&scene.text),
            marks: Vec::from_iter(0..program.marks.len()),
            found: Vec::new(),
            suspicion: Vec::new(),
            latest: None,
            refused: None,
            launches: 0,
            is_present: false,
            has_withdrawn: false,
            hopeless_after: None,
        }
    }

    pub fn hear(&mut self, report: Report, mut caller: Caller, cell: &mut dyn Cell) {
        (self.is_present, self.hopeless_after) = (true, None);
        match report {
            Report::Launch(launch) => {
                let (before, answer) = (self.found.len(), self.check(&launch, &mut caller, cell));
                (self.latest, self.has_withdrawn) =
                    (Some((launch, before)), matches!(answer, Answer::Withdraw));
                caller.answer(&answer);
            }
            Report::Unchecked { what, calls } if !self.has_withdrawn => {
                self.latest = None;
                self.found.extend(self.checker.note(
                    &lacking(what),
                    self.scene.call(&calls),
                    |_| None,
                    WHOLE,
                ));
            }
            // The launch never runs, and the program may well expect that.
            Report::Refused => {
                self.refused = self.latest.take().map(|(launch, before)| {
                    self.found.truncate(before);
                    launch
                });
            }
            Report::Slip(slip) => self.add(sycl::slip(self.scene, &slip)),
            Report::Present | Report::Unchecked { .. } => {}
        }
    }

    /// A loop makes the same mistake in each round, and one missing order shows at each command.
    fn add(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for new in diagnostics {
            let is_same = |it: &Diagnostic| {
                it.code == new.code
                    && (it.line() == new.line() && it.severity <= new.severity
                        || it.related == new.related
                            && [Code::DevicePointer, Code::MissingWait].contains(&it.code)
                            && !it.related.is_empty())
            };
            if !self.found.iter().any(is_same) {
                self.found.push(new);
            }
        }
    }

    fn check(&mut self, launch: &wire::Launch, caller: &mut Caller, cell: &mut dyn Cell) -> Answer {
        let (scene, wish, nothing) = (self.scene, self.program.wish(), Answer::Done(Vec::new()));
        let at = scene.call(&launch.calls);
        self.launches += 1;
        if self.launches > MOST_SEEN && wish.is_none() {
            let message = format!(
                "only the program's first {} launches are checked",
                words::number(MOST_SEEN)
            );
            self.found.push(Diagnostic::note(Code::NotChecked, message).at(at).help(WHOLE));
            return Answer::Withdraw;
        }
        if let Some(error) = sycl::uneven_size(scene, launch) {
            self.add([error]);
            return nothing;
        }
        let wire::Code::Module { digest, bytes, constants } = launch.code.clone() else {
            self.found.extend(self.checker.note(
                &lacking("OpenCL C".to_owned()),
                at,
                |_| None,
                WHOLE,
            ));
            return nothing;
        };
        let seen = &mut Seen {
            launch,
            origin: Origin::Module { digest, bytes, constants },
            local: group_of(launch),
            caller,
        };
        self.observe(seen, cell);
        let (progress, interrupt) = (&mut self.progress, cell.interrupt());
        let watch = &mut || {
            progress.look(None).inspect(|line| cell.status(Some(line)));
            !interrupt.is_raised()
        };
        let mut check = self.checker.check_seen(seen, wish, None, watch);
        let run = Run {
            scene,
            launch,
            is_whole: check.as_ref().is_ok_and(|it| it.ending == Ending::Complete),
        };
        let mut answer = nothing;
        if let Ok(execution) = &mut check {
            answer = Answer::Done(touches(launch, execution));
            sycl::keep_own(&run, execution);
            let found = sycl::diagnose(&run, &execution.findings);
            let has =
                |wanted: fn(&Fault) -> bool| execution.findings.iter().any(|it| wanted(&it.fault));
            // The host may yet write what the kernel waits for.
            if has(|it| *it == Fault::Waiting(Waiting::ForEver { reads_shared: true })) {
                self.suspicion = found;
                let message = "this launch and those after it are not checked: the kernel waits for a change that only the host could make";
                self.found.push(
                    Diagnostic::note(Code::NotChecked, message)
                        .at(at)
                        .help("the results are the device's"),
                );
                return Answer::Withdraw;
            }
            self.hopeless_after = has(stalls).then(|| Instant::now() + PATIENCE);
            self.add(found);
        }
        if !interrupt.is_raised() {
            self.found.extend(self.checker.note(&check, at, |site| Some(run.span(site)), WHOLE));
        }
        answer
    }

    fn observe(&mut self, seen: &mut Seen, cell: &mut dyn Cell) {
        if self.marks.is_empty() {
            return;
        }
        let (scene, launch, local, interrupt) =
            (self.scene, seen.launch, seen.local.clone(), cell.interrupt());
        let (run, calls) = (Run { scene, launch, is_whole: false }, scene.places(&launch.calls));
        let mut simulate = |adjust: Adjust| {
            let watch = &mut || !interrupt.is_raised();
            let mut execution = self.checker.check_seen(seen, Some(true), Some(adjust), watch)?;
            sycl::keep_own(&run, &mut execution);
            Ok(execution)
        };
        // A reduction has kernels of the library's own before and after the learner's.
        let is_librarys =
            ["AuxKrn", "InitMemKrn", "__usm"].iter().any(|it| launch.kernel.contains(it));
        let is_due = |mark: &mut usize| {
            let mark = scene.text.at(self.program.marks[*mark].line(), 0);
            !is_librarys && calls.iter().any(|call| scene.text.is_marked(mark, *call))
        };
        for mark in Vec::from_iter(self.marks.extract_if(.., is_due)) {
            let name = format!("the kernel on line {}", scene.text.line(calls[0]));
            let marked = Marked {
                name,
                global: &launch.global,
                local: &local,
                is_local_chosen: launch.local.is_none(),
                simulate: &mut simulate,
                diagnose: &|execution| sycl::diagnose(&run, &execution.findings),
            };
            let failure = cell.observe(mark, marked).err().filter(|_| !interrupt.is_raised());
            self.found.extend(failure.map(|it| it.or_at(self.program.marks[mark].clone())));
        }
    }

    /// All that there is to report, once the program has ended.
    pub fn conclude(mut self, is_interrupted: bool) -> Vec<Diagnostic> {
        let text = &self.scene.text;
        let launch =
            text.find(text.all(), &["parallel_for", "single_task", "parallel_for_work_group"]);
        let at = launch.map(|it| text.span(it..it + 1));
        let excuse = match () {
            () if self.program.wish() == Some(false) => Some(Excuse::Declined),
            () if !self.checker.is_present() => Some(Excuse::Absent),
            () => (!self.is_present && !is_interrupted).then_some(Excuse::Crashed),
        };
        if is_interrupted {
            self.found.append(&mut self.suspicion);
        } else if self.found.iter().all(|it| !it.is_error()) {
            let help = match excuse {
                Some(_) => "that takes the checker, which this program ran without",
                None => {
                    "put it on a line of its own, just above a `submit` or a `parallel_for` that runs"
                }
            };
            let unmet = |mark: &usize| {
                let at = &self.program.marks[*mark];
                let name = at.text().split_whitespace().next().unwrap_or_default();
                Diagnostic::warning(
                    Code::NoTrace,
                    format!("`{name}` saw no launch below this line"),
                )
                .at(at.clone())
                .help(help)
            };
            self.found.extend(self.marks.iter().map(unmet));
        }
        self.found.extend(
            excuse
                .filter(|_| at.is_some())
                .and_then(|it| self.checker.note(&Err(it), at, |_| None, WHOLE)),
        );
        self.found
    }
}
