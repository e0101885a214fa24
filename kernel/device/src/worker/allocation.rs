//! One of a job's memories on the device.

use super::images::Pixels;
use super::{Result, Session, during};
use crate::{Image, Memory};
use opencl3::command_queue::CommandQueue;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, cl_mem};
use serde_bytes::ByteBuf;
use std::ptr;

/// Read as any type this is an unlikely value, which almost any arithmetic changes. The length is
/// a multiple of every device's alignment, as a sub-buffer's origin must be.
static GUARD: [u8; 65536] = [0xc5; 65536];

enum Store {
    /// The kernel gets the part between the guard zones, if there are any.
    Buffer {
        part: Option<Buffer<u8>>,
        whole: Buffer<u8>,
    },
    Image(Pixels),
}

pub struct Allocation<'a> {
    store: Store,
    memory: Memory<'a>,
}

impl<'a> Allocation<'a> {
    pub fn new(session: &Session, memory: Memory<'a>, image: Option<&Image>) -> Result<Self> {
        let store = match image {
            Some(image) => Store::Image(Pixels::new(&session.context, image)?),
            None => {
                let size = memory.bytes.len();
                let guarded = memory.guarded && size + 2 * GUARD.len() <= session.largest_buffer;
                let all = size + if guarded { 2 * GUARD.len() } else { 0 };
                // SAFETY: no host memory is shared.
                let whole = unsafe {
                    Buffer::create(&session.context, CL_MEM_READ_WRITE, all, ptr::null_mut())
                };
                let whole = whole.map_err(during("clCreateBuffer"))?;
                // SAFETY: the part lies within the whole.
                let part =
                    guarded.then(|| unsafe { whole.create_sub_buffer(0, GUARD.len(), size) });
                Store::Buffer {
                    part: part.transpose().map_err(during("clCreateSubBuffer"))?,
                    whole,
                }
            }
        };
        let mut allocation = Allocation { store, memory };
        allocation.upload(&session.queue).map(|()| allocation)
    }

    pub fn handle(&self) -> cl_mem {
        match &self.store {
            Store::Buffer { part, whole } => part.as_ref().unwrap_or(whole).get(),
            Store::Image(pixels) => pixels.get(),
        }
    }

    fn guard(&self) -> &'static [u8] {
        if matches!(self.store, Store::Buffer { part: Some(_), .. }) { &GUARD } else { &[] }
    }

    pub fn upload(&mut self, queue: &CommandQueue) -> Result<()> {
        let (guard, bytes) = (self.guard(), self.memory.bytes);
        let buffer = match &mut self.store {
            Store::Buffer { whole, .. } => whole,
            // SAFETY: the kernel takes an image's sides from the buffer whose bytes these are.
            Store::Image(pixels) => return unsafe { pixels.write(queue, bytes) },
        };
        let parts = [(0, guard), (guard.len(), bytes), (guard.len() + bytes.len(), guard)];
        for (offset, bytes) in parts.into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
            // SAFETY: the write blocks, so the bytes outlive it.
            unsafe { queue.enqueue_write_buffer(buffer, CL_BLOCKING, offset, bytes, &[]) }
                .map_err(during("clEnqueueWriteBuffer"))?;
        }
        Ok(())
    }

    /// The contents if they changed, and the offset of the stray write nearest to them.
    pub fn download(&self, queue: &CommandQueue) -> Result<(Option<ByteBuf>, Option<isize>)> {
        let (guard, size) = (self.guard().len(), self.memory.bytes.len());
        let (before, bytes, after) = (
            self.read(queue, 0, guard)?,
            self.read(queue, guard, size)?,
            self.read(queue, guard + size, guard)?,
        );
        let is_changed = |byte: &u8| *byte != GUARD[0];
        let late = after.iter().position(is_changed).map(|at| (size + at) as isize);
        let early = before.iter().rposition(is_changed).map(|at| at as isize - guard as isize);
        let contents = (bytes != self.memory.bytes).then(|| ByteBuf::from(bytes));
        let inside = contents.as_ref().filter(|_| self.memory.is_read_only).and_then(|now| {
            std::iter::zip(now.iter(), self.memory.bytes).position(|(now, was)| now != was)
        });
        Ok((contents, late.or(early).or(inside.map(|at| at as isize))))
    }

    fn read(&self, queue: &CommandQueue, offset: usize, size: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; size];
        // SAFETY: the reads block, so the bytes outlive them, and they are as many as were written.
        unsafe {
            match &self.store {
                _ if size == 0 => {}
                Store::Image(pixels) => pixels.read(queue, &mut bytes)?,
                Store::Buffer { whole, .. } => drop(
                    queue
                        .enqueue_read_buffer(whole, CL_BLOCKING, offset, &mut bytes, &[])
                        .map_err(during("clEnqueueReadBuffer"))?,
                ),
            }
        }
        Ok(bytes)
    }
}
