//! Checking the launches that a Rust cell makes straight on a driver.

use super::spelling::in_opencl3;
use super::{Texts, literals};
use crate::Bench;
use crate::launch::parameters;
use crate::programs::Program;
use crate::running::Running;
use clbook_checker::{Check, Excuse, MOST_SEEN, Seen, lacking};
use clbook_device::{Kernel, Origin};
use clbook_diagnosis::findings::{self, Region, Run};
use clbook_diagnosis::launch::KernelText;
use clbook_diagnosis::work_size;
use clbook_language::launch::Launch;
use clbook_language::{Scalar, Type, cell};
use clbook_report::{Code, Diagnostic, Severity, Source, Span, words};
use clbook_simulator::Ending;
use clbook_watcher::Caller;
use clbook_watcher::wire::{self, Argument, Report};
use std::sync::Arc;

const WHOLE: &str =
    "check a smaller launch, or give the kernel to `cl::launch` with `.check(true)`";

/// Those of one cell.
pub struct Launches<'a> {
    texts: &'a mut Texts,
    /// The layer cannot tell which line launched, so this is the first that may have.
    at: Span,
    count: usize,
    /// Why the driver may refuse the latest, and how much had been found before it.
    objection: Option<(Diagnostic, usize)>,
    pub found: Vec<Diagnostic>,
}

impl<'a> Launches<'a> {
    pub fn new(texts: &'a mut Texts, source: &Arc<Source>) -> Self {
        let call = literals::blank(&source.text).find("enqueue_nd_range");
        let at =
            call.map_or(cell::first_line(source), |at| Span::of_line(source, source.line_of(at)));
        Launches { texts, at, count: 0, objection: None, found: Vec::new() }
    }

    pub fn hear(
        &mut self,
        report: Report,
        mut caller: Caller,
        bench: &mut Bench,
        running: &mut Running,
    ) {
        let objection = self.objection.take();
        let check = match report {
            Report::Launch(launch) => {
                self.count += 1;
                if self.count > MOST_SEEN {
                    let message = format!(
                        "only this cell's first {} launches are checked",
                        words::number(MOST_SEEN)
                    );
                    return self.add(
                        Diagnostic::note(Code::NotChecked, message)
                            .help("the results are the device's"),
                    );
                }
                self.check(&launch, &mut caller, bench, running)
            }
            Report::Unchecked { what, .. } => lacking(what),
            // The cell gets the driver's error, and may well expect it.
            Report::Refused => {
                if let Some((objection, before)) = objection {
                    self.found.truncate(before);
                    self.add(objection);
                }
                return;
            }
            Report::Present | Report::Slip(_) => return,
        };
        if !running.interrupt.is_raised()
            && let Some(note) = bench.checker.note(&check, Some(self.at.clone()), |_| None, WHOLE)
        {
            self.add(note);
        }
    }

    /// A loop makes the same mistake in each round.
    fn add(&mut self, diagnostic: Diagnostic) {
        let new = in_opencl3(diagnostic.or_at(self.at.clone()));
        let is_same = |it: &Diagnostic| {
            (it.code, it.severity, &it.span) == (new.code, new.severity, &new.span)
        };
        if !self.found.iter().any(is_same) {
            self.found.push(new);
        }
    }

    fn check(
        &mut self,
        seen: &wire::Launch,
        caller: &mut Caller,
        bench: &mut Bench,
        running: &mut Running,
    ) -> Check {
        let wire::Code::Text { text, options } = &seen.code else {
            return lacking("a program in SPIR-V".to_owned());
        };
        let flags = shlex::split(options).unwrap_or_default();
        let program = self
            .texts
            .program(text, options, |piece| bench.adopt(&piece, &flags, running))
            .map_err(|_| Excuse::Crashed)?;
        let device = bench.hardware.device(running).map_err(|_| Excuse::Crashed)?.0.clone();
        let is_alike = device.name == seen.device.trim() || program.subject.unit.asked.is_empty();
        let Some(kernel) = program.kernel(&seen.kernel).filter(|_| is_alike) else {
            return lacking(format!(
                "what differs between its device and {}, the `%device` in use",
                device.name
            ));
        };
        let launch = Launch {
            kernel: seen.kernel.clone(),
            global: seen.global.clone(),
            local: seen.local.clone(),
            ..Launch::default()
        };
        let text = KernelText::new(&program.subject, &kernel.name);
        if let Err(mut objection) = work_size::check(&launch, &kernel, &device, &text, None) {
            objection.severity = Severity::Note;
            self.objection = Some((objection, self.found.len()));
            return lacking("work sizes that a driver should refuse".to_owned());
        }
        let (origin, local) = (
            Origin::Text(program.source_for(&device)),
            work_size::group(&launch, &kernel, &device),
        );
        let watch = &mut || !running.interrupt.is_raised();
        let execution = bench.checker.check_seen(
            &mut Seen { launch: seen, origin, local, caller },
            None,
            None,
            watch,
        )?;
        if !execution.findings.is_empty() {
            let (regions, integers) = describe(seen, &program, &kernel, bench, running);
            let run = Run {
                text,
                launch: &launch,
                regions: &regions,
                integers: &integers,
                is_whole: execution.ending == Ending::Complete,
            };
            match execution.findings.iter().find_map(|it| findings::host_address(&run, it)) {
                Some(warning) => self.add(warning),
                None => findings::diagnose(&run, &execution.findings)
                    .into_iter()
                    .for_each(|it| self.add(it)),
            }
        }
        Ok(execution)
    }
}

/// The memory behind each pointer parameter, and the value of each integer.
fn describe(
    seen: &wire::Launch,
    program: &Program,
    kernel: &Kernel,
    bench: &mut Bench,
    running: &mut Running,
) -> (Vec<Region>, Vec<(String, i128)>) {
    let (mut regions, mut integers) = (Vec::new(), Vec::new());
    for (parameter, argument) in std::iter::zip(parameters(program, kernel), &seen.arguments) {
        let element =
            bench.lay_out(program, &parameter.ty, running).unwrap_or(Type::Scalar(Scalar::UChar));
        let bytes = match (argument, &element) {
            (Argument::Buffer(memory), _) => seen.buffers[*memory],
            (Argument::Local(bytes), _) => *bytes,
            (Argument::Value(bytes), Type::Scalar(scalar))
                if !scalar.is_float() && bytes.len() == scalar.size() =>
            {
                let sign = -i128::from(scalar.is_signed() && bytes[bytes.len() - 1] >= 0x80);
                integers.push((
                    parameter.name,
                    bytes.iter().rfold(sign, |value, byte| value << 8 | i128::from(*byte)),
                ));
                continue;
            }
            _ => continue,
        };
        regions.push(Region { parameter: parameter.name, element, bytes, buffer: None });
    }
    (regions, integers)
}
