use super::{Directive, Run};
use crate::Notebook;
use crate::operands::text;
use crate::running::Running;
use clbook_language::options::{Options, Word};
use clbook_report::{Diagnostic, Result, Span};

pub const DIRECTIVE: Directive = Directive {
    name: "device",
    help: "Moves the notebook to another device, kernels and buffers included.

TEXT is `gpu`, `cpu`, or part of the name of a device or its driver. A notebook starts on the device \
that the variable `CLBOOK_DEVICE` names in the same way, else on a GPU, else on a CPU.",
    options: &[],
    action: &Run(text("NUMBER or TEXT", &KINDS), run),
};

const KINDS: [Word; 2] = [
    Word("cpu", "The first device that is a CPU."),
    Word("gpu", "The first device that is a GPU."),
];

fn run(
    notebook: &mut Notebook,
    span: Span,
    options: &Options,
    running: &mut Running,
) -> Result<()> {
    if span.text().is_empty() {
        return super::devices::run(notebook, (), options, running);
    }
    let bench = &mut notebook.bench;
    bench.fetch(bench.buffers.stale(), running)?;
    let wanted = span.text().trim_matches(['"', '\'']);
    let (catalogue, current) = bench.hardware.catalogue(running)?;
    let names: Vec<String> = catalogue
        .devices
        .iter()
        .enumerate()
        .map(|(n, device)| format!("{n} is {}", device.info.name))
        .collect();
    let number = catalogue.find(wanted).ok_or_else(|| {
        let words = catalogue.devices.iter().flat_map(|device| device.info.name.split([' ', '-']));
        Diagnostic::unknown("device", wanted, words, &format!("use a number: {}", names.join("; ")))
            .at(span.clone())
    })?;
    running.say(format!("Using device {number}, {}.", catalogue.devices[number].info.name));
    if number != current {
        bench.hardware.switch(number);
        bench.programs.forget_device();
    }
    Ok(())
}
