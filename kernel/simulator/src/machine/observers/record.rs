//! Writing down each access to the launch's memories and to local memory, for a picture.

use super::clock::{WHOLE_GROUP, fences};
use crate::lanes::Lane;
use crate::machine::Machine;
use crate::module::Result;
use crate::{Ending, Kind, Record, Recorded, Role, Space};
use std::collections::HashMap;

#[derive(Default)]
pub struct Recorder {
    pub record: Record,
    /// From regions and steps to their places in the record.
    objects: HashMap<usize, usize>,
    sites: HashMap<usize, usize>,
    /// Of local and of global memory, in the running group.
    fences: [usize; 2],
}

impl Machine<'_> {
    pub(super) fn record_group(&mut self) {
        if self.launch.recording.is_some() {
            self.observers.record.record.groups.push((self.group.number, 0));
            self.observers.record.fences = [0; 2];
        }
    }

    pub fn record_barrier(&mut self, semantics: u32) {
        let recorder = &mut self.observers.record;
        if let Some((_, barriers)) = recorder.record.groups.last_mut() {
            *barriers += 1;
            std::iter::zip(&mut recorder.fences, fences(semantics))
                .for_each(|(count, is_fenced)| *count += usize::from(is_fenced));
        }
    }

    pub(super) fn record(
        &mut self,
        region: usize,
        offset: i64,
        kind: Kind,
        bytes: usize,
        lane: Lane,
    ) -> Result<()> {
        let (Recorder { record, objects, sites, fences }, it) =
            (&mut self.observers.record, &self.memory.regions[region]);
        let is_local = it.space == Space::Local;
        let is_shown = is_local
            || matches!(it.role, Role::Parameter { memory: Some(_), .. })
                && !self.memory.images.contains_key(&region);
        let (Some(recording), Some(&(group, barriers)), true) =
            (self.launch.recording, record.groups.last(), is_shown)
        else {
            return Ok(());
        };
        let object = *objects.entry(region).or_insert_with(|| {
            record.objects.push(self.memory.object(region));
            record.objects.len() - 1
        });
        let site = *sites.entry(self.now).or_insert_with(|| {
            record.sites.push(self.program.site_of(self.now));
            record.sites.len() - 1
        });
        let (item, fences) =
            ((lane != WHOLE_GROUP).then_some(lane as usize), fences[usize::from(!is_local)]);
        record.accesses.push(Recorded {
            kind,
            object,
            site,
            offset,
            bytes,
            group,
            item,
            barriers,
            fences,
        });
        if record.accesses.len() > recording.most_accesses {
            Err(Ending::RecordFull)
        } else {
            Ok(())
        }
    }
}
