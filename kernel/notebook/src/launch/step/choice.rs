//! Which work-group a table is of, and which of its work-items it holds.

use clbook_diagnosis::work_size::total;
use clbook_language::launch::format_size;
use clbook_report::{Code, Diagnostic, Result};
use clbook_simulator::Event;
use std::iter::zip;
use std::ops::Range;

/// A group of up to so many work-items is shown whole. Of a larger one, half as many are.
const MOST_ITEMS: usize = 32;

/// Each as a number, or as coordinates.
#[derive(Clone)]
pub struct Wanted {
    pub group: Option<Vec<usize>>,
    pub item: Option<Vec<usize>>,
}

#[derive(Clone, Copy)]
pub struct Grid<'a> {
    pub global: &'a [usize],
    pub local: &'a [usize],
}

/// By their numbers: the group's in the launch, and the work-item's in the group.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Choice {
    pub group: usize,
    pub item: Option<usize>,
}

fn number(id: &[usize], sides: &[usize]) -> Option<usize> {
    match id {
        [number] => Some(*number).filter(|it| *it < total(sides)),
        _ => (id.len() == sides.len() && zip(id, sides).all(|(at, side)| at < side))
            .then(|| zip(id, sides).rev().fold(0, |number, (at, side)| number * side + at)),
    }
}

/// From that number or from its coordinates.
pub fn group_number(id: &[usize], groups: &[usize]) -> Result<usize> {
    number(id, groups).ok_or_else(|| {
        let (sides, last) = (format_size(groups), total(groups) - 1);
        Diagnostic::error(Code::WorkSize, format!("there is no work-group {}", format_size(id)))
            .help(format!("this launch has {sides}, numbered 0 to {last}"))
    })
}

fn coordinates(number: usize, sides: &[usize]) -> Vec<usize> {
    (0..sides.len()).map(|it| number / total(&sides[..it]) % sides[it]).collect()
}

impl Grid<'_> {
    pub fn groups(&self) -> Vec<usize> {
        zip(self.global, self.local).map(|(all, one)| all.div_ceil(*one)).collect()
    }

    /// A group at the launch's edge may be smaller than the others.
    fn sides(&self, group: usize) -> Vec<usize> {
        zip(coordinates(group, &self.groups()), zip(self.global, self.local))
            .map(|(at, (all, one))| (all - at * one).min(*one))
            .collect()
    }

    fn of_global(&self, id: &[usize]) -> Choice {
        let (group, item): (Vec<_>, Vec<_>) =
            zip(id, self.local).map(|(at, one)| (at / one, at % one)).unzip();
        let group = number(&group, &self.groups()).unwrap_or(0);
        Choice { group, item: number(&item, &self.sides(group)) }
    }

    pub fn of_event(&self, event: &Event) -> Choice {
        let group = number(&event.group[..self.global.len()], &self.groups()).unwrap_or(0);
        event.item.map_or(Choice { group, item: None }, |id| self.of_global(&id))
    }

    pub fn is_shown_whole(&self) -> bool {
        self.global == self.local && total(self.local) <= MOST_ITEMS
    }

    pub fn choose(&self, wanted: &Wanted) -> Result<Choice> {
        let group = wanted.group.as_deref().map_or(Ok(0), |id| group_number(id, &self.groups()))?;
        let Some(id) = wanted.item.as_deref() else { return Ok(Choice { group, item: None }) };
        let sides = self.sides(group);
        if let Some(item) = number(id, &sides) {
            return Ok(Choice { group, item: Some(item) });
        }
        let absent = |place: &str| {
            Diagnostic::error(
                Code::WorkSize,
                format!("{place} has no work-item {}", format_size(id)),
            )
        };
        let within = format!(
            "the work-group has {}, so `item=` goes from 0 to {}",
            format_size(&sides),
            total(&sides) - 1
        );
        match number(id, self.global).map(|it| self.of_global(&coordinates(it, self.global))) {
            Some(choice) if wanted.group.is_none() || choice.group == group => Ok(choice),
            Some(choice) => Err(absent(&format!("work-group {group}")).help(format!(
                "{within}; to have that global id, which is in work-group {}, leave out `group=`",
                choice.group
            ))),
            None => Err(absent("this launch").help(format!(
                "{within}; with no `group=`, it can be a global id up to {}",
                total(self.global) - 1
            ))),
        }
    }

    pub fn shown(&self, choice: Choice) -> Range<usize> {
        let (size, few) = (total(&self.sides(choice.group)), MOST_ITEMS / 2);
        if size <= MOST_ITEMS {
            return 0..size;
        }
        // Further right, the chosen one would be off the screen.
        let first = choice.item.unwrap_or(0).saturating_sub(few / 4).min(size - few);
        first..first + few
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_global_id_beyond_the_first_group_is_found_and_shown() {
        for (global, local) in
            [(&[100][..], &[48][..]), (&[12, 20], &[4, 10]), (&[5, 4, 3], &[2, 3, 2])]
        {
            let grid = Grid { global, local };
            for linear in total(local)..total(global) {
                let choice =
                    grid.choose(&Wanted { group: None, item: Some(vec![linear]) }).unwrap();
                let item = choice.item.unwrap();
                let parts = zip(
                    coordinates(choice.group, &grid.groups()),
                    coordinates(item, &grid.sides(choice.group)),
                );
                let id =
                    Vec::from_iter(zip(parts, local).map(|((group, at), one)| group * one + at));
                assert_eq!(number(&id, global), Some(linear));
                assert!(grid.shown(choice).contains(&item));
            }
            assert!(grid.choose(&Wanted { group: None, item: Some(vec![total(global)]) }).is_err());
        }
    }
}
