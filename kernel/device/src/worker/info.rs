//! What a driver says of its devices and kernels.

use super::{Result, during};
use crate::{DeviceInfo, DeviceKind, Kernel, Parameter};
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device};
use opencl3::kernel::{
    CL_KERNEL_ARG_ACCESS_READ_ONLY, CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_ADDRESS_GLOBAL,
    CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_TYPE_CONST,
};
use opencl3::platform::{Platform, get_platforms};
use opencl3::types::cl_device_id;

/// PoCL's macros put this before each built-in's name, and so before a program's own `dot` too.
pub const RENAMED: &str = "_cl_";

pub fn devices() -> Result<Vec<(Platform, Device)>> {
    let platforms = get_platforms().map_err(during("clGetPlatformIDs"))?;
    let devices_of = |platform: Platform| {
        let ids = platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default();
        ids.into_iter().map(move |id| (platform, Device::new(id)))
    };
    Ok(platforms.into_iter().flat_map(devices_of).collect())
}

pub fn describe_all() -> Result<Vec<DeviceInfo>> {
    devices()?
        .iter()
        .map(|(platform, device)| describe(platform, device).map_err(during("clGetDeviceInfo")))
        .collect()
}

fn describe(platform: &Platform, device: &Device) -> opencl3::Result<DeviceInfo> {
    Ok(DeviceInfo {
        name: device.name()?.trim().to_owned(),
        platform: platform.name()?,
        driver: device.driver_version()?,
        kind: match device.dev_type()? {
            kind if kind & CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
            kind if kind & CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
            _ => DeviceKind::Other,
        },
        language: device.opencl_c_version()?.trim().to_owned(),
        extensions: device.extensions()?.split_whitespace().map(str::to_owned).collect(),
        compute_units: device.max_compute_units()?,
        max_group_size: device.max_work_group_size()?,
        max_item_sizes: device.max_work_item_sizes()?,
        global_memory: device.global_mem_size()?,
        max_allocation: device.max_mem_alloc_size()?,
        local_memory: device.local_mem_size()?,
        constant_memory: device.max_constant_buffer_size()?,
        // The least that OpenCL promises, for a driver that does not tell.
        printf_buffer: device.printf_buffer_size().unwrap_or(1 << 20),
        max_image: match device.image_support()? {
            true => Some((
                [device.image2d_max_width()?, device.image2d_max_height()?],
                [
                    device.image3d_max_width()?,
                    device.image3d_max_height()?,
                    device.image3d_max_depth()?,
                ],
            )),
            false => None,
        },
    })
}

pub fn signature(
    kernel: &opencl3::kernel::Kernel,
    device: cl_device_id,
    text: &str,
) -> opencl3::Result<Kernel> {
    let as_written =
        |name: String| match name.contains(RENAMED) && !text.contains(name.trim_end_matches('*')) {
            true => name.replacen(RENAMED, "", 1),
            false => name,
        };
    let parameter = |index| -> opencl3::Result<Parameter> {
        let space = match kernel.get_arg_address_qualifier(index)? {
            CL_KERNEL_ARG_ADDRESS_GLOBAL => "global",
            CL_KERNEL_ARG_ADDRESS_LOCAL => "local",
            CL_KERNEL_ARG_ADDRESS_CONSTANT => "constant",
            _ => "private",
        };
        let (name, type_name) = (kernel.get_arg_name(index)?, kernel.get_arg_type_name(index)?);
        let is_read_only = space == "constant"
            || kernel.get_arg_type_qualifier(index)? & u64::from(CL_KERNEL_ARG_TYPE_CONST) != 0
                && !type_name.starts_with("image")
            || kernel.get_arg_access_qualifier(index)? == CL_KERNEL_ARG_ACCESS_READ_ONLY;
        let (name, type_name) = (as_written(name), as_written(type_name));
        Ok(Parameter { name, type_name, space: space.to_owned(), is_read_only })
    };
    Ok(Kernel {
        name: as_written(kernel.function_name()?),
        parameters: (0..kernel.num_args()?).map(|index| parameter(index).ok()).collect(),
        max_group_size: kernel.get_work_group_size(device)?,
        required_group: Some(kernel.get_compile_work_group_size(device)?)
            .filter(|sides| !sides.contains(&0)),
        local_memory: kernel.get_local_mem_size(device)?,
        takes_ragged_groups: false,
    })
}
