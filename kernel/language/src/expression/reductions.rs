//! The functions that make one number of a buffer, or of a part of one.

use super::operations::WHOLES;
use crate::options::Word;
use crate::{Number, Parser, Type, View};
use clbook_report::{Code, Diagnostic, Result, words};

pub const REDUCTIONS: [Word; 7] = [
    Word("sum(BUFFER)", "The sum of a buffer's numbers, or of a slice's."),
    Word("min(BUFFER)", "The least of a buffer's numbers. `min(x, y)` is the lesser of two."),
    Word("max(BUFFER)", "The greatest of a buffer's numbers. `max(x, y)` is the greater of two."),
    Word("len(BUFFER)", "How many elements a buffer has in all."),
    Word("cols(BUFFER)", "The length of a buffer's last side: a picture's width."),
    Word("rows(BUFFER)", "The length of a buffer's last side but one: a picture's height."),
    Word("layers(BUFFER)", "The length of a 3-D buffer's first side."),
];

/// So many elements pass between two looks for an interrupt.
const STRETCH: usize = 1 << 18;

pub fn is_reduction(name: &str) -> bool {
    REDUCTIONS.iter().any(|it| it.0.split('(').next() == Some(name))
}

/// Reads what stands between the brackets, for one of these or for `sizeof`.
pub(super) fn read(name: &str, parser: &mut Parser) -> Result<Number> {
    if name == "sizeof" {
        let (ty, at) = parser.type_name()?;
        let unknown = || {
            Diagnostic::error(Code::UnknownName, "`sizeof` takes a scalar or vector type")
                .at(at)
                .help("`len(a)` counts a buffer's elements, and `%layout` gives a struct's size")
        };
        return Ok(Number::Int(Type::named(&ty).ok_or_else(unknown)?.size() as i128));
    }
    let (start, is_size) = (parser.here(), !["sum", "min", "max"].contains(&name));
    let view = if is_size { View::outlined(parser)? } else { View::parse(parser)? };
    let length = match name {
        "len" => view.count(),
        "cols" => view.columns.len(),
        "rows" => view.rows.len(),
        "layers" => view.layers.len(),
        _ => return reduce(name, &view, parser).map_err(|error| error.or_at(parser.since(&start))),
    };
    Ok(Number::Int(length as i128))
}

/// A NaN makes the result NaN, so that it cannot pass unseen.
fn reduce(name: &str, view: &View, parser: &mut Parser) -> Result<Number> {
    if !matches!(view.ty, Type::Scalar(_) | Type::Vector(..)) {
        let message = format!("`{name}` takes numbers, and these are `{}`s", view.ty);
        return Err(Diagnostic::error(Code::BadValue, message)
            .help(format!("name a member, as in `{name}({})`", view.leaf_name(0))));
    }
    let (leaves, is_sum, wants_less) = (view.leaves(), name == "sum", name == "min");
    parser.has_read(leaves[0].scalar);
    let combine = |so_far, next| match (so_far, next) {
        (Number::Int(a), Number::Int(b)) if is_sum => Number::Int(a + b),
        (Number::Float(a), Number::Float(b)) if is_sum => Number::Float(a + b),
        (Number::Int(a), Number::Int(b)) if (b < a) == wants_less => next,
        (Number::Float(a), Number::Float(b))
            if !a.is_nan() && (b.is_nan() || (b < a) == wants_less) =>
        {
            next
        }
        _ => so_far,
    };
    let mut result = None;
    for (nth, index) in view.indices().enumerate() {
        if nth % STRETCH == 0 {
            parser.scope.check_interrupt()?;
        }
        for leaf in &leaves {
            let number = view.buffer.read(index, leaf);
            result = Some(result.map_or(number, |so_far| combine(so_far, number)));
        }
    }
    match result.expect("no view is empty") {
        Number::Int(n) if !WHOLES.contains(&n) => {
            let message = format!(
                "the sum of `{}` is {n}, which overflows 64 bits",
                words::clip(&view.buffer.name, 40)
            );
            Err(Diagnostic::error(Code::Arithmetic, message)
                .help("copy the buffer into one of `double`s, and sum that"))
        }
        number => Ok(number),
    }
}
