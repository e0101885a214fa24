//! What a work-group did between two barriers.

use clbook_trace::{Access, Array, Kind, Trace};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// One access is followed for at most so many elements more than its array has.
const MOST_OUTSIDE: usize = 4096;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    /// Indexed by [`Kind`].
    pub kinds: [bool; 3],
    pub races: bool,
}

/// By element.
pub type Marks = BTreeMap<i64, Mark>;

pub struct Step {
    pub group: usize,
    /// How many barriers came before it.
    pub number: usize,
    /// By work-item, then array. `None` is a copy that the group makes as one.
    pub marks: BTreeMap<Option<usize>, BTreeMap<usize, Marks>>,
    pub faulty_items: BTreeSet<Option<usize>>,
    pub faulty_arrays: BTreeSet<usize>,
}

/// An element's row and column.
pub fn position(array: &Array, index: i64) -> (i64, i64) {
    array.columns.map_or((0, index), |n| (index.div_euclid(n as i64), index.rem_euclid(n as i64)))
}

/// From the least to the greatest.
pub fn span(values: impl IntoIterator<Item = i64>) -> Range<i64> {
    let each = values.into_iter().map(|it| it..it + 1);
    each.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
}

impl Mark {
    pub fn add(&mut self, other: Mark) {
        self.kinds = std::array::from_fn(|kind| self.kinds[kind] || other.kinds[kind]);
        self.races |= other.races;
    }
}

impl Step {
    pub fn new(trace: &Trace, accesses: &[&Access]) -> Step {
        let mut marks: BTreeMap<_, BTreeMap<_, Marks>> = BTreeMap::new();
        for access in accesses {
            let of_array = marks.entry(access.item).or_default().entry(access.array).or_default();
            let kinds = [Kind::Read, Kind::Write, Kind::Atomic].map(|it| it == access.kind);
            let most = trace.arrays[access.array].length + MOST_OUTSIDE;
            for index in trace.elements(access).take(most) {
                of_array
                    .entry(index)
                    .or_default()
                    .add(Mark { kinds, races: access.rival.is_some() });
            }
        }
        let faulty = || accesses.iter().filter(|access| trace.is_faulty(access));
        Step {
            group: accesses[0].group,
            number: accesses[0].step,
            marks,
            faulty_items: faulty().map(|access| access.item).collect(),
            faulty_arrays: faulty().map(|access| access.array).collect(),
        }
    }

    pub fn arrays(&self) -> BTreeSet<usize> {
        self.marks.values().flat_map(BTreeMap::keys).copied().collect()
    }

    /// From the first work-item that touches anything to the last.
    pub fn items(&self) -> Range<i64> {
        span(self.marks.keys().flatten().map(|&item| item as i64))
    }

    pub fn of(&self, item: Option<usize>, array: usize) -> Option<&Marks> {
        self.marks.get(&item)?.get(&array)
    }

    /// Each work-item's marks on an array, with their elements.
    pub fn on(&self, array: usize) -> impl Iterator<Item = (Option<usize>, i64, Mark)> {
        self.marks.iter().flat_map(move |(&item, arrays)| {
            arrays.get(&array).into_iter().flatten().map(move |(&at, &mark)| (item, at, mark))
        })
    }

    /// The rows and the columns between which an array is touched. What lies outside it is ignored.
    pub fn reach(&self, number: usize, array: &Array) -> (Range<i64>, Range<i64>) {
        let inside =
            || self.on(number).filter(|it| array.holds(it.1)).map(|it| position(array, it.1));
        (span(inside().map(|it| it.0)), span(inside().map(|it| it.1)))
    }

    /// The distance from a work-item's elements to those of the next along the first dimension, if
    /// it is always the same. The group is `width` work-items wide.
    pub fn stride(&self, array: usize, width: usize) -> Option<i64> {
        let items = self.marks.keys().flatten().filter(|&item| (item + 1) % width > 0);
        let pairs = items.filter_map(|&n| self.of(Some(n), array).zip(self.of(Some(n + 1), array)));
        let mut distances = BTreeSet::new();
        for (this, next) in pairs {
            distances
                .extend(std::iter::zip(this.keys(), next.keys()).map(|(a, b)| b.wrapping_sub(*a)));
            if this.len() != next.len() || distances.len() > 1 {
                return None;
            }
        }
        distances.pop_first()
    }
}

/// The places of `count` things, the most telling first: a fault, both ends, a few more faults, and
/// then the rest in order.
pub fn ranked(count: usize, most: usize, is_faulty: impl Fn(usize) -> bool) -> Vec<usize> {
    let faulty =
        Vec::from_iter((0..count).filter(|&place| is_faulty(place)).take(most.div_ceil(2)));
    let ends = (0..count).take(1).chain((0..count).next_back());
    let (all, mut seen) = (faulty.first().copied().into_iter().chain(ends), BTreeSet::new());
    all.chain(faulty).chain(0..count).filter(|&place| seen.insert(place)).take(most).collect()
}
