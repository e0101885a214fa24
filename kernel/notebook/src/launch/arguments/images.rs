//! A buffer as an `image2d_t` or `image3d_t`. The pixels' format follows from the buffer's type and from the
//! built-in that the kernel reads or writes them with.

use super::{Parameter, wrong};
use clbook_device::{Channel, DeviceInfo, Image};
use clbook_diagnosis::launch::KernelText;
use clbook_language::{Buffer, Scalar, Type};
use clbook_report::{Code, Diagnostic, Result, words};
use clbook_source::{CType, Call};

/// `memory` is the buffer's place among the launch's.
pub fn describe(
    buffer: &Buffer,
    memory: usize,
    parameter: &Parameter,
    text: &KernelText,
) -> Result<Image> {
    let (name, held) = (&buffer.name, &buffer.element);
    let unsuited = |why: &str, sides: &str| {
        wrong(format!("`{}` {why}", buffer.declaration())).help(format!("give it {sides}"))
    };
    let (depth, height, width) = match (&buffer.sides[..], parameter.ty == CType::VOLUME) {
        (&[height, width], false) => (1, height, width),
        (&[depth @ (2..), height, width], true) => (depth, height, width),
        (_, true) => {
            return Err(unsuited(
                "lacks the two layers or more of an `image3d_t`",
                &format!("three sides: `%buffer {held} {name}[DEPTH][HEIGHT][WIDTH]`"),
            ));
        }
        (&[_], _) => {
            return Err(unsuited(
                "has no rows, so it cannot be an image",
                &format!("two sides: `%buffer {held} {name}[HEIGHT][WIDTH]`"),
            ));
        }
        _ => return Err(unsuited("has layers, which an `image2d_t` lacks", "to an `image3d_t`")),
    };
    let (lane, channels) = match *held {
        Type::Scalar(lane) if lane.size() < 8 => (lane, 1),
        Type::Vector(lane, n @ (2 | 4)) if lane.size() < 8 => (lane, n),
        _ => {
            return Err(wrong(format!("an image cannot have pixels of the type `{held}`"))
                .because("a pixel has 1, 2 or 4 channels of at most 32 bits")
                .help("use `uchar` or `float` for grey, and `uchar4` or `float4` for colour"));
        }
    };
    let channel = channel(lane, buffer, &accesses(parameter, text), text)?;
    Ok(Image { memory, width, height, depth, channels, channel })
}

/// The kernel's calls of `read_image…` and `write_image…` on a parameter.
fn accesses<'a>(parameter: &Parameter, text: &KernelText<'a>) -> Vec<&'a Call> {
    let calls = parameter.variable.map(|variable| text.builtins_given(variable));
    calls.into_iter().flatten().filter(|call| suffix(call).is_some()).collect()
}

/// `f`, `i` or `ui`. Halves come from the same formats as floats.
fn suffix(call: &Call) -> Option<&str> {
    let suffix = call.name.strip_prefix("read_image").or(call.name.strip_prefix("write_image"))?;
    Some(if suffix == "h" { "f" } else { suffix })
}

fn channel(lane: Scalar, buffer: &Buffer, calls: &[&Call], text: &KernelText) -> Result<Channel> {
    let size = lane.size();
    let (plain, plain_suffix, scaled) = match (lane.is_float(), lane.is_signed()) {
        (true, _) => (Channel::Float(size), "f", None),
        (false, true) => (Channel::Signed(size), "i", Some(Channel::Snorm(size))),
        (false, false) => (Channel::Unsigned(size), "ui", Some(Channel::Unorm(size))),
    };
    let of_call = |call: &Call| match suffix(call) {
        Some(suffix) if suffix == plain_suffix => Some(plain),
        Some("f") => scaled.filter(|_| size < 4),
        _ => None,
    };
    let Some(first) = calls.first() else { return Ok(plain) };
    let refusal = |call: &Call, message: String| {
        wrong(message)
            .also(text.subject.span(&call.at), "the call")
            .because("OpenCL does not convert here, and leaves the result undefined")
    };
    if let Some(call) = calls.iter().find(|call| of_call(call).is_none()) {
        let verb = if call.name.starts_with("read") { "read" } else { "write" };
        let suited = match suffix(call) {
            Some("f") => "`float` or `uchar`",
            Some("i") => "`int`, `short` or `char`",
            _ => "`uint`, `ushort` or `uchar`",
        };
        let message = format!("`{}` cannot {verb} the image `{}`", call.name, buffer.declaration());
        return Err(refusal(call, message).help(format!(
            "call `{verb}_image{plain_suffix}`, or pass a buffer with channels of {suited}"
        )));
    }
    if let Some(call) = calls.iter().find(|call| of_call(call) != of_call(first)) {
        let message = format!(
            "the image `{}` is used with both `{}` and `{}`",
            buffer.name, first.name, call.name
        );
        return Err(refusal(call, message).help("use one of the two throughout"));
    }
    Ok(of_call(first).unwrap_or(plain))
}

/// The error for a buffer that is an image and, in the same launch, something else as well.
pub fn passed_twice(buffer: &Buffer) -> Diagnostic {
    let name = &buffer.name;
    let second = buffer.declaration().replacen(&format!(" {name}["), &format!(" {name}2["), 1);
    wrong(format!("`{name}` is passed twice, and at least once as an image"))
        .because("a kernel that reads an image must put its result somewhere else")
        .help(format!("make a second buffer, as in `%buffer {second}`"))
}

pub fn check_fit(image: &Image, buffer: &Buffer, device: &DeviceInfo) -> Result<()> {
    let Some(([width, height], solid)) = device.max_image else {
        return Err(wrong(format!("the device {} has no images", device.name)).help(
            "choose another with `%device`, or take a `global` pointer in place of the image",
        ));
    };
    let [width, height, depth] = if image.depth > 1 { solid } else { [width, height, 1] };
    if image.width <= width && image.height <= height && image.depth <= depth {
        return Ok(());
    }
    let layers = if image.depth > 1 {
        format!("{} of ", words::count(depth, "layer"))
    } else {
        String::new()
    };
    let [width, height] = [width, height].map(words::number);
    let message = format!(
        "`{}` is too large for an image; this device allows {layers}{height} rows of {width} pixels",
        buffer.declaration()
    );
    Err(Diagnostic::error(Code::LimitExceeded, message)
        .help("use a smaller picture, or take a `global` pointer in place of the image"))
}
