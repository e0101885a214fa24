//! Which accesses race: they share a byte, nothing orders them, and they are not both reads or
//! both atomic.

use crate::{Access, Kind, Space, Trace};

/// No access to an array begins or ends inside one of its grains.
fn grains(trace: &Trace) -> Vec<i64> {
    let mut grains = vec![0; trace.arrays.len()];
    for access in &trace.accesses {
        let grain = &mut grains[access.array];
        *grain = gcd(gcd(*grain, access.bytes.start.abs()), access.bytes.end.abs());
    }
    grains
}

/// How many grains the accesses cover, which is the work of marking them.
pub fn pieces(trace: &Trace) -> i64 {
    let (grains, inside) =
        (grains(trace), trace.accesses.iter().filter(|it| !trace.is_outside(it)));
    inside.map(|it| (it.bytes.end - it.bytes.start) / grains[it.array]).sum()
}

pub fn mark(trace: &mut Trace, arrays: &[usize]) {
    let (grains, mut touches) = (grains(trace), Vec::new());
    for (index, access) in trace.accesses.iter().enumerate() {
        if access.item.is_some() && arrays.contains(&access.array) && !trace.is_outside(access) {
            let owner = (trace.arrays[access.array].space == Space::Local).then_some(access.group);
            let starts = access.bytes.clone().step_by(grains[access.array] as usize);
            touches.extend(starts.map(|start| ((access.array, owner, start), index)));
        }
    }
    touches.sort_unstable();
    for grain in touches.chunk_by(|a, b| a.0 == b.0).filter(|grain| grain.len() > 1) {
        let indices: Vec<usize> = grain.iter().map(|(_, index)| *index).collect();
        let periods = indices.chunk_by(|&a, &b| {
            let [a, b] = [a, b].map(|index| &trace.accesses[index]);
            (a.group, a.fences) == (b.group, b.fences)
        });
        for period in periods.collect::<Vec<_>>() {
            pair_up(&mut trace.accesses, period, |access| access.item);
        }
        // No barrier orders two work-groups.
        pair_up(&mut trace.accesses, &indices, |access| Some(access.group));
    }
}

/// Gives each of these accesses a rival with another `maker`, if it has one.
fn pair_up(accesses: &mut [Access], among: &[usize], maker: fn(&Access) -> Option<usize>) {
    // Of two accesses with different makers, at least one differs from any third.
    let samples = [Kind::Write, Kind::Atomic, Kind::Read].into_iter().flat_map(|kind| {
        let mut of_kind = among.iter().copied().filter(|&index| accesses[index].kind == kind);
        let first = of_kind.next();
        let differs = |&other: &usize| {
            first.is_some_and(|first| maker(&accesses[first]) != maker(&accesses[other]))
        };
        first.into_iter().chain(of_kind.find(differs))
    });
    let samples: Vec<usize> = samples.collect();
    for &index in among {
        let access = &accesses[index];
        let races = |&other: &usize| {
            let other = &accesses[other];
            maker(other) != maker(access)
                && (other.kind != access.kind || other.kind == Kind::Write)
        };
        accesses[index].rival = access.rival.or(samples.iter().copied().find(races));
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
