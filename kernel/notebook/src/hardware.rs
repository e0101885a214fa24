//! The devices on offer, and the one in use.

use crate::folders;
use crate::running::{Running, interrupted};
use clbook_device::{Catalogue, Client, DeviceInfo, DeviceKind, Stop};
use clbook_diagnosis::driver_error;
use clbook_report::{Code, Diagnostic, Result, Severity};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};

const CHOICE: &str = "CLBOOK_DEVICE";

type Found = (Catalogue, Option<(usize, Client)>);

pub struct Hardware {
    searching: Option<Receiver<Found>>,
    catalogue: Catalogue,
    current: Option<(usize, Client)>,
}

fn first_choice() -> Option<String> {
    std::env::var(CHOICE).ok().filter(|choice| !choice.trim().is_empty())
}

impl Hardware {
    pub fn discover() -> Self {
        let (sender, receiver) = channel();
        let choose = |catalogue: &Catalogue| {
            first_choice().and_then(|choice| catalogue.find(&choice)).or(catalogue.best())
        };
        std::thread::spawn(move || drop(sender.send(Catalogue::discover(choose))));
        Hardware { searching: Some(receiver), catalogue: Catalogue::default(), current: None }
    }

    /// Waits for the search. With no device, the next call searches again, in case one was installed.
    fn settle(&mut self, running: &mut Running) -> Result<()> {
        if self.current.is_none() && self.searching.is_none() {
            *self = Hardware::discover();
        }
        while let Some(receiver) = &self.searching {
            match receiver.recv_timeout(clbook_process::TICK) {
                Err(RecvTimeoutError::Timeout) => running.check_interrupt()?,
                found => {
                    (self.catalogue, self.current) = found.unwrap_or_default();
                    self.searching = None;
                    self.warn_of_missed_choice(running);
                    self.tell_of_missing_driver(running);
                }
            }
        }
        self.current.as_ref().map(drop).ok_or_else(|| self.no_device())
    }

    fn warn_of_missed_choice(&self, running: &mut Running) {
        let missed = first_choice().filter(|choice| self.catalogue.find(choice).is_none());
        if let (Some(choice), Some((number, _))) = (missed, &self.current) {
            let name = &self.catalogue.devices[*number].info.name;
            let message = format!("{CHOICE} is `{choice}`, which names no device; using {name}");
            running.report(
                Diagnostic::warning(Code::UnknownName, message)
                    .help("`%devices` lists the numbers and names"),
            );
        }
    }

    /// The simulator is listed last, so if it is the first there is nothing else.
    fn tell_of_missing_driver(&self, running: &mut Running) {
        if self.catalogue.devices.first().is_some_and(|it| it.info.kind == DeviceKind::Simulator)
            && first_choice().is_none()
        {
            let mut note = self.no_device();
            note.severity = Severity::Note;
            note.help = note.help.replace("run the cell again", "restart the kernel");
            running.report(note.because("launches run on the simulator, which is right but slow"));
        }
    }

    fn no_device(&self) -> Diagnostic {
        let has_driver = !self.catalogue.troubles.is_empty();
        if has_driver && let Err(error) = folders::ensure_pocl_cache() {
            return error;
        }
        let diagnostic =
            Diagnostic::error(Code::NoDevice, "there is no OpenCL device on this machine").help(
                format!("install a driver, then run the cell again; PoCL runs on any CPU:\n{}\n`clbook doctor` in a terminal tests it", clbook_system::how_to_install(clbook_system::Part::Driver)),
            );
        let setting = std::env::var("OCL_ICD_VENDORS")
            .map(|folder| format!("OCL_ICD_VENDORS limits the search to {folder}"));
        self.catalogue.troubles.iter().cloned().chain(setting).fold(diagnostic, Diagnostic::because)
    }

    /// Also the number of the device in use.
    pub fn catalogue(&mut self, running: &mut Running) -> Result<(&Catalogue, usize)> {
        self.settle(running)?;
        Ok((&self.catalogue, self.current.as_ref().map_or(0, |(number, _)| *number)))
    }

    pub fn device(&mut self, running: &mut Running) -> Result<(&DeviceInfo, &mut Client)> {
        self.settle(running)?;
        let (number, client) = self.current.as_mut().expect("settled");
        Ok((&self.catalogue.devices[*number].info, client))
    }

    /// Frees the buffers that a loop kept on the device.
    pub fn release(&mut self) {
        self.current.iter_mut().for_each(|(_, client)| client.release());
    }

    pub fn switch(&mut self, number: usize) {
        self.current = Some((number, self.catalogue.devices[number].connect()));
    }
}

/// Why a request that ran no kernel has no answer.
pub fn stopped(stop: Stop, what: &str) -> Diagnostic {
    match stop {
        Stop::Cancelled => interrupted(what),
        Stop::Refused(failure) => driver_error::explain(&failure),
        Stop::Died(how) => Diagnostic::error(Code::DeviceCrash, format!("the driver crashed during {what}: it {how}"))
            .help("kernels and buffers are kept; run the cell again, and if it recurs simplify it or try another `%device`"),
    }
}
