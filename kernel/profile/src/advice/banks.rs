//! Requests to local memory whose lanes meet in a bank.

use super::{Concern, Focus, cost_and_least, doing, stride};
use crate::{Access, BANKS, Kind, Line, Profile, WORD};
use clbook_simulator::costs::passes;

pub fn conflict<'a>(profile: &Profile, line: &'a Line, access: &'a Access) -> Option<Concern<'a>> {
    let (object, element) = (&access.object, access.object.element_bytes.max(1) as u64);
    if 2 * access.cost < 3 * access.least {
        return None;
    }
    let step = stride(&access.worst).filter(|it| *it > access.worst.bytes as u64);
    let cure = match (padding(profile, access), step) {
        (Some(lengths), _) => format!(
            "pad its rows, as `{}{}`",
            object.name,
            String::from_iter(lengths.iter().map(|it| format!("[{it}]")))
        ),
        // A warp that lies over two rows of a padded tile cannot do better.
        _ if access.cost <= 2 * access.least
            && profile.subject.local.get(1).is_some_and(|it| *it > 1)
            && step.is_none_or(|it| it / element % 2 == 1) =>
        {
            return None;
        }
        (_, Some(step)) if step == element => "keep each member in an array of its own".to_owned(),
        (_, Some(step)) if (step / element).is_multiple_of(16) => {
            format!("make the stride {}, by padding each row with one element", step / element + 1)
        }
        _ => "let neighbouring work-items use neighbouring elements".to_owned(),
    };
    let how = match step {
        Some(step) if step > element && step.is_multiple_of(element) => {
            format!("with a stride of {}", step / element)
        }
        _ => format!("at words that share some of the {BANKS} banks"),
    };
    let (cost, least) = cost_and_least(access);
    let sentence = format!(
        "{} {how}, a bank conflict that takes {cost} passes where {least} would do; {cure}.",
        doing(profile, line, access)
    );
    Some(Concern {
        sentence,
        focus: Some(Focus::Access(line, access)),
        waste: (access.cost - access.least) as f64,
    })
}

/// The array's lengths with the least padding that halves the passes of this access, and lessens those of all.
fn padding(profile: &Profile, access: &Access) -> Option<Vec<usize>> {
    let object = &access.object;
    let [outer @ .., _, row] = &object.lengths[..] else { return None };
    let (row_bytes, element) = ((row * object.element_bytes) as u64, object.element_bytes as u64);
    let padded = |it: &Access, more: usize| {
        let moved =
            it.worst.offsets.iter().flatten().map(|at| at + at / row_bytes * more as u64 * element);
        let mut stretches = Vec::from_iter(moved.map(|at| (at, at + it.worst.bytes as u64)));
        stretches.sort_unstable();
        passes(&stretches).0 * it.requests
    };
    let all = profile
        .lines
        .iter()
        .flat_map(|it| &it.accesses)
        .filter(|it| it.object == *object && it.kind != Kind::Atomic);
    let whole = |more| all.clone().map(|it| padded(it, more)).sum::<u64>();
    let helps = |more: &usize| {
        2 * padded(access, *more) <= padded(access, 0) && 3 * whole(*more) <= 2 * whole(0)
    };
    let more = (1..=2 * WORD).filter(|_| row_bytes > 0).find(helps)?;
    Some([&object.lengths[..=outer.len()], &[row + more]].concat())
}
