//! Comparing the device's result with that of a clean checked run.

use super::{Checker, Prepared};
use crate::running::Running;
use clbook_device::{Client, Job, Outcome, Purpose};
use clbook_diagnosis::checker::mismatch::{differences, explain, leeway};
use clbook_language::{Buffer, Type};
use clbook_report::Diagnostic;

pub fn diagnose(
    prepared: &Prepared,
    on_device: &[Buffer],
    simulated: Outcome,
    device: &mut Client,
    checker: &mut Checker,
    running: &Running,
) -> Option<Diagnostic> {
    let text = prepared.text();
    let leeway = leeway(&text, &prepared.program.code.options);
    let first_difference = |ours: &[Buffer], theirs: &[Buffer]| {
        std::iter::zip(ours, theirs).enumerate().find_map(|(memory, pair)| {
            let [ours, theirs] = <[&Buffer; 2]>::from(pair)
                .map(|buffer| as_the_kernel_sees(prepared, memory, buffer));
            let found = differences(&ours, &theirs, leeway);
            (!found.is_empty()).then(|| explain(&text, &ours, &theirs, &found))
        })
    };
    let warning = first_difference(on_device, &prepared.buffers_after(simulated))?;
    // A device may round `a * b + c` once or twice, and some programs magnify that without bound.
    // With that freedom taken away from both, a difference that remains is real.
    let unfused = |purpose| {
        let mut job: Job = prepared.job(purpose);
        job.code.text.insert_str(0, "#pragma OPENCL FP_CONTRACT OFF\n");
        job
    };
    let again = device.run(unfused(Purpose::Run), &mut || !running.interrupt.is_raised());
    let check = checker.check(unfused(Purpose::Check), prepared.launch.check, &running.interrupt);
    let (Ok(again), Ok(simulated)) = (again, check.outcome) else {
        let message =
            "not checked to the end: the checker's result differs, perhaps only by rounding";
        return Some(Diagnostic::note("not-checked", message).help("check a smaller launch"));
    };
    first_difference(&prepared.buffers_after(again), &prepared.buffers_after(simulated))
        .map(|_| warning)
}

/// A buffer of numbers that stands for structs or 3-vectors has padding, which may hold anything.
fn as_the_kernel_sees(prepared: &Prepared, memory: usize, buffer: &Buffer) -> Buffer {
    let region = prepared
        .bound
        .regions
        .iter()
        .find(|region| region.buffer.as_ref().is_some_and(|(_, index)| *index == memory));
    match region.map(|region| &region.element) {
        Some(element @ (Type::Struct(_) | Type::Vector(_, 3))) if *element != buffer.element => {
            Buffer { element: element.clone(), columns: None, ..buffer.clone() }
        }
        _ => buffer.clone(),
    }
}
