//! Showing a launch to the kernel before the driver gets it.

use super::usm;
use crate::driver::{list, one, text};
use crate::host::{Host, Request};
use crate::link;
use crate::objects::{self, Module, Object, objects};
use clbook_layer_wire::{Argument, Calls, Code, Launch, Report, Touch};
use opencl_sys::*;
use std::ops::Range;
use std::ptr::{null, null_mut};

hooks! {
    fn clEnqueueNDRangeKernel(
        queue: cl_command_queue, kernel: cl_kernel, dimensions: cl_uint, offset: *const usize, global: *const usize,
        local: *const usize, count: cl_uint, waits: *const cl_event, event: *mut cl_event,
    ) -> cl_int {
        let sides = [global, local, offset].map(|it| list(it, dimensions.min(3) as usize));
        launch(Request::new(queue, count, waits, event), kernel, sides, |event| {
            next!(clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, waits, event))
        })
    }

    fn clEnqueueTask(queue: cl_command_queue, kernel: cl_kernel, count: cl_uint, waits: *const cl_event, event: *mut cl_event) -> cl_int {
        launch(Request::new(queue, count, waits, event), kernel, [&[1], &[1], &[]], |event| {
            next!(clEnqueueTask(queue, kernel, count, waits, event))
        })
    }
}

/// The global size, the local size and the offset. The last two may be empty.
type Sides<'a> = [&'a [usize]; 3];

unsafe fn launch(
    request: Request,
    kernel: cl_kernel,
    sides: Sides,
    enqueue: impl FnOnce(*mut cl_event) -> cl_int,
) -> cl_int {
    let (queue, is_held_up) = (request.queue, objects().unset_events > 0);
    // SAFETY: the handles are those of the call.
    let status = unsafe {
        // The memory is to be as the kernel will find it.
        if !is_held_up && crate::host::host().obstacle.is_none() {
            next!(clWaitForEvents(request.waits.len() as cl_uint, request.waits.as_ptr()));
            next!(clFinish(queue));
        }
        let check = |host: &Host, calls: &Calls| {
            let calls = calls.clone();
            let obstacle = host
                .obstacle
                .clone()
                .or(is_held_up.then(|| "a user event that is not yet set".to_owned()));
            match obstacle.map_or_else(|| Described::new(queue, kernel, sides), Err) {
                Ok(None) => Some(Vec::new()),
                Ok(Some(mut it)) => {
                    it.launch.calls = calls;
                    it.show(queue, host)
                }
                Err(what) => link::consult(&Report::Unchecked { what, calls }, |_, _| Vec::new()),
            }
        };
        request.launch(check, enqueue)
    };
    if status != CL_SUCCESS {
        link::tell(&Report::Refused);
    }
    status
}

struct Described {
    launch: Launch,
    module: Option<Module>,
    /// For each of the launch's buffers, its handle, and its sides if it is an image.
    memories: Vec<(cl_mem, Option<[usize; 3]>)>,
}

impl Described {
    /// `None` for one that the driver will refuse or pass over. An error names what cannot be shown.
    unsafe fn new(
        queue: cl_command_queue,
        kernel: cl_kernel,
        [global, local, offset]: Sides,
    ) -> Result<Option<Self>, String> {
        let Some(Object::Kernel(bindings)) = objects::find(kernel) else { return Ok(None) };
        if bindings.uses_svm {
            return Err("shared virtual memory".to_owned());
        }
        // SAFETY: these only ask.
        unsafe {
            let (Some(device), Some(program), Some::<cl_uint>(count)) = (
                one(ask!(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE))),
                one(ask!(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM))),
                one(ask!(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS))),
            ) else {
                return Ok(None);
            };
            if bindings.arguments.len() != count as usize
                || global.is_empty()
                || global.contains(&0)
                || local.contains(&0)
            {
                return Ok(None);
            }
            let (source, mut module) = (
                text(ask!(clGetProgramInfo(program, CL_PROGRAM_SOURCE))),
                objects::module(program),
            );
            module.take_if(|_| !source.is_empty());
            let code = match &module {
                Some(it) => Code::Module {
                    digest: it.digest,
                    bytes: it.bytes.len(),
                    constants: it.constants.clone(),
                },
                None if source.is_empty() => {
                    return Err("a program that was not built from one text".to_owned());
                }
                None => Code::Text {
                    text: source,
                    options: text(ask!(clGetProgramBuildInfo(
                        program,
                        device,
                        CL_PROGRAM_BUILD_OPTIONS
                    ))),
                },
            };
            let launch = Launch {
                code,
                kernel: text(ask!(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME))),
                device: text(ask!(clGetDeviceInfo(device, CL_DEVICE_NAME))),
                global: global.to_vec(),
                local: (!local.is_empty()).then(|| local.to_vec()),
                offset: std::array::from_fn(|side| offset.get(side).copied().unwrap_or(0)),
                sub_group: module.as_ref().and_then(|_| sub_group(kernel, device, local)),
                arguments: Vec::new(),
                buffers: Vec::new(),
                allocations: Vec::new(),
                calls: Vec::new(),
            };
            let mut described = Described { launch, module, memories: Vec::new() };
            bindings.arguments.into_values().try_for_each(|it| described.add(it))?;
            Ok(Some(described))
        }
    }

    unsafe fn add(&mut self, argument: Argument) -> Result<(), String> {
        let handle = match &argument {
            Argument::Value(bytes) => bytes[..].try_into().map_or(0, usize::from_ne_bytes),
            _ => 0,
        } as cl_mem;
        // SAFETY: the driver took the handle as an argument, and these only ask.
        let argument = unsafe {
            match objects::find(handle) {
                Some(Object::Memory(size)) => self.memory(handle, size)?,
                Some(Object::Sampler) => Argument::Sampler(
                    [
                        CL_SAMPLER_NORMALIZED_COORDS,
                        CL_SAMPLER_ADDRESSING_MODE,
                        CL_SAMPLER_FILTER_MODE,
                    ]
                    .map(|name| one(ask!(clGetSamplerInfo(handle, name))).unwrap_or(0)),
                ),
                _ => argument,
            }
        };
        self.launch.arguments.push(argument);
        Ok(())
    }

    unsafe fn memory(&mut self, handle: cl_mem, size: Option<usize>) -> Result<Argument, String> {
        let buffer =
            self.memories.iter().position(|(it, _)| *it == handle).unwrap_or(self.memories.len());
        // SAFETY: these only ask.
        let (argument, size, sides) = unsafe {
            match one(ask!(clGetMemObjectInfo(handle, CL_MEM_TYPE))) {
                Some(CL_MEM_OBJECT_BUFFER) => (
                    Argument::Buffer(buffer),
                    size.or(one(ask!(clGetMemObjectInfo(handle, CL_MEM_SIZE)))).unwrap_or(0),
                    None,
                ),
                Some(CL_MEM_OBJECT_IMAGE2D | CL_MEM_OBJECT_IMAGE3D) => {
                    let number =
                        |name| one(ask!(clGetImageInfo(handle, name))).unwrap_or(1usize).max(1);
                    let sides = [CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH].map(number);
                    let format =
                        one(ask!(clGetImageInfo(handle, CL_IMAGE_FORMAT))).unwrap_or_default();
                    let size = number(CL_IMAGE_ELEMENT_SIZE) * sides.iter().product::<usize>();
                    (Argument::Image { buffer, sides, format }, size, Some(sides))
                }
                _ => return Err("an image that is neither 2-D nor 3-D".to_owned()),
            }
        };
        if buffer == self.memories.len() {
            self.memories.push((handle, sides));
            self.launch.buffers.push(size);
        }
        Ok(argument)
    }

    unsafe fn show(mut self, queue: cl_command_queue, host: &Host) -> Option<Vec<Touch>> {
        let blocks = Vec::from_iter(host.blocks());
        self.launch.allocations = blocks.iter().map(|it| it.allocation.clone()).collect();
        let (sizes, mut image) = (self.launch.buffers.clone(), (usize::MAX, Vec::new()));
        let read = |memory: usize, bytes: Range<usize>| {
            let mut piece = vec![0u8; bytes.len()];
            // SAFETY: the kernel asks for nothing outside a memory, and each read is over when it returns.
            let status = unsafe {
                match (self.memories.get(memory), blocks.get(memory.wrapping_sub(sizes.len()))) {
                    (Some(&(buffer, None)), _) => next!(clEnqueueReadBuffer(
                        queue,
                        buffer,
                        CL_TRUE,
                        bytes.start,
                        bytes.len(),
                        piece.as_mut_ptr().cast(),
                        0,
                        null(),
                        null_mut()
                    )),
                    (Some(&(handle, Some(sides))), _) => {
                        if image.0 != memory {
                            image = (memory, pixels(queue, handle, sides, sizes[memory]));
                        }
                        return image.1.get(bytes).unwrap_or_default().to_vec();
                    }
                    (_, Some(it)) => usm::read(
                        queue,
                        it.allocation.address + bytes.start as u64,
                        it.is_own,
                        &mut piece,
                    ),
                    _ => {
                        return self
                            .module
                            .as_ref()
                            .and_then(|it| it.bytes.get(bytes))
                            .unwrap_or_default()
                            .to_vec();
                    }
                }
            };
            if status == CL_SUCCESS { piece } else { Vec::new() }
        };
        link::consult(&Report::Launch(self.launch), read)
    }
}

/// Empty if they cannot be read.
unsafe fn pixels(
    queue: cl_command_queue,
    image: cl_mem,
    sides: [usize; 3],
    size: usize,
) -> Vec<u8> {
    let (mut all, origin) = (vec![0u8; size], [0; 3]);
    // SAFETY: there is room for the whole image.
    let status = unsafe {
        next!(clEnqueueReadImage(
            queue,
            image,
            CL_TRUE,
            origin.as_ptr(),
            sides.as_ptr(),
            0,
            0,
            all.as_mut_ptr().cast(),
            0,
            null(),
            null_mut()
        ))
    };
    if status == CL_SUCCESS { all } else { Vec::new() }
}

unsafe fn sub_group(kernel: cl_kernel, device: cl_device_id, local: &[usize]) -> Option<usize> {
    let (mut size, name) = (0usize, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE);
    let (ask, answer) = (
        crate::driver::table().clGetKernelSubGroupInfo.filter(|_| !local.is_empty())?,
        (&raw mut size).cast(),
    );
    // SAFETY: the sizes are those of the question and of the answer.
    let status = unsafe {
        ask(
            kernel,
            device,
            name,
            size_of_val(local),
            local.as_ptr().cast(),
            size_of::<usize>(),
            answer,
            null_mut(),
        )
    };
    let (mut required, answer) = (0usize, |it: &mut usize| std::ptr::from_mut(it).cast());
    // SAFETY: likewise.
    unsafe {
        ask(
            kernel,
            device,
            CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL,
            0,
            null(),
            size_of::<usize>(),
            answer(&mut required),
            null_mut(),
        )
    };
    // Intel's CPU runtime names its widest for a kernel that has no use for sub-groups.
    (status == CL_SUCCESS && ((1..=32).contains(&size) || required > 0)).then_some(size)
}
