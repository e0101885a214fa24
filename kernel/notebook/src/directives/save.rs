use super::{Directive, Run};
use crate::Notebook;
use crate::operands::{FILE, VIEW};
use crate::running::Running;
use clbook_language::View;
use clbook_language::options::{Options, Setting, Takes};
use clbook_report::{Result, Span, words};
use std::path::PathBuf;

pub const DIRECTIVE: Directive = Directive {
    name: "save",
    help: "Writes a buffer, or a part of one, to an .npy, .csv or .png file.

The name's ending chooses the format, and `load` gives the values back. An array or a table keeps every \
number. A picture keeps `uchar` and `ushort`, but rounds floats from 0 to 1 to 256 levels.",
    options: &[OVERWRITE],
    action: &Run((VIEW, FILE), run),
};

const OVERWRITE: Setting =
    Setting::new("overwrite", Takes::Nothing, "Replaces the file if it exists already.");

fn run(
    _: &mut Notebook,
    ((view, _), path): ((View, Span), PathBuf),
    options: &Options,
    running: &mut Running,
) -> Result<()> {
    // Not on another thread, so that no draft outlives an interrupted cell.
    let saved = clbook_save::save(&view, &path, options.has(&OVERWRITE), &running.interrupt)?;
    running.say(format!(
        "Saved {} to {} ({}): {}.",
        view.caption(),
        path.display(),
        words::bytes(saved.size),
        saved.remarks.join("; ")
    ));
    Ok(())
}
