//! The worker process. Its stdin is a socket to the kernel, and its stdout is the device's alone.

mod allocation;
mod built_ins;
mod compiler;
mod images;
mod info;
mod optimisations;
mod programs;
mod quirks;
mod run;

pub use optimisations::driver_settings;

use crate::messages::{Reply, Request};
use crate::remote::Remote;
use crate::{ClFailure, Purpose};
use allocation::Allocation;
use clbook_process::frame;
use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::error_codes::{CL_DEVICE_NOT_FOUND, ClError};
use optimisations::Optimisations;
use programs::Programs;
use std::collections::HashMap;
use std::os::unix::net::UnixStream;
use std::time::Duration;

/// The argument that makes the `clbook` program call [`main`].
pub const SUBCOMMAND: &str = "worker";

const IDLE: Duration = Duration::from_millis(500);

type Result<T> = std::result::Result<T, ClFailure>;

/// For `map_err`: names the call that failed.
fn during<E: Into<ClError>>(call: &str) -> impl Fn(E) -> ClFailure {
    move |error| ClFailure { call: call.to_owned(), number: error.into().0 }
}

struct Session {
    context: Context,
    queue: CommandQueue,
    programs: Programs,
    largest_buffer: usize,
    /// By their slots.
    kept: HashMap<usize, Allocation>,
}

impl Session {
    fn open(index: usize) -> Result<Session> {
        let devices = info::devices()?;
        let (_, device) =
            devices.get(index).ok_or(CL_DEVICE_NOT_FOUND).map_err(during("clGetDeviceIDs"))?;
        let context = Context::from_device(device).map_err(during("clCreateContext"))?;
        #[allow(deprecated, reason = "its successor needs OpenCL 2.0")]
        let queue = CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE);
        let queue = queue.map_err(during("clCreateCommandQueue"))?;
        let largest = Device::new(context.default_device()).max_mem_alloc_size();
        let largest_buffer = largest.map_err(during("clGetDeviceInfo"))? as usize;
        Ok(Session {
            programs: Programs::new(&context),
            context,
            queue,
            largest_buffer,
            kept: HashMap::new(),
        })
    }
}

pub fn main() -> std::io::Result<()> {
    // SAFETY: the next line starts the first thread.
    let optimisations = unsafe { Optimisations::off() };
    clbook_process::keep_spare_memory();
    let link = clbook_process::link_to_parent()?;
    let (mut device, mut session) = (None, Err(during("clCreateContext")(CL_DEVICE_NOT_FOUND)));
    loop {
        let body = frame::read(&link)?;
        let request = frame::decode(&body)?;
        if let Request::Open(index) = request {
            device = Some(index);
        }
        // A GPU that was out of memory a moment ago may open now.
        if let (Err(_), Some(index)) = (&session, device) {
            session = Session::open(index);
        }
        let reply = match (request, &mut session) {
            (Request::Devices, _) => info::describe_all().map(Reply::Devices),
            (Request::Open(_) | Request::Simulate(_), _) => continue,
            (Request::Release, session) => {
                session.iter_mut().for_each(|it| it.kept.clear());
                clbook_process::give_back_memory();
                continue;
            }
            (_, Err(failure)) => Err(failure.clone()),
            (Request::Build(code), Ok(session)) => {
                Ok(Reply::Built(session.programs.build(&session.context, &code)))
            }
            (Request::Fetch { slot, .. }, Ok(session)) => {
                run::fetch(session, slot, Remote(&link)).map(Reply::Ran)
            }
            (Request::Run(job), Ok(session)) => {
                // SAFETY: each request waits for all that it enqueued.
                unsafe { optimisations.specialise(job.purpose == Purpose::Time) };
                run::run(session, &job, Remote(&link)).map(Reply::Ran)
            }
        };
        reply_with(&link, &reply.unwrap_or_else(Reply::Refused))?;
        if clbook_process::stays_quiet(&link, IDLE) {
            clbook_process::give_back_memory();
        }
    }
}

/// Some drivers print through C's stdio, and all that they printed must be out before the reply.
fn reply_with(link: &UnixStream, reply: &Reply) -> std::io::Result<()> {
    // SAFETY: a null stream asks for every stream to be flushed.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    frame::write(link, reply)
}
