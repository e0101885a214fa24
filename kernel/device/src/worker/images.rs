//! The driver's objects for a job's images and samplers.

use super::{Result, during};
use crate::{Binding, Image, Job};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::memory::{
    self, CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D, CL_MEM_READ_WRITE, ClMem, Sampler,
};
use opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format, cl_mem};
use std::ptr;

const ORIGIN: [usize; 3] = [0; 3];

/// The image that one of a job's memories is, if it is one.
pub fn of_memory(job: &Job, memory: usize) -> Option<&Image> {
    job.arguments.iter().find_map(|binding| match binding {
        Binding::Image(image) if image.memory == memory => Some(image),
        _ => None,
    })
}

pub struct Pixels {
    image: memory::Image,
    region: [usize; 3],
}

impl Pixels {
    pub fn new(context: &Context, image: &Image) -> Result<Self> {
        let format = cl_image_format {
            image_channel_order: crate::image_format(image)[0].1,
            image_channel_data_type: crate::image_format(image)[1].1,
        };
        let shape = cl_image_desc {
            image_type: if image.depth > 1 { CL_MEM_OBJECT_IMAGE3D } else { CL_MEM_OBJECT_IMAGE2D },
            image_width: image.width,
            image_height: image.height,
            image_depth: image.depth,
            image_array_size: 1,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: ptr::null_mut(),
        };
        // SAFETY: both descriptions outlive the call, and no host memory is shared.
        let created = unsafe {
            memory::Image::create(context, CL_MEM_READ_WRITE, &format, &shape, ptr::null_mut())
        };
        let region = [image.width, image.height, image.depth];
        Ok(Pixels { image: created.map_err(during("clCreateImage"))?, region })
    }

    pub fn get(&self) -> cl_mem {
        self.image.get()
    }

    /// # Safety
    /// `bytes` must be as long as the image.
    pub unsafe fn write(&mut self, queue: &CommandQueue, bytes: &[u8]) -> Result<()> {
        let (origin, region) = (ORIGIN.as_ptr(), self.region.as_ptr());
        let from = bytes.as_ptr().cast_mut().cast();
        // SAFETY: the write blocks, so the bytes outlive it, and it only reads them.
        unsafe {
            queue.enqueue_write_image(&mut self.image, CL_BLOCKING, origin, region, 0, 0, from, &[])
        }
        .map(drop)
        .map_err(during("clEnqueueWriteImage"))
    }

    /// # Safety
    /// `bytes` must be as long as the image.
    pub unsafe fn read(&self, queue: &CommandQueue, bytes: &mut [u8]) -> Result<()> {
        let (origin, region, to) = (ORIGIN.as_ptr(), self.region.as_ptr(), bytes.as_mut_ptr());
        // SAFETY: the read blocks, so the bytes outlive it.
        unsafe {
            queue.enqueue_read_image(&self.image, CL_BLOCKING, origin, region, 0, 0, to.cast(), &[])
        }
        .map(drop)
        .map_err(during("clEnqueueReadImage"))
    }
}

pub fn sampler(context: &Context, wanted: &crate::Sampler) -> Result<Sampler> {
    let [normalized, addressing, filter] = crate::sampler_constants(wanted).map(|(_, value)| value);
    #[allow(deprecated, reason = "its successor needs OpenCL 2.0")]
    Sampler::create(context, normalized, addressing, filter).map_err(during("clCreateSampler"))
}
