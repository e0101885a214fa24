//! The requests of the `cl` library.

use crate::Bench;
use crate::running::Running;
use clbook_language::launch::{Argument, Launch};
use clbook_language::lexer::{self, Kind};
use clbook_language::{Buffer, Scalar, Struct, Type};
use clbook_report::{Diagnostic, Result, Span, words};
use clbook_rust::Message;
use std::sync::Arc;

pub fn serve(
    bench: &mut Bench,
    verb: &str,
    mut fields: Message,
    at: &Option<Span>,
    running: &mut Running,
) -> Result<Vec<u8>> {
    if verb == "launch" {
        return bench.launch(&launch(fields, at)?, running).map(|()| Vec::new());
    }
    let name = fields.text();
    let (ty, bytes) = values(&mut fields)?;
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
                "bad-value",
                format!("`{name}` holds {room}, but {given} are written"),
            )
            .help("write as many as it holds; `cl::buffer` makes it anew with another length"));
        }
        _ => {}
    }
    Ok(Vec::new())
}

fn create(
    bench: &mut Bench,
    name: String,
    ty: Type,
    bytes: Vec<u8>,
    running: &mut Running,
) -> Result<()> {
    if !lexer::tokens(&name)
        .next()
        .is_some_and(|token| token.kind == Kind::Name && token.text == name)
    {
        return Err(Diagnostic::error(
            "bad-value",
            format!("{:?} cannot be a buffer's name", words::clip(&name, 40)),
        )
        .help("use letters, digits and `_`, as in a C name"));
    }
    bench.buffers.room_for(&name).check(bytes.len())?;
    let (element, columns) = match ty {
        Type::Array(element, columns) => (*element, Some(columns)),
        // With the device's struct of the same name, `%show` can tell the members apart.
        Type::Struct(ref ours) => (
            bench
                .type_named(&ours.name, running)
                .ok()
                .filter(|theirs| theirs.size() == ours.size)
                .unwrap_or(ty),
            None,
        ),
        ty => (ty, None),
    };
    bench.buffers.put(Buffer { name, element, columns, bytes: Arc::new(bytes) });
    Ok(())
}

/// Whether a buffer can be seen as values of a Rust type.
fn check_view(buffer: &Buffer, view: &Type) -> Result<()> {
    let lane = |ty: &Type| ty.leaves().first().map(|leaf| leaf.scalar.rust_name());
    let held = &buffer.element;
    let suits = match (held, view) {
        (Type::Struct(_), Type::Struct(_)) => held.size() == view.size(),
        (_, Type::Struct(_)) | (Type::Struct(_), Type::Scalar(Scalar::UChar)) => true,
        (Type::Struct(_), _) => false,
        _ => lane(held) == lane(view),
    };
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
    Err(Diagnostic::error("argument-type", message).help(help))
}

fn values(fields: &mut Message) -> Result<(Type, Vec<u8>)> {
    Ok((host_type(&fields.text(), fields.number())?, fields.bytes()))
}

/// `name` is as `std::any::type_name` gives it.
fn host_type(name: &str, size: usize) -> Result<Type> {
    let fixed = name.replace("size", "64");
    if let Some(scalar) = Scalar::ALL.into_iter().find(|scalar| scalar.rust_name() == fixed) {
        return Ok(Type::Scalar(scalar));
    }
    let array = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.rsplit_once("; "));
    if let Some((element, Ok(length @ 1..))) =
        array.map(|(element, length)| (element, length.parse::<usize>()))
    {
        return Ok(match host_type(element, size / length)? {
            Type::Scalar(lane) if length != 3 && Type::VECTOR_WIDTHS.contains(&length) => {
                Type::Vector(lane, length)
            }
            element => Type::Array(element.into(), length),
        });
    }
    if name.starts_with(['&', '*']) {
        return Err(Diagnostic::error(
            "host-pointer",
            format!("`{name}` is an address on the host, which means nothing on the device"),
        )
        .help(
            "pass a struct or a number itself, without `&`; put a slice's values in a `cl::buffer`",
        ));
    }
    if size == 0
        || !name.contains("::")
        || name.starts_with(['(', '['])
        || name.starts_with("core::")
    {
        return Err(Diagnostic::error(
            "argument-type",
            format!("the device has no type like Rust's `{name}`"),
        )
        .help("use a number such as `i32` or `f32`, an array of them, or a `#[repr(C)]` struct"));
    }
    let name =
        name.split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or(name).to_owned();
    Ok(Type::Struct(Arc::new(Struct { name, size, align: 1, is_union: false, fields: Vec::new() })))
}

fn launch(mut fields: Message, at: &Option<Span>) -> Result<Launch> {
    let (kernel, global, local) =
        (fields.text(), work_size(&fields.text())?, work_size(&fields.text())?);
    let global = global.ok_or_else(|| {
        Diagnostic::error("work-size", "this launch does not say how many work-items to run")
            .help("add `.global(n)` before `.run()`")
    })?;
    let check = Some(fields.text()).filter(|wish| !wish.is_empty()).map(|wish| wish == "on");
    let mut arguments = Vec::new();
    while !fields.is_empty() {
        let argument = match fields.text().as_str() {
            "buffer" => Argument::Buffer(fields.text()),
            "local" => Argument::Local(fields.number()),
            _ => values(&mut fields).map(|(ty, bytes)| Argument::Host(ty, bytes))?,
        };
        arguments.push((argument, at.clone()));
    }
    Ok(Launch {
        kernel,
        arguments,
        global,
        local,
        check,
        group: None,
        call_span: at.clone(),
        size_span: at.clone(),
    })
}

fn work_size(text: &str) -> Result<Option<Vec<usize>>> {
    let sides = (!text.is_empty()).then(|| text.split('x').map(str::parse).collect());
    sides.transpose().map_err(|_| {
        Diagnostic::error("work-size", format!("{text} is not a work size"))
            .help("give at least 1 in every dimension")
    })
}
