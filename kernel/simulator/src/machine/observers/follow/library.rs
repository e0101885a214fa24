//! The classes of SYCL's library, whose insides are not the learner's to see.

use crate::Number;
use crate::shape::{Form, Member, Shape};

/// The only members of those that are no more than their numbers: `id` and `range`, `vec`, `marray` and `std::array`.
const CONTENTS: [&str; 4] = ["common_array", "m_Data", "MData", "_M_elems"];
/// Those that have no value to speak of.
const HANDLES: [&str; 11] = [
    "item",
    "nd_item",
    "h_item",
    "nd_range",
    "group",
    "sub_group",
    "accessor",
    "local_accessor",
    "atomic_ref",
    "reducer",
    "private_memory",
];

/// No struct of OpenCL C has such a name.
fn class(shape: &Shape) -> Option<&str> {
    let name = shape.name.strip_prefix("struct ")?;
    let template = name.split_once('<').map(|it| it.0);
    template.or((name == "sub_group").then_some(name))
}

pub fn is_handle(shape: &Shape) -> bool {
    match &shape.form {
        _ if ["event_t", "sampler_t"].contains(&shape.name.as_str()) => true,
        Form::Pointer(target) => is_handle(target),
        // A stream.
        Form::Record { members, .. } if members.iter().any(|it| it.name == "GlobalBuf") => true,
        _ => class(shape).is_some_and(|it| HANDLES.contains(&it)),
    }
}

fn contents(shape: &Shape) -> Option<&Member> {
    let Form::Record { members, .. } = &shape.form else { return None };
    let [only @ Member { offset: 0, .. }] = &members[..] else { return None };
    match (only.name.as_str(), &only.shape.form) {
        ("", _) => contents(&only.shape),
        ("Data", Form::Number(Number::Float(16))) => Some(only),
        (name, _) => CONTENTS.contains(&name).then_some(only),
    }
}

/// What lies inside a class that is only numbers, or else the shape itself.
pub fn bare(shape: &Shape) -> &Shape {
    contents(shape).map_or(shape, |it| match &it.shape.form {
        Form::Array(element, 1) if it.name == "common_array" => element,
        _ => bare(&it.shape),
    })
}

/// A vector of three has room for four.
pub fn spare_lanes(shape: &Shape) -> usize {
    let is_vector = contents(shape).is_some_and(|it| it.name == "m_Data");
    usize::from(is_vector && shape.name.trim_end_matches('>').ends_with('3'))
}
