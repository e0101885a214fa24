use super::Directive;
use crate::running::Running;
use crate::{Notebook, heavy};
use clbook_display::{heatmap, image, plot, table};
use clbook_language::{Parser, View};
use clbook_report::Result;

pub const DIRECTIVE: Directive = Directive {
    name: "show",
    usage: "%show NAME [as table|plot|heatmap|image]",
    help: "Displays a buffer, or several.

| write | to see |
|---|---|
| `a[8:16]`, `a[-4:]` | elements 8 to 15; the last four |
| `m[2]`, `m[0:4][2:6]` | a row; a block |
| `bodies.position.x` | one member or lane of each element |

A table marks what the last launch changed. A plot or a heatmap has a panel for each member or lane. An \
image needs a 2-D buffer with 1 (grey), 3 or 4 (RGBA) numbers in each element.",
    run,
};

const FORMS: [&str; 4] = ["table", "plot", "heatmap", "image"];

fn run(notebook: &mut Notebook, parser: &mut Parser, running: &mut Running) -> Result<()> {
    let (bench, mut views) = (&notebook.bench, Vec::new());
    while views.is_empty() || !(parser.at_end() || parser.peek(0) == "as") {
        let name = parser.name("a buffer's name")?;
        let buffer = bench.buffers.get(name.text()).map_err(|error| {
            let is_form = !views.is_empty() && FORMS.contains(&name.text());
            let error = error.at(name.clone());
            if is_form {
                error.help(format!("write `as {}`", name.text()))
            } else if !views.is_empty() && FORMS.contains(&parser.peek(0)) {
                error.help("did you mean `as`?")
            } else {
                error
            }
        })?;
        views.push((View::parse(buffer, parser)?, parser.since(&name)));
        parser.eat(",");
    }
    let form = parser.eat("as").then(|| parser.choice("a kind of display", &FORMS)).transpose()?;
    parser.finish()?;
    for (view, at) in views {
        running.check_interrupt()?;
        let before = bench.history.last.as_ref().and_then(|it| it.before(&view.buffer)).cloned();
        running.display(heavy::pass(view.buffer.bytes.len(), running, move || match form {
            Some("plot") => Ok(plot::show(&view)),
            Some("heatmap") => Ok(heatmap::show(&view)),
            Some("image") => image::show(&view).map_err(|error| error.at(at)),
            _ => Ok(table::show(&view, before.as_ref())),
        })?);
    }
    Ok(())
}
