//! Running one kernel: buffers up, launch, buffers back.

use super::allocation::Allocation;
use super::{Result, Session, during, images, reply_with};
use crate::messages::Reply;
use crate::{Binding, Code, Image, Job, Memory, Outcome, Purpose, Stray};
use clbook_process::frame;
use opencl3::command_queue::CommandQueue;
use opencl3::event::Event;
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::Sampler;
use std::os::unix::net::UnixStream;
use std::ptr;
use std::time::{Duration, Instant};

const FEWEST_TIMED_RUNS: usize = 5;
const MOST_TIMED_RUNS: usize = 25;
const TIMING_BUDGET: Duration = Duration::from_secs(1);

pub fn run<'a>(session: &mut Session, job: &Job<'a>, link: &UnixStream) -> Result<Outcome> {
    let kernel = session.programs.kernel(&session.context, &job.code, &job.kernel)?;
    let allocate = |(index, memory): (usize, &Memory<'a>)| {
        Allocation::new(session, *memory, images::of_memory(job, index))
    };
    let mut allocations =
        job.memories.iter().enumerate().map(allocate).collect::<Result<Vec<_>>>()?;
    let bound = (0..)
        .zip(&job.arguments)
        .map(|(index, it)| bind(session, &kernel, index, it, &allocations));
    let samplers = bound.collect::<Result<Vec<_>>>()?;
    let tally = job.tally.as_ref().map(|name| Gauge::new(session, &job.code, name)).transpose()?;
    // A lost link ends the process through its watchdog.
    let _ = reply_with(link, &Reply::Starting).and_then(|()| frame::read(link));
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
    let mut outcome = Outcome { count: count()?, ..Outcome::default() };
    let mut strays = Vec::new();
    // Only these are reset between timed runs, since a copy also empties the device's caches.
    let mut changed = Vec::new();
    for (index, allocation) in allocations.iter_mut().enumerate() {
        let (contents, stray) = allocation.download(queue)?;
        changed.extend(contents.is_some().then_some(allocation));
        outcome.contents.push(contents.filter(|_| job.purpose != Purpose::Time));
        strays.extend(stray.map(|offset| Stray { memory: index, offset }));
    }
    // A write beside a buffer says more of its cause than one that landed in another.
    let is_inside =
        |it: &Stray| (0..job.memories[it.memory].bytes.len() as isize).contains(&it.offset);
    outcome.stray = strays.into_iter().min_by_key(is_inside);
    // The first run, above, includes the driver's last stage of compiling, so it is not timed.
    let start = Instant::now();
    let wanted = |runs: usize| {
        runs < if start.elapsed() < TIMING_BUDGET { MOST_TIMED_RUNS } else { FEWEST_TIMED_RUNS }
    };
    while job.purpose == Purpose::Time
        && outcome.stray.is_none()
        && wanted(outcome.nanoseconds.len())
    {
        changed.iter_mut().try_for_each(|allocation| allocation.upload(queue))?;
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
            Binding::Address(_) => unreachable!("only the layer sees addresses"),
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
    answer: [Allocation<'static>; 1],
}

impl Gauge {
    fn new(session: &mut Session, code: &Code, name: &str) -> Result<Gauge> {
        let kernel = session.programs.kernel(&session.context, code, name)?;
        let answer = [Allocation::new(session, Memory::plain(&[0; 8]), None)?];
        bind(session, &kernel, 0, &Binding::Memory(0), &answer)?;
        Ok(Gauge { kernel, answer })
    }

    fn read(&self, queue: &CommandQueue) -> Result<u64> {
        launch(queue, &self.kernel, &[1], None)?;
        let (bytes, _) = self.answer[0].download(queue)?;
        Ok(bytes.and_then(|bytes| bytes.first_chunk().copied()).map_or(0, u64::from_le_bytes))
    }
}
