//! The host's mistakes with USM, which a CPU device forgives.
//!
//! Once a program has USM, each command is run to its end within the call that enqueues it. So
//! between calls no driver is at work, and memory that the host has no business in can be protected.
//! The command still counts as pending until the program itself has waited for it.

mod order;
mod pages;
mod request;

pub use order::Role;
pub use request::Request;

use crate::link;
use clbook_layer_wire::{Access, Actor, Allocation, Fault, Kind, Report, Slip, Touch, UNSET, Usm};
use order::{Command, Order};
use pages::Protection;
use std::collections::{BTreeMap, HashSet, VecDeque};
use std::ops::Range;
use std::sync::{LazyLock, Mutex, MutexGuard};

/// After a buffer or an allocation, so that the usual stray write does the program no harm.
pub const PADDING: usize = 16 << 10;
/// Larger memory is not filled, since that takes time and makes the system provide all of it.
pub const MOST_FILLED: usize = 256 << 20;
/// Each protected allocation costs the system two mappings, of which a process may have 65,530.
const MOST_PROTECTED: usize = 8192;
/// So many freed allocations, of so many bytes in all, are kept so that a late use is noticed.
const MOST_KEPT: (usize, usize) = (256, 64 << 20);
const MOST_SLIPS: usize = 100;

#[derive(Default)]
pub struct Host {
    /// By the address that the program has.
    blocks: BTreeMap<u64, Block>,
    freed: VecDeque<u64>,
    order: Order,
    told: HashSet<(Fault, Access)>,
    /// Commands run in their own time again, and nothing is protected.
    has_stopped: bool,
    /// Why launches can no longer be checked, in words that follow "it uses".
    pub obstacle: Option<String>,
}

pub struct Block {
    pub allocation: Allocation,
    /// It lies in the host's own memory.
    pub is_own: bool,
    context: usize,
    /// The address that the driver gave.
    start: u64,
}

pub fn host() -> MutexGuard<'static, Host> {
    static HOST: LazyLock<Mutex<Host>> = LazyLock::new(Mutex::default);
    crate::lock(&HOST)
}

impl Block {
    fn extent(&self) -> Range<u64> {
        let Allocation { address, bytes, margin, .. } = self.allocation;
        address - margin as u64..address + (bytes + margin) as u64
    }
}

impl Host {
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.blocks.values()
    }

    fn block_at(&self, address: u64) -> Option<&Block> {
        let near = self
            .blocks
            .range(..=address)
            .next_back()
            .into_iter()
            .chain(self.blocks.range(address..).next());
        near.map(|(_, block)| block).find(|block| block.extent().contains(&address))
    }

    /// # Safety
    /// `make` gives 0, or the address of so many new bytes. They are the host's own if `is_own`.
    pub unsafe fn allocate(
        &mut self,
        context: usize,
        usm: Usm,
        bytes: usize,
        alignment: usize,
        is_own: bool,
        make: impl Fn(usize) -> u64,
    ) -> u64 {
        let (page, is_padded) =
            (pages::size(), (1..1 << 46).contains(&bytes) && self.blocks.len() < MOST_PROTECTED);
        let front = page.max(alignment);
        let start = make(if is_padded {
            2 * front + bytes.next_multiple_of(page) + PADDING
        } else {
            bytes
        });
        if start == 0 {
            return 0;
        }
        let (address, margin) = if is_padded {
            ((start + page as u64).next_multiple_of(front as u64), page)
        } else {
            (start, 0)
        };
        if is_own && bytes <= MOST_FILLED {
            // SAFETY: they are new, and USM is aligned for any number.
            unsafe {
                std::slice::from_raw_parts_mut(address as *mut u32, bytes / size_of_val(&UNSET))
                    .fill(UNSET)
            };
        }
        if is_own && is_padded && !self.has_stopped {
            // SAFETY: these whole pages lie inside the padding.
            unsafe {
                pages::guard(address..address + bytes.next_multiple_of(page) as u64, on_touch)
            };
        }
        let allocation =
            Allocation { address, bytes, margin, usm, made: link::calls(None), freed: None };
        self.blocks.insert(address, Block { allocation, is_own, context, start });
        self.protect([address]);
        address
    }

    /// The blocks that the driver is to free now, with their contexts. `None` for a pointer that was
    /// not given out here.
    pub fn free(&mut self, address: u64) -> Option<Vec<(usize, u64)>> {
        let extent = self.blocks.get(&address)?.extent();
        let access = Access { actor: Actor::Free, kind: Kind::Write, calls: link::calls(None) };
        if self.blocks[&address].allocation.freed.is_some() {
            self.slip(Fault::Freed, access, address);
            return Some(Vec::new());
        }
        let all = Touch { kind: Kind::Write, stretches: vec![extent] };
        if let Some((earlier, _)) = self.order.rivals(0, &all).next_back() {
            self.slip(Fault::Unordered(earlier), access.clone(), address);
        }
        // The driver's own call would have waited.
        self.finish(|command| command.clash(&all).is_some());
        self.blocks.entry(address).and_modify(|it| it.allocation.freed = Some(access.calls));
        self.freed.push_back(address);
        self.protect([address]);
        let mut due = Vec::new();
        while self.freed.len() > MOST_KEPT.0
            || self.freed.iter().map(|it| self.blocks[it].allocation.bytes).sum::<usize>()
                > MOST_KEPT.1
        {
            let address = self.freed.pop_front()?;
            pages::release(address);
            due.extend(self.blocks.remove(&address).map(|it| (it.context, it.start)));
        }
        Some(due)
    }

    pub fn release_context(&mut self, context: usize) {
        self.blocks
            .iter()
            .filter(|(_, it)| it.context == context)
            .for_each(|(address, _)| pages::release(*address));
        self.blocks.retain(|_, it| it.context != context || it.allocation.freed.is_none());
        self.freed.retain(|address| self.blocks.contains_key(address));
    }

    /// The program has waited for these, and so for all that they waited for.
    pub fn finish(&mut self, chosen: impl Fn(&Command) -> bool) {
        let done = self.order.finish(chosen);
        for command in &done {
            // SAFETY: the layer has held this event since the command was added.
            unsafe { next!(clReleaseEvent(command.event as opencl_sys::cl_event)) };
        }
        self.protect(done.iter().flat_map(|it| &it.touches).map(|it| it.stretches[0].start));
    }

    pub fn stop_waiting(&mut self) {
        self.finish(|_| true);
        self.blocks.keys().for_each(|address| pages::release(*address));
        self.has_stopped = true;
    }

    pub fn withdraw(&mut self, obstacle: &str) {
        self.stop_waiting();
        self.obstacle.get_or_insert(obstacle.to_owned());
    }

    /// Gives the allocations at these addresses the protection that is due.
    fn protect(&self, addresses: impl IntoIterator<Item = u64>) {
        for block in addresses.into_iter().filter_map(|it| self.block_at(it)) {
            let is_pending = |kind| {
                self.order
                    .touches()
                    .any(|it| it.kind == kind && block.extent().contains(&it.stretches[0].start))
            };
            let protection = match &block.allocation {
                it if it.usm == Usm::Device || it.freed.is_some() || is_pending(Kind::Write) => {
                    Protection::Closed
                }
                _ if is_pending(Kind::Read) => Protection::ReadOnly,
                _ => Protection::Open,
            };
            pages::protect(block.allocation.address, protection);
        }
    }

    fn slip(&mut self, fault: Fault, access: Access, address: u64) {
        if self.told.len() < MOST_SLIPS && self.told.insert((fault.clone(), access.clone())) {
            let allocation = self.block_at(address).map(|it| it.allocation.clone());
            link::tell(&Report::Slip(Slip { fault, access, allocation }));
        }
    }
}

/// The host has touched protected memory, which is open now.
fn on_touch(address: u64, kind: Kind, instruction: Option<u64>) {
    let (mut host, access) =
        (host(), Access { actor: Actor::Host, kind, calls: link::calls(instruction) });
    let byte = address..address + 1;
    let pending = host
        .order
        .rivals(0, &Touch { kind, stretches: vec![byte] })
        .rfind(|(it, _)| it.kind != Kind::Atomic);
    let fault = match host.block_at(address).map(|it| &it.allocation) {
        Some(it) if it.freed.is_some() => Some(Fault::Freed),
        Some(it) if it.usm == Usm::Device => Some(Fault::DeviceMemory),
        _ => pending.map(|(earlier, _)| Fault::Unordered(earlier)),
    };
    if let Some(fault) = fault {
        host.slip(fault, access, address);
    }
}
