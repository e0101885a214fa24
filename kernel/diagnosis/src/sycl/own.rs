//! Leaving of a run only what the learner wrote, under the learner's names.

use super::Run;
use super::steps::{self, captured};
use clbook_device::Origin;
use clbook_simulator::costs::Costs;
use clbook_simulator::steps::Followed;
use clbook_simulator::{Ending, Event, Execution, Fault, Finding, Kind, Object, Role, Site, Space};

fn is_own(file: &str) -> bool {
    file.rsplit('/').next() == Some(Origin::CELL)
}

fn trim(site: &mut Site) {
    site.0.retain(|frame| is_own(&frame.file) && frame.line > 0);
}

/// A stream keeps buffers of its own, and is right to use them as it does.
fn is_of_a_stream(site: &Site) -> bool {
    site.0.iter().any(|frame| frame.file.ends_with("sycl/stream.hpp"))
}

fn trim_or_clear(site: &mut Site) {
    if is_of_a_stream(site) {
        site.0.clear();
    }
    trim(site);
}

pub fn keep_own(run: &Run, execution: &mut Execution) {
    execution.findings.retain_mut(|finding| keep(run, finding));
    if let Ending::Unsupported(_, site) = &mut execution.ending {
        site.iter_mut().for_each(trim);
        site.take_if(|it| it.0.is_empty());
    }
    let record = &mut execution.record;
    record.sites.iter_mut().for_each(trim_or_clear);
    record.accesses.retain(|it| !record.sites[it.site].0.is_empty());
    record.objects.iter_mut().for_each(|it| rename(run, it));
    execution.costs.iter_mut().for_each(|it| keep_costs(run, it));
    if let Some(Followed::Table(table)) = &mut execution.followed {
        steps::keep(run, &mut table.rows);
    }
}

/// The library's own accesses are left with an empty site, so that a profile can say that it omits them.
fn keep_costs(run: &Run, costs: &mut Costs) {
    let is_kept = |site: &mut Site| {
        trim_or_clear(site);
        !site.0.is_empty()
    };
    costs.work.retain_mut(|it| is_kept(&mut it.site));
    costs.branches.retain_mut(|it| is_kept(&mut it.site));
    // A stream writes to each of its own buffers. What it only reads, the learner has given it to print.
    let written =
        costs.accesses.iter().filter(|it| it.kind != Kind::Read && is_of_a_stream(&it.site));
    let of_streams = Vec::from_iter(written.map(|it| it.object.clone()));
    for access in &mut costs.accesses {
        access.site.0.retain(|_| !of_streams.contains(&access.object));
        trim(&mut access.site);
        rename(run, &mut access.object);
        size_elements(&mut access.object, access.worst.bytes);
    }
}

/// No type is known for USM that the kernel reaches only through a pointer in memory.
fn size_elements(object: &mut Object, accessed: usize) {
    if object.element.is_empty() && object.bytes.is_multiple_of(accessed) && accessed > 0 {
        (object.lengths, object.element_bytes) = (vec![object.bytes / accessed], accessed);
    }
}

fn rename(run: &Run, object: &mut Object) {
    // The compiler's own temporaries have names such as `ref.tmp`.
    if object.space == Space::Private
        && object.declared.is_none()
        && matches!(object.role, Role::Variable | Role::Result)
    {
        (object.name, object.role) = (String::new(), Role::Variable);
    }
    object.declared.take_if(|it| !is_own(&it.file));
    if matches!(object.role, Role::Parameter { .. }) {
        let made = run.allocation(object).and_then(|it| run.scene.name_of(it));
        object.name = Some(captured(&object.name))
            .filter(|it| !it.is_empty())
            .or(made)
            .unwrap_or("memory")
            .to_owned();
    }
}

fn keep(run: &Run, Finding { fault, event, .. }: &mut Finding) -> bool {
    let is_streamed = is_of_a_stream(&event.site);
    let is_direct = event.site.0.first().is_some_and(|it| is_own(&it.file));
    trim(&mut event.site);
    let is_seen = |event: &Event| !event.site.0.is_empty();
    if let Fault::OutOfBounds { place, bytes, .. } = fault {
        size_elements(&mut place.object, *bytes);
    }
    match fault {
        Fault::OutOfBounds { place, .. }
        | Fault::BadIndex { array: place, .. }
        | Fault::Misaligned { place, .. } => {
            rename(run, &mut place.object);
            is_seen(event) || run.allocation(&place.object).is_some()
        }
        Fault::BadPointer { source, .. } => {
            *source =
                source.as_deref().map(captured).filter(|it| !it.is_empty()).map(str::to_owned);
            true
        }
        Fault::Race(race) => {
            let is_streamed = race.sides.iter().all(|it| is_of_a_stream(&it.event.site));
            race.sides.iter_mut().for_each(|it| trim(&mut it.event.site));
            race.weak_barrier
                .iter_mut()
                .chain(race.around.iter_mut().map(|it| &mut it.site))
                .for_each(trim);
            rename(run, &mut race.place.object);
            !is_streamed && race.sides.iter().any(|it| is_seen(&it.event))
        }
        Fault::Uninitialized { origin, read } => {
            read.iter_mut().for_each(trim);
            read.take_if(|it| it.0.is_empty());
            rename(run, &mut origin.object);
            let is_passed = matches!(origin.object.role, Role::Parameter { .. });
            is_seen(event)
                || read.is_some()
                || origin.object.declared.is_some()
                || is_passed && run.allocation(&origin.object).is_some()
        }
        Fault::Divergence(it) => {
            it.elsewhere.iter_mut().chain(&mut it.test).for_each(trim);
            is_seen(event)
        }
        Fault::Arithmetic { .. } => is_direct || is_seen(event) && !is_streamed,
        Fault::MissingWait { used } => {
            used.iter_mut().for_each(|(event, _)| trim(&mut event.site));
            is_seen(event)
        }
        Fault::BadLane { .. }
        | Fault::UnevenCopy
        | Fault::Waiting(_)
        | Fault::OutsideImage { .. } => is_seen(event),
        Fault::StreamFull { .. } => true,
        // A kernel's type fixes its dimensions.
        Fault::MissingDimension(_) | Fault::IgnoredDimension(_) => false,
    }
}
