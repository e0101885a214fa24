//! The drivers on this machine and their devices.
//!
//! Each driver gets workers of its own: two in one process can make each other vanish.

use crate::{Client, DeviceInfo, DeviceKind, Stop, simulated};
use clbook_front_end::Pair;
use clbook_process::Scratch;
use clbook_system::{VENDORS, icd_files};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A driver that takes longer to list its devices is taken to have hung.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
pub struct Device {
    pub info: DeviceInfo,
    environment: Vec<(OsString, OsString)>,
    index: usize,
}

impl Device {
    pub fn connect(&self) -> Client {
        match self.info.kind {
            DeviceKind::Simulator => Client::of_simulator(simulated::DEVICE),
            _ => Client::new(self.environment.clone()).open(self.index),
        }
    }
}

#[derive(Default)]
pub struct Catalogue {
    pub devices: Vec<Device>,
    /// What went wrong with the drivers that offered no device.
    pub troubles: Vec<String>,
    /// Holds a vendors folder for each driver, when there are several.
    _folders: Option<Scratch>,
}

impl Catalogue {
    /// Also returns the worker of the device that `choose` picks, which is warming up by then.
    pub fn discover(
        choose: impl FnOnce(&Catalogue) -> Option<usize>,
    ) -> (Catalogue, Option<(usize, Client)>) {
        let files = icd_files();
        let folders = if files.len() > 1 { Scratch::new().ok() } else { None };
        let mut catalogue = Catalogue::default();
        let mut clients = Vec::new();
        // With no file to go by, the loader may still know of a driver.
        let drivers = if files.is_empty() { vec![None] } else { files.iter().map(Some).collect() };
        for (number, file) in drivers.into_iter().enumerate() {
            let environment: Vec<(OsString, OsString)> =
                Vec::from_iter(file.map(|file| {
                    (VENDORS.into(), folder_for(file, number, folders.as_ref()).into())
                }));
            let (mut client, start) = (Client::new(environment.clone()), Instant::now());
            let found = client.devices(&mut || start.elapsed() < PATIENCE);
            let first = catalogue.devices.len();
            for (index, info) in found.iter().flatten().cloned().enumerate() {
                if !catalogue.devices[..first].iter().any(|known| known.info == info) {
                    catalogue.devices.push(Device {
                        info,
                        environment: environment.clone(),
                        index,
                    });
                }
            }
            catalogue.troubles.extend(trouble(file.map(PathBuf::as_path), &found));
            clients.push((environment, client));
        }
        catalogue._folders = folders;
        let simulator = Pair::find().map(|pair| simulated::describe(&pair));
        catalogue.devices.extend(simulator.map(|info| Device {
            info,
            environment: Vec::new(),
            index: 0,
        }));
        let chosen = choose(&catalogue).and_then(|number| {
            let device = &catalogue.devices[number];
            if device.info.kind == DeviceKind::Simulator {
                return Some((number, device.connect()));
            }
            let (_, client) =
                clients.into_iter().find(|(environment, _)| *environment == device.environment)?;
            Some((number, client.open(device.index)))
        });
        (catalogue, chosen)
    }

    /// A GPU, else a CPU, and the simulator last of all.
    pub fn best(&self) -> Option<usize> {
        (0..self.devices.len()).min_by_key(|&number| self.devices[number].info.kind)
    }

    /// By number, or by part of its name, its platform's name or its kind.
    pub fn find(&self, wanted: &str) -> Option<usize> {
        let wanted = wanted.trim().to_lowercase();
        if let Ok(number) = wanted.parse::<usize>() {
            return (number < self.devices.len()).then_some(number);
        }
        let position = |text: fn(&DeviceInfo) -> String| {
            self.devices
                .iter()
                .position(|device| text(&device.info).to_lowercase().contains(&wanted))
        };
        position(|info| info.kind.name().to_owned())
            .or_else(|| {
                position(|info| {
                    info.platform.replace("Portable Computing", "PoCL Portable Computing")
                })
            })
            .or_else(|| position(|info| info.name.clone()))
    }
}

fn trouble(file: Option<&Path>, found: &Result<Vec<DeviceInfo>, Stop>) -> Option<String> {
    let what = match found {
        Err(Stop::Refused(failure))
            if failure.number == opencl3::error_codes::DLOPEN_RUNTIME_LOAD_FAILED =>
        {
            return Some("the OpenCL loader, libOpenCL.so.1, is not installed".to_owned());
        }
        Ok(devices) if !devices.is_empty() => return None,
        Ok(_) | Err(Stop::Refused(_)) => "offers no device",
        Err(Stop::Cancelled) => "does not answer",
        Err(Stop::Died(how)) => how,
    };
    Some(format!("the driver in {} {what}", file?.display()))
}

/// Not every loader takes a file in `OCL_ICD_VENDORS`, but all take a folder.
fn folder_for(file: &Path, number: usize, folders: Option<&Scratch>) -> PathBuf {
    let own = folders.and_then(|scratch| {
        let folder = scratch.path().join(number.to_string());
        std::fs::create_dir(&folder).ok()?;
        std::os::unix::fs::symlink(std::path::absolute(file).ok()?, folder.join("driver.icd"))
            .ok()?;
        Some(folder)
    });
    own.unwrap_or_else(|| file.parent().unwrap_or(file).to_owned())
}
