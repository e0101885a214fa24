use super::{Directive, Run};
use crate::operands::VIEWS;
use crate::running::{Gathering, Running};
use crate::{Notebook, heavy};
use clbook_display::animation::Animations;
use clbook_display::{Limits, heatmap, image, plot, scatter, table};
use clbook_language::View;
use clbook_language::options::{Options, Setting, Takes, Word};
use clbook_report::{Code, Diagnostic, Result, Span};

pub const DIRECTIVE: Directive = Directive {
    name: "show",
    help: "Displays a buffer, or several.

| write | to see |
|---|---|
| `a[8:16]`, `a[-4:]` | elements 8 to 15; the last four |
| `m[2]`, `m[0:4][2:6]` | a row; a block |
| `v[3]`, `v[:][8]` | a layer of a 3-D buffer; a cut through its layers |
| `bodies.position.x` | one member or lane of each element |

The pictures of one `%show` share one scale.",
    options: &[AS, MIN, MAX],
    action: &Run(VIEWS, run),
};

const AS: Setting =
    Setting::new("as", Takes::Choice("a kind of display", &FORMS), "The form of the display.");

const MIN: Setting = Setting::new(
    "min=",
    Takes::Number("LOW"),
    "The value at the low end of the colours or the axis. By default it is the least.",
);

const MAX: Setting = Setting::new(
    "max=",
    Takes::Number("HIGH"),
    "The value at the high end of the colours or the axis. By default it is the greatest.",
);

const FORMS: [Word; 6] = [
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
    Word(
        "scatter",
        "Points in a plane: `float2`s, rows of two numbers, or two buffers of x and y.",
    ),
    Word(
        "animation",
        "In a `%for`, a frame a round, played as one picture. Outside one, the layers of a 3-D buffer.",
    ),
];

pub fn run(
    notebook: &mut Notebook,
    views: Vec<(View, Span)>,
    options: &Options,
    running: &mut Running,
) -> Result<()> {
    let form = options.choice(&AS).unwrap_or("table");
    let limits = limits(options, form)?;
    if form == "animation" && !running.round.is_empty() {
        let round = running.round.clone();
        return running.gathered(&options.span, || Animations::new(limits)).add(&views, &round);
    }
    let last = notebook.bench.history.last.as_ref();
    let before = |(view, _): &(View, Span)| last.and_then(|it| it.before(&view.buffer)).cloned();
    let befores = Vec::from_iter(views.iter().map(before));
    let bytes = views.iter().map(|(view, _)| view.buffer.bytes.len()).sum();
    let bundles = heavy::pass(bytes, running, move || {
        let bare = Vec::from_iter(views.iter().map(|(view, _)| view.clone()));
        match form {
            "plot" => Ok(plot::show(&bare, limits)),
            "heatmap" => Ok(heatmap::show(&bare, limits)),
            "image" => image::show(&views, limits),
            "scatter" => scatter::show(&views, limits),
            "animation" => Animations::of_layers(&views, limits).map(Animations::finish),
            _ => Ok(bare
                .iter()
                .zip(&befores)
                .map(|(view, old)| table::show(view, old.as_ref()))
                .collect()),
        }
    })?;
    bundles.into_iter().for_each(|bundle| running.display(bundle));
    Ok(())
}

impl Gathering for Animations {
    fn finish(self: Box<Self>, running: &mut Running) {
        Animations::finish(*self).into_iter().for_each(|bundle| running.display(bundle));
    }
}

fn limits(options: &Options, form: &str) -> Result<Limits> {
    let error =
        |message: String, at: &Span| Diagnostic::error(Code::BadValue, message).at(at.clone());
    let given = [&MIN, &MAX].map(|setting| options.number(setting));
    for (setting, given) in [MIN, MAX].iter().zip(&given) {
        let (name, Some((limit, at))) = (setting.word.0, given) else { continue };
        if form == "table" {
            return Err(error(format!("a table has no colours or axis for `{name}` to set"), at)
                .help(format!("write `as heatmap` or `as plot`, or leave out `{name}`")));
        }
        if !limit.is_finite() {
            return Err(error(format!("`{name}` is {limit}, which no scale can end at"), at)
                .help(format!("give a finite number, or leave out `{name}`")));
        }
    }
    if let [Some((min, _)), Some((max, at))] = &given
        && min >= max
    {
        let help = if min > max { "exchange the two" } else { "raise `max=`, or leave both out" };
        return Err(
            error(format!("`max=` is {max}, which is not above `min=`, {min}"), at).help(help)
        );
    }
    let [min, max] = given.map(|given| given.map(|(limit, _)| limit));
    Ok(Limits { min, max })
}
