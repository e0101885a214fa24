//! The kernel's side of one worker, which it replaces whenever it has to.

use crate::exchange::Exchange;
use crate::messages::{Reply, Request};
use crate::{Build, ClFailure, Code, DeviceInfo, Job, Outcome, Simulation, simulated};
use clbook_process::supervisor::own_program;
use clbook_process::{Child, Event, Scratch, describe_exit, frame};
use clbook_report::Stream;
use clbook_simulator::{Contents, Execution};
use std::ffi::OsString;

const NO_MEMORIES: [&[u8]; 0] = [];

/// Follows a request while it runs.
pub trait Watch {
    fn print(&mut self, _stream: Stream, _bytes: &[u8]) {}

    /// Asked many times a second; `false` kills the worker.
    fn keep_waiting(&mut self) -> bool;
}

impl<F: FnMut() -> bool> Watch for F {
    fn keep_waiting(&mut self) -> bool {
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
    subcommand: &'static str,
    environment: Vec<(OsString, OsString)>,
    /// Among the devices of the worker's driver.
    device: Option<usize>,
    child: Option<Child>,
    /// The worker's temporary folder, since a driver that is killed leaves its files behind.
    scratch: Option<Scratch>,
}

impl Client {
    pub(crate) fn new(environment: Vec<(OsString, OsString)>) -> Self {
        Client {
            subcommand: crate::worker::SUBCOMMAND,
            environment,
            device: None,
            child: None,
            scratch: None,
        }
    }

    pub(crate) fn of_simulator(role: usize) -> Self {
        Client { subcommand: simulated::SUBCOMMAND, ..Client::new(Vec::new()) }.open(role)
    }

    /// `None` if there is no front end.
    pub fn of_checker() -> Option<Self> {
        clbook_front_end::Pair::find().map(|_| Client::of_simulator(simulated::CHECKER))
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
        let mut command = own_program(self.subcommand);
        command.envs(clbook_system::driver_environment()).envs(self.environment.iter().cloned());
        // PoCL and the simulator need none, so a full disk must not stop them.
        self.scratch = Scratch::new().ok();
        command.envs(self.scratch.iter().map(|scratch| ("TMPDIR", scratch.path())));
        let mut child = Child::spawn_with_whole_writes(command)?;
        if let Some(device) = self.device {
            child.send(frame::encode(&Request::Open(device)));
        }
        Ok(child)
    }

    pub(crate) fn devices(&mut self, watch: &mut dyn Watch) -> Result<Vec<DeviceInfo>, Stop> {
        match self.call(&Request::Devices, &mut NO_MEMORIES.as_slice(), watch)? {
            Reply::Devices(devices) => Ok(devices),
            _ => Err(garbled()),
        }
    }

    pub fn build(&mut self, code: &Code, watch: &mut dyn Watch) -> Result<Build, Stop> {
        match self.call(&Request::Build(code.clone()), &mut NO_MEMORIES.as_slice(), watch)? {
            Reply::Built(build) => Ok(build),
            _ => Err(garbled()),
        }
    }

    pub fn run(
        &mut self,
        job: Job,
        memories: &[&[u8]],
        watch: &mut dyn Watch,
    ) -> Result<Outcome, Stop> {
        self.outcome(&Request::Run(job), memories, watch)
    }

    /// The contents of a memory that was kept, if they differ from `known`.
    pub fn fetch(
        &mut self,
        slot: usize,
        known: &[u8],
        watch: &mut dyn Watch,
    ) -> Result<Option<Vec<u8>>, Stop> {
        let outcome =
            self.outcome(&Request::Fetch { slot, bytes: known.len() }, &[known], watch)?;
        Ok(outcome.contents.into_iter().flatten().next().map(|it| it.into_vec()))
    }

    /// Frees the memories that were kept.
    pub fn release(&mut self) {
        self.child.iter_mut().for_each(|child| child.send(frame::encode(&Request::Release)));
    }

    fn outcome(
        &mut self,
        request: &Request,
        mut memories: &[&[u8]],
        watch: &mut dyn Watch,
    ) -> Result<Outcome, Stop> {
        match self.call(request, &mut memories, watch)? {
            Reply::Ran(outcome) => Ok(outcome),
            _ => Err(garbled()),
        }
    }

    pub fn simulate(
        &mut self,
        simulation: Simulation,
        memories: &mut dyn Contents,
        watch: &mut dyn Watch,
    ) -> Result<Execution, Stop> {
        match self.call(&Request::Simulate(simulation), memories, watch)? {
            Reply::Simulated(execution) => Ok(*execution),
            _ => Err(garbled()),
        }
    }

    /// A worker that dies before the kernel starts may have been dying already, so the next gets a try.
    fn call(
        &mut self,
        request: &Request,
        memories: &mut dyn Contents,
        watch: &mut dyn Watch,
    ) -> Result<Reply, Stop> {
        let mut exchange = Exchange::new(request, memories);
        match self.call_once(&mut exchange, watch) {
            Err(Stop::Died(_)) if !exchange.has_started => self.call_once(&mut exchange, watch),
            answer => answer,
        }
    }

    fn call_once(&mut self, exchange: &mut Exchange, watch: &mut dyn Watch) -> Result<Reply, Stop> {
        let mut child = match self.child.take().filter(Child::is_alive) {
            Some(child) => child,
            None => self
                .spawn()
                .map_err(|error| Stop::Died(format!("could not be started: {error}")))?,
        };
        // What an idle worker printed belongs to no cell.
        child.drain(&mut |_, _| {});
        child.send(frame::encode(exchange.request));
        let answer = answer(&mut child, exchange, watch);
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
    exchange: &mut Exchange,
    watch: &mut dyn Watch,
) -> Result<Reply, Stop> {
    loop {
        match child.wait(&[], &mut |stream, bytes| watch.print(stream, bytes)) {
            Event::Message(body) => match frame::decode(&body).map_err(|_| garbled())? {
                question @ (Reply::Starting | Reply::Wants { .. } | Reply::Has { .. }) => {
                    child.send(exchange.answer(question).ok_or_else(garbled)?)
                }
                Reply::Ran(mut outcome) => {
                    exchange.complete(&mut outcome);
                    return Ok(Reply::Ran(outcome));
                }
                Reply::Refused(failure) => return Err(Stop::Refused(failure)),
                reply => return Ok(reply),
            },
            Event::Exited(status) => return Err(Stop::Died(describe_exit(status))),
            Event::Pending => {}
        }
        if !watch.keep_waiting() {
            return Err(Stop::Cancelled);
        }
    }
}

fn garbled() -> Stop {
    Stop::Died("had its memory overwritten".to_owned())
}
