//! Images and samplers in the host API's own terms.

use crate::{Addressing, Channel, Image, Sampler};
use opencl3::memory::*;

/// One of the host API's constants, by name and by value.
pub type Constant = (&'static str, u32);

macro_rules! constant {
    ($name:ident) => {
        (stringify!($name), $name)
    };
}

/// The channel order and the channel type, such as `CL_RGBA` and `CL_UNORM_INT8`.
pub fn image_format(image: &Image) -> [Constant; 2] {
    let order = match image.channels {
        1 => constant!(CL_R),
        2 => constant!(CL_RG),
        _ => constant!(CL_RGBA),
    };
    let channel = match image.channel {
        Channel::Unorm(1) => constant!(CL_UNORM_INT8),
        Channel::Unorm(_) => constant!(CL_UNORM_INT16),
        Channel::Snorm(1) => constant!(CL_SNORM_INT8),
        Channel::Snorm(_) => constant!(CL_SNORM_INT16),
        Channel::Unsigned(1) => constant!(CL_UNSIGNED_INT8),
        Channel::Unsigned(2) => constant!(CL_UNSIGNED_INT16),
        Channel::Unsigned(_) => constant!(CL_UNSIGNED_INT32),
        Channel::Signed(1) => constant!(CL_SIGNED_INT8),
        Channel::Signed(2) => constant!(CL_SIGNED_INT16),
        Channel::Signed(_) => constant!(CL_SIGNED_INT32),
        Channel::Float(2) => constant!(CL_HALF_FLOAT),
        Channel::Float(_) => constant!(CL_FLOAT),
    };
    [order, channel]
}

/// The arguments of `clCreateSampler` after the context.
pub fn sampler_constants(sampler: &Sampler) -> [Constant; 3] {
    [
        if sampler.normalized { constant!(CL_TRUE) } else { constant!(CL_FALSE) },
        match sampler.addressing {
            Addressing::None => constant!(CL_ADDRESS_NONE),
            Addressing::ClampToEdge => constant!(CL_ADDRESS_CLAMP_TO_EDGE),
            Addressing::Clamp => constant!(CL_ADDRESS_CLAMP),
            Addressing::Repeat => constant!(CL_ADDRESS_REPEAT),
            Addressing::MirroredRepeat => constant!(CL_ADDRESS_MIRRORED_REPEAT),
        },
        if sampler.linear { constant!(CL_FILTER_LINEAR) } else { constant!(CL_FILTER_NEAREST) },
    ]
}
