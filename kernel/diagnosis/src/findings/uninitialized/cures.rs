//! What a variable should start from. Zero silences the checker, and spoils a product or a minimum.

use crate::findings::context::Run;
use crate::findings::reading::{split, squeezed};
use clbook_simulator::{Place, Space};
use clbook_source::{Access, CType, Use, Variable};

pub fn of(run: &Run, origin: &Place, variable: Option<&Variable>, used: Option<&Use>) -> String {
    let (name, start) = (&origin.object.name, used.and_then(|it| start(run, it)));
    if origin.object.space == Space::Local {
        return format!(
            "local memory is never zeroed for you: {}",
            of_local(run, origin, used, start.as_deref().unwrap_or("0"))
        );
    }
    // Only a buffer from `clCreateBuffer` can lack values.
    if origin.object.space == Space::Global {
        return format!(
            "a new buffer is not zeroed for you: before the launch, give `{name}` its values with `enqueue_write_buffer`, or `enqueue_fill_buffer` for one value throughout"
        );
    }
    let Some(variable) = variable else {
        return format!("give `{name}` a value where it is declared");
    };
    let declaration = run.subject().declaration(variable);
    if used.is_some_and(|it| is_meant_to_be_shared(run, it)) {
        return format!(
            "each work-item has a `{name}` of its own, and sees no other's: for the group to share one, declare `local {declaration};`"
        );
    }
    let is_unnamed = ["struct", "union"].iter().any(|it| declaration == format!("{it} {name}"));
    match (&variable.ty, start) {
        // No initialiser compiles for these.
        (CType::Array(..), _) if declaration.starts_with("event_t ") => format!(
            "set `{name}{}` to the event that a copy returns, or wait only for the copies that were started",
            origin.path
        ),
        (CType::Array(..), Some(start)) => {
            format!("set every element of `{name}` to `{start}` in a loop first")
        }
        (CType::Record(_), Some(start)) if used.is_some() => {
            format!("give it a first value, as in `{name}{} = {start};`", origin.path)
        }
        (CType::Record(_), _) if is_unnamed => {
            format!("declare it with `{name} = {{0}};` to start with zeros")
        }
        (CType::Array(..) | CType::Record(_), _) => {
            format!("declare it as `{declaration} = {{0}};` to start with zeros")
        }
        (CType::Pointer(..), _) => format!("point `{name}` at something where it is declared"),
        (_, start) => format!(
            "give it a first value, as in `{declaration} = {};`",
            start.as_deref().unwrap_or("0")
        ),
    }
}

/// Each work-item sets only its share, and then reads after a barrier.
fn is_meant_to_be_shared(run: &Run, read: &Use) -> bool {
    let is_own_share = |write: &Use| {
        let asks = |it| run.asks(it, "get_local_id") || run.asks(it, "get_global_id");
        write.indices.iter().any(asks) || run.is_for_one_of_a_group(write)
    };
    let is_parted = |write: &Use| {
        let mut barriers = run.text.calls().filter(|call| call.name.ends_with("barrier"));
        barriers.any(|call| (write.at.end..read.at.start).contains(&call.at.start))
    };
    let mut writes = run.uses_of(read.variable).filter(|it| it.access == Access::Write);
    writes.any(|it| is_parted(it) && is_own_share(it))
}

fn of_local(run: &Run, origin: &Place, used: Option<&Use>, start: &str) -> String {
    let (name, then) = (&origin.object.name, "then call `barrier(CLK_LOCAL_MEM_FENCE);`");
    let uses = used.into_iter().flat_map(|it| run.uses_of(it.variable));
    let first_write = uses.filter(|it| it.access == Access::Write).min_by_key(|it| it.at.start);
    let is_skipped = |write: &&Use| {
        let tests_the_end = |test| {
            run.operands(test).iter().any(|it| run.integer(&run.variable(it).name).is_some())
        };
        run.guards(write)
            .first()
            .is_some_and(|it| it.keyword == "if" && it.exit.is_none() && tests_the_end(&it.test))
    };
    let is_flat = run.launch.global.len() == 1;
    match (&origin.object.lengths[..], first_write.filter(is_skipped)) {
        ([], _) if is_flat && origin.path.is_empty() => {
            format!(
                "set it in each group, with `if (get_local_id(0) == 0) {name} = {start};`, {then}"
            )
        }
        (_, Some(write)) => format!(
            "the work-items that skip line {} must write too, a value that changes nothing, as in `else {} = {start};`",
            run.line_at(&write.at),
            run.quote(&write.at)
        ),
        ([length], _)
            if is_flat
                && used.is_some_and(|it| it.access == Access::Update && it.members.is_empty()) =>
        {
            format!(
                "set all of it first, with `for (int j = get_local_id(0); j < {length}; j += get_local_size(0)) {name}[j] = {start};`, {then}"
            )
        }
        _ => format!("have the work-items write every part of `{name}` that is read, {then}"),
    }
}

/// What changes nothing in the way that a variable is updated, where that is not 0.
fn start(run: &Run, used: &Use) -> Option<String> {
    let (own, model) = (run.quote(&used.at), &run.subject().model);
    let changes = Vec::from_iter(run.uses_of(used.variable).filter(|it| it.access != Access::Read));
    let holds_it = |place: &clbook_source::Place| place.contains(&used.at.start);
    let update = changes.iter().filter_map(|it| run.assignment(it)).find(|it| holds_it(&it.whole));
    let call = model.calls.iter().filter(|it| holds_it(&it.at)).min_by_key(|it| it.at.len());
    let ty = match used.members.last() {
        Some(&(record, member)) => &model.records[record].members[member].ty,
        None => &run.variable(used).ty,
    };
    let bound = |is_least: bool| {
        let lane = model.spell(ty.innermost());
        let lane = lane.trim_end_matches(|c: char| c.is_ascii_digit());
        let limit = lane.to_uppercase().replace("SHORT", "SHRT");
        match (lane, is_least) {
            ("half" | "float" | "double", _) => {
                Some(if is_least { "INFINITY" } else { "-INFINITY" }.to_owned())
            }
            ("char" | "short" | "int" | "long", false) => Some(format!("{limit}_MIN")),
            ("char" | "short" | "int" | "long" | "uchar" | "ushort" | "uint" | "ulong", true) => {
                Some(format!("{limit}_MAX"))
            }
            _ => None,
        }
    };
    if let Some(call) = call.filter(|it| update.is_some() || it.name.starts_with("atom"))
        && let Some(side) = ["min", "max"].iter().find(|it| call.name.ends_with(**it))
    {
        return bound(*side == "min");
    }
    if let Some(update) = update {
        let value = run.quote(&update.value);
        let is_factor = split(&value, "+-").is_none()
            && split(&value, "*").is_some_and(|(a, _, b)| a == own || b == own);
        return match update.operator {
            "&=" if *ty == CType::Bool => Some("true".to_owned()),
            "&=" => Some("~0".to_owned()),
            "=" if value.starts_with(&format!("{own} &&")) => Some("1".to_owned()),
            it => (it == "*=" || it == "=" && is_factor).then(|| "1".to_owned()),
        };
    }
    let test = run.branches().find(|it| {
        it.keyword == "if"
            && holds_it(&it.test)
            && changes.iter().any(|set| it.body.contains(&set.at.start))
    })?;
    let test = run.quote(&test.test).replace("->", ".");
    let (left, sign, _) = split(&test, "<>")?;
    bound((sign == '<') != squeezed(left).ends_with(&squeezed(&own.replace("->", "."))))
}
