//! One of a job's memories on the device.

use super::images::Pixels;
use super::{Result, Session, during};
use crate::remote::pieces;
use crate::{Image, Memory, Stray};
use opencl3::command_queue::CommandQueue;
use opencl3::memory::{Buffer, CL_MAP_READ, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING, cl_mem};
use std::ptr;

/// A zone's length: a multiple of every device's alignment, as a sub-buffer's origin must be.
const GUARD: usize = 65536;
/// Read as any type each gives an unlikely value, which almost any arithmetic changes. A job's
/// memories take them in turn, or a plain copy from one zone to another would leave no mark.
const FILLS: [u8; 8] = [0xc5, 0xc4, 0xc3, 0xc2, 0xc1, 0xc0, 0xbf, 0xbe];

enum Store {
    /// The kernel gets the part between the guard zones, if there are any.
    Buffer {
        part: Option<Buffer<u8>>,
        whole: Buffer<u8>,
    },
    Image(Pixels),
}

pub struct Allocation {
    store: Store,
    pub size: usize,
    fill: u8,
}

impl Allocation {
    /// `index` is the memory's place in its job.
    pub fn new(
        session: &Session,
        index: usize,
        memory: &Memory,
        image: Option<&Image>,
    ) -> Result<Self> {
        let (size, fill) = (memory.bytes, FILLS[index % FILLS.len()]);
        if let Some(image) = image {
            return Ok(Allocation {
                store: Store::Image(Pixels::new(&session.context, image)?),
                size,
                fill,
            });
        }
        let guarded = memory.guarded && size + 2 * GUARD <= session.largest_buffer;
        let all = size + if guarded { 2 * GUARD } else { 0 };
        // SAFETY: no host memory is shared.
        let whole =
            unsafe { Buffer::create(&session.context, CL_MEM_READ_WRITE, all, ptr::null_mut()) };
        let mut whole = whole.map_err(during("clCreateBuffer"))?;
        for offset in [0, GUARD + size].into_iter().filter(|_| guarded) {
            write(&session.queue, &mut whole, offset, &vec![fill; GUARD])?;
        }
        // SAFETY: the part lies within the whole.
        let part = guarded.then(|| unsafe { whole.create_sub_buffer(0, GUARD, size) });
        let part = part.transpose().map_err(during("clCreateSubBuffer"))?;
        Ok(Allocation { store: Store::Buffer { part, whole }, size, fill })
    }

    pub fn handle(&self) -> cl_mem {
        match &self.store {
            Store::Buffer { part, whole } => part.as_ref().unwrap_or(whole).get(),
            Store::Image(pixels) => pixels.get(),
        }
    }

    fn guard(&self) -> usize {
        if matches!(self.store, Store::Buffer { part: Some(_), .. }) { GUARD } else { 0 }
    }

    /// `read` fills a slice with the contents from an offset on.
    pub fn upload(
        &mut self,
        queue: &CommandQueue,
        mut read: impl FnMut(usize, &mut [u8]),
    ) -> Result<()> {
        let (guard, mut bytes) = (self.guard(), Vec::new());
        match &mut self.store {
            Store::Buffer { whole, .. } => pieces(self.size).try_for_each(|piece| {
                bytes.resize(piece.len(), 0);
                read(piece.start, &mut bytes);
                write(queue, whole, guard + piece.start, &bytes)
            }),
            Store::Image(pixels) => {
                bytes.resize(self.size, 0);
                pieces(self.size).for_each(|piece| read(piece.start, &mut bytes[piece]));
                // SAFETY: the kernel takes an image's sides from the buffer whose bytes these are.
                unsafe { pixels.write(queue, &bytes) }
            }
        }
    }

    /// `take` gets each piece in order, with its offset.
    pub fn download(
        &self,
        queue: &CommandQueue,
        mut take: impl FnMut(usize, Vec<u8>),
    ) -> Result<()> {
        let guard = self.guard();
        match &self.store {
            Store::Buffer { whole, .. } => {
                let mut start = ptr::null_mut();
                // SAFETY: the map blocks, lies within the buffer, and is read only until it is undone.
                unsafe {
                    queue
                        .enqueue_map_buffer(
                            whole,
                            CL_BLOCKING,
                            CL_MAP_READ,
                            guard,
                            self.size,
                            &mut start,
                            &[],
                        )
                        .map_err(during("clEnqueueMapBuffer"))?;
                    let bytes = std::slice::from_raw_parts(start.cast::<u8>(), self.size);
                    pieces(self.size).for_each(|piece| take(piece.start, bytes[piece].to_vec()));
                    queue
                        .enqueue_unmap_mem_object(whole.get(), start, &[])
                        .and_then(|it| it.wait())
                        .map_err(during("clEnqueueUnmapMemObject"))
                }
            }
            Store::Image(pixels) => {
                let mut bytes = vec![0; self.size];
                // SAFETY: they are as many as were written.
                unsafe { pixels.read(queue, &mut bytes)? };
                pieces(self.size).for_each(|piece| take(piece.start, bytes[piece].to_vec()));
                Ok(())
            }
        }
    }
}

/// The write in a guard zone that is nearest to the first memory with any.
pub fn stray(allocations: &[Allocation], queue: &CommandQueue) -> Result<Option<Stray>> {
    let zones = allocations.iter().enumerate().filter_map(|(memory, it)| match &it.store {
        Store::Buffer { part: Some(_), whole } => {
            Some([GUARD + it.size, 0].map(|start| (memory, whole, start, vec![0; GUARD])))
        }
        _ => None,
    });
    let mut zones = Vec::from_iter(zones.flatten());
    // To wait for each read would cost a small launch more than its kernel.
    let asked = zones.iter_mut().try_for_each(|(_, whole, start, bytes)| {
        // SAFETY: the queue is finished below, while the bytes are still there.
        unsafe { queue.enqueue_read_buffer(whole, CL_NON_BLOCKING, *start, bytes, &[]) }.map(drop)
    });
    asked.and(queue.finish()).map_err(during("clEnqueueReadBuffer"))?;
    Ok(zones.iter().find_map(|(memory, _, start, bytes)| {
        let fill = allocations[*memory].fill;
        if *bytes == vec![fill; GUARD] {
            return None;
        }
        let is_changed = |byte: &u8| *byte != fill;
        let at = if *start == 0 {
            bytes.iter().rposition(is_changed)
        } else {
            bytes.iter().position(is_changed)
        };
        Some(Stray { memory: *memory, offset: (start + at?) as isize - GUARD as isize })
    }))
}

fn write(queue: &CommandQueue, buffer: &mut Buffer<u8>, offset: usize, bytes: &[u8]) -> Result<()> {
    // SAFETY: the write blocks, so the bytes outlive it.
    let written = unsafe { queue.enqueue_write_buffer(buffer, CL_BLOCKING, offset, bytes, &[]) };
    written.map(drop).map_err(during("clEnqueueWriteBuffer"))
}
