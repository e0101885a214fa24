//! Running a launch on the device and, at the same time, on the checker. Nothing is judged here.

use super::prepared::Prepared;
use super::watch::DeviceWatch;
use crate::Bench;
use crate::running::Running;
use clbook_checker::{Check, Excuse};
use clbook_device::{Outcome, Purpose, Simulation, Stop};
use clbook_diagnosis::printing::Printed;
use clbook_report::{Result, Stream};

pub struct Runs {
    /// `None` where the simulator is the device, and `check` is its one run.
    pub device: Option<Result<Outcome, Stop>>,
    pub printed: Printed,
    pub check: Check,
}

impl Bench {
    pub(super) fn run_both(&mut self, prepared: &Prepared, running: &mut Running) -> Result<Runs> {
        let mut job = prepared.job(Purpose::Run);
        std::iter::zip(&mut job.memories, &prepared.kept)
            .for_each(|(memory, kept)| memory.kept = *kept);
        if prepared.is_bare {
            let (_, client) = self.hardware.device(running)?;
            let (device, printed) = DeviceWatch::alone(running, &prepared.kernel.name, |watch| {
                client.run(job, &prepared.memories(), watch)
            });
            return Ok(Runs { device: Some(device), printed, check: Err(Excuse::Declined) });
        }
        let simulation = Simulation { keeps_state: true, ..prepared.simulation(&self.checker) };
        if prepared.is_simulated() {
            let (check, mut printed) =
                (self.simulate(prepared, simulation, Some(true), running)?, Printed::default());
            let text = check.as_ref().map_or(&[][..], |it| &it.output.text);
            printed.add(text);
            running.print(Stream::Stdout, text);
            return Ok(Runs { device: None, printed, check });
        }
        let (_, client) = self.hardware.device(running)?;
        let (checker, memories, wish) =
            (&mut self.checker, prepared.memories(), prepared.launch.check);
        let interrupt = running.interrupt.clone();
        let check = move || {
            checker.check(simulation, &mut &memories[..], wish, &mut || !interrupt.is_raised())
        };
        let (device, printed, check) =
            DeviceWatch::beside(running, &prepared.kernel.name, check, |watch| {
                client.run(job, &prepared.memories(), watch)
            });
        Ok(Runs { device: Some(device), printed, check })
    }

    /// On the simulator alone. Where that is the device, its worker has the program already.
    pub(super) fn simulate(
        &mut self,
        prepared: &Prepared,
        simulation: Simulation,
        wish: Option<bool>,
        running: &mut Running,
    ) -> Result<Check> {
        let (_, client) = self.hardware.device(running)?;
        let (checker, memories, interrupt) =
            (&mut self.checker, prepared.memories(), running.interrupt.clone());
        let is_device = prepared.is_simulated() && wish == Some(true);
        let check = move || {
            let (memories, watch) = (&mut &memories[..], &mut || !interrupt.is_raised());
            match is_device {
                true => clbook_checker::simulate(client, simulation, memories, watch),
                false => checker.check(simulation, memories, wish, watch),
            }
        };
        Ok(DeviceWatch::beside(running, &prepared.kernel.name, check, |_| ()).2)
    }
}
