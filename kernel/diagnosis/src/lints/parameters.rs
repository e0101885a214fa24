//! Parameters that a kernel may not have.

use crate::Subject;
use clbook_report::{Code, Diagnostic};
use clbook_source::{CType, Member, Space, Variable};

pub fn check(subject: &Subject) -> Vec<Diagnostic> {
    let model = &subject.model;
    let parameters =
        model.functions.iter().filter(|f| f.is_kernel).flat_map(|kernel| &kernel.parameters);
    let diagnose = |parameter: &Variable| {
        let members =
            || model.members_within(&parameter.ty).into_iter().map(|member| model.member(member));
        let pointer =
            members().find(|member| matches!(member.ty.flattened().0, CType::Pointer(..)));
        match (&parameter.ty, pointer) {
            (CType::Pointer(target, _), _) if matches!(**target, CType::Pointer(..)) => {
                Some(nested(subject, parameter))
            }
            // A word that is no type may be a slip for the address space.
            (CType::Pointer(target, Space::Private), _) if target.is_known() => {
                Some(spaceless(subject, parameter, target))
            }
            (_, Some(pointer)) => Some(holds_pointer(subject, parameter, pointer)),
            (ty, _) if portable(ty).is_some() => unsized_type(subject, parameter, None),
            _ => members().find_map(|member| unsized_type(subject, parameter, Some(member))),
        }
    };
    let mut found: Vec<Diagnostic> =
        parameters.filter_map(|&index| diagnose(&model.variables[index])).collect();
    // Several parameters with the same slip are one thing to learn.
    found.dedup_by(|later, first| {
        let same = later.code == first.code && later.line() == first.line();
        first.related.extend(
            later.span.clone().filter(|_| same).map(|span| (span, "this one too".to_owned())),
        );
        same
    });
    found
}

fn spaceless(subject: &Subject, parameter: &Variable, target: &CType) -> Diagnostic {
    let name = &parameter.name;
    Diagnostic::error(
        Code::AddressSpace,
        format!("the kernel's pointer `{name}` does not say which memory it points to"),
    )
    .at(subject.span(&parameter.at))
    .because(
        "a plain pointer points to one work-item's private memory, which the host cannot reach",
    )
    .help(format!(
        "buffers live in global memory: write `global {} *{name}`",
        subject.model.spell(target)
    ))
}

fn nested(subject: &Subject, parameter: &Variable) -> Diagnostic {
    let name = &parameter.name;
    Diagnostic::error(
        Code::HostPointer,
        format!("`{name}` is a pointer to pointers, which the host cannot fill in"),
    )
    .at(subject.span(&parameter.at))
    .because("the addresses that the host knows mean nothing on the device")
    .help(format!("pass one flat buffer, and index it as `{name}[row * columns + column]`"))
}

fn holds_pointer(subject: &Subject, parameter: &Variable, pointer: &Member) -> Diagnostic {
    let (name, member) = (&parameter.name, &pointer.name);
    Diagnostic::error(
        Code::HostPointer,
        format!("the parameter `{name}` is a struct that holds a pointer, `{member}`"),
    )
    .at(subject.span(&parameter.at))
    .label("copied from the host, byte for byte")
    .also(subject.span(&pointer.at), "so this would be a host address")
    .because(
        "copying a pointer does not copy what it points to, and the device has a memory of its own",
    )
    .help(pointer_cure(subject, pointer))
}

/// The type to use in place of one whose size differs from device to device.
fn portable(ty: &CType) -> Option<&'static str> {
    match ty.flattened().0 {
        CType::Size { signed: false } => Some("ulong"),
        CType::Size { signed: true } => Some("long"),
        CType::Bool => Some("int"),
        _ => None,
    }
}

fn unsized_type(
    subject: &Subject,
    parameter: &Variable,
    member: Option<&Member>,
) -> Option<Diagnostic> {
    let (name, ty) =
        member.map_or((&parameter.name, &parameter.ty), |member| (&member.name, &member.ty));
    let (better, spelt) = (portable(ty)?, subject.model.spell(ty.flattened().0));
    let verb = if member.is_some() { "hold" } else { "be" };
    let diagnostic = Diagnostic::error(Code::ArgumentType, format!("the kernel parameter `{}` cannot {verb} a `{spelt}`", parameter.name))
        .at(subject.span(&parameter.at))
        .also(member.map(|member| subject.span(&member.at)), format!("this is the `{spelt}`"))
        .because(format!("the size of `{spelt}` depends on the device, so the host cannot know how many bytes to send"))
        .help(format!("use a type of fixed size: `{better} {name}`"));
    Some(diagnostic)
}

pub fn pointer_cure(subject: &Subject, pointer: &Member) -> String {
    let element = subject.model.spell(pointer.ty.flattened().0.target().unwrap_or(&pointer.ty));
    let name = &pointer.name;
    if let Some(CType::Record(record)) = pointer.ty.target()
        && subject.model.records[*record].members.iter().any(|member| member.at == pointer.at)
    {
        return format!("link the elements by their index in the buffer: `int {name};`");
    }
    format!(
        "put the values themselves in the struct, `{element} {name}[N];`\nor pass them as a parameter of their own, `global {element} *{name}`"
    )
}
