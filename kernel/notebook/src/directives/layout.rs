use super::{Directive, Run};
use crate::Notebook;
use crate::operands::TYPE;
use crate::running::Running;
use clbook_language::options::Options;
use clbook_language::{Field, Struct, Type};
use clbook_report::{Result, Span};

pub const DIRECTIVE: Directive = Directive {
    name: "layout",
    help: "Shows a struct's offsets, padding, size and alignment, as the device has them.",
    options: &[],
    action: &Run(TYPE, run),
};

fn run(
    notebook: &mut Notebook,
    (name, span): (String, Span),
    _: &Options,
    running: &mut Running,
) -> Result<()> {
    let layout =
        match notebook.bench.type_named(&name, running).map_err(|error| error.or_at(span))? {
            Type::Struct(layout) => (*layout).clone(),
            other => as_struct(name, &other),
        };
    running.display(clbook_display::layout::show(&layout));
    Ok(())
}

/// A vector's lanes as members, which shows the padding of a `float3`.
fn as_struct(name: String, ty: &Type) -> Struct {
    let (parts, align) = match ty {
        Type::Array(element, _) => (vec![(String::new(), (0, ty.clone()))], element.size()),
        _ => (
            (0..ty.part_count()).map(|index| (ty.part_name(index), ty.part(index))).collect(),
            ty.size(),
        ),
    };
    let field = |(name, (offset, ty)): (String, (usize, Type))| Field {
        name,
        offset,
        spelling: ty.to_string(),
        ty,
    };
    Struct {
        name,
        size: ty.size(),
        align,
        is_union: false,
        fields: parts.into_iter().map(field).collect(),
    }
}
