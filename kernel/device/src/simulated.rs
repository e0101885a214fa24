//! The simulator's worker, which is both the checker and the device called `simulator`.

mod device;
mod modules;

pub use device::describe;

use crate::Simulation;
use crate::messages::{Reply, Request};
use crate::remote::Remote;
use clbook_front_end::{Dialect, FrontEnd, Pair, Source};
use clbook_process::frame;
use clbook_simulator::{Contents, Ending, Execution, simulate};
use modules::Modules;
use std::io;
use std::os::unix::net::UnixStream;
use std::time::Duration;

/// The argument that makes the `clbook` program call [`main`].
pub const SUBCOMMAND: &str = "simulator";

/// A check ends before a driver has compiled the same kernel, and loading the next clang would slow that.
const DEVICES_TURN: Duration = Duration::from_millis(150);

pub fn main() -> io::Result<()> {
    let link = clbook_process::link_to_parent()?;
    let pair = Pair::find().ok_or_else(|| io::Error::other("no clang and llvm-spirv"))?;
    let serve = std::thread::Builder::new().stack_size(clbook_report::STACK_BYTES);
    let served = serve.spawn(move || serve_all(&link, Modules::new(FrontEnd::new(pair))))?.join();
    served.unwrap_or_else(|_| Err(io::Error::other("the simulator failed")))
}

fn serve_all(link: &UnixStream, mut modules: Modules) -> io::Result<()> {
    let mut is_checker = false;
    loop {
        let body = frame::read(link)?;
        let reply = match frame::decode(&body)? {
            Request::Devices => Reply::Devices(Vec::new()),
            Request::Fetch { .. } | Request::Release => continue,
            Request::Open(role) => {
                let checking = Dialect::Of { standard: 300, has_doubles: true, macros: Vec::new() };
                is_checker = role == CHECKER;
                let dialect = if is_checker { checking } else { Dialect::Own };
                modules.front_end.get_ready(Some(&Source {
                    text: String::new(),
                    options: String::new(),
                    dialect,
                }));
                continue;
            }
            Request::Build(code) => Reply::Built(device::build(&mut modules, &code)),
            Request::Run(job) => device::run(&mut modules, &job, Remote(link))
                .map_or_else(Reply::Refused, Reply::Ran),
            Request::Simulate(simulation) => {
                Reply::Simulated(Box::new(run(&mut modules, simulation, link)))
            }
        };
        frame::write(link, &reply)?;
        drop(reply);
        if is_checker && !clbook_process::stays_quiet(link, DEVICES_TURN) {
            continue;
        }
        modules.front_end.get_ready(None);
        clbook_process::give_back_memory();
    }
}

/// What the worker is opened as, which says what it is likely to compile first.
pub(crate) const DEVICE: usize = 0;
pub(crate) const CHECKER: usize = 1;

fn run(
    modules: &mut Modules,
    Simulation { origin, kernel, mut launch, keeps_state }: Simulation,
    link: &UnixStream,
) -> Execution {
    let own_file = launch.following.as_ref().map(|_| origin.own_file());
    let entry = modules.get(origin, |into| Remote(link).read(launch.memories.len(), 0, into));
    launch.statics = Vec::from_iter(entry.statics.clone());
    let execution = match entry.program(&kernel, own_file) {
        Ok(program) => simulate(program, &launch, &mut Remote(link)),
        Err(ending) => return Execution { ending, ..Execution::default() },
    };
    if keeps_state && execution.ending == Ending::Complete {
        entry.statics.extend(execution.statics.iter().cloned());
    }
    execution
}
