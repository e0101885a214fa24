//! Work sizes that OpenCL would refuse, and the nearest ones that it takes.

mod cures;

use crate::launch::KernelText;
use clbook_device::{ClFailure, DeviceInfo, Kernel};
use clbook_language::launch::{Launch, format_size};
use clbook_report::{Code, Diagnostic, Result, words};
use cures::Cures;

pub use clbook_language::shape::product as total;

/// More work-items than this cannot finish, and some drivers count them in 32 bits.
const MOST_ITEMS: usize = u32::MAX as usize;
/// The largest group that clbook picks by itself. Every GPU in use takes it.
const USUAL_GROUP: usize = 256;

/// `count_name` is the kernel's parameter for the number of elements, if it seems to have one.
pub fn check(
    launch: &Launch,
    kernel: &Kernel,
    device: &DeviceInfo,
    text: &KernelText,
    count_name: Option<&str>,
) -> Result<()> {
    let error =
        |message: String| Diagnostic::error(Code::WorkSize, message).at(launch.size_span.clone());
    let (global, shown) = (&launch.global, format_size(&launch.global));
    if !(1..=3).contains(&global.len()) {
        return Err(error(format!(
            "a launch has one to three dimensions, and this one has {}",
            global.len()
        ))
        .help("give a global size such as `8`, `8x8` or `4x4x4`"));
    }
    if global.iter().chain(launch.local.iter().flatten()).any(|side| *side == 0) {
        return Err(error("a work size of 0 runs nothing".to_owned())
            .help("give at least 1 in every dimension"));
    }
    if total(global) > MOST_ITEMS {
        let message = format!("a launch can have at most {} work-items", words::number(MOST_ITEMS));
        let help = "use fewer, and let each work-item loop over several elements";
        return Err(Diagnostic::error(Code::LimitExceeded, message)
            .at(launch.size_span.clone())
            .help(help));
    }
    let local = group(launch, kernel, device);
    let (wanted, refusal) =
        (format_size(&local), "OpenCL calls this CL_INVALID_WORK_GROUP_SIZE (-54)");
    if local.len() != global.len() {
        let any = format_size(&usual(global, kernel, device));
        return Err(error(format!(
            "`global={shown}` and `local={wanted}` differ in their number of dimensions"
        ))
        .help(format!("give both the same number, as in `global={shown} local={any}`")));
    }
    if let Some(required) = kernel
        .required_group
        .as_ref()
        .filter(|r| r[..local.len()] != local || total(r) != total(&local))
    {
        return Err(error(format!(
            "`{}` demands groups of {}, by its `reqd_work_group_size`",
            kernel.name,
            format_size(required)
        ))
        .because(refusal)
        .help("leave `local=` out, and make `global=` a multiple of that size"));
    }
    let cures = Cures { launch, local: &local, kernel, device, text };
    let mut sides = std::iter::zip(&local, &device.max_item_sizes).enumerate();
    if let Some((axis, (_, most))) = sides.find(|(_, (side, most))| side > most) {
        let most = words::number(*most);
        return Err(error(format!(
            "`local={wanted}` is too large: this device takes at most {most} work-items of a group in dimension {axis}"
        ))
        .because("OpenCL calls this CL_INVALID_WORK_ITEM_SIZE (-55)")
        .help(cures.shrink(device.max_group_size)));
    }
    if total(&local) > device.max_group_size {
        return Err(too_large(&cures, device.max_group_size).because(refusal));
    }
    if !kernel.takes_ragged_groups
        && std::iter::zip(global, &local).any(|(all, group)| !all.is_multiple_of(*group))
    {
        return Err(error(format!("{shown} work-items cannot be split into groups of {wanted}"))
            .because(format!("every group must be full; {refusal}"))
            .help(cures.fill(count_name)));
    }
    Ok(())
}

/// Explains a launch that the driver turned down, if its groups are larger than the driver vouched
/// for. NVIDIA's vouches for 256 whatever the kernel, so such a launch is always tried.
pub fn refused(
    failure: &ClFailure,
    launch: &Launch,
    kernel: &Kernel,
    device: &DeviceInfo,
    text: &KernelText,
) -> Option<Diagnostic> {
    let local = group(launch, kernel, device);
    let is_of_size =
        ["CL_INVALID_WORK_GROUP_SIZE", "CL_OUT_OF_RESOURCES"].contains(&failure.name());
    let is_cause =
        failure.call == "clEnqueueNDRangeKernel" && total(&local) > kernel.max_group_size;
    (is_of_size && is_cause).then(|| {
        too_large(&Cures { launch, local: &local, kernel, device, text }, kernel.max_group_size)
            .because("a group must share the registers of one compute unit")
            .because(crate::driver_error::report(failure))
    })
}

fn too_large(cures: &Cures, most: usize) -> Diagnostic {
    let message = format!(
        "`local={}` is too large: this device runs `{}` in groups of at most {}",
        format_size(cures.local),
        cures.kernel.name,
        words::number(most)
    );
    Diagnostic::error(Code::WorkSize, message)
        .at(cures.launch.size_span.clone())
        .help(cures.shrink(most))
}

/// The launch's local size, or the one that clbook picks so that the device and the checker agree.
pub fn group(launch: &Launch, kernel: &Kernel, device: &DeviceInfo) -> Vec<usize> {
    let required =
        kernel.required_group.as_ref().map(|sides| sides[..launch.global.len().min(3)].to_vec());
    launch.local.clone().or(required).unwrap_or_else(|| usual(&launch.global, kernel, device))
}

fn usual(global: &[usize], kernel: &Kernel, device: &DeviceInfo) -> Vec<usize> {
    largest_dividing(global, &device.max_item_sizes, kernel.max_group_size.min(USUAL_GROUP), |_| {
        true
    })
}

/// The largest group of at most `room` work-items whose sides are `fit` and within `longest`.
fn largest_dividing(
    global: &[usize],
    longest: &[usize],
    mut room: usize,
    fit: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let side = |(axis, all): (usize, &usize)| {
        let most = longest.get(axis).map_or(room, |longest| room.min(*longest));
        let side =
            (1..=most).rev().find(|side| all.is_multiple_of(*side) && fit(*side)).unwrap_or(1);
        room /= side;
        side
    };
    global.iter().enumerate().map(side).collect()
}
