//! The one path of every launch, whether a directive or a Rust cell asked for it.

mod arguments;
mod checker;
mod failure;
mod mismatch;
mod printf;
mod record;
mod time_limit;
mod timing;
mod trace;
mod watch;

pub use arguments::{layout, signature};
pub use checker::Checker;
pub use record::History;

use crate::programs::Program;
use crate::running::Running;
use crate::{Bench, heavy};
use arguments::Bound;
use checker::Check;
use clbook_device::checker::BUILD_OPTIONS;
use clbook_device::{
    Binding, Code, DeviceInfo, Image, Job, Kernel, Memory, Outcome, Purpose, Stop,
};
use clbook_diagnosis::checker::Run;
use clbook_diagnosis::launch::KernelText;
use clbook_diagnosis::work_size;
use clbook_language::Buffer;
use clbook_language::launch::Launch;
use clbook_report::{Diagnostic, Result, Severity};
use record::Record;
use std::rc::Rc;
use std::sync::Arc;
use watch::DeviceWatch;

/// A launch that has passed every test that can be made without running it.
pub struct Prepared<'a> {
    launch: &'a Launch,
    program: Rc<Program>,
    kernel: Kernel,
    bound: Bound,
    group: Vec<usize>,
    device: DeviceInfo,
    /// What the device gets in place of the program's own code, where its `printf` needs help.
    tamed: Option<Code>,
}

impl Prepared<'_> {
    fn text(&self) -> KernelText<'_> {
        KernelText::new(&self.program.subject, &self.kernel.name)
    }

    /// `None` where the size of a work-group cannot matter, so that the driver picks its best.
    fn local(&self, purpose: Purpose) -> Option<Vec<usize>> {
        let fixed = purpose == Purpose::Check
            || self.launch.local.is_some()
            || self.kernel.required_group.is_some()
            || self.text().depends_on_groups();
        fixed.then(|| self.group.clone())
    }

    /// Whether no parameter lets the kernel write one of the launch's buffers.
    fn is_read_only(&self, memory: usize) -> bool {
        std::iter::zip(&self.bound.bindings, &self.kernel.parameters).all(|(binding, parameter)| {
            let passes = matches!(binding, Binding::Memory(it) | Binding::Image(Image { memory: it, .. }) if *it == memory);
            !passes || parameter.as_ref().is_some_and(|it| it.is_read_only)
        })
    }

    fn job(&self, purpose: Purpose) -> Job<'_> {
        let checking = purpose == Purpose::Check;
        let memories = self.bound.buffers.iter().zip(&self.bound.constant).enumerate();
        let tamed = self.tamed.as_ref().filter(|_| !checking);
        let mut code = tamed.unwrap_or(&self.program.code).clone();
        if checking {
            code.options = format!("{} {BUILD_OPTIONS}", code.options);
        }
        Job {
            code,
            kernel: self.kernel.name.clone(),
            arguments: self.bound.bindings.clone(),
            memories: memories
                .map(|(index, (buffer, constant))| Memory {
                    bytes: &buffer.bytes,
                    guarded: !checking && !constant,
                    is_read_only: !checking && self.is_read_only(index),
                })
                .collect(),
            tally: tamed.map(|_| printf::TALLY.to_owned()),
            global: self.launch.global.clone(),
            local: self.local(purpose),
            purpose,
        }
    }

    /// The buffers as a run left them.
    fn buffers_after(&self, outcome: Outcome) -> Vec<Buffer> {
        let after = |(before, contents): (&Buffer, Option<clbook_device::ByteBuf>)| Buffer {
            bytes: contents.map_or(before.bytes.clone(), |bytes| Arc::new(bytes.into_vec())),
            ..before.clone()
        };
        self.bound.buffers.iter().zip(outcome.contents).map(after).collect()
    }

    fn findings(&self, check: &Check) -> Vec<Diagnostic> {
        let run = Run {
            text: self.text(),
            global: self.launch.global.clone(),
            regions: self.bound.regions.clone(),
            integers: self.bound.integers.clone(),
            finished: check.outcome.is_ok(),
        };
        let found = run.diagnose(&check.log, check.unequal.as_ref()).into_iter();
        found.map(|diagnostic| diagnostic.or_at(self.launch.call_span.clone())).collect()
    }
}

impl Bench {
    pub fn prepare<'a>(
        &mut self,
        launch: &'a Launch,
        running: &mut Running,
    ) -> Result<Prepared<'a>> {
        let placed = |error: Diagnostic| error.or_at(launch.call_span.clone());
        let (program, kernel) = self.kernel(&launch.kernel, running).map_err(placed)?;
        if let Some(note) = self.programs.changed_header(&kernel.name, &program) {
            running.report(placed(note));
        }
        let text = KernelText::new(&program.subject, &kernel.name);
        if let Some(error) = text.host_pointer().filter(|_| launch.check != Some(false)) {
            return Err(error);
        }
        let bound = arguments::bind(self, launch, &program, &kernel, running).map_err(placed)?;
        let (device, _) = self.hardware.device(running)?;
        let items = work_size::total(&launch.global) as i128;
        let count =
            bound.integers.iter().find(|(_, value)| *value == items).map(|(name, _)| name.as_str());
        work_size::check(launch, &kernel, device, &text, count)?;
        bound.check_fit(&kernel, device).map_err(placed)?;
        let bytes: usize = bound.buffers.iter().map(|buffer| buffer.bytes.len()).sum();
        // The reply in a vector that doubles as it grows, and the new contents that are read from it.
        heavy::check_memory("this launch's copies of its buffers", 3 * bytes).map_err(placed)?;
        running.report_all(text.undefined_sampling(&bound.samplers))?;
        let most_calls = device.printf_calls().filter(|_| text.prints());
        most_calls.and_then(|_| text.overlong_printf()).map_or(Ok(()), Err)?;
        Ok(Prepared {
            launch,
            device: device.clone(),
            tamed: most_calls.map(|most| printf::tamed(&program.subject, &program.code, most)),
            group: work_size::group(launch, &kernel, device),
            program,
            kernel,
            bound,
        })
    }

    /// Runs a launch on the device and, at the same time, on the checker.
    pub fn launch(&mut self, launch: &Launch, running: &mut Running) -> Result<()> {
        let prepared = self.prepare(launch, running)?;
        time_limit::within(running, |running| self.run_checked(prepared, running))
    }

    fn run_checked(&mut self, prepared: Prepared, running: &mut Running) -> Result<()> {
        let launch = prepared.launch;
        let (_, client) = self.hardware.device(running)?;
        let (check_job, interrupt) = (prepared.job(Purpose::Check), running.interrupt.clone());
        let (checker, wish) = (&mut self.checker, launch.check);
        let (result, printed, check) = std::thread::scope(|scope| {
            let (sender, checked) = std::sync::mpsc::channel();
            scope.spawn(move || drop(sender.send(checker.check(check_job, wish, &interrupt))));
            let mut watch = DeviceWatch::new(running, &launch.kernel, Some(checked));
            let result = client.run(prepared.job(Purpose::Run), &mut watch);
            (result, watch.printed, watch.into_check())
        });
        running.status(None);
        let findings = prepared.findings(&check);
        let strayed = findings.iter().any(|finding| finding.code == "out-of-bounds");
        if check.log.has_stray_write() && result.as_ref().is_ok_and(|it| it.stray.is_none()) {
            client.replace();
        }
        // A time limit that only the checker ran into costs the check, and not the result.
        let unless_interrupted = |outcome| {
            if running.interrupt.is_wished() { Err(Stop::Cancelled) } else { Ok(outcome) }
        };
        let mut outcome = result.and_then(unless_interrupted).map_err(|stop| {
            failure::report(&prepared, stop, &findings, &check, printed.bytes, running)
        })?;
        // C lets a kernel cast `const` away, which only a clean check tells from a stray write.
        let is_clean = check.outcome.is_ok() && check.log.is_clean();
        let is_meant = |stray: &clbook_device::Stray| is_clean && prepared.is_inside(stray);
        let stray = outcome.stray.filter(|it| !strayed && !is_meant(it)).map(|stray| {
            let mut error = prepared.stray(stray);
            error.severity = if wish == Some(false) { Severity::Warning } else { Severity::Error };
            error
        });
        for (memory, contents) in outcome.contents.iter_mut().enumerate() {
            contents.take_if(|_| !is_clean && prepared.is_read_only(memory));
        }
        let expected = (check.outcome.is_ok() && findings.is_empty()).then_some(check.printed);
        let truncated =
            prepared.text().truncated(printed, expected, outcome.count, &prepared.device);
        let buffers = prepared.buffers_after(outcome);
        let rest = match check.outcome {
            Ok(simulated) if check.log.is_clean() => mismatch::diagnose(
                &prepared,
                &buffers,
                simulated,
                client,
                &mut self.checker,
                running,
            ),
            Ok(_) => None,
            Err(excuse) => self.checker.note(excuse).map(|note| note.at(launch.call_span.clone())),
        };
        if running.interrupt.is_wished() {
            return Err(prepared.failure(Stop::Cancelled, running));
        }
        findings
            .into_iter()
            .chain(stray)
            .chain(truncated)
            .chain(rest)
            .for_each(|diagnostic| running.report(diagnostic));
        self.history.last = Some(Record::new(prepared, &buffers));
        buffers.into_iter().for_each(|buffer| self.buffers.put(buffer));
        Ok(())
    }
}
