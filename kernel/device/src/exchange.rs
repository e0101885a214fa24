//! The kernel's side of one request: handing memories over, and taking in those that changed.

use crate::messages::{Reply, Request};
use crate::{ByteBuf, Outcome, Stray};
use clbook_process::frame;
use clbook_simulator::Contents;

pub struct Exchange<'a> {
    pub request: &'a Request,
    memories: &'a mut dyn Contents,
    sizes: Vec<usize>,
    /// For each memory that changed, the first byte that did, and the new contents.
    changed: Vec<Option<(usize, Vec<u8>)>>,
    /// Whether the learner's code may have run.
    pub has_started: bool,
}

impl<'a> Exchange<'a> {
    pub fn new(request: &'a Request, memories: &'a mut dyn Contents) -> Self {
        let sizes = request.sizes();
        Exchange { request, memories, changed: vec![None; sizes.len()], sizes, has_started: false }
    }

    /// The frame that the worker waits for. `None` if it asks for what cannot be.
    pub fn answer(&mut self, question: Reply) -> Option<Vec<u8>> {
        self.has_started |=
            !matches!((&question, self.request), (Reply::Wants { .. }, Request::Run(_)));
        Some(match question {
            Reply::Wants { memory, bytes } => {
                frame::encode(&ByteBuf::from(self.piece(memory, bytes.start, bytes.len())?))
            }
            Reply::Has { memory, offset, bytes } => {
                frame::encode(&self.take(memory, offset, &bytes)?)
            }
            _ => frame::encode(&()),
        })
    }

    fn piece(&mut self, memory: usize, offset: usize, length: usize) -> Option<Vec<u8>> {
        self.sizes.get(memory)?.checked_sub(offset)?.checked_sub(length)?;
        let mut piece = vec![0; length];
        self.memories.read(memory, offset, &mut piece);
        Some(piece)
    }

    fn take(&mut self, memory: usize, offset: usize, now: &[u8]) -> Option<bool> {
        if self.changed.get(memory)?.is_none() {
            let was = self.piece(memory, offset, now.len())?;
            if was == now {
                return Some(false);
            }
            let mut all = vec![0; self.sizes[memory]];
            self.memories.read(memory, 0, &mut all[..offset]);
            self.changed[memory] =
                Some((offset + std::iter::zip(was, now).position(|(was, now)| was != *now)?, all));
        }
        let (_, all) = self.changed[memory].as_mut()?;
        all.get_mut(offset..)?.get_mut(..now.len())?.copy_from_slice(now);
        Some(true)
    }

    pub fn complete(&mut self, outcome: &mut Outcome) {
        outcome.contents.resize(self.sizes.len(), None);
        for (memory, changed) in self.changed.drain(..).enumerate() {
            let Some((first, bytes)) = changed else { continue };
            outcome.contents[memory] = Some(ByteBuf::from(bytes));
            // A write beside a buffer says more of its cause than one that landed in another.
            if matches!(self.request, Request::Run(job) if job.memories[memory].is_read_only) {
                outcome.stray.get_or_insert(Stray { memory, offset: first as isize });
            }
        }
    }
}
