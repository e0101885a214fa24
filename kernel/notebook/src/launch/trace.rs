//! Running a launch on the checker with the trace plug-in, and choosing what to draw of it.

use super::{Prepared, time_limit};
use crate::Bench;
use crate::running::Running;
use clbook_device::checker::Oclgrind;
use clbook_device::{Binding, Purpose, Stop, Watch};
use clbook_diagnosis::checker::{Log, Region};
use clbook_diagnosis::work_size;
use clbook_display::trace::{self, Scene};
use clbook_language::launch::{Launch, format_size};
use clbook_report::{Bundle, Diagnostic, Result, Stream, words};
use clbook_trace::{Array, MOST_ACCESSES, Recorder, Space, Trace, plugin};
use std::path::Path;
use std::time::{Duration, Instant};

/// Up to so many work-items, every group runs, so that races between groups show.
const MOST_ITEMS_RUN: usize = 1024;
/// Up to so many work-items and groups, every group is drawn.
const MOST_DRAWN: (usize, usize) = (64, 8);
/// Oclgrind lists every group, even to run one.
const MOST_GROUPS: usize = 1 << 22;
const MOST_BYTES: usize = 1 << 30;

impl Bench {
    pub fn trace(&mut self, launch: &Launch, running: &mut Running) -> Result<Bundle> {
        let prepared = self.prepare(launch, running)?;
        let sides = Vec::from_iter(
            std::iter::zip(&launch.global, &prepared.group).map(|(all, one)| all / one),
        );
        let (items, groups) = (work_size::total(&launch.global), work_size::total(&sides));
        let chosen = launch.group.as_deref().map(|id| number(id, &sides)).transpose()?;
        let bytes: usize = prepared.bound.buffers.iter().map(|buffer| buffer.bytes.len()).sum();
        if groups > MOST_GROUPS || bytes > MOST_BYTES {
            let (groups, bytes) = (words::number(MOST_GROUPS), words::bytes(MOST_BYTES as u64));
            return Err(too_much(format!(
                "a trace takes {groups} work-groups and {bytes} of buffers at most"
            )));
        }
        let oclgrind = self.checker.oclgrind().ok_or_else(|| {
            plugin::missing("Oclgrind is not installed, or CLBOOK_OCLGRIND turns it off")
        })?;
        let plugin = plugin::find_or_build(&oclgrind.library, &running.interrupt);
        running.check_interrupt()?;
        let plugin = plugin?;
        let mut record = |only| {
            time_limit::within(running, |running| {
                record(&prepared, oclgrind, &plugin, only, running)
            })
        };
        let whole = if items <= MOST_ITEMS_RUN { record(None)? } else { None };
        let (trace, log) = match whole {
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
            log.has_divergence().then(|| {
                "not every work-item reaches the same barrier; `%launch` tells where".to_owned()
            }),
            prepared
                .bound
                .bindings
                .iter()
                .any(|it| matches!(it, Binding::Image(_)))
                .then(|| "accesses to images are left out".to_owned()),
        ];
        Ok(trace::show(&Scene {
            trace: &trace,
            kernel: &launch.kernel,
            global: &launch.global,
            local: &prepared.group,
            groups: drawn,
            remarks: remarks.into_iter().flatten().collect(),
        }))
    }
}

fn too_much(message: String) -> Diagnostic {
    Diagnostic::error("limit-exceeded", message)
        .help("trace a smaller launch: a few work-items show the pattern best")
}

/// A group's number, from that number or from its coordinates.
fn number(id: &[usize], sides: &[usize]) -> Result<usize> {
    let count = work_size::total(sides);
    match id {
        [number] if *number < count => Ok(*number),
        _ if id.len() == sides.len() && std::iter::zip(id, sides).all(|(at, side)| at < side) => {
            Ok(std::iter::zip(id, sides).rev().fold(0, |number, (at, side)| number * side + at))
        }
        _ => Err(Diagnostic::error(
            "work-size",
            format!("there is no work-group {}", format_size(id)),
        )
        .help(format!(
            "this launch has {}, numbered 0 to {}",
            format_size(sides),
            count - 1
        ))),
    }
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
        array(region, Space::Global, buffer.columns.filter(|_| region.element == buffer.element))
    });
    let locals = regions.iter().filter(|region| region.buffer.is_none());
    buffers.chain(locals.map(|region| array(region, Space::Local, None))).collect()
}

/// `None` if there are too many accesses.
fn record(
    prepared: &Prepared,
    oclgrind: &Oclgrind,
    plugin: &Path,
    only_group: Option<usize>,
    running: &mut Running,
) -> Result<Option<(Trace, Log)>> {
    let job = prepared.job(Purpose::Check);
    let mut client = oclgrind.connect_with(plugin::environment(plugin, only_group));
    let mut watch = TraceWatch {
        recorder: Recorder::new(arrays(prepared)),
        log: Log::default(),
        running,
        began: Some(Instant::now()),
    };
    let result = client.run(job, &mut watch);
    let TraceWatch { recorder, log, running, .. } = watch;
    running.status(None);
    match result {
        _ if recorder.is_full() => return Ok(None),
        Err(Stop::Cancelled) if !log.gave_up => {
            return Err(time_limit::halted("the trace", running));
        }
        Ok(_) if !log.gave_up => {}
        _ => {
            return Err(Diagnostic::error(
                "no-trace",
                format!("the checker cannot run `{}`", prepared.kernel.name),
            )
            .because("a trace comes from Oclgrind, which lacks something that this kernel uses")
            .help("trace a simpler form of the kernel; `%launch` runs it on the device"));
        }
    }
    let (mut trace, unit) = (recorder.finish(), &prepared.program.subject.unit);
    let mut lines = std::collections::HashMap::new();
    for line in trace.accesses.iter_mut().map(|access| &mut access.line).filter(|line| **line > 0) {
        *line = *lines.entry(*line).or_insert_with(|| unit.span(&unit.place_at(*line, 1)).line());
    }
    Ok(Some((trace, log)))
}

struct TraceWatch<'a, 'r> {
    recorder: Recorder,
    log: Log,
    running: &'a mut Running<'r>,
    /// Until the learner has been told that it takes long.
    began: Option<Instant>,
}

impl Watch for TraceWatch<'_, '_> {
    fn print(&mut self, stream: Stream, bytes: &[u8]) {
        if stream == Stream::Stderr {
            self.log.feed(&self.recorder.feed(bytes));
        }
    }

    fn starting(&mut self, addresses: Vec<u64>) {
        self.recorder.start(&addresses);
    }

    fn keep_waiting(&mut self, _: &dyn Fn() -> Duration) -> bool {
        if self.began.take_if(|began| began.elapsed() > super::watch::LONG).is_some() {
            self.running.status(Some("Still tracing. To stop, interrupt the kernel (■, or I I)."));
        }
        !self.running.interrupt.is_raised() && !self.recorder.is_full() && !self.log.gave_up
    }
}
