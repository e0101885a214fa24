//! The atomic that does what a racing statement was meant to do.

use super::pair::Pair;
use crate::account::type_name;
use crate::findings::context::Run;
use crate::findings::reading::{Assignment, split, squeezed};
use clbook_simulator::{Number, Space};

const OPERATORS: [(char, &str); 5] =
    [('+', "add"), ('-', "sub"), ('|', "or"), ('&', "and"), ('^', "xor")];

fn address(run: &Run, pair: &Pair) -> String {
    let target = pair.target(run);
    target.strip_prefix('*').map_or(format!("&{target}"), str::to_owned)
}

fn assignment<'a>(run: &Run<'a>, pair: &Pair) -> Option<Assignment<'a>> {
    run.assignment(pair.writer.used?)
}

pub fn exchange(run: &Run, pair: &Pair) -> String {
    let address = address(run, pair);
    match assignment(run, pair).filter(|it| it.operator == "=") {
        Some(it) => format!(
            "in place of `{}`, write `atomic_xchg({address}, {})`",
            run.quote(&it.whole),
            run.quote(&it.value)
        ),
        None => update(run, pair),
    }
}

/// `pair` is the write and the read that it depends on.
pub fn update(run: &Run, pair: &Pair) -> String {
    let (variable, target, address) =
        (&pair.race.place.object.name, pair.target(run), address(run, pair));
    let reduce = format!(
        "give each work-item an element of `{variable}` to itself; for one total, combine those in a reduction"
    );
    let family = match pair.race.place.number {
        Some(Number::Signed(32) | Number::Unsigned(32)) => "atomic",
        Some(Number::Signed(64) | Number::Unsigned(64)) => "atom",
        other => {
            let ty = other.map_or(pair.race.place.object.element.as_str(), |it| type_name(it));
            return format!("there are no atomics for `{ty}`: {reduce}");
        }
    };
    let general = format!(
        "make the update one step, with `{family}_add({address}, …)`, `{family}_max` or their kin; each returns the old value"
    );
    let Some(it) = assignment(run, pair) else { return general };
    let (whole, value) = (run.quote(&it.whole), run.quote(&it.value));
    if let Some(function) = tested_bound(run, pair, &value).filter(|_| it.operator == "=") {
        return format!(
            "test and store in one step: in place of the `if` and `{whole}`, write `{family}_{function}({address}, {value})`"
        );
    }
    if pair.other.side.is_signal && pair.writer.side.is_signal {
        return format!(
            "test and set in one step: in place of the test's `{target}`, write `{family}_xchg({address}, {value})`, which returns the old value; only the first work-item finds that unchanged, and `{whole}` can go"
        );
    }
    let Some((function, operand)) = operation(it.operator, &target, &value) else {
        let is_beyond = it.operator != "=" || split(&value, "*/%").is_some_and(|it| it.0 == target);
        return if is_beyond { format!("no atomic does this: {reduce}") } else { general };
    };
    let call = format!("{family}_{function}({address}, {operand})");
    // A read of its own that decides something must go too. A later one only wants the total.
    let apart = Vec::from_iter(
        pair.other.like_reads(run).into_iter().filter(|read| !it.whole.contains(&read.at.start)),
    );
    let guards = pair.writer.used.map(|used| run.guards(used)).unwrap_or_default();
    let is_tested =
        apart.iter().any(|read| guards.iter().any(|it| it.test.contains(&read.at.start)));
    let is_early = pair.other.used.is_some_and(|read| read.at.start < it.whole.start);
    match is_tested || is_early || !apart.is_empty() && pair.other.feeds_an_index(run) {
        true => format!(
            "read and change it in one step: `{call}` returns the old value, so use that in place of every read of `{target}`"
        ),
        false => format!("make the update one step: in place of `{whole}`, write `{call}`"),
    }
}

/// `max` for `if (value > target) target = value`, and likewise `min`.
fn tested_bound(run: &Run, pair: &Pair, value: &str) -> Option<&'static str> {
    let test = squeezed(&run.quote(&run.guards(pair.writer.used?).first()?.test)).replace('=', "");
    let (value, target) = (squeezed(value), squeezed(&pair.target(run)));
    let is = |larger: &str, smaller: &str| {
        test == format!("{larger}>{smaller}") || test == format!("{smaller}<{larger}")
    };
    is(&value, &target).then_some("max").or(is(&target, &value).then_some("min"))
}

/// The end of the atomic's name, and its operand.
fn operation<'t>(operator: &str, target: &str, value: &'t str) -> Option<(&'static str, &'t str)> {
    let named = |sign: char| Some(OPERATORS.iter().find(|it| it.0 == sign)?.1);
    let is_target = |text: &str| squeezed(text) == squeezed(target);
    let partner = |(a, _, b): (&'t str, char, &'t str)| {
        is_target(a).then_some(b).or(is_target(b).then_some(a))
    };
    if operator != "=" {
        return Some((
            named(operator.chars().next()?)?,
            if value.is_empty() { "1" } else { value },
        ));
    }
    for function in ["min", "max"] {
        let inside = value
            .strip_prefix(function)
            .and_then(|it| it.trim().strip_prefix('(')?.strip_suffix(')'));
        if let Some(operand) = inside.and_then(|it| partner(split(it, ",")?)) {
            return Some((function, operand));
        }
    }
    // The operator that binds least is the one that is applied last.
    let last = ["?", "|", "^", "&", "<>=", "+-"].iter().find_map(|it| split(value, it))?;
    let added = value.strip_prefix(target).and_then(|it| it.trim().strip_prefix('+'));
    match last {
        (left, '-', right) if is_target(left) => Some(("sub", right)),
        (_, '+' | '-', _) if added.is_some() => Some(("add", added?.trim())),
        (_, '-', _) => None,
        (_, sign, _) => named(sign).zip(partner(last)),
    }
}

/// For work-items that all write the same value.
pub fn flag(run: &Run, pair: &Pair, is_tested: bool) -> String {
    let (object, address) = (&pair.race.place.object, address(run, pair));
    if !pair.writer.side.is_signal || pair.writer.used.is_none() {
        let has_atomic = matches!(
            pair.race.place.number,
            Some(Number::Signed(32) | Number::Unsigned(32) | Number::Float(32))
        );
        let is_plain = assignment(run, pair).is_some_and(|it| it.operator == "=");
        let or =
            (has_atomic && is_plain).then(|| format!("; if several must, {}", exchange(run, pair)));
        return format!(
            "let only one work-item write each element of `{}`{}",
            object.name,
            or.unwrap_or_default()
        );
    }
    let space = if object.space == Space::Local { "local" } else { "global" };
    let tested = pair.other.used.filter(|_| is_tested).map(|used| run.quote(&used.at));
    let there = |it: &str| it.strip_prefix('*').map_or(format!("&{it}"), str::to_owned);
    let there = tested.as_deref().map_or(address, there);
    let (store, load) = match pair.race.place.number {
        Some(Number::Signed(32) | Number::Unsigned(32)) => {
            (exchange(run, pair), format!("atomic_or({there}, 0)"))
        }
        Some(Number::Float(32)) => (
            exchange(run, pair),
            format!("as_float(atomic_or((volatile {space} int *){there}, 0))"),
        ),
        _ => (
            format!("make `{}` hold `int`s, and raise the flag with `atomic_xchg`", object.name),
            format!("atomic_or({there}, 0)"),
        ),
    };
    let test = tested.map(|it| format!("\nand in place of the test's `{it}`, write `{load}`"));
    format!("{store}, which is safe everywhere{}", test.unwrap_or_default())
}
