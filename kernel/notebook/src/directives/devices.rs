use super::{Directive, Run};
use crate::Notebook;
use crate::running::Running;
use clbook_device::Device;
use clbook_display::Grid;
use clbook_language::options::Options;
use clbook_report::{Result, words};

pub const DIRECTIVE: Directive = Directive {
    name: "devices",
    help: "Lists the OpenCL devices.",
    options: &[],
    action: &Run((), run),
};

pub fn run(notebook: &mut Notebook, (): (), _: &Options, running: &mut Running) -> Result<()> {
    let (catalogue, current) = notebook.bench.hardware.catalogue(running)?;
    let row = |(number, Device { info, .. }): (usize, &Device)| {
        vec![
            format!("{number}{}", if number == current { " (in use)" } else { "" }),
            info.name.clone(),
            info.kind.name().to_owned(),
            format!("{} {}", info.platform, info.driver),
            info.compute_units.to_string(),
            words::number(info.max_group_size),
            words::bytes(info.local_memory),
            words::bytes(info.global_memory),
        ]
    };
    let headings = [
        "",
        "device",
        "kind",
        "driver",
        "compute units",
        "largest group",
        "local memory",
        "global memory",
    ];
    let grid = Grid::list("", &headings, catalogue.devices.iter().enumerate().map(row));
    running.display(Grid { footer: catalogue.troubles.join("; "), ..grid }.bundle());
    Ok(())
}
