//! Asking a device what only its compiler knows, by running a small kernel.

use crate::folders;
use crate::hardware::{Hardware, stopped};
use crate::running::Running;
use clbook_device::{Binding, Code, Job, Memory, Purpose, Stop};
use clbook_report::Result;

/// A kernel for one work-item, whose one parameter is a buffer for its answer.
pub struct Probe {
    pub code: Code,
    pub kernel: &'static str,
    pub answer_bytes: usize,
    /// What an error calls it.
    pub purpose: &'static str,
}

impl Probe {
    /// `None` if the device cannot compile it.
    pub fn run(self, hardware: &mut Hardware, running: &mut Running) -> Result<Option<Vec<u8>>> {
        let zeros = vec![0; self.answer_bytes];
        let job = Job {
            code: self.code,
            kernel: self.kernel.to_owned(),
            arguments: vec![Binding::Memory(0)],
            memories: vec![Memory::plain(zeros.len())],
            global: vec![1],
            local: None,
            purpose: Purpose::Run,
            tally: None,
        };
        let (device, client) = hardware.device(running)?;
        folders::ensure_cache_for(device)?;
        match client.run(job, &[&zeros], &mut || !running.interrupt.is_raised()) {
            Ok(outcome) => {
                Ok(outcome.contents.into_iter().flatten().next().map(|it| it.into_vec()))
            }
            Err(Stop::Refused(failure)) if failure.call == "clBuildProgram" => Ok(None),
            Err(stop) => Err(stopped(stop, self.purpose)),
        }
    }
}
