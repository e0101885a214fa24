//! A clean checked run and the device that disagree.

use crate::launch::KernelText;
use clbook_language::{Buffer, Number};
use clbook_report::{Diagnostic, words};

/// Of the largest number in the buffer, since cancellation leaves errors on that scale.
const ROUNDING: f64 = 1e-3;
const MOST_SHOWN: usize = 4;

/// These are exact, so they leave two devices no room to differ.
const EXACT: &str = "get_ barrier mem_fence printf convert_ as_ vload vstore min max fmin fmax abs fabs clamp select floor \
    ceil trunc round rint popcount clz rotate mul24 mad24 mul_hi add_sat sub_sat any all isnan isinf shuffle";

#[derive(Clone, Copy, PartialEq)]
pub enum Leeway {
    /// The order of atomics or the precision of fast maths decides the result.
    Any,
    /// Built-in maths may be off in the last place, and a program can magnify that.
    Maths,
    Rounding,
}

pub fn leeway(text: &KernelText, options: &str) -> Leeway {
    let model = &text.subject.model;
    let builtins = || {
        text.calls()
            .filter(|call| model.function(&call.name).is_none())
            .map(|call| call.name.as_str())
    };
    let free = [
        "atom",
        "native_",
        "half_",
        "fast_",
        "sub_group",
        "get_sub_group",
        "read_image",
        "write_image",
    ];
    let mut switches = options.split_whitespace().filter(|option| option.starts_with("-cl-"));
    let relaxed = switches
        .any(|option| ["math", "mad-enable", "denorms"].iter().any(|it| option.contains(it)));
    if relaxed
        || text.kernel.is_none()
        || builtins().any(|name| free.iter().any(|start| name.starts_with(start)))
    {
        Leeway::Any
    } else if builtins().all(|name| EXACT.split_whitespace().any(|start| name.starts_with(start))) {
        Leeway::Rounding
    } else {
        Leeway::Maths
    }
}

/// The elements that differ by more than `leeway` explains.
pub fn differences(device: &Buffer, checker: &Buffer, leeway: Leeway) -> Vec<usize> {
    if leeway == Leeway::Any || device.bytes == checker.bytes {
        return Vec::new();
    }
    let leaves = checker.element.leaves();
    let numbers = |buffer: &'_ Buffer, index| {
        leaves.iter().map(|leaf| buffer.read(index, leaf).as_f64()).collect::<Vec<_>>()
    };
    let sizes = (0..checker.count()).flat_map(|index| numbers(checker, index));
    let scale = sizes.filter(|x| x.is_finite()).fold(1e-2, |most, x| x.abs().max(most));
    let found = device.differences(checker, |_, _, a, b| match (a, b) {
        (Number::Float(a), Number::Float(b)) => {
            a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= ROUNDING * scale
        }
        _ => a == b,
    });
    let found: Vec<usize> = found.collect();
    // No magnified rounding wipes out most of a buffer.
    let wiped = || {
        found.len() * 2 > device.count()
            && found.iter().all(|&i| numbers(device, i).iter().all(|x| *x == 0.0))
    };
    if leeway == Leeway::Maths && !wiped() { Vec::new() } else { found }
}

pub fn explain(
    text: &KernelText,
    device: &Buffer,
    checker: &Buffer,
    differences: &[usize],
) -> Diagnostic {
    let row = |&index: &usize| {
        format!(
            "{} is {} on the device and {} on the checker",
            device.element_name(index),
            device.format(index),
            checker.format(index)
        )
    };
    let rows: Vec<String> = differences.iter().take(MOST_SHOWN).map(row).collect();
    let count = words::count(differences.len(), "element");
    Diagnostic::warning("device-mismatch", format!("the device and the checker disagree on {count} of `{}`", device.name))
        .at(text.name_span())
        .because(rows.join("\n"))
        .because("the buffer holds the device's values")
        .help(
            "look for what C leaves undefined: signed overflow, division by zero, a float too large for its int\n\
             if there is none, suspect the driver: try `%%opencl -cl-opt-disable`, or another `%device`",
        )
}
