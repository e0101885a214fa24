//! Who last wrote a number that is not as expected. The launch is run again to find out, so this
//! costs nothing until then.

use super::Record;
use crate::Bench;
use crate::running::Running;
use clbook_checker::WHOLE;
use clbook_device::{Binding, Origin, Simulation};
use clbook_diagnosis::findings::Run;
use clbook_diagnosis::launch::KernelText;
use clbook_language::launch::{Argument, format_size};
use clbook_language::{Buffer, Leaf};
use clbook_report::{Diagnostic, words};
use clbook_simulator::{Ending, Event, Execution, Launch, Limits};

impl Bench {
    /// Gives a failed expectation the help that names the writer, where that can be known. `name` is the number's.
    pub fn blame(
        &mut self,
        error: Diagnostic,
        buffer: &Buffer,
        (index, leaf): (usize, Leaf),
        name: &str,
        running: &mut Running,
    ) -> Diagnostic {
        let start = index * buffer.element.size() + leaf.offset;
        let (mut then, mut steps, mut innocent) = (buffer.clone(), 2 * WHOLE, None);
        for record in Vec::from_iter(self.history.launches().cloned()) {
            let Some(memory) = record.memory_of(&then) else { continue };
            let none = format!("no work-item of `{}` wrote {name}", record.launch.kernel);
            if record.only_read(memory) {
                let more = format!(
                    "that launch only reads `{}`, so look for its result in another buffer, or for a missing `%swap`",
                    buffer.name
                );
                innocent = innocent.or(Some((none, more)));
                continue;
            }
            let Some(execution) =
                self.replay(&record, (memory, start..start + leaf.scalar.size()), steps, running)
            else {
                break;
            };
            if let Some(event) = &execution.last_write {
                let help = self.written(&record, &execution, event, name);
                let help = innocent
                    .map_or(help.clone(), |(later, _)| format!("{later}; before that, {help}"));
                return error.also(record.span(event), "last written here").help(help);
            }
            if execution.ending != Ending::Complete {
                break;
            }
            innocent = innocent
                .or_else(|| Some((none, self.unwritten(&record, &execution, buffer, index))));
            (then, steps) = (
                Buffer { bytes: record.bound.buffers[memory].bytes.clone(), ..then },
                steps.saturating_sub(execution.steps),
            );
        }
        match innocent {
            Some((none, more)) => {
                error.help(format!("{none}, so it is as it was before that launch; {more}"))
            }
            None => error,
        }
    }

    fn replay(
        &mut self,
        record: &Record,
        watched: (usize, std::ops::Range<usize>),
        steps: u64,
        running: &mut Running,
    ) -> Option<Execution> {
        let (device, _) = self.hardware.device(running).ok()?;
        let memories = Vec::from_iter(record.bound.buffers.iter().map(|it| it.bytes.as_slice()));
        let launch = Launch {
            global: record.launch.global.clone(),
            local: record.group.clone(),
            arguments: record.bound.bindings.clone(),
            memories: memories.iter().map(|it| it.len()).collect(),
            limits: Limits { steps, bytes: self.checker.room, output: 0 },
            watched: Some(watched),
            ..Launch::default()
        };
        let (origin, kernel) =
            (Origin::Text(record.program.source_for(device)), record.launch.kernel.clone());
        let simulation = Simulation { origin, kernel, launch, keeps_state: false };
        let watch = &mut || !running.interrupt.is_raised();
        // Program-scope variables have moved on since.
        self.checker
            .check(simulation, &mut &memories[..], Some(true), watch)
            .ok()
            .filter(|it| it.statics.is_empty())
    }

    fn written(&self, record: &Record, execution: &Execution, event: &Event, name: &str) -> String {
        let (kernel, sides) = (&record.launch.kernel, record.launch.global.len());
        let who =
            event.item.map_or(format!("work-group {}", words::id(&event.group[..sides])), |item| {
                format!("work-item {}", words::id(&item[..sides]))
            });
        let place = record.span(event).map(|at| {
            let is_here = self.cell_program.as_ref().is_some_and(|it| it.home() == at.source.name);
            format!(
                ", at line {}{}",
                at.line(),
                if is_here { String::new() } else { format!(" of {}", at.source.name) }
            )
        });
        let last = if execution.ending == Ending::Complete { "last " } else { "" };
        let item = event.item.unwrap_or(std::array::from_fn(|side| {
            event.group[side] * record.group.get(side).unwrap_or(&1)
        }));
        format!(
            "{who} of `{kernel}` {last}wrote {name}{}; {}",
            place.unwrap_or_default(),
            self.how_to_step(record, execution, &item[..sides])
        )
    }

    /// The work-item that has the element's own place is the likeliest to have been meant.
    fn unwritten(
        &self,
        record: &Record,
        execution: &Execution,
        buffer: &Buffer,
        index: usize,
    ) -> String {
        let (global, own) =
            (&record.launch.global, Vec::from_iter(buffer.sides.iter().rev().copied()));
        let sides = if own.len() == global.len() { &own } else { global };
        let item = Vec::from_iter(
            (0..sides.len())
                .map(|side| index / sides[..side].iter().product::<usize>() % sides[side]),
        );
        let (count, sizes) = (global.iter().product::<usize>(), format_size(global));
        let step = |item: &[usize]| self.how_to_step(record, execution, item);
        if (index < count || own.len() == global.len())
            && std::iter::zip(&item, global).all(|(at, side)| at < side)
        {
            return step(&item);
        }
        let why = match global == &buffer.sides {
            true => format!(
                "`global={sizes}` has its sides swapped, if each work-item is to write one element: columns come first, as in `global={}`",
                format_size(&own)
            ),
            false => format!(
                "`global={sizes}` runs {}, and the buffer is `{}`",
                words::count(count, "work-item"),
                buffer.declaration()
            ),
        };
        format!("{why}; {}", step(&vec![0; global.len()]))
    }

    fn how_to_step(&self, record: &Record, execution: &Execution, item: &[usize]) -> String {
        let (launch, bound) = (&record.launch, &record.bound);
        let argument = |at: usize| match (
            &launch.arguments[at].0,
            &bound.bindings[at],
            &bound.parameters[at].1,
        ) {
            (Argument::Buffer(name), ..) => name.clone(),
            (Argument::Local(count), ..) => format!("local({count})"),
            (Argument::Null, ..) => "NULL".to_owned(),
            (_, Binding::Value(bytes), Some(ty)) => ty.format(bytes),
            _ => launch.arguments[at].1.as_ref().map_or("", |it| it.text()).to_owned(),
        };
        let arguments = Vec::from_iter((0..launch.arguments.len()).map(argument));
        let macros = String::from_iter(
            launch.defines.iter().map(|it| format!(" -D {}={}", it.name, it.body)),
        );
        let sides = || std::iter::zip(item, std::iter::zip(&launch.global, &record.group)).rev();
        let group =
            sides().fold(0, |number, (at, (all, one))| number * all.div_ceil(*one) + at / one);
        let number = sides().fold(0, |number, (at, (_, one))| number * one + at % one);
        let (kernel, global, local) =
            (&launch.kernel, format_size(&launch.global), format_size(&record.group));
        let line = format!(
            "%step {kernel}({}) global={global} local={local} group={group} item={number}{macros}",
            arguments.join(", ")
        );
        let place =
            if group > 0 { format!(", as item {number} of group {group}") } else { String::new() };
        let is_as_it_was = |(before, traffic): (&Buffer, &clbook_simulator::Traffic)| {
            self.buffers.find(&before.name).is_some_and(|now| {
                now.bytes == before.bytes
                    || traffic.read == 0 && now.bytes.len() == before.bytes.len()
            })
        };
        match std::iter::zip(&bound.buffers, &execution.traffic).all(is_as_it_was) {
            true => format!("to watch it{place}, run `{line}`"),
            false => format!(
                "to watch it{place}, put `{line}` just above the launch, whose input has changed since, and run the cell again from fresh buffers"
            ),
        }
    }
}

impl Record {
    fn span(&self, event: &Event) -> Option<clbook_report::Span> {
        let text = KernelText::new(&self.program.subject, &self.launch.kernel);
        Run {
            text,
            launch: &self.launch,
            regions: &self.bound.regions,
            integers: &self.bound.integers,
            is_whole: true,
        }
        .span(&event.site)
    }
}
