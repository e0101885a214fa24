//! What keeps an index in range. A guard always silences the checker, but where the index or the
//! launch is wrong it only drops the work, so it comes last.

use super::Stray;
use crate::findings::context::{Region, Run};
use crate::findings::reading::{split, squeezed};
use clbook_language::Type;
use clbook_language::launch::format_size;
use clbook_report::words;
use clbook_simulator::Space;
use clbook_source::{CType, Place, Use};

/// A stray whose index can be quoted.
struct Index<'a> {
    run: &'a Run<'a>,
    stray: &'a Stray<'a>,
    used: &'a Use,
    at: &'a Place,
    text: String,
    value: i64,
    region: Option<&'a Region>,
}

pub fn of(run: &Run, stray: &Stray, used: Option<&Use>) -> String {
    let (name, region) = (&stray.array, run.region(stray.object).filter(|_| stray.bytes > 0));
    if let Some(help) =
        region.and_then(|it| packed_triples(it, name)).or_else(|| of_a_call(run, stray))
    {
        return help;
    }
    // A pointer that was moved along counts from elsewhere than the array does.
    let is_direct = |used: &&Use| {
        run.variable(used).name == stray.object.name || run.variable(used).is_parameter
    };
    let index = used.filter(is_direct).and_then(|used| {
        let at = used.indices.get(name.matches('[').count())?;
        Some(Index { run, stray, used, at, text: run.quote(at), value: stray.index?, region })
    });
    let Some(it) = index else {
        return format!(
            "keep every index of `{name}` from 0 to one less than its length, with an `if` where needed"
        );
    };
    match it.value {
        ..0 | 0x8000_0000..=0xffff_ffff => it.below_zero(),
        _ if it.text.parse::<usize>().is_ok() => format!(
            "the last element is `{name}[{}]`: indices start at 0",
            stray.length.saturating_sub(1)
        ),
        _ => [
            Index::wrong_id,
            Index::wrong_test,
            Index::upper_half,
            Index::size_for_id,
            Index::small_tile,
            Index::wrong_launch,
        ]
        .iter()
        .find_map(|cure| cure(&it))
        .unwrap_or_else(|| it.guard()),
    }
}

/// The lane and the number of lanes, where a buffer of scalars stands for vectors.
fn lanes(region: &Region) -> Option<(&'static str, usize)> {
    let Type::Vector(lane, count) = region.element else { return None };
    region
        .buffer
        .as_ref()?
        .0
        .starts_with(&format!("{} ", lane.name()))
        .then_some((lane.name(), count))
}

fn packed_triples(region: &Region, name: &str) -> Option<String> {
    let (lane, _) = lanes(region).filter(|(_, count)| *count == 3)?;
    Some(format!(
        "a `{lane}3` takes the room of four `{lane}`s; for packed triples, declare `global {lane} *{name}` and use `vload3(i, {name})`"
    ))
}

fn of_a_call(run: &Run, stray: &Stray) -> Option<String> {
    let (call, name) = (run.call_at(&stray.finding.event.site)?, &stray.array);
    if call.name.starts_with("async_work_group") {
        return Some(format!(
            "a copy's length counts elements, not bytes, and all of them must lie inside `{name}`"
        ));
    }
    let lanes = ["vload", "vstore"].iter().find_map(|it| call.name.strip_prefix(it))?;
    let (count, [.., offset, _]) = (lanes.parse::<usize>().ok()?, &call.arguments[..]) else {
        return None;
    };
    let offset = run.quote(&offset.at);
    let factors = split(&offset, "*").filter(|_| split(&offset, "+-").is_none());
    let unscaled =
        factors.and_then(|(a, _, b)| (a == lanes).then_some(b).or((b == lanes).then_some(a)));
    let counts = format!("the offset of `{}` counts whole vectors", call.name);
    Some(match unscaled {
        Some(it) => format!("{counts}: write `{}`", run.quote(&call.at).replacen(&offset, it, 1)),
        None => format!(
            "{counts}, and all {count} lanes must lie inside `{name}`: use it only for offsets below {}, and take any elements left over one by one",
            stray.length / count
        ),
    })
}

impl Index<'_> {
    fn below_zero(&self) -> String {
        let index = &self.text;
        let cure =
            self.endless_countdown().or_else(|| self.remainder()).or_else(|| self.signed_byte());
        cure.unwrap_or_else(|| match self.run.is_flattened(self.at) {
            true => "a neighbour lies outside the grid: skip the border, or clamp each coordinate before you make the index, as in `clamp(row, 0, height - 1) * width + clamp(column, 0, width - 1)`".to_owned(),
            _ if self.is_from_data() => format!(
                "`{index}` comes from the data, and is below 0 here: mend the data, or skip such values with `if ((int)({index}) >= 0)`"
            ),
            _ => format!(
                "`{index}` went below 0: treat the first elements separately, or clamp with `max((int)({index}), 0)`"
            ),
        })
    }

    fn is_from_data(&self) -> bool {
        let mut operands =
            self.run.sources(self.at).into_iter().flat_map(|it| self.run.operands(&it));
        operands.any(|it| !it.indices.is_empty())
            && !self.run.calls_behind(self.at).iter().any(|it| it.name.ends_with("_id"))
    }

    /// A test such as `k >= 0` of an unsigned variable in the index.
    fn endless_countdown(&self) -> Option<String> {
        let (run, model) = (self.run, &self.run.subject().model);
        let variables = run.operands(self.at).into_iter().map(|it| run.variable(it));
        let mut unsigned = variables.filter(|it| {
            it.ty == CType::Size { signed: false }
                || it.ty.scalar().is_some_and(|it| !it.is_signed() && !it.is_float())
        });
        unsigned.find_map(|variable| {
            let name = &variable.name;
            let holds = |text: &str| {
                let text = text.replace([' ', '(', ')'], "");
                [format!("{name}>=0"), format!("0<={name}"), format!("{}>=0", self.text.replace([' ', '(', ')'], ""))].iter().any(|it| it == text.trim_end_matches(['u', 'U']))
            };
            let tests = run.branches().filter(|it| it.head.end > variable.at.start);
            let test = tests.map(|it| run.quote(&it.test)).find(|it| holds(it))?;
            Some(format!(
                "`{test}` always holds, since a `{}` wraps round in place of going below 0: declare `int {name}`",
                model.spell(&variable.ty)
            ))
        })
    }

    fn remainder(&self) -> Option<String> {
        self.run.sources(self.at).iter().find_map(|it| {
            let text = self.run.quote(it);
            let (_, _, by) = split(&text, "%").filter(|_| split(&text, "+-").is_none())?;
            Some(format!(
                "`%` keeps the sign of what it divides: to wrap round, write `({text} + {by}) % {by}`"
            ))
        })
    }

    fn signed_byte(&self) -> Option<String> {
        let [operand] = self.run.operands(self.at)[..] else { return None };
        let ty = self.run.variable(operand).ty.innermost().scalar()?;
        (ty.name() == "char" && operand.at == *self.at).then(|| {
            format!(
                "a `char` runs from -128 to 127: for 0 to 255, index with `(uchar){}`",
                self.text
            )
        })
    }

    fn is_own_id(&self) -> bool {
        let id = self.stray.finding.event.item;
        self.run.launch.global.len() == 1 && id.is_some_and(|id| self.value == id[0] as i64)
    }

    fn wrong_id(&self) -> Option<String> {
        let (run, name, group) = (self.run, &self.stray.array, self.stray.finding.event.group);
        let calls = run.calls_behind(self.at);
        let dimension = run.dimension_of(calls.iter().find(|it| it.name == "get_global_id")?)?;
        let is_later_group = dimension.parse().ok().and_then(|it: usize| group.get(it)) > Some(&0);
        if self.stray.object.space == Space::Local && is_later_group {
            return Some(format!(
                "each work-group has a `{name}` of its own: index it with `get_local_id({dimension})`, which starts from 0 in each"
            ));
        }
        let groups = run.launch.global[0] / run.launch.local.as_ref()?[0];
        let is_one_each = (groups..2 * groups).contains(&self.stray.length);
        (is_one_each && self.is_own_id() && run.is_for_one_of_a_group(self.used))
            .then(|| "for one result from each work-group, index with `get_group_id(0)`".to_owned())
    }

    /// The index is tested already, with the wrong sign or against the wrong number.
    fn wrong_test(&self) -> Option<String> {
        let (index, length) = (&self.text, self.stray.length as i128);
        self.run.guards(self.used).iter().find_map(|guard| {
            let signs = if guard.body.contains(&self.at.start) { ["<=", "<"] } else { [">", ">="] };
            let test = self.run.quote(&guard.test);
            test.split("&&").flat_map(|it| it.split("||")).find_map(|part| {
                let (left, rest) = part.split_at(part.find(['<', '>'])?);
                let (sign, bound) = rest.split_at(if rest[1..].starts_with('=') { 2 } else { 1 });
                let bound = bound.trim();
                match self.run.integer(bound).or(bound.parse().ok()) {
                    _ if squeezed(left) != squeezed(index) => None,
                    known if sign == signs[0] && known.unwrap_or(self.value.into()) == length => Some(format!(
                        "`{}` lets `{index}` be {length}, but indices start at 0 and end at {}: write `{index} {} {bound}`",
                        part.trim(), length - 1, signs[1]
                    )),
                    Some(given) if sign == signs[1] && given > length && self.run.integer(bound).is_some() => Some(format!(
                        "`{bound}` is {given} in this launch: pass {length}, which counts the elements of `{}`, or make that longer",
                        self.stray.array
                    )),
                    _ => None,
                }
            })
        })
    }

    /// `s[me + d]` in a loop that halves `d`, as a tree reduction does.
    fn upper_half(&self) -> Option<String> {
        let (run, (own, _, stride)) = (self.run, split(&self.text, "+")?);
        let variable =
            run.operands(self.at).into_iter().find(|it| run.quote(&it.at) == stride)?.variable;
        let mut changes = run.uses_of(variable).filter_map(|it| run.assignment(it));
        let is_guarded = run.guards(self.used).iter().any(|it| it.keyword == "if");
        (changes.any(|it| ["/=", ">>="].contains(&it.operator)) && !is_guarded && self.stray.object.space == Space::Local).then(|| {
            format!("in each round only the lower half has a partner: put `if ({own} < {stride})` before this statement, and leave the barrier outside")
        })
    }

    fn size_for_id(&self) -> Option<String> {
        let [call] = self.run.calls_behind(self.at)[..] else { return None };
        let (kind, whole) = (call.name.strip_suffix("_size")?, self.run.quote(&call.at));
        let is_bare =
            self.run.sources(self.at).iter().all(|it| split(&self.run.quote(it), "+-*/").is_none());
        (is_bare && ["get_global", "get_local"].contains(&kind)).then(|| {
            format!("`{whole}` is how many work-items there are: for this one's own number, use `{kind}_id`")
        })
    }

    fn small_tile(&self) -> Option<String> {
        let (run, name, index) = (self.run, &self.stray.array, &self.text);
        if self.stray.object.space != Space::Local || !run.asks(self.at, "get_local_id") {
            return None;
        }
        let longer = match self.region {
            Some(_) => format!("pass a larger `local(N)` for `{name}`"),
            None => format!("make `{}` longer", self.stray.object.name),
        };
        let is_bare =
            run.sources(self.at).iter().all(|it| split(&run.quote(it), "+-*/^<").is_none());
        Some(match (is_bare, run.launch.global.len()) {
            (true, 1) => format!(
                "{longer}, with an element for each work-item of the group, or launch with `local={}`",
                self.stray.length
            ),
            (true, _) => format!(
                "{longer}, with an element for each work-item of the group, or launch with a smaller `local=`"
            ),
            _ => format!(
                "if that element is needed, as for a halo, {longer}; if not, guard with `if ({index} < {})`",
                self.stray.length
            ),
        })
    }

    fn wrong_launch(&self) -> Option<String> {
        let (global, region, length) = (&self.run.launch.global, self.region?, self.stray.length);
        if let Some((_, count)) =
            lanes(region).filter(|it| self.is_own_id() && global[0] == length * it.1)
        {
            return Some(format!(
                "each work-item takes a `{}`, which is {count} numbers: launch with `global={length}`",
                region.element
            ));
        }
        if !self.run.is_flattened(self.at) {
            return None;
        }
        Some(match Run::sides(region) {
            Some([rows, columns]) if rows != columns && global[..] == [rows, columns] => format!(
                "`global=` gives dimension 0 first, so if that is the column, launch with `global={}`; the index is `row * {columns} + column`",
                format_size(&[columns, rows])
            ),
            _ => "test each coordinate against its own side, as in `if (column < width && row < height)`, and check that the index is `row * width + column`".to_owned(),
        })
    }

    fn guard(&self) -> String {
        let (run, index, length) = (self.run, &self.text, self.stray.length);
        let limit = run.integers.iter().find(|(_, value)| *value == length as i128);
        let limit = limit.map_or(length.to_string(), |(parameter, _)| parameter.clone());
        let tested = match split(index, "&|^?<") {
            Some(_) => format!("({index}) < {limit}"),
            None => format!("{index} < {limit}"),
        };
        let guard = match run.text.cooperates() {
            true => format!(
                "test `{tested}` at each use of `{}`, and leave the barriers outside the test",
                self.stray.array
            ),
            false => format!("guard with `if ({tested})`"),
        };
        if self.is_from_data() {
            return format!(
                "`{index}` comes from the data, and must be less than {limit}: make `{}` longer, clamp with `min((int)({index}), {})`, or {guard}",
                self.stray.array,
                length.saturating_sub(1)
            );
        }
        let items = crate::work_size::total(&run.launch.global);
        match self.is_own_id() && items > length {
            true => format!(
                "there are {} work-items for {}: {guard}",
                words::number(items),
                words::count(length, "element")
            ),
            false => format!(
                "`{index}` must be less than {limit}: check how it is computed and where its loop ends, or {guard}"
            ),
        }
    }
}
