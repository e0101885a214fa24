//! What [`crate::Binding::Image`] and [`crate::Binding::Sampler`] carry, in OpenCL's own terms.

use opencl3::memory::*;
use serde::{Deserialize, Serialize};

/// One of the host API's constants, by name and by value.
pub type Constant = (&'static str, u32);

macro_rules! constant {
    ($name:ident) => {
        (stringify!($name), $name)
    };
}

/// A memory as an `image2d_t`. Its bytes are the pixels, row by row with no gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Image {
    /// An index into [`crate::Job::memories`]. No [`crate::Binding::Memory`] has the same.
    pub memory: usize,
    pub width: usize,
    pub height: usize,
    /// 1, 2 or 4.
    pub channels: usize,
    pub channel: Channel,
}

impl Image {
    /// `CL_R`, `CL_RG` or `CL_RGBA`.
    pub fn channel_order(&self) -> Constant {
        match self.channels {
            1 => constant!(CL_R),
            2 => constant!(CL_RG),
            _ => constant!(CL_RGBA),
        }
    }

    /// Such as `CL_UNORM_INT8`.
    pub fn channel_type(&self) -> Constant {
        match self.channel {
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
        }
    }
}

/// What one channel of a pixel means, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Channel {
    /// An unsigned integer that the kernel sees as a float from 0 to 1.
    Unorm(usize),
    /// A signed integer that the kernel sees as a float from -1 to 1.
    Snorm(usize),
    Unsigned(usize),
    Signed(usize),
    Float(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    pub normalized: bool,
    pub addressing: Addressing,
    pub linear: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Addressing {
    #[default]
    None,
    ClampToEdge,
    Clamp,
    Repeat,
    MirroredRepeat,
}

impl Sampler {
    /// The arguments of `clCreateSampler` after the context.
    pub fn constants(&self) -> [Constant; 3] {
        [
            if self.normalized { constant!(CL_TRUE) } else { constant!(CL_FALSE) },
            match self.addressing {
                Addressing::None => constant!(CL_ADDRESS_NONE),
                Addressing::ClampToEdge => constant!(CL_ADDRESS_CLAMP_TO_EDGE),
                Addressing::Clamp => constant!(CL_ADDRESS_CLAMP),
                Addressing::Repeat => constant!(CL_ADDRESS_REPEAT),
                Addressing::MirroredRepeat => constant!(CL_ADDRESS_MIRRORED_REPEAT),
            },
            if self.linear { constant!(CL_FILTER_LINEAR) } else { constant!(CL_FILTER_NEAREST) },
        ]
    }
}
