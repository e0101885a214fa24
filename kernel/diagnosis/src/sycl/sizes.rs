//! An `nd_range` that SYCL does not allow.

use super::Scene;
use crate::work_size::total;
use clbook_layer_wire::Launch;
use clbook_report::{Code, Diagnostic, Span};

/// `8`, or `{4, 8}`, in SYCL's order.
fn spell(sides: &[usize]) -> String {
    let all = Vec::from_iter(sides.iter().rev().map(usize::to_string)).join(", ");
    if sides.len() == 1 { all } else { format!("{{{all}}}") }
}

/// The last `nd_range` that is written before the end of the launching statement.
fn place(scene: &Scene, launch: &Launch) -> Option<Span> {
    let (text, call) = (&scene.text, scene.place(&launch.calls)?);
    let range = (0..text.until(call, &[";"])).rev().find(|it| text.word(*it) == "nd_range");
    Some(text.span(text.callee(range.unwrap_or(call))))
}

pub fn uneven_size(scene: &Scene, launch: &Launch) -> Option<Diagnostic> {
    let (global, local) = (&launch.global, launch.local.as_ref()?);
    let rounded =
        Vec::from_iter(std::iter::zip(global, local).map(|(all, one)| all.next_multiple_of(*one)));
    let message = format!(
        "a range of {} cannot be split into work-groups of {}",
        spell(global),
        spell(local)
    );
    let help = match total(local) > total(global)
        && std::iter::zip(local, global).all(|(one, all)| one.is_multiple_of(*all))
    {
        true => {
            "an `nd_range` takes the number of work-items in all first, and then the size of one group; if these are in that order, round"
        }
        false => "round",
    };
    (rounded != *global).then(|| {
        Diagnostic::error(Code::WorkSize, message)
            .at(place(scene, launch))
            .because("in an `nd_range` every group must be full; some devices forgive it, and others throw an exception")
            .help(format!("{help} the global size up to {}, and keep the extra work-items idle with an `if`", spell(&rounded)))
    })
}

/// For a launch that the driver turned down, with the words of the exception that ended the program.
pub fn refused_size(scene: &Scene, launch: &Launch, exception: &str) -> Option<Diagnostic> {
    let local = launch.local.as_ref().filter(|_| {
        ["work-group", "workgroup", "work-items", "WORK_GROUP", "WORK_ITEM"]
            .iter()
            .any(|it| exception.contains(it))
    })?;
    let error = Diagnostic::error(
        Code::WorkSize,
        format!("this device does not take work-groups of {}", spell(local)),
    );
    let help = "use smaller groups: every GPU in use takes 256 work-items in one, with all its sides multiplied";
    Some(
        uneven_size(scene, launch)
            .unwrap_or(error.at(place(scene, launch)).because(exception).help(help)),
    )
}
