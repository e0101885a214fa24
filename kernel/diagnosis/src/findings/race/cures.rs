//! What mends a race. A cure that only silences the checker is worse than none, so those that no
//! barrier can give come first.

use super::pair::Pair;
use crate::findings::context::{Run, name, type_name};
use clbook_report::Span;
use clbook_simulator::{Kind, Number, Relation, Space};
use clbook_source::Access;

pub struct Cure {
    pub help: String,
    /// A barrier that is there already, and has the wrong flag.
    pub barrier: Option<Span>,
}

const OWN_INDEX: &str = "the index comes from `get_local_id`, which starts again from 0 in each work-group: use `get_global_id`";

/// `all` are the races on the same variable.
pub fn of(run: &Run, pair: &Pair, all: &[Pair]) -> Cure {
    if let Some(help) = without_a_barrier(run, pair, all) {
        return Cure { help, barrier: None };
    }
    let (fence, other) = match pair.race.place.object.space {
        Space::Local => ("CLK_LOCAL_MEM_FENCE", "local"),
        _ => ("CLK_GLOBAL_MEM_FENCE", "global"),
    };
    let barrier = pair.race.weak_barrier.as_ref().and_then(|site| run.span(site));
    let help = match barrier {
        Some(_) => format!(
            "`{}` is in {other} memory, so this barrier needs the flag `{fence}`; for both kinds, write `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`",
            pair.race.place.object.name
        ),
        None => new_barrier(run, all, &format!("`barrier({fence});`")),
    };
    Cure { help, barrier }
}

fn without_a_barrier(run: &Run, pair: &Pair, all: &[Pair]) -> Option<String> {
    let Pair { writer, other, race, .. } = pair;
    let (variable, is_across) = (&race.place.object.name, race.relation == Relation::AcrossGroups);
    let clash = all.iter().find(|it| it.is_clash());
    let is_update =
        |end: &super::pair::End| end.used.is_some_and(|used| used.access == Access::Update);
    let scatters = all.iter().any(|it| {
        it.other.side.kind == Kind::Write
            && it.race.around.is_none()
            && is_update(&it.writer)
            && is_update(&it.other)
    });
    // The clashing statement is one whose outcome depends on a read: its own, or a test above it.
    let is_read = |it: &&Pair| {
        it.other.side.kind == Kind::Read
            && it.other.line() <= it.writer.line()
            && clash.is_none_or(|clash| clash.writer.span == it.writer.span)
    };
    let reading = all.iter().filter(is_read).min_by_key(|it| it.other.line());
    Some(match (writer.side.kind, other.side.kind) {
        _ if pair.is_of_an_image(run) => "give each work-item a pixel to itself".to_owned(),
        _ if all.iter().any(Pair::repeats_in_each_group) => OWN_INDEX.to_owned(),
        (Kind::Atomic, _) if other.line() <= writer.line() => {
            format!(
                "another work-item can change it between this read and the atomic: leave the read out, and decide by the value that the atomic on line {} returns",
                writer.line()
            )
        }
        (Kind::Atomic, _) if is_across => {
            format!(
                "use the value that the atomic returns; for the final one, read `{variable}` in a second launch, since a barrier cannot order different work-groups"
            )
        }
        (_, Kind::Atomic) if is_across && writer.line() < other.line() => {
            format!(
                "remove line {}, and give `{variable}` its first value before the launch, in its `%buffer`: a barrier cannot order different work-groups",
                writer.line()
            )
        }
        (_, Kind::Atomic) if is_across || writer.line() > other.line() => {
            format!("write it with an atomic too: {}", exchange(run, pair))
        }
        (_, Kind::Atomic) | (Kind::Atomic, _) => return None,
        _ if (clash.is_some() || scatters) && reading.is_some() => atomic_update(run, reading?),
        (_, Kind::Write)
            if !pair.is_clash()
                && clash.is_some_and(|it| {
                    it.race.is_equal && it.writer.line() < writer.line().max(other.line())
                }) =>
        {
            let reset = clash?.writer.line();
            match race.place.object.space {
                Space::Local => format!(
                    "a late work-item undoes the others' work: let only `get_local_id(0) == 0` run line {reset}, and call `barrier(CLK_LOCAL_MEM_FENCE);` after it"
                ),
                _ => format!(
                    "a late work-item undoes the others' work: remove line {reset}, and give `{variable}` that value before the launch, in its `%buffer`"
                ),
            }
        }
        _ if all.iter().any(|it| it.is_clash() && !it.race.is_equal) => {
            format!(
                "give each work-item an element of `{variable}` to itself, or let only one of them write"
            )
        }
        (_, Kind::Write) if is_across => format!(
            "give each work-item elements of `{variable}` to itself, or use two launches: a barrier cannot order different work-groups"
        ),
        _ if is_across
            || race.place.object.space == Space::Global
                && writer.line() == other.line()
                && race.around.is_none() =>
        {
            format!(
                "read from `{variable}` and write to a second buffer, or use two launches: a barrier cannot order different work-groups"
            )
        }
        _ => return None,
    })
}

fn new_barrier(run: &Run, all: &[Pair], barrier: &str) -> String {
    let harmful = || all.iter().filter(|it| !it.race.is_equal);
    let is_crossed = |it: &&Pair| it.race.around.as_ref().is_some_and(|round| round.is_crossed);
    let round = harmful().find(is_crossed).and_then(|it| it.race.around.as_ref());
    let at_the_end = round.map(|it| {
        format!("put {barrier} at the end of each round of the loop on line {}", run.line(&it.site))
    });
    let within =
        harmful().find(|it| !is_crossed(it)).map(|it| match (it.writer.line(), it.other.line()) {
            (a, b) if a == b => {
                format!("on line {a}, read into a variable, call {barrier}, and only then write")
            }
            (a, b) => format!("put {barrier} between lines {} and {}", a.min(b), a.max(b)),
        });
    match (within, at_the_end) {
        (Some(within), Some(end)) => {
            format!("{within}; also {end}; every work-item must reach both")
        }
        (Some(within), None) => format!("{within}, where every work-item reaches it"),
        (None, end) => format!(
            "a quick work-item is in the next round while a slow one is still in this: {}, outside any `if`",
            end.unwrap_or_default()
        ),
    }
}

/// The learner's own expression for the element, and its address.
fn target(run: &Run, pair: &Pair) -> (String, String) {
    let text =
        pair.writer.used.map_or(name(&pair.race.place), |used| run.subject().quote(&used.at));
    (text.clone(), text.strip_prefix('*').map_or(format!("&{text}"), str::to_owned))
}

fn exchange(run: &Run, pair: &Pair) -> String {
    let (assignment, (_, address)) =
        (pair.writer.used.and_then(|used| run.assignment(used)), target(run, pair));
    match assignment.filter(|it| it.operator == "=") {
        Some(it) => {
            format!("in place of `{}`, write `atomic_xchg({address}, {})`", it.whole, it.value)
        }
        None => format!("use `atomic_add({address}, …)` or one of its kin"),
    }
}

fn atomic_update(run: &Run, pair: &Pair) -> String {
    let (variable, (target, address)) = (&pair.race.place.object.name, target(run, pair));
    let family = match pair.race.place.number {
        Some(Number::Signed(32) | Number::Unsigned(32)) => "atomic",
        Some(Number::Signed(64) | Number::Unsigned(64)) => "atom",
        other => {
            let ty = other.map_or(pair.race.place.object.element.as_str(), |it| type_name(it));
            return format!(
                "there are no atomics for `{ty}`: give each work-item an element of `{variable}` to itself, then combine them in a reduction"
            );
        }
    };
    let assignment = pair.writer.used.and_then(|used| run.assignment(used));
    if pair.other.side.is_signal && pair.writer.side.is_signal {
        let value = assignment.map_or("1".to_owned(), |it| it.value);
        return format!(
            "test and set in one step: `{family}_xchg({address}, {value})` returns the old value, which only the first work-item finds unchanged"
        );
    }
    let own = assignment.as_ref().and_then(|it| {
        let (function, value) = match it.operator {
            "++" => ("add", "1"),
            "--" => ("sub", "1"),
            "=" => (
                "add",
                it.value.strip_prefix(&target)?.trim_start().strip_prefix('+')?.trim_start(),
            ),
            other => (
                [("+=", "add"), ("-=", "sub"), ("|=", "or"), ("&=", "and"), ("^=", "xor")]
                    .iter()
                    .find(|it| it.0 == other)?
                    .1,
                &*it.value,
            ),
        };
        Some((&it.whole, format!("{family}_{function}({address}, {value})")))
    });
    match own {
        Some((_, call)) if pair.other.line() < pair.writer.line() => {
            format!(
                "read and change it in one step: `{call}` returns the old value, so use that in place of every read of `{target}`"
            )
        }
        Some((whole, call)) => {
            format!("make the update one step: in place of `{whole}`, write `{call}`")
        }
        None => format!(
            "make the update one step, with `{family}_add({address}, …)`, `{family}_max` or their kin; each returns the old value"
        ),
    }
}

pub fn of_harmless(run: &Run, pair: &Pair, is_tested: bool) -> String {
    let (object, (_, address)) = (&pair.race.place.object, target(run, pair));
    let space = if object.space == Space::Local { "local" } else { "global" };
    if pair.repeats_in_each_group() {
        return OWN_INDEX.to_owned();
    }
    if !pair.writer.side.is_signal || pair.writer.used.is_none() {
        return format!("let only one work-item write each element of `{}`", object.name);
    }
    let as_integer = match pair.race.place.number {
        Some(Number::Signed(32) | Number::Unsigned(32)) => address,
        Some(Number::Float(32)) => format!("(volatile {space} int *){address}"),
        _ => {
            return format!(
                "make `{}` hold `int`s, and raise the flag with `atomic_xchg`, which is safe everywhere",
                object.name
            );
        }
    };
    let tested = pair.other.used.filter(|_| is_tested).map(|used| run.subject().quote(&used.at));
    let test = tested.map(|it| {
        format!("\nand in place of the test's `{it}`, write `atomic_or({as_integer}, 0)`")
    });
    format!("{}, which is safe everywhere{}", exchange(run, pair), test.unwrap_or_default())
}
