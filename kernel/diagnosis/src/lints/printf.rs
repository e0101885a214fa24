//! printf formats, by OpenCL's rules and the types of the values.

use crate::Subject;
use clbook_language::{Scalar, Type};
use clbook_report::{Code, Diagnostic, Span, words};
use clbook_source::format::{self, Conversion};
use clbook_source::{CType, Call, Expression, Space};

const CODE: Code = Code::PrintfFormat;
const INTEGER_LETTERS: &str = "diouxX";
const FLOAT_LETTERS: &str = "fFeEgGaA";

pub fn check(subject: &Subject) -> Vec<Diagnostic> {
    let calls = subject.model.calls.iter().filter(|call| call.name == "printf");
    calls.filter_map(|call| check_call(subject, call)).collect()
}

fn check_call(subject: &Subject, call: &Call) -> Option<Diagnostic> {
    let (first, values) = call.arguments.split_first()?;
    let Some(format) = &first.literal else { return not_literal(subject, first) };
    let conversions = format::conversions(format);
    let place = |conversion: &Conversion| locate(subject, first, format, conversion);
    for (index, conversion) in conversions.iter().enumerate() {
        let (text, value) = (&format[conversion.range.clone()], values.get(index));
        let ty = value.map_or(&CType::Unknown, |value| &value.ty);
        let Some(fault) =
            invalid(conversion, text).or_else(|| mismatch(subject, conversion, text, value?))
        else {
            continue;
        };
        let known = value.filter(|value| value.ty != CType::Unknown);
        let diagnostic = Diagnostic::error(CODE, fault)
            .at(place(conversion))
            .also(
                known.map(|value| subject.span(&value.at)),
                format!("this is {}", described(subject, ty)),
            )
            .because(
                "what a wrong format prints differs between devices, and can look right by luck",
            )
            .help(cure(subject, conversion, value));
        return Some(diagnostic);
    }
    let (wanted, given) = (words::count(conversions.len(), "value"), values.len());
    let message = format!("this format prints {wanted}, but is given {given}");
    if let Some(unfed) = conversions.get(given) {
        let help = format!(
            "add a value for `{}` after the format, or take it out",
            &format[unfed.range.clone()]
        );
        return Some(
            Diagnostic::error(CODE, message)
                .at(place(unfed))
                .label("no value is left for this")
                .help(help),
        );
    }
    let spare = values.get(conversions.len())?;
    let help = format!(
        "add `%{}` to the format, or remove `{}`",
        fitting(&spare.ty, None),
        subject.quote(&spare.at)
    );
    Some(
        Diagnostic::warning(CODE, message)
            .at(subject.span(&spare.at))
            .label("never printed")
            .help(help),
    )
}

fn not_literal(subject: &Subject, first: &Expression) -> Option<Diagnostic> {
    let text = subject.quote(&first.at);
    (!may_be_literal(&first.ty)).then(|| {
        Diagnostic::error(CODE, format!("printf's first argument must be a string literal, and `{text}` is not"))
            .at(subject.span(&first.at))
            .because("the compiler needs the format, since the device only stores the values and the host prints them")
            .help(match first.ty.target() {
                Some(_) => "write the format in quotation marks, in the call itself".to_owned(),
                None => format!("write `printf(\"%{}\\n\", {text})`", fitting(&first.ty, None)),
            })
    })
}

/// An array's address space is its variable's, which an expression does not carry; a compiler refuses a wrong one.
fn may_be_literal(ty: &CType) -> bool {
    matches!(ty, CType::Unknown | CType::Pointer(_, Space::Constant) | CType::Array(..))
}

/// The conversion itself, if the format is spelt out in the call.
fn locate(subject: &Subject, first: &Expression, format: &str, conversion: &Conversion) -> Span {
    let spelt_out = subject
        .unit
        .text()
        .get(first.at.start + 1..)
        .is_some_and(|text| text.starts_with(&format[..conversion.range.end]));
    let start = first.at.start + 1;
    subject.span(&if spelt_out {
        start + conversion.range.start..start + conversion.range.end
    } else {
        first.at.clone()
    })
}

/// What is wrong with a conversion, whatever its value.
fn invalid(conversion: &Conversion, text: &str) -> Option<String> {
    let Conversion { style, lanes, length, letter, .. } = *conversion;
    let Some(letter) =
        letter.filter(|&c| [INTEGER_LETTERS, FLOAT_LETTERS, "csp"].concat().contains(c))
    else {
        return Some(format!("`{text}` is not a conversion that OpenCL's printf knows"));
    };
    Some(match lanes {
        _ if style.contains('*') => {
            format!("`{text}` takes its width from a value, which OpenCL's printf cannot do")
        }
        _ if !["", "hh", "h", "hl", "l"].contains(&length) => {
            format!("OpenCL's printf has no `{length}` modifier, as in `{text}`")
        }
        Some(n) if !Type::VECTOR_WIDTHS.contains(&n) || "csp".contains(letter) => {
            format!("`{text}` names no kind of vector")
        }
        Some(_) if length.is_empty() => {
            format!("`{text}` does not say how wide each element of the vector is")
        }
        None if length == "hl" => format!("`hl` is for vectors only, and `{text}` has no `v`"),
        _ => return None,
    })
}

fn mismatch(
    subject: &Subject,
    conversion: &Conversion,
    text: &str,
    value: &Expression,
) -> Option<String> {
    let (letter, length) = (conversion.letter?, conversion.length);
    let wants_float = FLOAT_LETTERS.contains(letter);
    let (fits, wanted) = match (conversion.lanes, &value.ty) {
        (_, CType::Unknown) => return None,
        (Some(lanes), ty) => {
            let suits =
                |lane: &Scalar| lane.is_float() == wants_float && lane_length(*lane) == length;
            let lane = Scalar::ALL.into_iter().find(suits).map_or("such", Scalar::name);
            (
                matches!(ty, CType::Vector(lane, n) if *n == lanes && suits(lane)),
                format!("a vector of {lanes} `{lane}`s"),
            )
        }
        (None, ty) if letter == 's' => {
            (is_constant_text(subject, value, ty), "only a string literal".to_owned())
        }
        (None, ty) if letter == 'p' => (ty.target().is_some(), "a pointer".to_owned()),
        (None, ty) => {
            let scalar = ty.scalar().filter(|_| !matches!(ty, CType::Vector(..)));
            if wants_float {
                (scalar.is_some_and(Scalar::is_float), "a floating-point number".to_owned())
            } else {
                let bits = if length == "l" { 64 } else { 32 };
                (
                    scalar.is_some_and(|s| !s.is_float() && s.size().max(4) * 8 == bits),
                    format!("a {bits}-bit integer"),
                )
            }
        }
    };
    (!fits).then(|| {
        format!(
            "`{text}` prints {wanted}, but `{}` is {}",
            subject.quote(&value.at),
            described(subject, &value.ty)
        )
    })
}

fn is_constant_text(subject: &Subject, value: &Expression, ty: &CType) -> bool {
    let model = &subject.model;
    let root = || {
        model
            .uses
            .iter()
            .find(|used| used.at == value.at)
            .map(|used| &model.variables[used.variable])
    };
    match ty {
        CType::Pointer(_, Space::Constant) => root().is_none_or(|variable| {
            !(variable.is_parameter
                && variable.function.is_some_and(|f| model.functions[f].is_kernel))
        }),
        CType::Array(..) => root().is_none_or(|variable| variable.space == Space::Constant),
        _ => false,
    }
}

fn described(subject: &Subject, ty: &CType) -> String {
    let spelt = subject.model.spell(ty);
    format!("{} `{spelt}`", if spelt.starts_with('i') { "an" } else { "a" })
}

fn lane_length(lane: Scalar) -> &'static str {
    match lane.size() {
        1 => "hh",
        2 => "h",
        4 => "hl",
        _ => "l",
    }
}

/// The end of the conversion for a type, keeping the learner's letter where it suits.
fn fitting(ty: &CType, letter: Option<char>) -> String {
    let scalar = ty.scalar().unwrap_or(Scalar::Int);
    let (letters, usual) = match scalar.is_float() {
        true => (FLOAT_LETTERS, 'f'),
        false => ("oxX", if scalar.is_signed() { 'd' } else { 'u' }),
    };
    let letter = letter.filter(|&c| letters.contains(c)).unwrap_or(usual);
    match ty {
        CType::Vector(lane, n) => format!("v{n}{}{letter}", lane_length(*lane)),
        _ if scalar.size() == 8 && !scalar.is_float() => format!("l{letter}"),
        _ => letter.to_string(),
    }
}

fn cure(subject: &Subject, conversion: &Conversion, value: Option<&Expression>) -> String {
    let Some(value) = value.filter(|_| conversion.letter.is_some()) else {
        return "use `%d`, `%u`, `%ld`, `%f` or, for a float4, `%v4hlf`; a percent sign is `%%`"
            .to_owned();
    };
    let (text, style) = (subject.quote(&value.at), conversion.style);
    match &value.ty {
        _ if style.contains('*') => "write the width as a number, as in `%8d`".to_owned(),
        CType::Size { signed } => {
            let (letter, cast) = if *signed { ('d', "int") } else { ('u', "uint") };
            let operand = if text.contains(' ') { format!("({text})") } else { text };
            format!(
                "its size depends on the device, so cast it: print `({cast}){operand}` with `%{style}{letter}`"
            )
        }
        CType::Pointer(..) | CType::Array(..) if conversion.letter == Some('s') => {
            format!("print one character at a time in a loop: `printf(\"%c\", {text}[j])`")
        }
        CType::Pointer(element, _) | CType::Array(element, _) => {
            format!(
                "print one element at a time: `{text}[j]` with `%{style}{}`",
                fitting(element, conversion.letter)
            )
        }
        CType::Record(_) => format!("print the members of `{text}` one by one"),
        CType::Unknown => {
            "use `%d` for an int, `%ld` for a long, `%f` for a float and `%v4hlf` for a float4"
                .to_owned()
        }
        CType::Scalar(scalar)
            if !scalar.is_float()
                && conversion.letter.is_some_and(|c| FLOAT_LETTERS.contains(c)) =>
        {
            format!(
                "print `{text}` with `%{}`, or do the arithmetic in `float`",
                fitting(&value.ty, None)
            )
        }
        ty => format!("print `{text}` with `%{style}{}`", fitting(ty, conversion.letter)),
    }
}
