//! Comparing the device's result with that of a clean checked run.

use super::prepared::Prepared;
use crate::running::Running;
use clbook_checker::{Checker, clean};
use clbook_device::{Client, Origin, Outcome, Purpose};
use clbook_diagnosis::findings::mismatch::{differences, explain, leeway};
use clbook_language::{Buffer, Type};
use clbook_report::{Code, Diagnostic};
use clbook_simulator::{Execution, Leeway};

pub fn diagnose(
    prepared: &Prepared,
    on_device: &[Buffer],
    simulated: &Execution,
    device: &mut Client,
    checker: &mut Checker,
    running: &Running,
) -> Option<Diagnostic> {
    let text = prepared.text();
    let leeway = Some(leeway(simulated.leeway, &prepared.program.code.options))
        .filter(|it| *it != Leeway::Any)?;
    let memories = prepared.memories();
    let buffers_of = |execution| prepared.buffers_after(Outcome::of(execution, &memories));
    let first_difference = |ours: &[Buffer], theirs: &[Buffer]| {
        std::iter::zip(ours, theirs).enumerate().find_map(|(memory, pair)| {
            let [ours, theirs] = <[&Buffer; 2]>::from(pair)
                .map(|buffer| as_the_kernel_sees(prepared, memory, buffer));
            let found = differences(&ours, &theirs, leeway);
            (!found.is_empty()).then(|| explain(&text, &ours, &theirs, &found))
        })
    };
    let warning = first_difference(on_device, &buffers_of(simulated))?;
    // A device may round `a * b + c` once or twice, and some programs magnify that without bound.
    // With that freedom taken away from both, a difference that remains is real.
    let (mut job, mut simulation) = (prepared.job(Purpose::Run), prepared.simulation(checker));
    let Origin::Text(source) = &mut simulation.origin else { return Some(warning) };
    for text in [&mut job.code.text, &mut source.text] {
        text.insert_str(0, "#pragma OPENCL FP_CONTRACT OFF\n");
    }
    let again = device.run(job, &memories, &mut || !running.interrupt.is_raised());
    let check = checker
        .check(simulation, &mut &memories[..], Some(true), &mut || !running.interrupt.is_raised());
    let (Ok(again), Some(simulated)) = (again, clean(&check)) else {
        let message =
            "not checked to the end: the checker's result differs, perhaps only by rounding";
        return Some(Diagnostic::note(Code::NotChecked, message).help("check a smaller launch"));
    };
    first_difference(&prepared.buffers_after(again), &buffers_of(simulated)).map(|_| warning)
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
            Buffer {
                element: element.clone(),
                sides: vec![buffer.bytes.len() / element.size()],
                ..buffer.clone()
            }
        }
        _ => buffer.clone(),
    }
}
