use super::Directive;
use crate::Notebook;
use crate::running::Running;
use clbook_language::Parser;
use clbook_report::Result;

pub const DIRECTIVE: Directive =
    Directive { name: "show", usage: "%show NAME [as table]", help: "Displays a buffer.", run };

fn run(notebook: &mut Notebook, parser: &mut Parser, running: &mut Running) -> Result<()> {
    let name = parser.name("a buffer's name")?;
    if parser.eat("as") {
        parser.choice("a kind of display", &["table"])?;
    }
    parser.finish()?;
    let buffer = notebook.bench.buffers.get(name.text()).map_err(|error| error.at(name.clone()))?;
    running.display(clbook_display::table::show(buffer));
    Ok(())
}
