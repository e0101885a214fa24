//! A launch that has passed every test that can be made without running it.

use super::arguments::{self, Bound};
use super::printf;
use crate::programs::Program;
use crate::running::Running;
use crate::{Bench, heavy};
use clbook_checker::Checker;
use clbook_device::{
    Binding, Code, DeviceInfo, DeviceKind, Image, Job, Kept, Kernel, Memory, Origin, Outcome,
    Purpose, Simulation,
};
use clbook_diagnosis::findings::Run;
use clbook_diagnosis::launch::KernelText;
use clbook_diagnosis::work_size;
use clbook_language::Buffer;
use clbook_language::launch::Launch;
use clbook_report::{Diagnostic, Result};
use clbook_simulator::{self as simulator, Ending, Execution, Limits};
use std::rc::Rc;
use std::sync::Arc;

/// Of what the checker prints, only so much is shown after a crash.
const KEPT_OUTPUT: usize = 1 << 20;

pub struct Prepared<'a> {
    pub launch: &'a Launch,
    pub program: Rc<Program>,
    pub kernel: Kernel,
    pub bound: Bound,
    pub group: Vec<usize>,
    pub device: DeviceInfo,
    /// For each buffer of a launch that is to be stored, where it stays on the device.
    pub kept: Vec<Option<Kept>>,
    /// It is not checked, and the buffers that stay are not sent back.
    pub is_bare: bool,
    /// What the device gets in place of the program's own code, where its `printf` needs help.
    tamed: Option<Code>,
}

impl Bench {
    pub(super) fn prepare<'a>(
        &mut self,
        launch: &'a Launch,
        running: &mut Running,
    ) -> Result<Prepared<'a>> {
        self.fetch(self.buffers.stale(), running)?;
        self.prepare_with_stale(launch, running)
    }

    pub(super) fn prepare_with_stale<'a>(
        &mut self,
        launch: &'a Launch,
        running: &mut Running,
    ) -> Result<Prepared<'a>> {
        let placed = |error: Diagnostic| error.or_at(launch.call_span.clone());
        let (program, kernel) = self.variant(launch, running).map_err(placed)?;
        if let Some(note) = self.programs.changed_header(&kernel.name, &program) {
            running.report(placed(note));
        }
        let text = KernelText::new(&program.subject, &kernel.name);
        if let Some(error) = text.host_pointer().filter(|_| launch.check != Some(false)) {
            return Err(error);
        }
        let bound = arguments::bind(self, launch, &program, &kernel, running).map_err(placed)?;
        let (device, _) = self.hardware.device(running)?;
        let items = work_size::total(&launch.global) as i128;
        let count =
            bound.integers.iter().find(|(_, value)| *value == items).map(|(name, _)| name.as_str());
        work_size::check(launch, &kernel, device, &text, count)?;
        bound.check_fit(&kernel, device).map_err(placed)?;
        let bytes: usize = bound.buffers.iter().map(|buffer| buffer.bytes.len()).sum();
        heavy::check_memory("the new contents of this launch's buffers", bytes).map_err(placed)?;
        running.report_all(text.undefined_sampling(&bound.samplers))?;
        let most_calls = device.printf_calls().filter(|_| text.prints());
        most_calls.and_then(|_| text.overlong_printf()).map_or(Ok(()), Err)?;
        Ok(Prepared {
            launch,
            kept: Vec::new(),
            is_bare: false,
            device: device.clone(),
            tamed: most_calls.map(|most| printf::tamed(&program.subject, &program.code, most)),
            group: work_size::group(launch, &kernel, device),
            program,
            kernel,
            bound,
        })
    }
}

impl Prepared<'_> {
    pub fn text(&self) -> KernelText<'_> {
        KernelText::new(&self.program.subject, &self.kernel.name)
    }

    pub fn is_simulated(&self) -> bool {
        self.device.kind == DeviceKind::Simulator
    }

    /// `None` where the size of a work-group cannot matter, so that the driver picks its best.
    pub fn local(&self) -> Option<Vec<usize>> {
        let is_fixed = self.launch.local.is_some()
            || self.kernel.required_group.is_some()
            || self.is_simulated()
            || self.text().depends_on_groups();
        is_fixed.then(|| self.group.clone())
    }

    /// Whether no parameter lets the kernel write one of the launch's buffers.
    pub fn is_read_only(&self, memory: usize) -> bool {
        std::iter::zip(&self.bound.bindings, &self.kernel.parameters).all(|(binding, parameter)| {
            let passes = matches!(binding, Binding::Memory(it) | Binding::Image(Image { memory: it, .. }) if *it == memory);
            !passes || parameter.as_ref().is_some_and(|it| it.is_read_only)
        })
    }

    pub fn memories(&self) -> Vec<&[u8]> {
        self.bound.buffers.iter().map(|buffer| buffer.bytes.as_slice()).collect()
    }

    pub fn job(&self, purpose: Purpose) -> Job {
        let memory = |(index, bytes): (usize, &[u8])| Memory {
            bytes: bytes.len(),
            kept: None,
            guarded: !self.bound.constant[index],
            is_read_only: self.is_read_only(index),
        };
        Job {
            code: self.tamed.as_ref().unwrap_or(&self.program.code).clone(),
            kernel: self.kernel.name.clone(),
            arguments: self.bound.bindings.clone(),
            memories: self.memories().into_iter().enumerate().map(memory).collect(),
            tally: self.tamed.as_ref().map(|_| printf::TALLY.to_owned()),
            global: self.launch.global.clone(),
            local: self.local(),
            purpose,
        }
    }

    /// With no limit on its steps, and no lasting effect.
    pub fn simulation(&self, checker: &Checker) -> Simulation {
        let output = if self.is_simulated() { self.device.printf_buffer } else { KEPT_OUTPUT };
        let launch = simulator::Launch {
            global: self.launch.global.clone(),
            local: self.group.clone(),
            arguments: self.bound.bindings.clone(),
            memories: self.bound.buffers.iter().map(|buffer| buffer.bytes.len()).collect(),
            limits: Limits { steps: u64::MAX, bytes: checker.room, output },
            ..Default::default()
        };
        Simulation {
            origin: Origin::Text(self.program.source_for(&self.device)),
            kernel: self.kernel.name.clone(),
            launch,
            keeps_state: false,
        }
    }

    /// The buffers as a run left them.
    pub fn buffers_after(&self, outcome: Outcome) -> Vec<Buffer> {
        let after = |(before, contents): (&Buffer, Option<clbook_device::ByteBuf>)| Buffer {
            bytes: contents.map_or(before.bytes.clone(), |bytes| Arc::new(bytes.into_vec())),
            ..before.clone()
        };
        self.bound.buffers.iter().zip(outcome.contents).map(after).collect()
    }

    pub fn run(&self, execution: &Execution) -> Run<'_> {
        let (regions, integers) = (&self.bound.regions, &self.bound.integers);
        Run {
            text: self.text(),
            launch: self.launch,
            regions,
            integers,
            is_whole: execution.ending == Ending::Complete,
        }
    }

    pub fn findings(&self, execution: &Execution) -> Vec<Diagnostic> {
        let found = clbook_diagnosis::findings::diagnose(&self.run(execution), &execution.findings)
            .into_iter();
        found.map(|diagnostic| diagnostic.or_at(self.launch.call_span.clone())).collect()
    }
}
