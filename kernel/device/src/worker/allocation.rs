//! One of a job's memories on the device.

use super::images::Pixels;
use super::{Result, Session, during};
use crate::{Image, Memory};
use opencl3::command_queue::CommandQueue;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, cl_mem};
use serde_bytes::ByteBuf;
use std::ptr;

/// Read as any type this is an unlikely value, which almost any arithmetic changes.
const GUARD: [u8; 16384] = [0xc5; 16384];

enum Store {
    Buffer(Buffer<u8>),
    Image(Pixels),
}

pub struct Allocation<'a> {
    store: Store,
    bytes: &'a [u8],
    guard: &'static [u8],
}

impl<'a> Allocation<'a> {
    pub fn new(session: &Session, memory: Memory<'a>, image: Option<&Image>) -> Result<Self> {
        let wanted = if memory.guarded && image.is_none() { GUARD.len() } else { 0 };
        let guard = &GUARD[..wanted.min(session.largest_buffer.saturating_sub(memory.bytes.len()))];
        let size = memory.bytes.len() + guard.len();
        let store = match image {
            Some(image) => Store::Image(Pixels::new(&session.context, image)?),
            None => Store::Buffer(
                // SAFETY: no host memory is shared.
                unsafe {
                    Buffer::create(&session.context, CL_MEM_READ_WRITE, size, ptr::null_mut())
                }
                .map_err(during("clCreateBuffer"))?,
            ),
        };
        let mut allocation = Allocation { store, bytes: memory.bytes, guard };
        allocation.upload(&session.queue).map(|()| allocation)
    }

    pub fn handle(&self) -> cl_mem {
        match &self.store {
            Store::Buffer(buffer) => buffer.get(),
            Store::Image(pixels) => pixels.get(),
        }
    }

    pub fn is_image(&self) -> bool {
        matches!(self.store, Store::Image(_))
    }

    pub fn upload(&mut self, queue: &CommandQueue) -> Result<()> {
        let buffer = match &mut self.store {
            Store::Buffer(buffer) => buffer,
            // SAFETY: the kernel takes an image's sides from the buffer whose bytes these are.
            Store::Image(pixels) => return unsafe { pixels.write(queue, self.bytes) },
        };
        let parts = [(0, self.bytes), (self.bytes.len(), self.guard)];
        for (offset, bytes) in parts.into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
            // SAFETY: the write blocks, so the bytes outlive it.
            unsafe { queue.enqueue_write_buffer(buffer, CL_BLOCKING, offset, bytes, &[]) }
                .map_err(during("clEnqueueWriteBuffer"))?;
        }
        Ok(())
    }

    /// The contents if they changed, and the offset of the first change in the guard zone.
    pub fn download(&self, queue: &CommandQueue) -> Result<(Option<ByteBuf>, Option<usize>)> {
        let mut bytes = vec![0; self.bytes.len() + self.guard.len()];
        // SAFETY: the reads block, so the bytes outlive them, and they are as many as were written.
        unsafe {
            match &self.store {
                Store::Image(pixels) => pixels.read(queue, &mut bytes)?,
                Store::Buffer(buffer) => drop(
                    queue
                        .enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut bytes, &[])
                        .map_err(during("clEnqueueReadBuffer"))?,
                ),
            }
        }
        let overrun = bytes.drain(self.bytes.len()..).position(|byte| byte != GUARD[0]);
        Ok(((bytes != self.bytes).then(|| ByteBuf::from(bytes)), overrun))
    }
}
