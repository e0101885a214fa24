use super::{Directive, Run};
use crate::operands::VIEWS;
use crate::running::Running;
use crate::{Notebook, heavy};
use clbook_display::{heatmap, image, plot, table};
use clbook_language::View;
use clbook_language::options::{Options, Setting, Takes, Word};
use clbook_report::{Result, Span};

pub const DIRECTIVE: Directive = Directive {
    name: "show",
    help: "Displays a buffer, or several.

| write | to see |
|---|---|
| `a[8:16]`, `a[-4:]` | elements 8 to 15; the last four |
| `m[2]`, `m[0:4][2:6]` | a row; a block |
| `bodies.position.x` | one member or lane of each element |",
    options: &[AS],
    action: &Run(VIEWS, run),
};

const AS: Setting =
    Setting::new("as", Takes::Choice("a kind of display", &FORMS), "The form of the display.");

const FORMS: [Word; 4] = [
    Word(
        "table",
        "The values, with those that the last launch changed marked. This is the default.",
    ),
    Word("plot", "The values as a curve over their indices, with a panel for each member or lane."),
    Word("heatmap", "The values as a grid of colours, with a panel for each member or lane."),
    Word(
        "image",
        "A 2-D buffer with 1 (grey), 3 or 4 (RGBA) numbers in each element, as a picture.",
    ),
];

fn run(
    notebook: &mut Notebook,
    views: Vec<(View, Span)>,
    options: &Options,
    running: &mut Running,
) -> Result<()> {
    let (bench, form) = (&notebook.bench, options.choice(&AS));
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
