//! The variables and memories as they stand.

use super::values::{self, Bytes};
use crate::lanes::Lane;
use crate::machine::Machine;
use crate::module::Result;
use crate::steps::{Array, Pause, Variable};
use crate::{Finding, Role, Space, address};

/// So many elements of an array are given, around the one that was last written.
pub const IN_A_TABLE: usize = 64;
const IN_A_PAUSE: usize = 4096;

impl Machine<'_> {
    pub(super) fn snapshot(&mut self, finding: Option<Finding>) -> Result<Pause> {
        let is_buffer = |(at, it): &(usize, &crate::program::Region)| {
            matches!(it.role, Role::Parameter { memory: Some(_), .. })
                && !self.memory.images.contains_key(at)
        };
        let buffers =
            Vec::from_iter(self.memory.regions.iter().enumerate().filter(is_buffer).map(|it| it.0));
        let buffers = buffers
            .into_iter()
            .map(|region| self.array(region, IN_A_PAUSE))
            .collect::<Result<_>>()?;
        let (locals, it) = (self.locals(IN_A_PAUSE)?, &self.observers.follower);
        Ok(Pause {
            moment: it.moment,
            finding,
            group: self.group.number,
            ids: self.ids(),
            active: it.lanes.iter().map(|lane| *lane as usize).collect(),
            site: it.row.site.clone(),
            variables: (1..=it.row.site.0.len()).rev().map(|depth| self.variables(depth)).collect(),
            locals,
            buffers,
        })
    }

    /// Of several with one name, the one that was declared last.
    fn variables(&self, depth: usize) -> Vec<Variable> {
        let mut all = Vec::<Variable>::new();
        for (index, _, has) in self.observers.follower.declared.iter().filter(|it| it.1 == depth) {
            let region = &self.memory.regions[*index];
            let value = |(lane, has): (usize, &bool)| {
                self.bytes(*index, lane as Lane)
                    .filter(|_| *has)
                    .map(|it| values::spell(&self.memory, &region.shape, it))
            };
            all.retain(|it| it.name != region.name);
            all.push(Variable {
                name: region.name.clone(),
                values: has.iter().enumerate().map(value).collect(),
            });
        }
        all
    }

    /// The module may hold other kernels' too.
    pub(super) fn locals(&mut self, most: usize) -> Result<Vec<Array>> {
        let is_used = |at: usize| {
            self.program.constants.iter().any(|(_, word)| address::region(*word) == Some(at))
        };
        let is_ours = |(at, it): &(usize, &crate::program::Region)| {
            it.space == Space::Local && it.size > 0 && (it.role != Role::Variable || is_used(*at))
        };
        let regions =
            Vec::from_iter(self.memory.regions.iter().enumerate().filter(is_ours).map(|it| it.0));
        regions.into_iter().map(|region| self.array(region, most)).collect()
    }

    fn array(&mut self, region: usize, most: usize) -> Result<Array> {
        let shape = self.memory.regions[region].shape.clone();
        let (lengths, element) = shape.flattened();
        let (count, size) = (lengths.iter().product::<usize>(), element.size.max(1));
        // A group most often works on its own share of a buffer.
        let is_shared_out = self.memory.regions[region].space != Space::Local;
        let share = count as u128 * self.group.number as u128 / self.grid.group_count() as u128;
        let unwritten = if is_shared_out { share as usize } else { 0 };
        let latest =
            self.observers.follower.written.get(&region).map_or(unwritten, |offset| offset / size);
        let first = (latest / most * most).min(count.saturating_sub(most));
        let shown = (first..count.min(first + most)).map(|nth| nth * size);
        self.locate((region, first * size), 0, shown.len() * size)?;
        self.steps += 200 * shown.len() as u64;
        let all = Bytes::of(&self.memory, region, 0);
        let values = shown
            .filter_map(|at| Some(values::spell(&self.memory, element, all?.part(at, size)?)))
            .collect();
        Ok(Array { name: self.memory.regions[region].name.clone(), lengths, first, values })
    }
}
