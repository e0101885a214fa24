//! A clean checked run and the device that disagree.

use crate::launch::KernelText;
use clbook_language::{Buffer, Number};
use clbook_report::{Code, Diagnostic, words};
use clbook_simulator::Leeway;

/// Of the largest number in the buffer, since cancellation leaves errors on that scale.
const ROUNDING: f64 = 1e-3;
const MOST_SHOWN: usize = 4;

/// A run's own, unless the build's options give the device more.
pub fn leeway(of_run: Leeway, options: &str) -> Leeway {
    let mut switches = options.split_whitespace().filter(|option| option.starts_with("-cl-"));
    let is_relaxed = switches
        .any(|option| ["math", "mad-enable", "denorms"].iter().any(|it| option.contains(it)));
    if is_relaxed { Leeway::Any } else { of_run }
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
    Diagnostic::warning(Code::DeviceMismatch, format!("the device and the checker disagree on {count} of `{}`", device.name))
        .at(text.name_span())
        .because(rows.join("\n"))
        .because("the buffer holds the device's values")
        .help(
            "the checker found no mistake, so suspect the driver: try `%%opencl -cl-opt-disable`, or another `%device`",
        )
}
