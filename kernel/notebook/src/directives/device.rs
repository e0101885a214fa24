use super::Directive;
use crate::Notebook;
use crate::running::Running;
use clbook_language::Parser;
use clbook_report::{Diagnostic, Result};

pub const DIRECTIVE: Directive = Directive {
    name: "device",
    usage: "%device NUMBER or TEXT",
    help: "Moves the notebook to another device, kernels and buffers included.

TEXT is `gpu`, `cpu`, or part of the name of a device or its driver. A notebook starts on the device \
that the variable `CLBOOK_DEVICE` names in the same way, else on a GPU, else on a CPU.",
    run,
};

fn run(notebook: &mut Notebook, parser: &mut Parser, running: &mut Running) -> Result<()> {
    if parser.at_end() {
        return super::devices::run(notebook, parser, running);
    }
    let (span, bench) = (parser.rest(), &mut notebook.bench);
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
