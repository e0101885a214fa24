//! The shape of a launch, and where each work-item lies in it.

use crate::Launch;
use crate::lanes::{Column, Lane};
use crate::program::Question;

#[derive(Clone, Copy)]
pub struct Grid {
    pub dimensions: usize,
    pub global: [usize; 3],
    local: [usize; 3],
    offset: [usize; 3],
    /// How many work-groups there are along each side.
    pub groups: [usize; 3],
    pub sub_group: usize,
}

#[derive(Default)]
pub struct Group {
    pub number: usize,
    pub id: [usize; 3],
    sides: [usize; 3],
    /// Each lane's local id.
    places: Vec<[u32; 3]>,
}

pub fn coordinates(number: usize, sides: [usize; 3]) -> [usize; 3] {
    [number % sides[0], number / sides[0] % sides[1], number / sides[0] / sides[1]]
}

pub fn linear(at: [usize; 3], sides: [usize; 3]) -> usize {
    (at[2] * sides[1] + at[1]) * sides[0] + at[0]
}

impl Grid {
    pub fn new(launch: &Launch) -> Self {
        let padded =
            |sides: &[usize]| std::array::from_fn(|at| sides.get(at).copied().unwrap_or(1));
        let (global, local): ([usize; 3], [usize; 3]) =
            (padded(&launch.global), padded(&launch.local));
        let groups = std::array::from_fn(|at| global[at].div_ceil(local[at]));
        let (dimensions, sub_group) = (launch.global.len(), launch.sub_group());
        Grid { dimensions, global, local, offset: launch.offset, groups, sub_group }
    }

    pub fn group_count(&self) -> usize {
        self.groups.iter().product()
    }

    fn sides(&self, group: [usize; 3]) -> [usize; 3] {
        std::array::from_fn(|at| self.local[at].min(self.global[at] - group[at] * self.local[at]))
    }

    /// A work-item's global id, and its linear one.
    pub fn item(&self, group: usize, lane: Lane) -> ([usize; 3], u64) {
        let id = coordinates(group, self.groups);
        let place = coordinates(lane as usize, self.sides(id));
        let at: [usize; 3] = std::array::from_fn(|at| id[at] * self.local[at] + place[at]);
        (std::array::from_fn(|side| at[side] + self.offset[side]), linear(at, self.global) as u64)
    }
}

impl Group {
    pub fn move_to(&mut self, grid: &Grid, number: usize) {
        (self.number, self.id) = (number, coordinates(number, grid.groups));
        let sides = grid.sides(self.id);
        if std::mem::replace(&mut self.sides, sides) != sides {
            let places = (0..sides.iter().product())
                .map(|lane| coordinates(lane, sides).map(|it| it as u32));
            self.places = places.collect();
        }
    }

    pub fn size(&self) -> usize {
        self.places.len()
    }

    /// How many work-items a sub-group has.
    pub fn sub_group_size(&self, grid: &Grid, sub_group: usize) -> usize {
        grid.sub_group.min(self.size() - sub_group * grid.sub_group)
    }

    pub fn answer(
        &self,
        grid: &Grid,
        question: Question,
        side: usize,
        lanes: &[Lane],
        out: &Column,
    ) {
        #[inline(always)]
        fn fill(lanes: &[Lane], out: &Column, answer: impl Fn(usize) -> usize) {
            lanes.iter().for_each(|lane| out[*lane as usize].set(answer(*lane as usize) as u64));
        }
        let within = |lane: usize, side: usize| {
            self.id[side] * grid.local[side] + self.places[lane][side] as usize
        };
        let full: usize = grid.local.iter().product();
        let same = match question {
            Question::GlobalId => {
                return fill(lanes, out, |lane| grid.offset[side] + within(lane, side));
            }
            Question::LocalId => return fill(lanes, out, |lane| self.places[lane][side] as usize),
            Question::GlobalLinearId => {
                return fill(lanes, out, |lane| {
                    linear([0, 1, 2].map(|side| within(lane, side)), grid.global)
                });
            }
            Question::LocalLinearId => return fill(lanes, out, |lane| lane),
            Question::SubGroupId => return fill(lanes, out, |lane| lane / grid.sub_group),
            Question::SubGroupLocalId => return fill(lanes, out, |lane| lane % grid.sub_group),
            Question::SubGroupSize => {
                return fill(lanes, out, |lane| self.sub_group_size(grid, lane / grid.sub_group));
            }
            Question::GroupId => self.id[side],
            Question::GlobalSize => grid.global[side],
            Question::LocalSize => self.sides[side],
            Question::EnqueuedLocalSize => grid.local[side],
            Question::Groups => grid.groups[side],
            Question::Offset => grid.offset[side],
            Question::Dimensions => grid.dimensions,
            Question::LargestSubGroup => grid.sub_group,
            Question::SubGroups => self.size().div_ceil(grid.sub_group),
            Question::EnqueuedSubGroups => full.div_ceil(grid.sub_group),
        };
        fill(lanes, out, |_| same);
    }
}
