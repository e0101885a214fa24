//! Recording a launch on the simulator, and choosing what to draw of it.

use super::prepared::Prepared;
use super::step::group_number;
use super::time_limit;
use crate::Bench;
use crate::running::Running;
use clbook_checker::{ABSENCE, Check, Excuse, cure_of_absence};
use clbook_device::Binding;
use clbook_diagnosis::findings::Region;
use clbook_diagnosis::work_size;
use clbook_display::trace::{self, Scene};
use clbook_front_end::CHOICE;
use clbook_language::launch::Launch;
use clbook_report::{Bundle, Code, Diagnostic, Result, words};
use clbook_simulator::{Ending, Execution, Fault, Recording, Site};
use clbook_trace::{Array, Line, MOST_ACCESSES, Space, Trace};

/// Up to so many work-items, every group runs, so that races between groups show.
const MOST_ITEMS_RUN: usize = 1024;
/// Up to so many work-items and groups, every group is drawn.
const MOST_DRAWN: (usize, usize) = (64, 8);

/// A launch that is to be drawn.
pub struct Traced<'a> {
    pub kernel: &'a str,
    pub global: &'a [usize],
    pub local: &'a [usize],
    /// The work-group to draw: its number, or its coordinates.
    pub group: Option<&'a [usize]>,
    pub remark: Option<&'a str>,
}

impl Bench {
    pub fn trace(
        &mut self,
        launch: &Launch,
        group: Option<&[usize]>,
        running: &mut Running,
    ) -> Result<Bundle> {
        let prepared = self.prepare(launch, running)?;
        let has_images = prepared.bound.bindings.iter().any(|it| matches!(it, Binding::Image(_)));
        let traced = Traced {
            kernel: &launch.kernel,
            global: &launch.global,
            local: &prepared.group,
            group,
            remark: has_images.then_some("accesses to images are left out"),
        };
        let record = |recording| {
            let mut simulation = prepared.simulation(&self.checker);
            simulation.launch.recording = Some(recording);
            time_limit::within(running, |running| {
                traced.usable(self.simulate(&prepared, simulation, Some(true), running)?, running)
            })
        };
        let asking = launch.call_span.as_ref().map(|it| &it.source);
        traced.draw(record, |execution| {
            let line = |site: &Site| {
                let span = prepared.run(execution).span(site)?;
                let home = (Some(&span.source) != asking).then(|| span.source.name.clone());
                Some(Line { number: span.line(), home })
            };
            Trace::new(execution, arrays(&prepared), line)
        })
    }
}

impl Traced<'_> {
    /// Each of the two gives `None` if there are too many accesses.
    pub fn draw(
        &self,
        mut simulate: impl FnMut(Recording) -> Result<Option<Execution>>,
        read: impl Fn(&Execution) -> Option<Trace>,
    ) -> Result<Bundle> {
        let sides = Vec::from_iter(
            std::iter::zip(self.global, self.local).map(|(all, one)| all.div_ceil(*one)),
        );
        let (items, groups) = (work_size::total(self.global), work_size::total(&sides));
        let chosen = self.group.map(|id| group_number(id, &sides)).transpose()?;
        let mut record = |only_group| -> Result<_> {
            let execution = simulate(Recording { only_group, most_accesses: MOST_ACCESSES })?;
            Ok(execution.and_then(|it| Some((read(&it)?, it))))
        };
        let whole = if items <= MOST_ITEMS_RUN { record(None)? } else { None };
        let (trace, execution) = match whole {
            Some(whole) => whole,
            None => record(Some(chosen.unwrap_or(0)))?.ok_or_else(|| {
                too_much(format!(
                    "one work-group makes more than {} accesses",
                    words::number(MOST_ACCESSES)
                ))
            })?,
        };

        let faulty = trace.accesses.iter().find(|access| trace.is_faulty(access));
        let drawn = match chosen {
            None if items <= MOST_DRAWN.0
                && groups <= MOST_DRAWN.1
                && trace.groups.len() == groups =>
            {
                Vec::from_iter(0..groups)
            }
            _ => vec![chosen.or(faulty.map(|access| access.group)).unwrap_or(0)],
        };
        let has_found =
            |wanted: fn(&Fault) -> bool| execution.findings.iter().any(|it| wanted(&it.fault));
        let remarks = [
            (drawn.len() < groups).then(|| {
                format!(
                    "only work-group {} of {} is drawn; `group=N` chooses another",
                    drawn[0],
                    words::number(groups)
                )
            }),
            (trace.groups.len() < groups)
                .then(|| "it ran alone, so races with other groups cannot show".to_owned()),
            has_found(|it| matches!(it, Fault::Divergence(_))).then(|| {
                "not every work-item reaches the same barrier; a checked launch tells where"
                    .to_owned()
            }),
            has_found(|it| matches!(it, Fault::Waiting(_))).then(|| {
                "it waits in a loop that may never end; a checked launch tells where".to_owned()
            }),
            self.remark.map(str::to_owned),
        ];
        Ok(trace::show(&Scene {
            trace: &trace,
            kernel: self.kernel,
            global: self.global,
            local: self.local,
            groups: drawn,
            remarks: remarks.into_iter().flatten().collect(),
        }))
    }
}

fn too_much(message: String) -> Diagnostic {
    Diagnostic::error(Code::LimitExceeded, message)
        .help("trace a smaller launch: a few work-items show the pattern best")
}

/// The launch's buffers, then its `local` parameters, by the names that the kernel has for them.
fn arrays(prepared: &Prepared) -> Vec<Array> {
    let (regions, array) = (&prepared.bound.regions, |region: &Region, space, columns| {
        let element_size = region.element.size();
        Array {
            name: region.parameter.clone(),
            space,
            element_size,
            length: region.bytes / element_size,
            columns,
        }
    });
    let buffers = prepared.bound.buffers.iter().enumerate().map(|(memory, buffer)| {
        let passes = |region: &&Region| region.buffer.as_ref().is_some_and(|(_, it)| *it == memory);
        let (element, bytes) = (buffer.element.clone(), buffer.bytes.len());
        let image = Region { parameter: buffer.name.clone(), element, bytes, buffer: None };
        let region = regions.iter().find(passes).unwrap_or(&image);
        array(region, Space::Global, buffer.columns().filter(|_| region.element == buffer.element))
    });
    let locals = regions.iter().filter(|region| region.buffer.is_none());
    buffers.chain(locals.map(|region| array(region, Space::Local, None))).collect()
}

impl Traced<'_> {
    /// `None` if there are too many accesses.
    pub fn usable(&self, check: Check, running: &Running) -> Result<Option<Execution>> {
        let cannot = |why: String| {
            Diagnostic::error(Code::NoTrace, format!("the simulator cannot run `{}`", self.kernel))
                .because(why)
                .help("trace a simpler form of the kernel")
        };
        let execution = check.map_err(|excuse| match excuse {
            Excuse::Absent => Diagnostic::error(
                Code::NoTrace,
                format!("a trace comes from the simulator, and {ABSENCE} or {CHOICE} turns it off"),
            )
            .help(cure_of_absence()),
            Excuse::Stopped => time_limit::halted("the trace", running),
            Excuse::Declined | Excuse::Crashed => cannot("it failed".to_owned()),
        })?;
        match &execution.ending {
            Ending::Complete | Ending::Halted => {}
            Ending::RecordFull | Ending::OutOfMemory => return Ok(None),
            Ending::OutOfSteps => {
                return Err(cannot(
                    "this work-group waits for another, which did not run".to_owned(),
                ));
            }
            Ending::Unsupported(what, _) | Ending::Malformed(what) => {
                return Err(cannot(format!("it uses {what}")));
            }
        }
        Ok(Some(execution))
    }
}
