//! Which work-groups to run when there is no time for all.

use crate::machine::grid::{coordinates, linear};

/// Every group at least once: the corners, the middles of edges and faces, and then ever finer
/// steps between. Neighbours come together, since that is where groups race.
pub fn order(sides: [usize; 3]) -> impl Iterator<Item = usize> {
    let count: usize = sides.iter().product();
    let mut landmarks = Vec::from_iter((0..27).map(|it| coordinates(it, [3; 3])));
    landmarks.sort_by_key(|it| it.iter().filter(|place| **place == 2).count());
    let at = move |mark: [usize; 3]| {
        linear(std::array::from_fn(|side| [0, sides[side] - 1, sides[side] / 2][mark[side]]), sides)
    };
    let bits = count.next_power_of_two().trailing_zeros();
    let spread = (0..count.next_power_of_two())
        .map(move |it| it.reverse_bits().checked_shr(usize::BITS - bits).unwrap_or(0));
    let with_neighbours =
        move |group: usize| [0, 1, sides[0], sides[0] * sides[1]].map(|step| group + step);
    let (corners, others) = (landmarks[..8].to_vec(), landmarks);
    corners
        .into_iter()
        .map(at)
        .chain(others.into_iter().map(at).chain(spread).flat_map(with_neighbours))
        .filter(move |group| *group < count)
}

/// Every group once, so that any first few are spread evenly and in step with no row or period.
pub fn even(count: usize) -> impl Iterator<Item = usize> {
    let shares_a_factor = |step: &usize| {
        std::iter::successors(Some((count, *step)), |(a, b)| {
            a.checked_rem(*b).map(|rest| (*b, rest))
        })
        .last()
        .is_some_and(|it| it.0 > 1)
    };
    let step = ((count as f64 / std::f64::consts::GOLDEN_RATIO) as usize..)
        .find(|it| !shares_a_factor(it))
        .unwrap_or(1);
    (0..count).scan(0, move |group, _| {
        *group = (*group + step) % count;
        Some(*group)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn the_corners_come_first_and_no_group_is_left_out() {
        assert_eq!(BTreeSet::from_iter(order([10, 7, 1]).take(8)), BTreeSet::from([0, 9, 60, 69]));
        for sides in [[1, 1, 1], [13, 1, 1], [5, 4, 3]] {
            assert_eq!(BTreeSet::from_iter(order(sides)).len(), sides.iter().product());
            let count = sides.iter().product();
            assert_eq!(BTreeSet::from_iter(even(count)).len(), count);
        }
    }
}
