use super::{Directive, Run};
use crate::Notebook;
use crate::operands::BUFFER;
use crate::running::Running;
use clbook_language::options::Options;
use clbook_report::{Code, Diagnostic, Result, Span};

pub const DIRECTIVE: Directive = Directive {
    name: "swap",
    help: "Exchanges two buffers' contents, so that one round's output is the next one's input.

Nothing is copied. The two hold one type, and their sizes are exchanged too.",
    options: &[],
    action: &Run((BUFFER, BUFFER), run),
};

fn run(
    notebook: &mut Notebook,
    (one, other): (Span, Span),
    _: &Options,
    _: &mut Running,
) -> Result<()> {
    let buffers = &mut notebook.bench.buffers;
    let (ours, theirs) = (buffers.get(one.text())?, buffers.get(other.text())?);
    let refusal = |message: String| Diagnostic::error(Code::BadValue, message).at(other.clone());
    if ours.name == theirs.name {
        return Err(
            refusal(format!("this swaps `{}` with itself", ours.name)).help("name two buffers")
        );
    }
    if ours.element != theirs.element {
        let message =
            format!("`{}` and `{}` hold different types", ours.declaration(), theirs.declaration());
        return Err(refusal(message).help(format!("make both of `{}`", ours.element)));
    }
    buffers.swap([one.text(), other.text()]);
    notebook.bench.history.note_swap([one.text(), other.text()]);
    Ok(())
}
