//! Values as the bytes of a type, by C's rules for initialisers.

mod draft;

use draft::Draft;

use crate::values::{Designator, Item};
use crate::{Leaf, Number, Scalar, Type, Value, Values};
use clbook_report::{Code, Diagnostic, Result, Span, words};

impl Value {
    /// What the value leaves out is zero.
    pub fn to_bytes(&self, ty: &Type) -> Result<Vec<u8>> {
        let mut draft = Draft::new(ty);
        self.store(ty, &mut draft, 0).map(|()| draft.bytes)
    }

    fn store<'a>(&'a self, ty: &Type, out: &mut Draft<'a>, at: usize) -> Result<()> {
        match (self, ty) {
            (Value::Formula(formula), Type::Scalar(scalar)) => {
                out.formulas.push((Leaf { offset: at, scalar: *scalar }, formula));
                Ok(())
            }
            (Value::Number(number, span), Type::Scalar(scalar)) => {
                scalar.write(*number, &mut out.bytes[at..]).map_err(|why| {
                    let text = words::clip(span.text(), 40);
                    bad_value(format!("`{text}` does not fit: {why}"))
                        .at(span.clone())
                        .help(scalar.roomier(*number))
                })
            }
            (Value::Number(..) | Value::Formula(_), _) => {
                Err(bad_value(format!("`{ty}` needs a list in braces, not one number"))
                    .at(self.span())
                    .help(format!(
                        "write all of its parts, as in `{}`",
                        ty.format(&vec![0; ty.size()])
                    )))
            }
            (Value::List(items, _), _) => {
                let mut rest = items.as_slice();
                store_parts(ty, out, at, &mut rest, None)?;
                let Some(extra) = rest.first() else { return Ok(()) };
                let (room, over) =
                    (words::count(ty.part_count(), "value"), words::number(rest.len()));
                Err(bad_value(format!(
                    "too many values: `{ty}` has room for {room}, and this list has {over} more"
                ))
                .at(extra.value.span())
                .label("the first that has no place")
                .help("remove the extra values, or make the buffer longer"))
            }
        }
    }
}

/// Takes from `items` what the parts of `ty` have room for. Without braces of its own, a part takes
/// its share of the enclosing list, and `entry` is what is left of the first item's designators.
fn store_parts<'a>(
    ty: &Type,
    out: &mut Draft<'a>,
    at: usize,
    items: &mut &'a [Item],
    mut entry: Option<&[Designator]>,
) -> Result<()> {
    let is_union = matches!(ty, Type::Struct(layout) if layout.is_union);
    let (is_braced, room) = (entry.is_none(), if is_union { 1 } else { ty.part_count() });
    let mut index = 0;
    while let Some(item) = items.first() {
        let mut path = match entry.take() {
            Some(path) => path,
            None if is_braced || item.path.is_empty() => &item.path,
            None => break,
        };
        match path.split_off_first() {
            Some(designator) => index = locate(ty, designator)?,
            None if index >= room => break,
            None => {}
        }
        let (offset, part) = ty.part(index);
        let lacks_braces =
            !matches!(item.value, Value::List(..)) && !matches!(part, Type::Scalar(_));
        if lacks_braces || !path.is_empty() {
            store_parts(&part, out, at + offset, items, Some(path))?;
        } else {
            item.value.store(&part, out, at + offset)?;
            *items = &items[1..];
        }
        index += 1;
    }
    Ok(())
}

fn locate(ty: &Type, designator: &Designator) -> Result<usize> {
    match (designator, ty) {
        (Designator::Index(_, span), Type::Scalar(_)) => {
            Err(bad_value(format!("`{ty}` has no elements"))
                .at(span.clone())
                .help("remove this index"))
        }
        (Designator::Index(index, _), _) if *index < ty.part_count() => Ok(*index),
        (Designator::Index(index, span), _) => {
            Err(bad_value(format!("`{ty}` has no element {index}"))
                .at(span.clone())
                .help(format!("its indices run from 0 to {}", ty.part_count() - 1)))
        }
        (Designator::Field(name), Type::Array(..) | Type::Scalar(_)) => {
            Err(bad_value(format!("`{ty}` has no fields")).at(name.clone()).help(format!(
                "give each struct braces of its own inside the list: `{{{{.{} = …}}}}`",
                name.text()
            )))
        }
        (Designator::Field(name), _) => {
            let fields: Vec<String> =
                (0..ty.part_count()).map(|i| ty.part_name(i)[1..].to_owned()).collect();
            fields.iter().position(|field| field == name.text()).ok_or_else(|| {
                let all = format!("`{ty}` has {}", words::names(&fields));
                Diagnostic::unknown("field", name.text(), fields.iter().map(String::as_str), &all)
                    .at(name.clone())
            })
        }
    }
}

impl Values {
    /// The bytes of `whole`, an array (or array of arrays) of `element`.
    pub fn to_bytes(&self, whole: &Type, element: &Type) -> Result<Vec<u8>> {
        let count = whole.size() / element.size();
        match self {
            Values::List(list) => list.to_bytes(whole),
            Values::Fill(value) => {
                let mut one = Draft::new(element);
                match value {
                    Value::List(..) => value.store(element, &mut one, 0)?,
                    _ => element.leaves().iter().try_for_each(|leaf| {
                        value.store(&Type::Scalar(leaf.scalar), &mut one, leaf.offset)
                    })?,
                }
                one.repeat(count)
            }
            Values::Iota => generate(element, count, |n, _| Number::Int(n.into())),
            Values::Random(seed, None) => {
                generate(element, count, |n, scalar| random(*seed, n, scalar, 100))
            }
            Values::Random(seed, Some(range)) => {
                element.leaves().iter().try_for_each(|leaf| check_range(range, leaf.scalar))?;
                let [low, high] = [range[0].0, range[1].0];
                generate(element, count, |n, scalar| {
                    match random(*seed, n, scalar, integer(high).abs_diff(integer(low))) {
                        Number::Int(n) => Number::Int(integer(low) + n),
                        Number::Float(share) => {
                            let x = low.as_f64() * (1.0 - share) + high.as_f64() * share;
                            if scalar.rounded(x) < high.as_f64() { Number::Float(x) } else { low }
                        }
                    }
                })
            }
        }
    }
}

fn integer(number: Number) -> i128 {
    match number {
        Number::Int(n) => n,
        Number::Float(x) => x as i128,
    }
}

fn check_range(
    [(low, low_at), (high, high_at)]: &[(Number, Span); 2],
    scalar: Scalar,
) -> Result<()> {
    let is_rising = low.as_f64() < high.as_f64() || integer(*low) < integer(*high);
    if !is_rising || !(high.as_f64() - low.as_f64()).is_finite() {
        return Err(bad_value("there is no range of numbers from LOW up to HIGH".to_owned())
            .at(high_at.clone())
            .help("HIGH is left out, so make it greater than LOW, and keep both finite"));
    }
    let last = if scalar.is_float() || high.as_f64().fract() != 0.0 {
        *high
    } else {
        Number::Int(integer(*high) - 1)
    };
    [(*low, low_at), (last, high_at)].into_iter().try_for_each(|(number, at)| {
        Value::Number(number, at.clone()).to_bytes(&Type::Scalar(scalar)).map(drop)
    })
}

/// Sets the n-th number of the buffer, counting through vectors and structs, to `nth(n)`.
fn generate(element: &Type, count: usize, nth: impl Fn(u64, Scalar) -> Number) -> Result<Vec<u8>> {
    let (leaves, mut bytes, mut n) = (element.leaves(), vec![0; element.size() * count], 0);
    for slot in bytes.chunks_exact_mut(element.size()) {
        for leaf in &leaves {
            leaf.scalar.write(nth(n, leaf.scalar), &mut slot[leaf.offset..]).map_err(|why| {
                bad_value(format!("counting reaches {n}, which does not fit: {why}"))
                    .help("use a wider type or a shorter buffer, or `random(1)`")
            })?;
            n += 1;
        }
    }
    Ok(bytes)
}

/// Floats in [0, 1) and integers below `end`. Stored notebooks rest on these very values, so the
/// generator (SplitMix64) is spelt out rather than taken from a library that may change it.
fn random(seed: u64, n: u64, scalar: Scalar, end: u128) -> Number {
    let mut z = seed.wrapping_add((n + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^= z >> 31;
    let precision = match scalar {
        Scalar::Half => 11,
        Scalar::Float => 24,
        Scalar::Double => 53,
        _ => return Number::Int(u64::try_from(end).map_or(z, |end| z % end).into()),
    };
    Number::Float((z >> (64 - precision)) as f64 / (1u64 << precision) as f64)
}

impl Scalar {
    /// Help for a number that does not fit.
    pub fn roomier(self, number: Number) -> String {
        let candidates = [Scalar::Int, Scalar::Long, Scalar::ULong, Scalar::Float, Scalar::Double];
        let fitting = candidates.into_iter().find(|wider| wider.write(number, &mut [0; 8]).is_ok());
        format!(
            "change the value, or use `{}` in place of `{}`",
            fitting.unwrap_or(Scalar::Double).name(),
            self.name()
        )
    }
}

fn bad_value(message: String) -> Diagnostic {
    Diagnostic::error(Code::BadValue, message)
}
