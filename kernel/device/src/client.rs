//! The kernel's side of one worker, which it replaces whenever it has to.

use crate::messages::{Reply, Request};
use crate::{Build, ClFailure, Code, DeviceInfo, Job, Outcome};
use clbook_process::supervisor::own_program;
use clbook_process::{Child, Event, Scratch, describe_exit, frame};
use clbook_report::Stream;
use std::ffi::OsString;
use std::time::Duration;

/// Follows a request while it runs.
pub trait Watch {
    fn print(&mut self, _stream: Stream, _bytes: &[u8]) {}

    /// The kernel is about to run. Its buffers' addresses are known if the job was a check.
    fn starting(&mut self, _addresses: Vec<u64>) {}

    /// Asked many times a second; `false` kills the worker. `cpu_time` tells what the worker has
    /// used since `starting`.
    fn keep_waiting(&mut self, cpu_time: &dyn Fn() -> Duration) -> bool;
}

impl<F: FnMut() -> bool> Watch for F {
    fn keep_waiting(&mut self, _: &dyn Fn() -> Duration) -> bool {
        self()
    }
}

/// Why a request has no answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    Cancelled,
    /// How the worker ended, to follow "it".
    Died(String),
    Refused(ClFailure),
}

pub struct Client {
    environment: Vec<(OsString, OsString)>,
    /// Among the devices of the worker's driver.
    device: Option<usize>,
    child: Option<Child>,
    /// The worker's temporary folder, since a driver that is killed leaves its files behind.
    scratch: Option<Scratch>,
}

impl Client {
    pub(crate) fn new(environment: Vec<(OsString, OsString)>) -> Self {
        Client { environment, device: None, child: None, scratch: None }
    }

    /// Has the device prepared in the background.
    pub(crate) fn open(mut self, device: usize) -> Self {
        self.device = Some(device);
        match &mut self.child {
            Some(child) => child.send(frame::encode(&Request::Open(device))),
            None => self.replace(),
        }
        self
    }

    /// Kills the worker and starts the next one, so that it is ready when needed.
    pub fn replace(&mut self) {
        self.child = None;
        self.child = self.spawn().ok();
    }

    fn spawn(&mut self) -> std::io::Result<Child> {
        let mut command = own_program(crate::worker::SUBCOMMAND);
        command.envs(self.environment.iter().cloned());
        // PoCL and Oclgrind need none, so a full disk must not stop them.
        self.scratch = Scratch::new().ok();
        command.envs(self.scratch.iter().map(|scratch| ("TMPDIR", scratch.path())));
        let mut child = Child::spawn_with_whole_writes(command)?;
        if let Some(device) = self.device {
            child.send(frame::encode(&Request::Open(device)));
        }
        Ok(child)
    }

    pub(crate) fn devices(&mut self, watch: &mut dyn Watch) -> Result<Vec<DeviceInfo>, Stop> {
        match self.call(&Request::Devices, watch)? {
            Reply::Devices(devices) => Ok(devices),
            _ => Err(garbled()),
        }
    }

    pub fn build(&mut self, code: &Code, watch: &mut dyn Watch) -> Result<Build, Stop> {
        match self.call(&Request::Build(code.clone()), watch)? {
            Reply::Built(build) => Ok(build),
            _ => Err(garbled()),
        }
    }

    pub fn run(&mut self, job: Job, watch: &mut dyn Watch) -> Result<Outcome, Stop> {
        match self.call(&Request::Run(job), watch)? {
            Reply::Ran(outcome) => Ok(outcome),
            _ => Err(garbled()),
        }
    }

    /// A worker that dies before the kernel starts may have been dying already, so the next gets a try.
    fn call(&mut self, request: &Request, watch: &mut dyn Watch) -> Result<Reply, Stop> {
        let mut cpu_at_start = None;
        match self.call_once(request, watch, &mut cpu_at_start) {
            Err(Stop::Died(_)) if cpu_at_start.is_none() => {
                self.call_once(request, watch, &mut cpu_at_start)
            }
            answer => answer,
        }
    }

    fn call_once(
        &mut self,
        request: &Request,
        watch: &mut dyn Watch,
        cpu_at_start: &mut Option<Duration>,
    ) -> Result<Reply, Stop> {
        let mut child = match self.child.take().filter(Child::is_alive) {
            Some(child) => child,
            None => self
                .spawn()
                .map_err(|error| Stop::Died(format!("could not be started: {error}")))?,
        };
        // What an idle worker printed belongs to no cell.
        child.drain(&mut |_, _| {});
        child.send(frame::encode(request));
        let answer = answer(&mut child, watch, cpu_at_start);
        self.child = Some(child);
        let sound = match &answer {
            Ok(Reply::Ran(outcome)) => outcome.stray.is_none(),
            Err(Stop::Refused(failure)) => !failure.is_fault(),
            other => other.is_ok(),
        };
        if !sound {
            self.replace();
        }
        answer
    }
}

fn answer(
    child: &mut Child,
    watch: &mut dyn Watch,
    cpu_at_start: &mut Option<Duration>,
) -> Result<Reply, Stop> {
    loop {
        match child.wait(&[], &mut |stream, bytes| watch.print(stream, bytes)) {
            Event::Message(body) => match frame::decode(&body).map_err(|_| garbled())? {
                Reply::Starting(addresses) => {
                    *cpu_at_start = Some(child.cpu_time());
                    watch.starting(addresses);
                    child.send(frame::encode(&()));
                }
                Reply::Refused(failure) => return Err(Stop::Refused(failure)),
                reply => return Ok(reply),
            },
            Event::Exited(status) => return Err(Stop::Died(describe_exit(status))),
            Event::Pending => {}
        }
        if !watch.keep_waiting(&|| {
            cpu_at_start.map_or(Duration::ZERO, |start| child.cpu_time().saturating_sub(start))
        }) {
            return Err(Stop::Cancelled);
        }
    }
}

fn garbled() -> Stop {
    Stop::Died("had its memory overwritten".to_owned())
}
