//! Running one kernel: buffers up, launch, buffers back.

use super::allocation::{Allocation, stray};
use super::{Result, Session, during, images, reply_with};
use crate::messages::Reply;
use crate::remote::Remote;
use crate::{Binding, Code, Freshness, Image, Job, Memory, Outcome, Purpose};
use clbook_process::frame;
use clbook_simulator::Contents;
use opencl3::command_queue::CommandQueue;
use opencl3::error_codes::CL_INVALID_MEM_OBJECT;
use opencl3::event::Event;
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::Sampler;
use opencl3::types::cl_mem;

use std::ptr;
use std::time::{Duration, Instant};

const FEWEST_TIMED_RUNS: usize = 5;
const MOST_TIMED_RUNS: usize = 25;
const TIMING_BUDGET: Duration = Duration::from_secs(1);

pub fn run(session: &mut Session, job: &Job, remote: Remote) -> Result<Outcome> {
    let kernel = session.programs.kernel(&session.context, &job.code, &job.kernel)?;
    let allocations = (0..job.memories.len()).map(|index| allocate(session, job, index, remote));
    let allocations = allocations.collect::<Result<Vec<_>>>()?;
    let bound = (0..)
        .zip(&job.arguments)
        .map(|(index, it)| bind(session, &kernel, index, it, &allocations));
    let samplers = bound.collect::<Result<Vec<_>>>()?;
    let tally = job.tally.as_ref().map(|name| Gauge::new(session, &job.code, name)).transpose()?;
    // A lost link ends the process through its watchdog.
    let _ = reply_with(remote.0, &Reply::Starting).and_then(|()| frame::read(remote.0));
    let queue = &session.queue;
    let launch = || launch(queue, &kernel, &job.global, job.local.as_deref());
    let launched = launch();
    if launched.as_ref().is_err_and(|failure| failure.is_fault()) {
        // After a fault, releasing fails too, and opencl3 panics on that. This worker is finished anyway.
        std::mem::forget((allocations, samplers, kernel, tally));
        return launched.map(|_| Outcome::default());
    }
    launched?;
    let count = || tally.as_ref().map(|tally| tally.read(queue)).transpose();
    let mut outcome =
        Outcome { count: count()?, stray: stray(&allocations, queue)?, ..Outcome::default() };
    // Only the changed are reset between timed runs, since a copy also empties the device's caches.
    let (mut changed, mut unchanged, mut is_sound) =
        (Vec::new(), Vec::new(), outcome.stray.is_none());
    for (index, (allocation, memory)) in std::iter::zip(allocations, &job.memories).enumerate() {
        let differs = memory.kept.is_none_or(|it| it.is_sent_back)
            && send_back(&allocation, queue, index, remote)?;
        is_sound &= !(differs && memory.is_read_only);
        match (memory.kept, job.purpose) {
            (Some(kept), _) => drop(session.kept.insert(kept.slot, allocation)),
            (None, Purpose::Time) if differs => {
                changed.push((allocation, remote.whole(index, memory.bytes)))
            }
            (None, Purpose::Time) => unchanged.push(allocation),
            (None, Purpose::Run) => {}
        }
    }
    // The first run, above, includes the driver's last stage of compiling, so it is not timed.
    let start = Instant::now();
    let wanted = |runs: usize| {
        runs < if start.elapsed() < TIMING_BUDGET { MOST_TIMED_RUNS } else { FEWEST_TIMED_RUNS }
    };
    while job.purpose == Purpose::Time && is_sound && wanted(outcome.nanoseconds.len()) {
        for (allocation, bytes) in &mut changed {
            allocation.upload(queue, |offset, into| {
                into.copy_from_slice(&bytes[offset..][..into.len()])
            })?;
        }
        let event = launch()?;
        count()?;
        let times = event
            .profiling_command_start()
            .and_then(|began| Ok((began, event.profiling_command_end()?)));
        let (began, ended) = times.map_err(during("clGetEventProfilingInfo"))?;
        outcome.nanoseconds.push(ended.saturating_sub(began));
    }
    Ok(outcome)
}

pub fn fetch(session: &Session, slot: usize, remote: Remote) -> Result<Outcome> {
    let allocation = session
        .kept
        .get(&slot)
        .ok_or(CL_INVALID_MEM_OBJECT)
        .map_err(during("clEnqueueReadBuffer"))?;
    send_back(allocation, &session.queue, 0, remote).map(|_| Outcome::default())
}

fn allocate(
    session: &mut Session,
    job: &Job,
    index: usize,
    mut remote: Remote,
) -> Result<Allocation> {
    let memory = &job.memories[index];
    let known = memory
        .kept
        .and_then(|it| session.kept.remove(&it.slot))
        .filter(|it| it.size == memory.bytes);
    let mut allocation = match (known, memory.kept.map(|it| it.freshness)) {
        (Some(known), Some(Freshness::Level | Freshness::Ahead)) => return Ok(known),
        // It went with an earlier worker.
        (None, Some(Freshness::Ahead)) => {
            return Err(during("clSetKernelArg")(CL_INVALID_MEM_OBJECT));
        }
        (Some(known), _) => known,
        (None, _) => Allocation::new(session, index, memory, images::of_memory(job, index))?,
    };
    allocation
        .upload(&session.queue, |offset, into| remote.read(index, offset, into))
        .map(|()| allocation)
}

/// Whether it differs from the kernel's copy.
fn send_back(
    allocation: &Allocation,
    queue: &CommandQueue,
    index: usize,
    remote: Remote,
) -> Result<bool> {
    let mut differs = false;
    allocation
        .download(queue, |offset, bytes| differs = remote.give(index, offset, bytes))
        .map(|()| differs)
}

/// A sampler is returned, since it must be kept until the kernel has run.
fn bind(
    session: &Session,
    kernel: &Kernel,
    index: u32,
    binding: &Binding,
    allocations: &[Allocation],
) -> Result<Option<Sampler>> {
    let mut sampler = None;
    // SAFETY: each size is that of the data beside it, which the driver copies.
    let bound = unsafe {
        match binding {
            Binding::Memory(memory) | Binding::Image(Image { memory, .. }) => {
                kernel.set_arg(index, &allocations[*memory].handle())
            }
            // Only the layer sees other addresses than NULL.
            Binding::Address(_) => kernel.set_arg::<cl_mem>(index, &ptr::null_mut()),
            Binding::Local(size) => kernel.set_arg_local_buffer(index, *size),
            Binding::Value(bytes) => {
                set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast())
                    .map_err(Into::into)
            }
            Binding::Sampler(wanted) => kernel
                .set_arg(index, &sampler.insert(images::sampler(&session.context, wanted)?).get()),
        }
    };
    bound.map(|()| sampler).map_err(during("clSetKernelArg"))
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

/// A kernel that answers a question, in the `ulong` that its first parameter points to.
struct Gauge {
    kernel: Kernel,
    answer: [Allocation; 1],
}

impl Gauge {
    fn new(session: &mut Session, code: &Code, name: &str) -> Result<Gauge> {
        let kernel = session.programs.kernel(&session.context, code, name)?;
        let answer = [Allocation::new(session, 0, &Memory::plain(size_of::<u64>()), None)?];
        bind(session, &kernel, 0, &Binding::Memory(0), &answer)?;
        Ok(Gauge { kernel, answer })
    }

    fn read(&self, queue: &CommandQueue) -> Result<u64> {
        launch(queue, &self.kernel, &[1], None)?;
        let mut count = [0; 8];
        self.answer[0].download(queue, |_, bytes| count.copy_from_slice(&bytes))?;
        Ok(u64::from_le_bytes(count))
    }
}
