//! Running one kernel: buffers up, launch, buffers back.

use super::{Result, Session, during, reply_with};
use crate::messages::Reply;
use crate::{Binding, Code, Job, Memory, Outcome, Purpose};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::event::Event;
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::CL_BLOCKING;
use serde_bytes::ByteBuf;
use std::os::unix::net::UnixStream;
use std::ptr;
use std::time::{Duration, Instant};

/// Read as any type this is an unlikely value, which almost any arithmetic changes.
const GUARD: [u8; 16384] = [0xc5; 16384];
const FEWEST_TIMED_RUNS: usize = 5;
const MOST_TIMED_RUNS: usize = 25;
const TIMING_BUDGET: Duration = Duration::from_secs(1);

pub fn run(session: &mut Session, job: &Job, link: &UnixStream) -> Result<Outcome> {
    let kernel = session.programs.kernel(&session.context, &job.code, &job.kernel)?;
    let allocate = |memory| Allocation::new(&session.context, &session.queue, memory);
    let mut allocations = job.memories.iter().copied().map(allocate).collect::<Result<Vec<_>>>()?;
    for (index, binding) in job.arguments.iter().enumerate() {
        bind(&kernel, index as u32, binding, &allocations)?;
    }
    let addresses = match job.purpose {
        Purpose::Check => addresses(session, &allocations)?,
        _ => Vec::new(),
    };
    // A lost link ends the process through its watchdog.
    let _ = reply_with(link, &Reply::Starting(addresses));
    let queue = &session.queue;
    let launch = || launch(queue, &kernel, &job.global, job.local.as_deref());
    let launched = launch();
    if launched.as_ref().is_err_and(|failure| failure.is_fault()) {
        // After a fault, releasing fails too, and opencl3 panics on that. This worker is finished anyway.
        std::mem::forget((allocations, kernel));
        return launched.map(|_| Outcome::default());
    }
    launched?;
    let mut outcome = Outcome::default();
    for (index, allocation) in allocations.iter().enumerate() {
        let (contents, overrun) = allocation.download(queue)?;
        outcome.contents.push(contents.filter(|_| job.purpose != Purpose::Time));
        outcome.overrun = outcome.overrun.or(overrun.map(|offset| (index, offset)));
    }
    // The first run, above, includes the driver's last stage of compiling, so it is not timed.
    let start = Instant::now();
    let wanted = |runs: usize| {
        runs < if start.elapsed() < TIMING_BUDGET { MOST_TIMED_RUNS } else { FEWEST_TIMED_RUNS }
    };
    while job.purpose == Purpose::Time
        && outcome.overrun.is_none()
        && wanted(outcome.nanoseconds.len())
    {
        allocations.iter_mut().try_for_each(|allocation| allocation.upload(queue))?;
        let event = launch()?;
        let times = event
            .profiling_command_start()
            .and_then(|began| Ok((began, event.profiling_command_end()?)));
        let (began, ended) = times.map_err(during("clGetEventProfilingInfo"))?;
        outcome.nanoseconds.push(ended.saturating_sub(began));
    }
    Ok(outcome)
}

struct Allocation<'a> {
    buffer: Buffer<u8>,
    memory: Memory<'a>,
}

impl<'a> Allocation<'a> {
    fn new(context: &Context, queue: &CommandQueue, memory: Memory<'a>) -> Result<Self> {
        // SAFETY: no host memory is shared.
        let buffer = unsafe {
            Buffer::create(context, CL_MEM_READ_WRITE, Self::size(memory), ptr::null_mut())
        };
        let mut allocation =
            Allocation { buffer: buffer.map_err(during("clCreateBuffer"))?, memory };
        allocation.upload(queue).map(|()| allocation)
    }

    fn size(memory: Memory) -> usize {
        memory.bytes.len() + if memory.guarded { GUARD.len() } else { 0 }
    }

    fn upload(&mut self, queue: &CommandQueue) -> Result<()> {
        let guard = self.memory.guarded.then_some((self.memory.bytes.len(), &GUARD[..]));
        for (offset, bytes) in std::iter::once((0, self.memory.bytes)).chain(guard) {
            // SAFETY: the write blocks, so the bytes outlive it.
            unsafe {
                queue.enqueue_write_buffer(&mut self.buffer, CL_BLOCKING, offset, bytes, &[])
            }
            .map_err(during("clEnqueueWriteBuffer"))?;
        }
        Ok(())
    }

    /// The contents if they changed, and the offset of the first change in the guard zone.
    fn download(&self, queue: &CommandQueue) -> Result<(Option<ByteBuf>, Option<usize>)> {
        let mut bytes = vec![0; Self::size(self.memory)];
        // SAFETY: the read blocks, so the bytes outlive it.
        unsafe { queue.enqueue_read_buffer(&self.buffer, CL_BLOCKING, 0, &mut bytes, &[]) }
            .map_err(during("clEnqueueReadBuffer"))?;
        let overrun = bytes.drain(self.memory.bytes.len()..).position(|byte| byte != GUARD[0]);
        Ok(((bytes != self.memory.bytes).then(|| ByteBuf::from(bytes)), overrun))
    }
}

fn bind(kernel: &Kernel, index: u32, binding: &Binding, allocations: &[Allocation]) -> Result<()> {
    // SAFETY: each size is that of the data beside it, which the driver copies.
    let bound = unsafe {
        match binding {
            Binding::Memory(memory) => kernel.set_arg(index, &allocations[*memory].buffer.get()),
            Binding::Local(size) => kernel.set_arg_local_buffer(index, *size),
            Binding::Value(bytes) => {
                set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast())
                    .map_err(Into::into)
            }
        }
    };
    bound.map_err(during("clSetKernelArg"))
}

fn launch(
    queue: &CommandQueue,
    kernel: &Kernel,
    global: &[usize],
    local: Option<&[usize]>,
) -> Result<Event> {
    let (dimensions, local) = (global.len() as u32, local.map_or(ptr::null(), <[usize]>::as_ptr));
    // SAFETY: the kernel has checked that both sizes have `dimensions` sides. What the device code
    // does is not safe, which is why this is a process of its own.
    let event = unsafe {
        queue.enqueue_nd_range_kernel(
            kernel.get(),
            dimensions,
            ptr::null(),
            global.as_ptr(),
            local,
            &[],
        )
    };
    let event = event.map_err(during("clEnqueueNDRangeKernel"))?;
    match queue.finish().and_then(|()| event.wait()) {
        Ok(()) => Ok(event),
        Err(error) => {
            std::mem::forget(event);
            Err(during("clFinish")(error))
        }
    }
}

/// Asks the device itself where it put each buffer.
fn addresses(session: &mut Session, allocations: &[Allocation]) -> Result<Vec<u64>> {
    let text =
        "kernel void locate(global ulong *out, global char *p) { *out = (ulong)p; }".to_owned();
    let kernel = session.programs.kernel(
        &session.context,
        &Code { text, options: String::new() },
        "locate",
    )?;
    let out = [Allocation::new(
        &session.context,
        &session.queue,
        Memory { bytes: &[0; 8], guarded: false },
    )?];
    bind(&kernel, 0, &Binding::Memory(0), &out)?;
    let locate = |index| {
        bind(&kernel, 1, &Binding::Memory(index), allocations)?;
        launch(&session.queue, &kernel, &[1], None)?;
        let (bytes, _) = out[0].download(&session.queue)?;
        Ok(bytes.and_then(|bytes| bytes.first_chunk().copied()).map_or(0, u64::from_le_bytes))
    };
    (0..allocations.len()).map(locate).collect()
}
