//! What costs most, and what to try.

mod banks;
mod lanes;
mod sectors;

use crate::{Access, Branch, Kind, Line, Profile, Request, Space};

const MOST_SENTENCES: usize = 3;

/// What to draw for a concern.
#[derive(Clone, Copy)]
pub enum Focus<'a> {
    Access(&'a Line, &'a Access),
    Branch(&'a Line, &'a Branch),
}

pub struct Concern<'a> {
    /// Code stands between backticks.
    pub sentence: String,
    pub focus: Option<Focus<'a>>,
    /// Roughly, in the cycles that one of a GPU's processors would save. It only ranks them.
    waste: f64,
}

/// From the worst. With none, [`praise`] applies.
pub fn concerns<'a>(profile: &'a Profile) -> Vec<Concern<'a>> {
    let accesses = profile
        .lines
        .iter()
        .flat_map(|line| line.accesses.iter().map(move |access| (line, access)));
    let of_access = |(line, access): (_, &'a Access)| match (access.kind, access.object.space) {
        (Kind::Atomic, _) => sectors::contended(profile, line, access),
        (_, Space::Local) => banks::conflict(profile, line, access),
        _ => sectors::scattered(profile, line, access)
            .or_else(|| sectors::repeated(profile, line, access)),
    };
    let mut all = Vec::from_iter(
        accesses.filter_map(of_access).chain(lanes::idle(profile)).chain(lanes::unfilled(profile)),
    );
    all.sort_by(|a, b| b.waste.total_cmp(&a.waste));
    // One cure serves all the accesses to one array.
    let mut told = Vec::new();
    all.retain(|it| match it.focus {
        Some(Focus::Access(_, access)) => {
            !told.contains(&&access.object) && {
                told.push(&access.object);
                true
            }
        }
        _ => true,
    });
    all.truncate(MOST_SENTENCES);
    all
}

pub fn praise(profile: &Profile) -> String {
    if profile.is_faulty {
        return "This kernel wastes little, but has a mistake: mend the error below first."
            .to_owned();
    }
    let has = |space| {
        profile
            .lines
            .iter()
            .flat_map(|it| &it.accesses)
            .any(|it| it.object.space == space && it.kind != Kind::Atomic)
    };
    let global = if has(Space::Global) {
        "its requests fetch few sectors that they do not need, "
    } else {
        ""
    };
    let local = if has(Space::Local) { "it has no bank conflicts to speak of, " } else { "" };
    let and = if global.is_empty() && local.is_empty() { "" } else { "and " };
    format!("This kernel is already good: {global}{local}{and}its warps keep their lanes busy.")
}

/// `line 4`, with its cell or header if the profile has lines of several.
fn place(profile: &Profile, line: &Line) -> String {
    let is_alone = profile.lines.iter().all(|it| it.span.source == line.span.source);
    format!(
        "line {}{}",
        line.span.line(),
        if is_alone { String::new() } else { format!(" of {}", line.span.source.name) }
    )
}

/// ``line 4 reads `in` ``.
fn doing(profile: &Profile, line: &Line, access: &Access) -> String {
    format!(
        "{} {} `{}`",
        place(profile, line),
        if access.kind == Kind::Read { "reads" } else { "writes" },
        access.object.name
    )
}

/// The distance in bytes between most neighbouring lanes, if there is one.
fn stride(request: &Request) -> Option<u64> {
    let offsets = Vec::from_iter(request.offsets.iter().flatten());
    let mut steps = Vec::from_iter(
        offsets.windows(2).map(|pair| pair[0].abs_diff(*pair[1])).filter(|it| *it > 0),
    );
    steps.sort_unstable();
    steps.chunk_by(|a, b| a == b).find(|same| 2 * same.len() > steps.len()).map(|same| same[0])
}

/// Of the worst request, which is the one whose stride is told and drawn.
fn cost_and_least(Access { cost, requests, worst, .. }: &Access) -> (String, u64) {
    (
        format!("{}{}", if *cost == worst.cost * requests { "" } else { "up to " }, worst.cost),
        worst.least,
    )
}

/// For each request, with a decimal only where it matters.
pub fn mean(sum: u64, requests: u64) -> String {
    format!("{:.1}", sum as f64 / requests.max(1) as f64).trim_end_matches(".0").to_owned()
}
