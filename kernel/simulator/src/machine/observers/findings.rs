//! Keeping one finding for each mistake, however often it is made.

use super::clock::WHOLE_GROUP;
use crate::lanes::Lane;
use crate::machine::{Machine, grid};
use crate::{Event, Fault, Finding, MOST_ITEMS, Relation};
use std::collections::{HashMap, HashSet};

const MOST_FINDINGS: usize = 200;

/// What makes two faults the same mistake. The numbers are steps, unless they are named.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Stray { step: usize, region: Option<usize> },
    Misaligned(usize),
    Race { first: usize, second: usize, region: usize, relation: Relation, is_equal: bool },
    Unset { region: usize, read: usize },
    Loop { index: usize },
    Other(usize),
}

#[derive(Default)]
pub struct Findings {
    places: HashMap<Key, usize>,
    all: Vec<(Key, Finding, HashSet<u64>)>,
    /// The same mistake tends to come many times in a row.
    latest: Option<(Key, usize)>,
}

impl Findings {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn nth(&self, nth: usize) -> Option<&Finding> {
        self.all.get(nth).map(|it| &it.1)
    }

    pub fn take(&mut self) -> impl Iterator<Item = (Key, Finding)> + use<> {
        std::mem::take(&mut self.all).into_iter().map(|(key, mut finding, items)| {
            finding.items.extend(items);
            finding.items.sort_unstable();
            (key, finding)
        })
    }
}

impl Machine<'_> {
    pub(super) fn event(&self, step: usize, group: usize, lane: Lane) -> Event {
        Event {
            site: self.program.site_of(step),
            group: grid::coordinates(group, self.grid.groups),
            item: (lane != WHOLE_GROUP).then(|| self.grid.item(group, lane).0),
        }
    }

    /// A fault of one of the running group's work-items, at the running step.
    pub(super) fn report(&mut self, key: Key, lane: Lane, fault: impl FnOnce(&Self) -> Fault) {
        let group = self.group.number;
        self.report_of(key, &[(group, lane)], |machine| {
            (fault(machine), machine.event(machine.now, group, lane))
        });
    }

    /// `items` are each a group and a lane. `first` is asked only for a mistake that is new.
    pub(super) fn report_of(
        &mut self,
        key: Key,
        items: &[(usize, Lane)],
        first: impl FnOnce(&Self) -> (Fault, Event),
    ) {
        self.steps += 120 * items.len() as u64;
        let findings = &self.observers.findings;
        let latest = findings.latest.filter(|(known, _)| *known == key).map(|(_, place)| place);
        let place = match latest.or_else(|| findings.places.get(&key).copied()) {
            Some(place) => place,
            None if findings.all.len() >= MOST_FINDINGS => return,
            None => {
                let ((fault, event), findings) = (first(self), &mut self.observers.findings);
                findings.all.push((
                    key,
                    Finding { fault, event, items: Vec::new() },
                    HashSet::new(),
                ));
                *findings.places.entry(key).or_insert(findings.all.len() - 1)
            }
        };
        self.observers.findings.latest = Some((key, place));
        let known = &mut self.observers.findings.all[place].2;
        for &(group, lane) in items.iter().filter(|(_, lane)| *lane != WHOLE_GROUP) {
            if known.len() < MOST_ITEMS {
                known.insert(self.grid.item(group, lane).1);
            }
        }
    }
}
