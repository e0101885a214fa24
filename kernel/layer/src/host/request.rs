//! A command on its way to the driver.

use super::order::{Command, Role};
use super::{Host, host, pages};
use crate::driver::{give, list, one};
use crate::link;
use clbook_layer_wire::{Access, Actor, Calls, Fault, Kind, Touch};
use opencl_sys::*;

pub struct Request<'a> {
    pub queue: cl_command_queue,
    pub waits: &'a [cl_event],
    /// Where the program wants the command's event, or null.
    pub event: *mut cl_event,
    pub role: Role,
    pub blocks: bool,
    pub actor: Actor,
    pub touches: Vec<Touch>,
}

impl Request<'_> {
    /// # Safety
    /// The arguments are as OpenCL asks of any command, and stay so until this one has run.
    pub unsafe fn new(
        queue: cl_command_queue,
        count: cl_uint,
        waits: *const cl_event,
        event: *mut cl_event,
    ) -> Self {
        // SAFETY: the caller vouches for it.
        let waits = unsafe { list(waits, count as usize) };
        Request {
            queue,
            waits,
            event,
            role: Role::Work,
            blocks: false,
            actor: Actor::Kernel,
            touches: Vec::new(),
        }
    }

    pub fn blocking(self, blocks: cl_bool) -> Self {
        Request { blocks: blocks != CL_FALSE, ..self }
    }

    pub fn moving(self, actor: Actor, size: usize, ends: &[(Kind, u64)]) -> Self {
        let touch = |&(kind, start): &(Kind, u64)| {
            let bytes = start..start.saturating_add(size as u64);
            Touch { kind, stretches: vec![bytes] }
        };
        Request { actor, touches: ends.iter().filter(|_| size > 0).map(touch).collect(), ..self }
    }

    pub fn run(self, enqueue: impl FnOnce(*mut cl_event) -> cl_int) -> cl_int {
        let touches = self.touches.clone();
        self.launch(|_, _| Some(touches), enqueue)
    }

    /// `check` tells what the command touches, or `None` if it must not be waited for.
    pub fn launch(
        mut self,
        check: impl FnOnce(&Host, &Calls) -> Option<Vec<Touch>>,
        enqueue: impl FnOnce(*mut cl_event) -> cl_int,
    ) -> cl_int {
        let (mut host, calls) = (host(), link::calls(None));
        pages::begin_command();
        match check(&host, &calls) {
            Some(touches) => self.touches = touches,
            None => host.withdraw("a kernel that waits for the host"),
        }
        if host.has_stopped || host.blocks.is_empty() {
            pages::end_command();
            drop(host);
            return enqueue(self.event);
        }
        let (status, touched) = (
            self.complete(&mut host, calls, enqueue),
            self.touches.iter().map(|it| it.stretches[0].start),
        );
        host.protect(pages::end_command().into_iter().chain(touched));
        status
    }

    fn complete(
        &self,
        host: &mut Host,
        calls: Calls,
        enqueue: impl FnOnce(*mut cl_event) -> cl_int,
    ) -> cl_int {
        // SAFETY: it only asks.
        let properties = unsafe {
            one::<cl_bitfield>(ask!(clGetCommandQueueInfo(self.queue, CL_QUEUE_PROPERTIES)))
        };
        let is_in_order = properties.unwrap_or(0) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0;
        let (queue, waits) =
            (self.queue as usize, Vec::from_iter(self.waits.iter().map(|it| *it as usize)));
        if let Some(oldest) = host.order.crowding() {
            host.finish(|it| it.event == oldest);
        }
        let after = host.order.before(queue, is_in_order, self.role, &waits);
        for touch in &self.touches {
            let access = Access { actor: self.actor, kind: touch.kind, calls: calls.clone() };
            if let Some((fault, address)) = self.fault(host, touch, after) {
                host.slip(fault, access, address);
            }
            // This saves the driver's threads a fault, which would count in the command's time.
            host.block_at(touch.stretches[0].start)
                .inspect(|it| pages::protect(it.allocation.address, pages::Protection::Open));
        }
        let mut event = std::ptr::null_mut();
        let status = enqueue(&mut event);
        if status != CL_SUCCESS {
            return status;
        }
        // SAFETY: the event is new. The layer keeps it, so that no other gets its handle meanwhile.
        unsafe {
            next!(clWaitForEvents(1, &event));
            if !self.event.is_null() {
                next!(clRetainEvent(event));
                give(self.event, event);
            }
        }
        let (event, touches) = (event as usize, self.touches.clone());
        host.order.add(
            Command { queue, event, role: self.role, actor: self.actor, calls, touches },
            after,
        );
        host.finish(|it| self.blocks && it.event == event);
        CL_SUCCESS
    }

    /// With an address at which it happens. The simulator finds where a kernel strays.
    fn fault(&self, host: &Host, touch: &Touch, after: u128) -> Option<(Fault, u64)> {
        let bytes = &touch.stretches[0];
        let target = host
            .block_at(bytes.start)
            .map(|it| &it.allocation)
            .filter(|_| self.actor != Actor::Kernel);
        let stray = target.and_then(|it| {
            let from_start = |address: u64| address.wrapping_sub(it.address) as i64;
            let is_outside = bytes.start < it.address || bytes.end > it.address + it.bytes as u64;
            let overrun =
                is_outside.then(|| Fault::Overrun(from_start(bytes.start)..from_start(bytes.end)));
            it.freed.as_ref().map(|_| Fault::Freed).or(overrun)
        });
        let unordered = || {
            host.order
                .rivals(after, touch)
                .next_back()
                .map(|(earlier, at)| (Fault::Unordered(earlier), at))
        };
        stray.map(|fault| (fault, bytes.start)).or_else(unordered)
    }
}
