//! Whether a buffer's elements, or a Rust value, can stand for a parameter's type.

use super::{Parameter, layout, wrong};
use clbook_language::{Buffer, Scalar, Type};
use clbook_report::{Diagnostic, Result, words};

pub fn check_elements(buffer: &Buffer, wanted: &Type, parameter: &Parameter) -> Result<()> {
    let (held, name, size) = (&buffer.element, &buffer.name, buffer.bytes.len());
    layout::check_rows(buffer, wanted)?;
    let stands_for = match (held, wanted) {
        _ if held == wanted => return Ok(()),
        (Type::Scalar(Scalar::UChar), Type::Struct(_)) => true,
        (Type::Struct(_), Type::Vector(..)) if buffer.from_rust => {
            return layout::compare(held, wanted);
        }
        (_, Type::Struct(_)) if buffer.from_rust => {
            layout::compare_elements(held, wanted).map(|()| true)?
        }
        // Rust spells a `float3` and a `float4` alike.
        (Type::Vector(ours, 4), Type::Vector(theirs, 3)) if buffer.from_rust => ours == theirs,
        (Type::Struct(ours), Type::Struct(theirs)) if ours.size != theirs.size => {
            return Err(struct_sizes(held, wanted));
        }
        (Type::Scalar(ours), Type::Vector(theirs, _)) => ours == theirs,
        (_, Type::Array(row, _)) => return check_elements(buffer, row, parameter),
        _ => matches!(wanted, Type::Struct(_)),
    };
    if !stands_for {
        let remade = buffer.declaration().replacen(&held.to_string(), &wanted.to_string(), 1);
        return Err(wrong(format!(
            "the buffer `{name}` holds `{held}`s, but the parameter `{}` points to `{wanted}`s",
            parameter.name
        ))
        .because(format!(
            "nothing is converted: the kernel would take the same bytes for `{wanted}`s"
        ))
        .help(format!(
            "make the buffer with `%buffer {remade}`, or change the parameter to `{held}`"
        )));
    }
    if size.is_multiple_of(wanted.size()) {
        return Ok(());
    }
    let help = match wanted {
        Type::Vector(lane, 3) => format!(
            "a `{wanted}` takes the room of four; for packed triples, take a `{} *` and use `vload3`",
            lane.name()
        ),
        Type::Struct(_) => format!(
            "`%layout {wanted}` shows its padding; `%buffer {wanted} {name}[N]` lays the buffer out for you"
        ),
        _ => format!("make the length of `{name}` a multiple of {}", wanted.size() / held.size()),
    };
    Err(wrong(format!(
        "`{name}` has {size} bytes, which is not a whole number of `{wanted}`s of {} bytes each",
        wanted.size()
    ))
    .help(help))
}

fn struct_sizes(ours: &Type, theirs: &Type) -> Diagnostic {
    wrong(format!(
        "`{ours}` has {} bytes here, but the kernel's `{theirs}` has {} on the device",
        ours.size(),
        theirs.size()
    ))
    .help(format!("make the buffer again, of the kernel's `{theirs}`"))
}

/// A Rust number takes the parameter's type if it fits, as a number in a directive does.
pub fn convert(
    given: &Type,
    bytes: &[u8],
    wanted: &Type,
    parameter: &Parameter,
) -> Result<Vec<u8>> {
    let (ours, theirs) = (given.leaves(), wanted.leaves());
    let refusal =
        || wrong(format!("`{}` cannot take a value of type `{given}`", parameter.declaration));
    match (given, wanted) {
        (Type::Struct(_), Type::Struct(_) | Type::Vector(..)) => {
            return layout::compare(given, wanted).map(|()| bytes.to_vec());
        }
        (Type::Struct(_), _) | (_, Type::Struct(_)) => {
            return Err(refusal().help(parameter.how_to_pass()));
        }
        _ if ours.len() != theirs.len() => {
            return Err(refusal().help(format!("pass {}", words::count(theirs.len(), "number"))));
        }
        _ => {}
    }
    let mut converted = vec![0; wanted.size()];
    for (from, to) in std::iter::zip(ours, theirs) {
        let number = from.scalar.read(&bytes[from.offset..]);
        to.scalar.write(number, &mut converted[to.offset..]).map_err(|why| {
            wrong(format!(
                "{} does not fit `{}`: {why}",
                from.scalar.format(number),
                parameter.declaration
            ))
            .help(format!("pass a Rust `{}`", to.scalar.rust_name()))
        })?;
    }
    Ok(converted)
}
