//! A kernel's parameters.

use crate::programs::Program;
use clbook_device::Kernel;
use clbook_diagnosis::launch::KernelText;
use clbook_report::Span;
use clbook_source::{CType, Model, Space, Variable};

/// A parameter as the driver and the source together describe it.
pub struct Parameter {
    pub name: String,
    /// `global float *a`.
    pub declaration: String,
    pub span: Option<Span>,
    /// Among the variables of the program's model.
    pub variable: Option<usize>,
    /// `None` for a parameter passed by value.
    pub points_to: Option<Space>,
    /// Of the value, or of what is pointed to.
    pub ty: CType,
}

pub fn parameters(program: &Program, kernel: &Kernel) -> Vec<Parameter> {
    let (text, model) = (KernelText::new(&program.subject, &kernel.name), &program.subject.model);
    let describe = |(position, reported): (usize, &Option<clbook_device::Parameter>)| {
        let declared = text.parameter(position);
        let reported = reported
            .clone()
            .or(declared.map(|variable| as_declared(model, variable)))
            .unwrap_or_default();
        let (name, base) = (reported.name, reported.type_name.trim_end_matches(['*', ' ']));
        let from_source =
            declared.map(|variable| variable.ty.target().unwrap_or(&variable.ty).clone());
        let ty = CType::builtin(base)
            .or(from_source)
            .or_else(|| model.types.get(base).cloned())
            .unwrap_or_default();
        // Drivers say that an image lies in global memory.
        let points_to = Space::named(&reported.space)
            .filter(|space| *space != Space::Private && !matches!(ty, CType::Opaque(_)));
        let declaration = points_to
            .map_or(format!("{base} {name}"), |space| format!("{} {base} *{name}", space.name()));
        Parameter {
            name,
            declaration,
            span: declared.map(|variable| program.subject.span(&variable.at)),
            variable: text.parameter_index(position),
            points_to,
            ty,
        }
    };
    kernel.parameters.iter().enumerate().map(describe).collect()
}

fn as_declared(model: &Model, variable: &Variable) -> clbook_device::Parameter {
    let space = if let CType::Pointer(_, space) = variable.ty { space } else { Space::Private };
    let type_name = model.spell(variable.ty.target().unwrap_or(&variable.ty));
    clbook_device::Parameter {
        name: variable.name.clone(),
        type_name,
        space: space.name().to_owned(),
        is_read_only: space == Space::Constant,
    }
}

/// `add(global float *a, int n)`.
pub fn signature(program: &Program, kernel: &str) -> String {
    let (text, model) = (KernelText::new(&program.subject, kernel), &program.subject.model);
    let declare = |variable: &Variable| {
        let ty = model.spell(&variable.ty);
        format!("{ty}{}{}", if ty.ends_with('*') { "" } else { " " }, variable.name)
    };
    let declarations: Vec<String> =
        (0..).map_while(|position| text.parameter(position)).map(declare).collect();
    format!("{kernel}({})", declarations.join(", "))
}

impl Parameter {
    pub fn how_to_pass(&self) -> String {
        let what = match (self.points_to, &self.ty) {
            (Some(Space::Local), _) => {
                "`local(N)`, which sets aside N elements for each work-group"
            }
            (Some(_), _) => "the name of a buffer, made with `%buffer`",
            (None, &CType::IMAGE) => "the name of a 2-D buffer, made with `%buffer`",
            (None, &CType::VOLUME) => "the name of a 3-D buffer, made with `%buffer`",
            (None, &CType::SAMPLER) => {
                "flags, as in `CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST`"
            }
            (None, CType::Vector(..) | CType::Record(_)) => "its values in braces, as in `{1, 2}`",
            (None, _) => "a number",
        };
        format!("for `{}`, pass {what}", self.name)
    }
}
