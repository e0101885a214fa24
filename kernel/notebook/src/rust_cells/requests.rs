//! The requests of the `cl` library.

use super::spelling;
use crate::launch::layout;
use crate::running::Running;
use crate::{Bench, directives};
use clbook_language::launch::{Argument, Launch, format_size};
use clbook_language::lexer::{self, Kind};
use clbook_language::options::Define;
use clbook_language::shape::{MOST_SIDES, product};
use clbook_language::{Buffer, Number, Scalar, Type};
use clbook_profile::TOTALS;
use clbook_report::{Code, Diagnostic, Result, Span, words};
use clbook_rust::{Message, Types};
use std::sync::Arc;

pub fn serve(
    bench: &mut Bench,
    types: &mut Types,
    verb: &str,
    mut fields: Message,
    at: &Option<Span>,
    running: &mut Running,
) -> Result<Vec<u8>> {
    if verb == "launch" {
        return bench.launch(&launch(types, fields, at)?, running).map(|()| Vec::new());
    }
    if verb == "time" {
        let mut runs = bench.time(&launch(types, fields, at)?, running)?.nanoseconds;
        runs.sort();
        return Ok(runs[runs.len() / 2].to_string().into_bytes());
    }
    if verb == "profile" {
        return profile(bench, &launch(types, fields, at)?, running).map(String::into_bytes);
    }
    if verb == "printed" {
        let lines = bench.history.printed_lines()?;
        return Ok(String::from_iter(lines.into_iter().map(|line| line + "\n")).into_bytes());
    }
    let name = fields.text();
    if verb == "shape" {
        return Ok(format_size(&bench.buffers.get(&name)?.sides).into_bytes());
    }
    if verb == "shaped" {
        let shaped = shaped(bench.buffers.get(&name)?, &fields.text())?;
        bench.buffers.put(shaped);
        return Ok(Vec::new());
    }
    let (ty, bytes) = (types.take(&mut fields)?, fields.bytes());
    if verb == "buffer" {
        return create(bench, name, ty, bytes, running).map(|()| Vec::new());
    }
    let buffer = bench.buffers.get(&name)?;
    check_view(buffer, &ty)?;
    match verb {
        "read" => return Ok(buffer.bytes.to_vec()),
        "write" if bytes.len() == buffer.bytes.len() => {
            bench.buffers.put(Buffer { bytes: Arc::new(bytes), ..buffer.clone() })
        }
        "write" => {
            let (room, given) =
                (words::count(buffer.bytes.len() / ty.size(), "value"), bytes.len() / ty.size());
            return Err(Diagnostic::error(
                Code::BadValue,
                format!("`{name}` holds {room}, but {given} are written"),
            )
            .help("write as many as it holds; `cl::buffer` makes it anew with another length"));
        }
        _ => {}
    }
    Ok(Vec::new())
}

/// Answers with a line `name=value` for each field of `cl::Profile`.
fn profile(bench: &mut Bench, launch: &Launch, running: &mut Running) -> Result<String> {
    let mut profile = bench.profile(launch, running)?;
    profile.remarks.iter_mut().for_each(|it| *it = spelling::text_in_rust(it));
    directives::profile::show(bench, &profile, running);
    let totals = std::iter::zip(TOTALS, profile.totals.0).map(|(total, value)| match value {
        Number::Int(count) => format!("{}={count}\n", total.name),
        Number::Float(share) => format!("{}={share}\n", total.name),
    });
    Ok(format!("{}is_estimate={}", String::from_iter(totals), profile.subject.is_estimate()))
}

fn create(
    bench: &mut Bench,
    name: String,
    ty: Type,
    bytes: Vec<u8>,
    running: &mut Running,
) -> Result<()> {
    check_name(&name, "a buffer")?;
    bench.buffers.room_for(&name).check(bytes.len())?;
    let (mut element, mut sides) = (ty.clone(), vec![bytes.len() / ty.size()]);
    while let Type::Array(inner, length) = &element
        && sides.len() < MOST_SIDES
    {
        sides.push(*length);
        element = (**inner).clone();
    }
    // With the device's struct of the same name, `%show` and `%expect` leave out the padding.
    if let Type::Struct(ours) = &element {
        let theirs = bench.type_named(&ours.name, running).ok();
        element = theirs.filter(|it| layout::compare(&element, it).is_ok()).unwrap_or(element);
    }
    bench.buffers.put(Buffer { from_rust: true, ..Buffer::new(&name, element, sides, bytes) });
    Ok(())
}

fn check_name(name: &str, whose: &str) -> Result<()> {
    if lexer::tokens(name)
        .next()
        .is_some_and(|token| token.kind == Kind::Name && token.text == name)
    {
        return Ok(());
    }
    let message = format!("{:?} cannot be {whose}'s name", words::clip(name, 40));
    Err(Diagnostic::error(Code::BadValue, message)
        .help("use letters, digits and `_`, as in a C name"))
}

/// `text` is `4x8`.
fn shaped(buffer: &Buffer, text: &str) -> Result<Buffer> {
    let sides = Vec::from_iter(text.split('x').map(|side| side.parse().unwrap_or(0)));
    let (given, count) = (words::clip(&text.replace('x', ", "), 80).to_string(), buffer.count());
    if sides.len() > MOST_SIDES {
        let message =
            format!("a buffer has {MOST_SIDES} sides at most, and [{given}] has {}", sides.len());
        return Err(Diagnostic::error(Code::BadValue, message).help("multiply two sides into one"));
    }
    if product(&sides) != count {
        let (holds, elements) = (buffer.declaration(), words::count(count, "element"));
        let message = format!("`{holds}` has {elements}, which cannot be laid out as [{given}]");
        return Err(Diagnostic::error(Code::BadValue, message).help(format!(
            "give sides whose product is {count}; `cl::buffer` makes it anew with another length"
        )));
    }
    Ok(Buffer { sides, ..buffer.clone() })
}

/// Whether a buffer can be seen as values of a Rust type.
fn check_view(buffer: &Buffer, view: &Type) -> Result<()> {
    let lane =
        |ty: &Type| layout::innermost(ty).leaves().first().map(|leaf| leaf.scalar.rust_name());
    let held = &buffer.element;
    let is_struct = |ty| matches!(layout::innermost(ty), Type::Struct(_));
    let is_bytes = |ty| *layout::innermost(ty) == Type::Scalar(Scalar::UChar);
    let suits = if is_struct(held) || is_struct(view) {
        if held != view && !is_bytes(held) && !is_bytes(view) {
            layout::compare_elements(view, held)?;
        }
        true
    } else {
        lane(held) == lane(view)
    };
    // Otherwise each value would start at another place in an element, as `[f32; 3]` does in `float3`s.
    let suits = suits
        && (held.size().is_multiple_of(view.size()) || view.size().is_multiple_of(held.size()));
    if suits && buffer.bytes.len().is_multiple_of(view.size()) {
        return Ok(());
    }
    let help = match held {
        Type::Scalar(scalar) => format!("ask for `{}`", scalar.rust_name()),
        Type::Vector(lane, n) => {
            format!("ask for `[{}; {}]`", lane.rust_name(), n.next_power_of_two())
        }
        _ => format!(
            "use a `#[repr(C)]` struct of {} bytes; `%layout {held}` shows its offsets",
            held.size()
        ),
    };
    let message = format!(
        "the buffer is `{}`, which cannot be seen as `{view}`s of {}",
        buffer.declaration(),
        words::count(view.size(), "byte")
    );
    Err(Diagnostic::error(Code::ArgumentType, message).help(help))
}

fn launch(types: &mut Types, mut fields: Message, at: &Option<Span>) -> Result<Launch> {
    let (kernel, global, local) =
        (fields.text(), work_size(&fields.text())?, work_size(&fields.text())?);
    let global = global.ok_or_else(|| {
        Diagnostic::error(Code::WorkSize, "this launch does not say how many work-items to run")
            .help("add `.global(n)` before `.run()`, `.time()` or `.profile()`")
    })?;
    let check = Some(fields.text()).filter(|wish| !wish.is_empty()).map(|wish| wish == "on");
    let (mut arguments, mut defines) = (Vec::new(), Vec::new());
    while !fields.is_empty() {
        let argument = match fields.text().as_str() {
            "define" => {
                defines.push(define(fields.text(), fields.text(), at)?);
                continue;
            }
            "null" => Argument::Null,
            "buffer" => Argument::Buffer(fields.text()),
            "local" => Argument::Local(fields.number()),
            _ => Argument::Host(types.take(&mut fields)?, fields.bytes()),
        };
        arguments.push((argument, at.clone()));
    }
    Ok(Launch {
        kernel,
        arguments,
        global,
        local,
        check,
        defines,
        call_span: at.clone(),
        size_span: at.clone(),
    })
}

fn define(name: String, body: String, at: &Option<Span>) -> Result<Define> {
    check_name(&name, "a macro")?;
    // Some drivers take no blank and no quotation mark in an option.
    let texts = |text| lexer::tokens(text).map(|token| token.text);
    let joined = String::from_iter(texts(&body));
    if !texts(&body).eq(texts(&joined)) || joined.contains(['"', '\'', '\\', '#', '\0']) {
        let message = format!("{:?} cannot be a macro's value in a launch", words::clip(&body, 40));
        return Err(Diagnostic::error(Code::BadValue, message).help(
            "give a number, an expression, or a type in one word, such as \"uint\"; the kernel's cell can `#define` a name for anything else",
        ));
    }
    Ok(Define { name, body: joined, at: at.clone() })
}

fn work_size(text: &str) -> Result<Option<Vec<usize>>> {
    let sides = (!text.is_empty()).then(|| text.split('x').map(str::parse).collect());
    sides.transpose().map_err(|_| {
        Diagnostic::error(Code::WorkSize, format!("{text} is not a work size"))
            .help("give at least 1 in every dimension")
    })
}
