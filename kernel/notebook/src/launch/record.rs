//! What is remembered of past launches.

use super::arguments::Bound;
use super::prepared::Prepared;
use crate::programs::Program;
use crate::running::Transcript;
use clbook_device::{Binding, image_format, sampler_constants};
use clbook_display::timing::Timing;
use clbook_export::{Argument, Image, Launch, Memory, Sampler};
use clbook_language::launch as language;
use clbook_language::{Buffer, Scalar, Type};
use clbook_profile::{Subject, Totals};
use clbook_report::{Code, Diagnostic, Result};
use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::{Arc, Weak};

/// A record of larger buffers is dropped when the next launch starts, which needs the memory.
const SMALL: usize = 64 << 20;
const MOST_EARLIER: usize = 15;

#[derive(Default)]
pub struct History {
    /// The last launch that ran to its end.
    pub last: Option<Rc<Record>>,
    /// Those before it, from the latest, for as long as they are few and small.
    earlier: VecDeque<Rc<Record>>,
    /// The latest of each kernel's.
    pub timings: HashMap<String, Timing>,
    pub profiles: HashMap<String, (Subject, Totals)>,
    /// Of the last profile, unless that failed.
    pub totals: Option<(Subject, Totals)>,
    /// By the last launch or SYCL program, unless that failed.
    pub printed: Option<Transcript>,
}

/// It shares the program and the buffers' bytes with whoever else holds them.
pub struct Record {
    pub(super) program: Rc<Program>,
    pub(super) launch: language::Launch,
    pub(super) bound: Bound,
    pub(super) group: Vec<usize>,
    /// For each buffer, the bytes that the launch left in it, if it changed them.
    changed: Vec<Option<Weak<Vec<u8>>>>,
    /// What each buffer is called now, after any `%swap`.
    names: RefCell<Vec<String>>,
    is_read_only: Vec<bool>,
    local: Option<Vec<usize>>,
}

impl History {
    pub(super) fn add(&mut self, record: Record) {
        self.last.replace(record.into()).into_iter().for_each(|it| self.earlier.push_front(it));
        let sums = self.earlier.iter().scan(0, |sum, it| {
            *sum += it.bytes();
            Some(*sum)
        });
        self.earlier.truncate(sums.take(MOST_EARLIER).take_while(|sum| *sum <= SMALL / 4).count());
    }

    pub fn printed_lines(&self) -> Result<Vec<String>> {
        let printed = self.printed.as_ref().ok_or_else(|| {
            Diagnostic::error(Code::UnknownName, "there is no launch whose printing can be checked")
                .help("launch the kernel first, above this line")
        })?;
        printed.lines()
    }

    pub fn note_swap(&self, pair: [&str; 2]) {
        for record in self.launches() {
            for name in record.names.borrow_mut().iter_mut() {
                if let Some(at) = pair.iter().position(|it| it == name) {
                    pair[1 - at].clone_into(name);
                }
            }
        }
    }

    /// From the latest.
    pub(super) fn launches(&self) -> impl Iterator<Item = &Rc<Record>> {
        self.last.iter().chain(&self.earlier)
    }
}

impl Record {
    pub(super) fn new(prepared: Prepared, after: &[Buffer]) -> Record {
        let local = prepared.local();
        let is_read_only = (0..after.len()).map(|it| prepared.is_read_only(it)).collect();
        let Prepared { launch, program, group, bound, .. } = prepared;
        let changed = std::iter::zip(&bound.buffers, after)
            .map(|(before, after)| {
                (!Arc::ptr_eq(&before.bytes, &after.bytes)).then(|| Arc::downgrade(&after.bytes))
            })
            .collect();
        Record {
            program,
            launch: launch.clone(),
            names: RefCell::new(after.iter().map(|it| it.name.clone()).collect()),
            group,
            bound,
            changed,
            is_read_only,
            local,
        }
    }

    fn bytes(&self) -> usize {
        self.bound.buffers.iter().map(|it| it.bytes.len()).sum()
    }

    pub fn is_small(&self) -> bool {
        self.bytes() <= SMALL
    }

    pub(super) fn only_read(&self, memory: usize) -> bool {
        self.is_read_only[memory] && self.changed[memory].is_none()
    }

    /// Which of its memories it left as this buffer is now.
    pub(super) fn memory_of(&self, now: &Buffer) -> Option<usize> {
        let is_it = |memory: &usize| match &self.changed[*memory] {
            Some(left) => left.as_ptr() == Arc::as_ptr(&now.bytes),
            // A copy shares its bytes with the buffer that it was made from.
            None => {
                let before = &self.bound.buffers[*memory];
                Arc::ptr_eq(&before.bytes, &now.bytes) && self.names.borrow()[*memory] == now.name
            }
        };
        (0..self.changed.len()).find(is_it)
    }

    /// The buffer as this launch found it, if it is still as this launch left it.
    pub fn before(&self, now: &Buffer) -> Option<&Buffer> {
        let is_it = |left: &Weak<Vec<u8>>| left.as_ptr() == Arc::as_ptr(&now.bytes);
        let index = self.changed.iter().position(|left| left.as_ref().is_some_and(is_it))?;
        Some(&self.bound.buffers[index])
    }

    pub fn for_export(&self) -> Launch {
        let mut memories: Vec<Memory> = std::iter::zip(&self.bound.buffers, &self.changed)
            .zip(&self.is_read_only)
            .map(|((buffer, changed), is_read_only)| Memory {
                buffer: buffer.clone(),
                writable: changed.is_some() || !is_read_only,
                image: None,
            })
            .collect();
        let mut arguments = Vec::new();
        let parameters = std::iter::zip(&self.bound.parameters, &self.bound.bindings);
        for ((name, ty), binding) in parameters {
            let ty = ty.clone().unwrap_or(Type::Scalar(Scalar::UChar));
            let argument = match binding {
                Binding::Memory(index) => Argument::Memory(*index),
                Binding::Image(image) => {
                    let [(order, _), (channel, _)] = image_format(image);
                    memories[image.memory].image = Some(Image {
                        width: image.width,
                        height: image.height,
                        depth: Some(image.depth).filter(|it| *it > 1),
                        order,
                        channel,
                    });
                    Argument::Memory(image.memory)
                }
                Binding::Sampler(sampler) => {
                    let [_, (addressing, _), (filter, _)] = sampler_constants(sampler);
                    Argument::Sampler(Sampler {
                        normalized: sampler.normalized,
                        addressing,
                        filter,
                    })
                }
                Binding::Address(_) => Argument::Null,
                Binding::Local(bytes) => Argument::Local(ty.clone(), bytes / ty.size()),
                Binding::Value(bytes) => Argument::Value(ty, bytes.clone()),
            };
            arguments.push((name.clone(), argument));
        }
        Launch {
            kernel: self.launch.kernel.clone(),
            source: self.program.code.text.clone(),
            options: self.program.code.options.clone(),
            memories,
            arguments,
            global: self.launch.global.clone(),
            local: self.local.clone(),
        }
    }
}
