//! A traced launch, and the names of its work-groups and work-items.

use clbook_report::words;
use clbook_trace::{Array, Space, Trace};

/// A traced launch, and the part of it to draw.
pub struct Scene<'a> {
    pub trace: &'a Trace,
    pub kernel: &'a str,
    pub global: &'a [usize],
    pub local: &'a [usize],
    pub groups: Vec<usize>,
    /// What else the learner must know to read the picture rightly.
    pub remarks: Vec<String>,
}

impl Scene<'_> {
    pub(super) fn group_size(&self) -> usize {
        self.local.iter().product()
    }

    pub(super) fn group_name(&self, number: usize) -> String {
        match self.global.len() {
            1 => format!("work-group {number}"),
            _ => format!("work-group {number}, at {}", words::id(&self.group_id(number))),
        }
    }

    fn group_id(&self, number: usize) -> Vec<usize> {
        coordinates(
            number,
            std::iter::zip(self.global, self.local).map(|(all, one)| all.div_ceil(*one)),
        )
    }

    /// A work-item's global id: `5`, or `(1, 2)`.
    pub(super) fn item_id(&self, group: usize, item: usize) -> String {
        let (group, item) = (self.group_id(group), coordinates(item, self.local.iter().copied()));
        let id = (0..item.len()).map(|side| group[side] * self.local[side] + item[side]);
        words::id(&id.collect::<Vec<_>>())
    }

    pub(super) fn item_name(&self, group: usize, item: Option<usize>) -> String {
        item.map_or("the group's copy".into(), |n| format!("work-item {}", self.item_id(group, n)))
    }
}

pub fn caption(array: &Array) -> String {
    match array.space {
        Space::Global => array.name.clone(),
        Space::Local => format!("{} (local)", array.name),
    }
}

fn coordinates(mut number: usize, sides: impl Iterator<Item = usize>) -> Vec<usize> {
    let next = |side: usize| {
        let coordinate = number % side;
        number /= side;
        coordinate
    };
    sides.map(next).collect()
}
