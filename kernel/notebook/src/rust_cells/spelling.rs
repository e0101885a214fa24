//! The diagnostics that directives and `cl` share, as a Rust cell would spell them.

use clbook_language::{Type, lexer};
use clbook_report::Diagnostic;

const OWN_CELL: &str = "\na `%` directive goes in a cell of its own";
/// Advice that differs by more than its code.
const PHRASES: [(&str, &str); 3] = [
    ("the name of a buffer, made with `%buffer`", "`&buffer`, from `cl::buffer` or `cl::get`"),
    (
        "its values in braces, as in `{1, 2}`",
        "an array for a vector, as in `[1, 2]`, or a `#[repr(C)]` struct",
    ),
    (
        "pass flags, as in `CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST`",
        "Rust can pass nothing: declare the sampler in the kernel, as a `const sampler_t`",
    ),
];

pub fn in_rust(diagnostic: Diagnostic) -> Diagnostic {
    let mut diagnostic = respelled(diagnostic, code);
    let details = &mut *diagnostic;
    let is_directive = |code: &str| {
        let word = code.strip_prefix('%').and_then(|rest| rest.split(' ').next());
        word.is_some_and(|word| crate::directives::names().contains(&word))
    };
    if !details.help.ends_with(OWN_CELL)
        && details.help.split('`').skip(1).step_by(2).any(is_directive)
    {
        details.help.push_str(OWN_CELL);
    }
    diagnostic
}

/// For a launch that went straight to a driver.
pub fn in_opencl3(diagnostic: Diagnostic) -> Diagnostic {
    let size = |word: &str| {
        let (name, value) =
            word.split_once('=').filter(|(name, _)| ["global", "local"].contains(name))?;
        Some(match value {
            "" => format!(".set_{name}_work_size(…)"),
            _ if value.contains('x') => {
                format!(".set_{name}_work_sizes(&[{}])", value.replace('x', ", "))
            }
            _ => format!(".set_{name}_work_size({value})"),
        })
    };
    respelled(diagnostic, |text| match text {
        "local(N)" => Some(".set_arg_local_buffer(bytes)".to_owned()),
        _ => text.split(' ').map(size).collect(),
    })
}

fn respelled(mut diagnostic: Diagnostic, code: impl Fn(&str) -> Option<String>) -> Diagnostic {
    let details = &mut *diagnostic;
    let texts = [&mut details.message, &mut details.help, &mut details.label];
    for text in texts.into_iter().chain(&mut details.notes) {
        *text = respell(text, &code);
    }
    diagnostic
}

fn respell(text: &str, code: impl Fn(&str) -> Option<String>) -> String {
    let text = PHRASES.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
    let piece = |(index, piece): (usize, &str)| {
        (index % 2 == 1).then(|| code(piece)).flatten().unwrap_or_else(|| piece.to_owned())
    };
    text.split('`').enumerate().map(piece).collect::<Vec<_>>().join("`")
}

fn code(text: &str) -> Option<String> {
    if text.starts_with("local(") {
        Some(format!("cl::{text}"))
    } else if let Some(declaration) = text.strip_prefix("%buffer ") {
        buffer(declaration)
    } else {
        text.split(' ').map(option).collect()
    }
}

/// `global=8x8` is `.global([8, 8])`.
fn option(word: &str) -> Option<String> {
    let (name, value) = word.split_once('=')?;
    let value = match (name, value) {
        ("check", "on") => "true".to_owned(),
        ("check", "off") => "false".to_owned(),
        ("global" | "local", "") => "…".to_owned(),
        ("global" | "local", _) if value.contains('x') => format!("[{}]", value.replace('x', ", ")),
        ("global" | "local", _) => value.to_owned(),
        _ => return None,
    };
    Some(format!(".{name}({value})"))
}

/// Only a 1-D buffer of a built-in type is as easily made in Rust.
fn buffer(declaration: &str) -> Option<String> {
    let words: Vec<&str> = lexer::tokens(declaration).map(|token| token.text).collect();
    let [ty, name, "[", length, "]"] = words[..] else { return None };
    let zero = match Type::named(ty)? {
        Type::Scalar(scalar) => format!("0{}", scalar.rust_name()),
        Type::Vector(lane, n) => format!("[0{}; {}]", lane.rust_name(), n.next_power_of_two()),
        _ => return None,
    };
    Some(format!("cl::buffer(\"{name}\", &vec![{zero}; {length}])?"))
}
