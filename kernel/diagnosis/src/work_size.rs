//! Work sizes that OpenCL would refuse, and the nearest ones that it takes.

use clbook_device::{DeviceInfo, Kernel};
use clbook_language::launch::{Launch, format_size};
use clbook_report::{Diagnostic, Result, words};

/// More work-items than this cannot finish, and some drivers count them in 32 bits.
const MOST_ITEMS: usize = u32::MAX as usize;
/// The largest group that clbook picks by itself. Every GPU in use takes it.
const USUAL_GROUP: usize = 256;

pub fn total(sides: &[usize]) -> usize {
    sides.iter().fold(1, |product, side| product.saturating_mul(*side))
}

/// `count_name` is the kernel's parameter for the number of elements, if it seems to have one.
pub fn check(
    launch: &Launch,
    kernel: &Kernel,
    device: &DeviceInfo,
    count_name: Option<&str>,
) -> Result<()> {
    let error =
        |message: String| Diagnostic::error("work-size", message).at(launch.size_span.clone());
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
        return Err(Diagnostic::error("limit-exceeded", message)
            .at(launch.size_span.clone())
            .help(help));
    }
    let local = group(launch, kernel, device);
    let (wanted, refusal) =
        (format_size(&local), "OpenCL calls this CL_INVALID_WORK_GROUP_SIZE (-54)");
    let fitting = format_size(&largest_dividing(global, &local, kernel, device));
    if local.len() != global.len() {
        let any = format_size(&largest_dividing(global, &[], kernel, device));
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
    let too_long = std::iter::zip(&local, &device.max_item_sizes).any(|(side, most)| side > most);
    if too_long || total(&local) > kernel.max_group_size {
        let (most, sides) =
            (words::number(kernel.max_group_size), format_size(&device.max_item_sizes));
        return Err(error(format!(
            "`local={wanted}` is too large: this device runs `{}` in groups of at most {most}",
            kernel.name
        ))
        .because(format!("no side may exceed {sides}; {refusal}"))
        .help(format!("use `local={fitting}`, or leave `local=` out")));
    }
    if std::iter::zip(global, &local).any(|(all, group)| !all.is_multiple_of(*group)) {
        let rounded: Vec<usize> = std::iter::zip(global, &local)
            .map(|(all, group)| all.next_multiple_of(*group))
            .collect();
        let limit = |side: usize| {
            count_name.filter(|_| global.len() == 1).map_or(side.to_string(), str::to_owned)
        };
        let inside = global.iter().enumerate().filter(|(axis, side)| rounded[*axis] != **side);
        let guard: Vec<String> = inside
            .map(|(axis, side)| format!("get_global_id({axis}) < {}", limit(*side)))
            .collect();
        return Err(error(format!("{shown} work-items cannot be split into groups of {wanted}"))
            .because(format!("every group must be full; {refusal}"))
            .help(format!(
                "round up to `global={} local={wanted}`, and guard the kernel's work with `if ({})`\n\
                 or keep `global={shown}` and use `local={fitting}`",
                format_size(&rounded),
                guard.join(" && "),
            )));
    }
    Ok(())
}

/// The launch's local size, or the one that clbook picks so that the device and the checker agree.
pub fn group(launch: &Launch, kernel: &Kernel, device: &DeviceInfo) -> Vec<usize> {
    let required =
        kernel.required_group.as_ref().map(|sides| sides[..launch.global.len().min(3)].to_vec());
    launch
        .local
        .clone()
        .or(required)
        .unwrap_or_else(|| largest_dividing(&launch.global, &[], kernel, device))
}

/// The largest group that the device takes, no side of which exceeds that of `at_most`.
fn largest_dividing(
    global: &[usize],
    at_most: &[usize],
    kernel: &Kernel,
    device: &DeviceInfo,
) -> Vec<usize> {
    let mut room = if at_most.is_empty() {
        kernel.max_group_size.min(USUAL_GROUP)
    } else {
        kernel.max_group_size
    };
    let side = |(axis, all): (usize, &usize)| {
        let most = [at_most.get(axis), device.max_item_sizes.get(axis)]
            .into_iter()
            .flatten()
            .fold(room, |a, b| a.min(*b));
        let side = (1..=most).rev().find(|side| all.is_multiple_of(*side)).unwrap_or(1);
        room /= side;
        side
    };
    global.iter().enumerate().map(side).collect()
}
