//! The one path of every launch, whether a directive or a Rust cell asked for it.

mod arguments;
mod checker;
mod mismatch;
mod record;
mod time_limit;
mod trace;
mod watch;

pub use arguments::signature;
pub use checker::Checker;
pub use record::History;

use crate::programs::Program;
use crate::running::Running;
use crate::{Bench, heavy};
use arguments::Bound;
use checker::Check;
use clbook_device::{Job, Kernel, Memory, Outcome, Purpose, Stop};
use clbook_diagnosis::checker::Run;
use clbook_diagnosis::launch::KernelText;
use clbook_diagnosis::{driver_error, work_size};
use clbook_language::Buffer;
use clbook_language::launch::Launch;
use clbook_report::{Diagnostic, Result, Stream, words};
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

    fn job(&self, purpose: Purpose) -> Job<'_> {
        let checking = purpose == Purpose::Check;
        let memories = self.bound.buffers.iter().zip(&self.bound.constant);
        Job {
            code: self.program.code.clone(),
            kernel: self.kernel.name.clone(),
            arguments: self.bound.bindings.clone(),
            memories: memories
                .map(|(buffer, constant)| Memory {
                    bytes: &buffer.bytes,
                    guarded: !checking && !constant,
                })
                .collect(),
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

    /// Why the device gave no result.
    fn failure(&self, stop: Stop, running: &Running) -> Diagnostic {
        let name = &self.kernel.name;
        let how = match stop {
            Stop::Cancelled => {
                return time_limit::halted(&format!("the launch of `{name}`"), running)
                    .at(self.launch.call_span.clone());
            }
            Stop::Refused(failure) if !failure.is_fault() => {
                return driver_error::explain(&failure).at(self.launch.call_span.clone());
            }
            Stop::Refused(failure) => format!(
                "{}, which on a GPU means a bad address or too long a run",
                driver_error::report(&failure)
            ),
            Stop::Died(how) => format!("the driver {how}"),
        };
        self.text().private_overflow(work_size::total(&self.group)).unwrap_or_else(|| {
            Diagnostic::error("device-crash", format!("`{name}` crashed the device"))
                .at(self.launch.call_span.clone())
                .because(how)
                .because("nothing is lost: the buffers are as they were before this launch")
                .help("look for an index outside its buffer; a small launch, or `check=on`, lets the checker name the line")
        })
    }

    /// What the guard zone after a buffer showed.
    fn overrun(&self, (memory, offset): (usize, usize)) -> Diagnostic {
        let buffer = &self.bound.buffers[memory];
        let (name, index) = (&buffer.name, buffer.count() + offset / buffer.element.size());
        let message = format!(
            "`{}` wrote {name}[{index}]; {name} has {}",
            self.kernel.name,
            words::count(buffer.count(), "element")
        );
        Diagnostic::error("out-of-bounds", message)
            .at(self.launch.call_span.clone())
            .help("guard the write with `if (i < n)`; a small launch, or `check=on`, lets the checker name the line")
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
        let text = KernelText::new(&program.subject, &kernel.name);
        if let Some(error) = text.host_pointer().filter(|_| launch.check != Some(false)) {
            return Err(error);
        }
        let bound = arguments::bind(self, launch, &program, &kernel, running).map_err(placed)?;
        let (device, _) = self.hardware.device(running)?;
        let items = work_size::total(&launch.global) as i128;
        let count =
            bound.integers.iter().find(|(_, value)| *value == items).map(|(name, _)| name.as_str());
        work_size::check(launch, &kernel, device, count)?;
        bound.check_fit(&kernel, device).map_err(placed)?;
        let bytes: usize = bound.buffers.iter().map(|buffer| buffer.bytes.len()).sum();
        // The reply in a vector that doubles as it grows, and the new contents that are read from it.
        heavy::check_memory("this launch's copies of its buffers", 3 * bytes).map_err(placed)?;
        running.report_all(text.undefined_sampling(&bound.samplers))?;
        Ok(Prepared {
            launch,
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
        let (device, client) = self.hardware.device(running)?;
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
        let outcome = match result {
            Ok(_) if running.interrupt.is_raised() => {
                return Err(prepared.failure(Stop::Cancelled, running));
            }
            Ok(outcome) => outcome,
            Err(stop) => {
                return Err(report_failure(
                    &prepared,
                    stop,
                    findings,
                    &check,
                    printed.bytes,
                    running,
                ));
            }
        };
        let strayed = findings.iter().any(|finding| finding.code == "out-of-bounds");
        if strayed && outcome.overrun.is_none() {
            client.replace();
        }
        let overrun = outcome
            .overrun
            .filter(|_| !strayed && wish != Some(false))
            .map(|overrun| prepared.overrun(overrun));
        let expected = check.outcome.is_ok().then_some(check.printed);
        let truncated = prepared.text().truncated(
            printed,
            expected.filter(|_| findings.is_empty()),
            device,
            work_size::total(&launch.global),
        );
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
        findings
            .into_iter()
            .chain(overrun)
            .chain(truncated)
            .chain(rest)
            .for_each(|diagnostic| running.report(diagnostic));
        self.history.last = Some(Record::new(prepared, &buffers));
        buffers.into_iter().for_each(|buffer| self.buffers.put(buffer));
        Ok(())
    }

    /// The durations of several runs, in nanoseconds. They print nothing and change no buffer.
    pub fn time(&mut self, launch: &Launch, running: &mut Running) -> Result<Vec<u64>> {
        let prepared = self.prepare(launch, running)?;
        let (_, client) = self.hardware.device(running)?;
        let outcome = time_limit::within(running, |running| {
            let mut watch = DeviceWatch::new(running, &launch.kernel, None);
            let result = client.run(prepared.job(Purpose::Time), &mut watch);
            running.status(None);
            result.map_err(|stop| prepared.failure(stop, running))
        })?;
        outcome.overrun.map_or(Ok(outcome.nanoseconds), |overrun| Err(prepared.overrun(overrun)))
    }
}

/// Reports what is known of a launch that gave no result, and returns the error that stops the cell.
fn report_failure(
    prepared: &Prepared,
    stop: Stop,
    findings: Vec<Diagnostic>,
    check: &Check,
    printed: usize,
    running: &mut Running,
) -> Diagnostic {
    let is_stuck = stop == Stop::Cancelled && !running.interrupt.is_raised();
    let failure = prepared.failure(stop, running);
    let mut errors: Vec<Diagnostic> = findings.into_iter().filter(Diagnostic::is_error).collect();
    if let Some(cause) = errors.pop_if(|_| is_stuck) {
        return cause.because(
            "the device did hang, so the launch was stopped; the buffers are as they were",
        );
    }
    if failure.code != "device-crash" {
        // What the checker had found by then may be why the launch did not end.
        errors.insert(0, failure.clone());
        return running.report_all(errors).err().unwrap_or(failure);
    }
    // A driver hands its output over when the kernel ends, so a crash loses it.
    if printed == 0 && !check.text.is_empty() {
        running.report(
            Diagnostic::note("device-crash", "the crash lost the kernel's output")
                .help("this is what it printed on the checker"),
        );
        running.print(Stream::Stdout, &check.text);
    }
    let was_clean = check.outcome.is_ok() && check.log.is_clean() && errors.is_empty();
    let Some(cause) =
        errors.pop().or_else(|| prepared.text().indirect_string().filter(|_| was_clean))
    else {
        return match was_clean {
            true => failure.help("the checker ran this launch and found no fault, so run it again; if it recurs, suspect the driver and try another `%device`"),
            false => failure,
        };
    };
    errors.into_iter().for_each(|error| running.report(error));
    running.report(
        Diagnostic::note("device-crash", &failure.message)
            .help("the cause is below, and the buffers are as they were")
            .at(failure.span.clone()),
    );
    cause
}
