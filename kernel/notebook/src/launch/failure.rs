//! What to say of a launch that went wrong on the device.

use super::prepared::Prepared;
use super::time_limit;
use crate::running::Running;
use clbook_checker::{Check, Excuse, clean};
use clbook_device::{Stop, Stray};
use clbook_diagnosis::{driver_error, work_size};
use clbook_report::{Code, Diagnostic, Stream, words};
use clbook_simulator::Ending;

impl Prepared<'_> {
    /// Why the device gave no result.
    pub(super) fn failure(&self, stop: Stop, running: &Running) -> Diagnostic {
        let name = &self.kernel.name;
        let how = match stop {
            Stop::Cancelled => {
                return time_limit::halted(&format!("the launch of `{name}`"), running)
                    .at(self.launch.call_span.clone());
            }
            Stop::Refused(failure) if !failure.is_fault() => {
                let (launch, text) = (self.launch, self.text());
                return work_size::refused(&failure, launch, &self.kernel, &self.device, &text)
                    .unwrap_or_else(|| {
                        driver_error::explain(&failure).at(launch.call_span.clone())
                    });
            }
            Stop::Refused(failure) => format!(
                "{}, which on a GPU means a bad address or too long a run",
                driver_error::report(&failure)
            ),
            Stop::Died(how) => format!("the driver {how}"),
        };
        self.text().private_overflow(work_size::total(&self.group)).unwrap_or_else(|| {
            Diagnostic::error(Code::DeviceCrash, format!("`{name}` crashed the device"))
                .at(self.launch.call_span.clone())
                .because(how)
                .because("nothing is lost: this launch changed no buffer")
                .help("look for an index outside its buffer; a small launch, or `check=on`, lets the checker name the line")
        })
    }

    pub(super) fn is_inside(&self, stray: &Stray) -> bool {
        (0..self.bound.buffers[stray.memory].bytes.len() as isize).contains(&stray.offset)
    }

    /// What a guard zone, or a buffer that the kernel may only read, showed.
    pub(super) fn stray(&self, stray: Stray) -> Diagnostic {
        let (kernel, buffer) = (&self.kernel.name, &self.bound.buffers[stray.memory]);
        let (name, index) = (&buffer.name, stray.offset.div_euclid(buffer.element.size() as isize));
        let count = words::count(buffer.count(), "element");
        let (message, cure) = match index {
            _ if self.is_inside(&stray) => (
                format!(
                    "`{kernel}` changed {name}[{index}], which it may only read; {name} is kept as it was"
                ),
                "look for a write far outside another buffer, or a cast that drops `const`",
            ),
            ..0 => (
                format!("`{kernel}` wrote {name}[{index}]; {name} begins at {name}[0]"),
                "look for an index that can be negative, such as `i - 1`",
            ),
            _ => (
                format!("`{kernel}` wrote {name}[{index}]; {name} has {count}"),
                "guard the write with `if (i < n)`",
            ),
        };
        Diagnostic::error(Code::OutOfBounds, message)
            .at(self.launch.call_span.clone())
            .help(format!("{cure}; a small launch, or `check=on`, lets the checker name the line"))
    }
}

/// Why the simulator, as the device, gave no result. `None` if a finding says why.
pub fn of_simulation(prepared: &Prepared, check: &Check, running: &Running) -> Option<Diagnostic> {
    let (at, another) = (
        prepared.launch.call_span.clone(),
        "`%devices` lists the others, and `%device` moves to one",
    );
    Some(match check.as_ref().map(|it| (it, &it.ending)) {
        Ok((_, Ending::Halted)) => return None,
        Ok((execution, Ending::Unsupported(what, site))) => Diagnostic::error(
            Code::Unsupported,
            format!("this kernel uses {what}, which the simulator lacks"),
        )
        .at(site.as_ref().and_then(|site| prepared.run(execution).span(site)).or(at))
        .help(format!("a real device may have it: {another}")),
        Ok((_, Ending::OutOfMemory | Ending::OutOfSteps)) => {
            Diagnostic::error(Code::LimitExceeded, "this launch is too large for the simulator")
                .at(at)
                .help(format!("make it smaller, or use a real device: {another}"))
        }
        Err(Excuse::Stopped) => prepared.failure(Stop::Cancelled, running),
        _ => prepared.failure(Stop::Died("failed".to_owned()), running),
    })
}

/// Reports what is known of a launch that gave no result, and returns the error that stops the cell.
pub fn report(
    prepared: &Prepared,
    stop: Stop,
    findings: &[Diagnostic],
    check: &Check,
    printed: usize,
    running: &mut Running,
) -> Diagnostic {
    let is_stuck = stop == Stop::Cancelled && !running.interrupt.is_raised();
    let failure = prepared.failure(stop, running);
    let mut errors: Vec<Diagnostic> = findings.iter().filter(|it| it.is_error()).cloned().collect();
    let stalls = |it: &&mut Diagnostic| matches!(it.code, Code::BarrierDivergence | Code::MayHang);
    if let Some(cause) = errors.iter_mut().find(stalls).filter(|_| is_stuck) {
        let hung = "the device did hang, so the launch was stopped; it changed no buffer";
        cause.notes.push(hung.to_owned());
        return running.report_all(errors).err().unwrap_or(failure);
    }
    if failure.code != Code::DeviceCrash {
        // What the checker had found by then may be why the launch did not end.
        errors.insert(0, failure.clone());
        return running.report_all(errors).err().unwrap_or(failure);
    }
    // A driver hands its output over when the kernel ends, so a crash loses it.
    let text = check.as_ref().map_or(&[][..], |it| &it.output.text);
    if printed == 0 && !text.is_empty() {
        running.report(
            Diagnostic::note(Code::DeviceCrash, "the crash lost the kernel's output")
                .help("this is what it printed on the checker"),
        );
        running.print(Stream::Stdout, text);
    }
    let was_clean = clean(check).is_some();
    let Some(cause) =
        errors.pop().or_else(|| prepared.text().indirect_string().filter(|_| was_clean))
    else {
        return match was_clean {
            true => failure.help("the checker ran this launch and found no fault, so suspect the driver: run it again, and if it recurs, run `%device simulator` first, which needs no driver"),
            false => failure,
        };
    };
    errors.into_iter().for_each(|error| running.report(error));
    running.report(
        Diagnostic::note(Code::DeviceCrash, &failure.message)
            .help("the cause is below, and the launch changed no buffer")
            .at(failure.span.clone()),
    );
    cause
}
