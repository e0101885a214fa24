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

/// The image that has this channel order and type, if the simulator knows them.
pub fn image_with(
    memory: usize,
    [width, height, depth]: [usize; 3],
    format: [u32; 2],
) -> Option<Image> {
    use Channel::*;
    let kinds = [Unorm(1), Unorm(2), Snorm(1), Snorm(2), Float(2), Float(4)].into_iter();
    let kinds = kinds.chain([1, 2, 4].into_iter().flat_map(|size| [Unsigned(size), Signed(size)]));
    let mut all = kinds.flat_map(|channel| {
        [1, 2, 4].map(|channels| Image { memory, width, height, depth, channels, channel })
    });
    all.find(|image| image_format(image).map(|(_, value)| value) == format)
}

pub fn sampler_with(constants: [u32; 3]) -> Option<Sampler> {
    use Addressing::*;
    let (normalized, linear) = (constants[0] != CL_FALSE, constants[2] == CL_FILTER_LINEAR);
    let all = [None, ClampToEdge, Clamp, Repeat, MirroredRepeat].map(|addressing| Sampler {
        normalized,
        addressing,
        linear,
    });
    all.into_iter().find(|sampler| sampler_constants(sampler)[1].1 == constants[1])
}
