//! What is remembered of past launches.

use super::arguments::Bound;
use super::prepared::Prepared;
use crate::programs::Program;
use clbook_device::{Binding, image_format, sampler_constants};
use clbook_display::timing::Timing;
use clbook_export::{Argument, Image, Launch, Memory, Sampler};
use clbook_language::{Buffer, Scalar, Type};
use clbook_profile::{Subject, Totals};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Weak};

/// A record of larger buffers is dropped when the next launch starts, which needs the memory.
const SMALL: usize = 64 << 20;

#[derive(Default)]
pub struct History {
    /// The last launch that ran to its end.
    pub last: Option<Rc<Record>>,
    /// The latest of each kernel's.
    pub timings: HashMap<String, Timing>,
    pub profiles: HashMap<String, (Subject, Totals)>,
    /// Of the last profile, unless that failed.
    pub totals: Option<(Subject, Totals)>,
}

/// It shares the program and the buffers' bytes with whoever else holds them.
pub struct Record {
    program: Rc<Program>,
    kernel: String,
    bound: Bound,
    /// For each buffer, the bytes that the launch left in it, if it changed them.
    changed: Vec<Option<Weak<Vec<u8>>>>,
    is_read_only: Vec<bool>,
    global: Vec<usize>,
    local: Option<Vec<usize>>,
}

impl Record {
    pub(super) fn new(prepared: Prepared, after: &[Buffer]) -> Record {
        let local = prepared.local();
        let is_read_only = (0..after.len()).map(|it| prepared.is_read_only(it)).collect();
        let Prepared { launch, program, kernel, bound, .. } = prepared;
        let changed = std::iter::zip(&bound.buffers, after)
            .map(|(before, after)| {
                (!Arc::ptr_eq(&before.bytes, &after.bytes)).then(|| Arc::downgrade(&after.bytes))
            })
            .collect();
        Record {
            program,
            kernel: kernel.name,
            bound,
            changed,
            is_read_only,
            global: launch.global.clone(),
            local,
        }
    }

    pub fn is_small(&self) -> bool {
        self.bound.buffers.iter().map(|it| it.bytes.len()).sum::<usize>() <= SMALL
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
            kernel: self.kernel.clone(),
            source: self.program.code.text.clone(),
            options: self.program.code.options.clone(),
            memories,
            arguments,
            global: self.global.clone(),
            local: self.local.clone(),
        }
    }
}
