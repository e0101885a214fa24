//! The races that no barrier mends. A barrier may well silence the checker there, and a cure that
//! does only that is worse than none.

use super::atomics;
use super::pair::{End, Pair};
use crate::findings::context::Run;
use clbook_simulator::{Kind, Number, Relation, Role, Space};
use clbook_source::Access;

const NO_BARRIER: &str = "a barrier cannot order different work-groups";

/// `all` are the races on the same variable.
pub fn without_a_barrier(run: &Run, pair: &Pair, all: &[Pair]) -> Option<String> {
    if pair.is_of_an_image(run) {
        return Some("give each work-item a pixel to itself".to_owned());
    }
    wrong_index(run, pair, all).or_else(|| match (pair.writer.side.kind, pair.other.side.kind) {
        (Kind::Atomic, _) => read_beside_an_atomic(run, pair),
        (_, Kind::Atomic) => write_beside_an_atomic(run, pair, all),
        _ => lost_update(run, all).or_else(|| plain(run, pair, all)),
    })
}

/// Work-items that were meant to have elements of their own.
pub fn wrong_index(run: &Run, pair: &Pair, all: &[Pair]) -> Option<String> {
    let asks = |function: &str| run.text.calls().any(|call| call.name == function);
    let has_ids =
        run.text.calls().any(|call| call.name.starts_with("get_") && call.name.ends_with("_id"));
    let index = pair.writer.used.and_then(|it| it.indices.first());
    let counts = |index| {
        let uses = run
            .operands(index)
            .into_iter()
            .filter(|it| !it.is_part)
            .flat_map(|it| run.uses_of(it.variable));
        uses.into_iter().any(|it| it.access == Access::Update)
    };
    if !has_ids && index.is_some_and(counts) {
        return Some("every work-item runs this whole loop: drop the loop, and take the index from `get_global_id(0)`".to_owned());
    }
    let clash = all.iter().find(|it| it.is_clash())?;
    let used = clash.writer.used?;
    // What each group adds to a common total belongs where it is.
    let is_update = all
        .iter()
        .any(|it| it.other.side.kind == Kind::Read && it.other.line() == clash.writer.line());
    if is_update && (asks("get_global_id") || asks("get_group_id")) && run.text.cooperates() {
        return None;
    }
    let is_across =
        all.iter().filter(|it| it.is_clash()).all(|it| it.race.relation == Relation::AcrossGroups);
    let is_fixed = used
        .indices
        .iter()
        .all(|it| !run.asks(it, "get_group_id") && !run.asks(it, "get_global_id"));
    if is_across
        && is_fixed
        && !is_update
        && !clash.race.is_equal
        && run.is_for_one_of_a_group(used)
    {
        return Some(format!(
            "every work-group writes its result there: write `{}[get_group_id(0)]`, in a buffer with an element for each, and combine those in a second launch",
            run.variable(used).name
        ));
    }
    let index_asks = |function| used.indices.iter().any(|it| run.asks(it, function));
    if !is_update
        && index_asks("get_group_id")
        && !index_asks("get_local_id")
        && !index_asks("get_global_id")
        && !is_across
    {
        return Some("a whole group has the same `get_group_id`: for one result from each group, write it under `if (get_local_id(0) == 0)`; for one from each work-item, use `get_global_id`".to_owned());
    }
    if all.iter().any(Pair::repeats_in_each_group) {
        return Some("the index comes from `get_local_id`, which starts again from 0 in each work-group: use `get_global_id`".to_owned());
    }
    let is_sum =
        |index: &_| run.is_flattened(index) && run.operands(index).iter().all(|it| !it.is_part);
    (!is_update && used.indices.first().is_some_and(is_sum)).then(|| {
        format!(
            "different coordinates give the same index: check that it is `row * width + column`, and that no column reaches the width; or let only one work-item write each element of `{}`",
            clash.race.place.object.name
        )
    })
}

fn atomic_call(run: &Run, end: &End) -> String {
    let call = run.call_at(&end.side.event.site);
    call.map_or("the atomic".to_owned(), |it| format!("`{}`", run.quote(&it.at)))
}

fn read_beside_an_atomic(run: &Run, pair: &Pair) -> Option<String> {
    let (atomic, target) =
        (atomic_call(run, &pair.writer), pair.other.used.map(|it| run.quote(&it.at)));
    let is_before = pair
        .other
        .used
        .zip(pair.writer.used)
        .map_or(pair.other.line() <= pair.writer.line(), |(read, it)| read.at.start < it.at.start);
    let is_round_apart = pair.race.around.as_ref().is_some_and(|it| it.is_crossed)
        && pair.race.relation == Relation::InGroup
        && run.text.cooperates();
    let read = target.map_or("this read".to_owned(), |it| format!("`{it}`"));
    let arguments =
        run.call_at(&pair.writer.side.event.site).map_or(&[][..], |it| &it.arguments[..]);
    let mut sources = arguments.iter().skip(1).flat_map(|it| run.sources(&it.at));
    if pair.other.used.is_some_and(|read| sources.any(|it| it.contains(&read.at.start))) {
        return Some(format!(
            "{read} can be out of date by the time of {atomic}: make the whole change with one atomic, such as `atomic_add`; where there is none, repeat the read and an `atomic_cmpxchg` until that returns what was read"
        ));
    }
    if is_before && !is_round_apart || !is_before && pair.other.feeds_an_index(run) {
        return Some(format!(
            "another work-item can change it between the read and the atomic: call {atomic} once, first, and use the old value that it returns in place of {read}"
        ));
    }
    (pair.race.relation == Relation::AcrossGroups).then(|| {
        format!(
            "use the value that the atomic returns; for the final one, read `{}` in a second launch, since {NO_BARRIER}",
            pair.race.place.object.name
        )
    })
}

fn write_beside_an_atomic(run: &Run, pair: &Pair, all: &[Pair]) -> Option<String> {
    let Pair { writer, other, race, .. } = pair;
    let assigned = writer.used.and_then(|it| run.assignment(it)).map(|it| it.value);
    if assigned.zip(other.used).is_some_and(|(value, it)| value.contains(&it.at.start)) {
        let atomic = atomic_call(run, other);
        return Some(format!(
            "{atomic} changes it by itself: write that alone, and assign nothing to it"
        ));
    }
    let is_first = writer
        .used
        .zip(other.used)
        .map_or(writer.line() < other.line(), |(a, b)| a.at.start < b.at.start);
    let is_by_all = all.iter().any(|it| it.is_clash() && it.writer.span == writer.span);
    match race.relation == Relation::AcrossGroups {
        _ if is_first && writer.side.is_signal && is_by_all => Some(reset(pair, writer.line())),
        true if is_first && writer.side.is_signal => Some(format!(
            "remove line {}, and give `{}` its first value before the launch, in its `%buffer`: {NO_BARRIER}",
            writer.line(),
            race.place.object.name
        )),
        false if is_first || writer.side.is_signal && race.around.is_some() => None,
        _ => Some(format!("write it with an atomic too: {}", atomics::exchange(run, pair))),
    }
}

fn reset(pair: &Pair, line: usize) -> String {
    match pair.race.place.object.space {
        Space::Local => format!(
            "a late work-item undoes the others' work: let only `get_local_id(0) == 0` run line {line}, and call `barrier(CLK_LOCAL_MEM_FENCE);` after it"
        ),
        _ => format!(
            "a late work-item undoes the others' work: remove line {line}, and give `{}` that value before the launch, in its `%buffer`",
            pair.race.place.object.name
        ),
    }
}

/// A clashing statement whose outcome depends on a read: its own, or a test above it.
fn lost_update(run: &Run, all: &[Pair]) -> Option<String> {
    let is_update = |end: &End| end.used.is_some_and(|used| used.access == Access::Update);
    let scatters = |it: &&Pair| {
        it.other.side.kind == Kind::Write
            && it.race.around.is_none()
            && is_update(&it.writer)
            && is_update(&it.other)
    };
    let clashes = Vec::from_iter(all.iter().filter(|it| it.is_clash() || scatters(it)));
    let is_read = |it: &&Pair| {
        it.other.side.kind == Kind::Read
            && it.other.line() <= it.writer.line()
            && clashes.iter().any(|clash| clash.writer.span == it.writer.span)
    };
    let reading = all.iter().filter(is_read).min_by_key(|it| it.other.line())?;
    let has_atomic =
        matches!(reading.race.place.number, Some(Number::Signed(32..) | Number::Unsigned(32..)));
    let first = clashes.iter().find(|it| {
        it.race.is_equal && it.writer.side.is_signal && it.writer.line() < reading.other.line()
    });
    let update = atomics::update(run, reading);
    Some(match first {
        Some(it) if has_atomic => format!("{update}\nalso, {}", reset(it, it.writer.line())),
        _ => update,
    })
}

fn plain(run: &Run, pair: &Pair, all: &[Pair]) -> Option<String> {
    let Pair { writer, other, race, .. } = pair;
    let (object, is_across) = (&race.place.object, race.relation == Relation::AcrossGroups);
    let (variable, is_write) = (&object.name, other.side.kind == Kind::Write);
    let clears = all.iter().find(|it| {
        it.is_clash() && it.race.is_equal && it.writer.line() < writer.line().max(other.line())
    });
    let is_scalar = object.role == Role::Variable && object.lengths.is_empty();
    let is_overwritten = all.iter().any(|it| it.is_clash() && !it.race.is_equal);
    // With no barrier in it, a kernel is meant for any number of groups.
    let is_in_place = object.space == Space::Global
        && (writer.line() == other.line() && race.around.is_none()
            || race.is_read_first() && other.line() < writer.line() && !run.text.cooperates());
    let round = race.around.as_ref().filter(|_| run.text.cooperates());
    let reads_later = !is_write && other.line() > writer.line() && run.text.cooperates();
    Some(match clears {
        Some(it) if is_write && !pair.is_clash() => reset(pair, it.writer.line()),
        _ if is_overwritten && is_scalar && object.space == Space::Local => format!(
            "the whole group shares `{variable}`: declare it without `local` to give each work-item its own, or let only one of them write"
        ),
        _ if is_overwritten => {
            format!(
                "give each work-item an element of `{variable}` to itself, or let only one of them write"
            )
        }
        _ if is_across && is_write => {
            format!(
                "give each work-item elements of `{variable}` to itself, or use two launches: {NO_BARRIER}"
            )
        }
        _ if is_across && round.is_some() => format!(
            "make each round of the loop on line {} a launch of its own, which reads one buffer and writes another: {NO_BARRIER}",
            run.line(&round?.site)
        ),
        _ if is_across && reads_later => format!(
            "use two launches, one that writes `{variable}` and one that reads it: {NO_BARRIER}"
        ),
        _ if is_across || is_in_place => format!(
            "read from `{variable}` and write to a second buffer, or use two launches: {NO_BARRIER}"
        ),
        _ => return None,
    })
}
