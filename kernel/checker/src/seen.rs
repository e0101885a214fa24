//! Between a launch as the layer saw it and as the simulator takes it.

use clbook_device::{image_with, sampler_with};
use clbook_simulator::{Argument, Execution, Footprint, Kind, Launch, Mapping, SUB_GROUP};
use clbook_watcher::wire::{self, Allocation, Touch};

/// Where a launch leaves the size of its groups to the driver.
const USUAL_GROUP: usize = 128;

/// The launch's own, or one that a driver might choose. The last group of a side may be smaller.
pub fn group_of(seen: &wire::Launch) -> Vec<usize> {
    let mut room = USUAL_GROUP;
    let side = |all: &usize| {
        let side = room.min(*all);
        room /= side;
        side
    };
    seen.local.clone().unwrap_or_else(|| seen.global.iter().map(side).collect())
}

/// An error is in words that follow "it uses".
pub fn simulated(seen: &wire::Launch, local: Vec<usize>) -> Result<Launch, String> {
    let argument = |it: &wire::Argument| {
        Ok(match it {
            wire::Argument::Buffer(memory) => Argument::Memory(*memory),
            wire::Argument::Image { buffer, sides, format } => Argument::Image(
                image_with(*buffer, *sides, *format).ok_or("an image of such a format")?,
            ),
            wire::Argument::Sampler(constants) => {
                Argument::Sampler(sampler_with(*constants).ok_or("such a sampler")?)
            }
            wire::Argument::Local(bytes) => Argument::Local(*bytes),
            wire::Argument::Address(address) => Argument::Address(*address),
            wire::Argument::Value(bytes) => Argument::Value(bytes.clone()),
        })
    };
    if let Some(size) = seen.sub_group.filter(|size| !SUB_GROUP.is_multiple_of(*size)) {
        return Err(format!("sub-groups of {size}"));
    }
    let mapping = |(memory, it): (usize, &Allocation)| Mapping {
        memory,
        address: it.address,
        bytes: it.bytes,
        margin: it.margin / 2,
    };
    let sizes = seen.allocations.iter().map(|it| if it.freed.is_some() { 0 } else { it.bytes });
    Ok(Launch {
        global: seen.global.clone(),
        local,
        offset: seen.offset,
        arguments: seen.arguments.iter().map(argument).collect::<Result<_, &str>>()?,
        memories: seen.buffers.iter().copied().chain(sizes).collect(),
        sub_group: seen.sub_group,
        mappings: (seen.buffers.len()..).zip(&seen.allocations).map(mapping).collect(),
        unset: Some(wire::UNSET),
        ..Launch::default()
    })
}

pub fn touches(seen: &wire::Launch, execution: &Execution) -> Vec<Touch> {
    let touch = |Footprint { memory, kind, stretches }: &Footprint| {
        let start = seen.allocations.get(memory.checked_sub(seen.buffers.len())?)?.address;
        let kind = match kind {
            Kind::Read => wire::Kind::Read,
            Kind::Write => wire::Kind::Write,
            Kind::Atomic => wire::Kind::Atomic,
        };
        Some(Touch {
            kind,
            stretches: stretches
                .iter()
                .map(|it| start + it.start as u64..start + it.end as u64)
                .collect(),
        })
    };
    execution.footprints.iter().filter_map(touch).collect()
}
