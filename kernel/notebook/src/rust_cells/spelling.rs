//! The diagnostics that directives and `cl` share, as a Rust cell would spell them.

use clbook_language::{Type, lexer};
use clbook_report::Diagnostic;

const OWN_CELL: &str = "\na `%` directive goes in a cell of its own";
/// Advice that differs by more than its code.
const PHRASES: [(&str, &str); 5] = [
    (
        "the name of a 2-D buffer, made with `%buffer`",
        "`&buffer`, once `.shaped([height, width])` has given it two sides",
    ),
    (
        "the name of a 3-D buffer, made with `%buffer`",
        "`&buffer`, once `.shaped([depth, height, width])` has given it three sides",
    ),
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

pub fn text_in_rust(text: &str) -> String {
    respell(text, code)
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
    if text.starts_with("local(") || text == "NULL" {
        Some(format!("cl::{text}"))
    } else if let Some(declaration) = text.strip_prefix("%buffer ") {
        buffer(declaration)
    } else if let Some(shown) = text.strip_prefix("%show ") {
        Some(format!("cl::show({shown:?})?"))
    } else {
        match text {
            "%show" => Some("cl::show".to_owned()),
            "%time" => Some(".time()".to_owned()),
            "%profile" => Some(".profile()".to_owned()),
            // This is advice on a cell's options.
            "-D NAME=VALUE" => None,
            "-D" => Some(".define".to_owned()),
            _ => text.replace(", ", ",").replace("-D ", "-D").split(' ').map(option).collect(),
        }
    }
}

/// `global=8x8` is `.global([8, 8])`.
fn option(word: &str) -> Option<String> {
    let (name, value) = word.split_once('=')?;
    if let Some(name) = name.strip_prefix("-D") {
        let quote = if Type::named(value).is_some() { "\"" } else { "" };
        return Some(format!(".define({name:?}, {quote}{value}{quote})"));
    }
    let value = match (name, value) {
        ("check", "on") => "true".to_owned(),
        ("check", "off") => "false".to_owned(),
        ("global" | "local", "") => "…".to_owned(),
        ("global" | "local", _) if value.starts_with('(') => value.replace(',', ", "),
        ("global" | "local", _) if value.contains('x') => format!("[{}]", value.replace('x', ", ")),
        ("global" | "local", _) => value.to_owned(),
        _ => return None,
    };
    Some(format!(".{name}({value})"))
}

/// Only a buffer of a built-in type, with its sides given, is as easily made in Rust.
fn buffer(declaration: &str) -> Option<String> {
    let words: Vec<&str> = lexer::tokens(declaration).map(|token| token.text).collect();
    let [ty, name, ref sides @ ..] = words[..] else { return None };
    let side =
        |words: &[&str]| if let ["[", side, "]"] = words { Some(side.to_string()) } else { None };
    let sides: Vec<String> = sides.chunks(3).map(side).collect::<Option<_>>()?;
    let (length, shaped) = match sides.len() {
        0 => return None,
        1 => (sides.concat(), String::new()),
        _ => (sides.join(" * "), format!(".shaped([{}])?", sides.join(", "))),
    };
    let zero = match Type::named(ty)? {
        Type::Scalar(scalar) => format!("0{}", scalar.rust_name()),
        Type::Vector(lane, n) => format!("[0{}; {}]", lane.rust_name(), n.next_power_of_two()),
        _ => return None,
    };
    Some(format!("cl::buffer(\"{name}\", &vec![{zero}; {length}])?{shaped}"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_directive_is_spelled_as_a_call() {
        for (text, expected) in [
            ("global=(W, H) local=8x8", Some(".global((W, H)).local([8, 8])")),
            ("-D TILE=8 -D T=float", Some(r#".define("TILE", 8).define("T", "float")"#)),
            ("NULL", Some("cl::NULL")),
            ("%profile", Some(".profile()")),
            ("%show m[0:2] as image", Some(r#"cl::show("m[0:2] as image")?"#)),
            ("%buffer int a[4]", Some(r#"cl::buffer("a", &vec![0i32; 4])?"#)),
            (
                "%buffer int m[2][3]",
                Some(r#"cl::buffer("m", &vec![0i32; 2 * 3])?.shaped([2, 3])?"#),
            ),
            ("%buffer int m[][]", None),
            ("p != NULL", None),
        ] {
            assert_eq!(super::code(text).as_deref(), expected, "{text}");
        }
    }
}
