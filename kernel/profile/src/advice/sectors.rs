//! Requests to global memory that cost more than they need.

use super::{Concern, Focus, cost_and_least, doing, mean, place, stride};
use crate::{Access, Kind, Line, Profile, Space, WARP};
use clbook_report::words;

const CYCLES_A_SECTOR: f64 = 2.0;

fn is_scattered(access: &Access) -> bool {
    // An edge that straddles a sector, or a warp over two rows, is not worth mending.
    2 * access.cost >= 3 * access.least && access.cost - access.least >= 3 * access.requests
}

pub fn scattered<'a>(profile: &Profile, line: &'a Line, access: &'a Access) -> Option<Concern<'a>> {
    if !is_scattered(access) {
        return None;
    }
    let (object, bytes, subject) = (&access.object, access.worst.bytes as u64, &profile.subject);
    let element = object.element_bytes.max(1) as u64;
    let (id, side) = if subject.is_sycl {
        ("the last dimension's id", "last")
    } else {
        ("`get_global_id(0)`", "first")
    };
    let others = profile
        .lines
        .iter()
        .flat_map(|it| &it.accesses)
        .filter(|it| it.object.space == Space::Global && it.kind != access.kind);
    let is_transposing = subject.local.get(1).is_some_and(|rows| *rows > 1)
        && others.clone().any(|it| {
            !is_scattered(it) && it.requests == access.requests && it.least == access.least
        });
    let is_narrow =
        subject.local.len() > 1 && subject.local[0] < 8 && subject.local[0] < subject.global[0];
    let (how, cure) = match stride(&access.worst) {
        Some(step) if step == element && bytes < element => (
            format!("{bytes} bytes at a time from elements of {element}"),
            "keep each member in a buffer of its own".to_owned(),
        ),
        _ if is_narrow => (
            format!("in work-groups only {} wide", subject.local[0]),
            format!("make the group's {side} side {WARP} long, or at least 8"),
        ),
        Some(step) if step > bytes => (
            match step.is_multiple_of(element) {
                true => format!("with a stride of {}", words::number((step / element) as usize)),
                false => format!("with a stride of {}", words::count(step as usize, "byte")),
            },
            match is_transposing {
                true => "pass the data through a tile in local memory, so that both reads and writes run along rows".to_owned(),
                false => format!("let work-items that are neighbours in {id} use neighbouring elements"),
            },
        ),
        _ => ("at scattered places".to_owned(), "if the data can be reordered, put what neighbouring work-items need side by side".to_owned()),
    };
    let (cost, least) = cost_and_least(access);
    let verb = if access.kind == Kind::Read { "fetches" } else { "touches" };
    let sentence = format!(
        "{} {how}, so a warp {verb} {cost} sectors where {least} would do; {cure}.",
        doing(profile, line, access)
    );
    Some(Concern {
        sentence,
        focus: Some(Focus::Access(line, access)),
        waste: CYCLES_A_SECTOR * (access.cost - access.least) as f64,
    })
}

pub fn repeated<'a>(profile: &Profile, line: &'a Line, access: &'a Access) -> Option<Concern<'a>> {
    let is_tiled =
        profile.lines.iter().flat_map(|it| &it.accesses).any(|it| it.object.space == Space::Local);
    let warps =
        profile.subject.groups.1 * profile.subject.local.iter().product::<usize>().div_ceil(WARP);
    let is_shared = profile.subject.local.iter().product::<usize>() > WARP;
    (!is_tiled && is_shared && access.reuse >= 8 && access.requests >= 16 * warps as u64).then(|| Concern {
        sentence: format!(
            "{} in a loop, and a work-group reads each element about {} times; read it once, into local memory if several work-items need it, or else into a private variable.",
            doing(profile, line, access),
            words::number(access.reuse as usize)
        ),
        focus: Some(Focus::Access(line, access)),
        // A cache takes much of it.
        waste: access.cost as f64 / 2.0,
    })
}

pub fn contended<'a>(profile: &Profile, line: &'a Line, access: &'a Access) -> Option<Concern<'a>> {
    (access.object.space == Space::Global && access.cost >= 8 * access.requests).then(|| Concern {
        sentence: format!(
            "{} makes {} atomic updates of `{}`, and {} of a warp's lanes take turns at one element; combine them in local memory first, so that each work-group updates an element once.",
            place(profile, line),
            words::number(access.lanes as usize),
            access.object.name,
            mean(access.cost, access.requests)
        ),
        focus: None,
        waste: CYCLES_A_SECTOR * (access.cost - access.least) as f64,
    })
}
